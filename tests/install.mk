# Tests what ext/INSTALL.md, ext/CLUSTER.md and sql/FRAMEWORKS.md promise.

RUN_PLATFORM_TESTS = BUILD='$(BUILD)' LIBRARY='$(LIBRARY)' ARCHIVE='$(DIST)/$(RELEASE).tar.gz' \
	tests/platform/run

.PHONY: packages-to-test test-install test-frameworks bench-frameworks test-zig test-cluster

packages-to-test: $(LIBRARY) dist
	@ext/deps install test embed wasm
	@node=$$(tests/support/conda-package $(BUILD) nodejs 24) && PATH=$$node/bin:$$PATH \
		$(MAKE) -s packages PYTHON=/usr/bin/python3 TARGETS=

test-install: packages-to-test ## test installing, the archive, the single file and the packages
	@$(RUN_PLATFORM_TESTS) install $(ONLY)

test-frameworks: packages-to-test ## run sql/FRAMEWORKS.md in Django, Alembic, sqlite-utils, Datasette and knex
	@$(RUN_PLATFORM_TESTS) frameworks $(ONLY)

bench-frameworks: packages-to-test ## measure searches through Django, SQLAlchemy and knex; ONLY=django picks one
	@BUILD='$(BUILD)' tests/platform/frameworks/bench/run $(ONLY)

test-zig: have-headers ## build the packages for every platform, and run all but macOS; installs emulators
	@ext/deps install packages zig
	@zig=$$(tests/support/conda-package $(BUILD) zig 0.15)/bin/zig && \
		$(MAKE) --no-print-directory packages ZIG=$$zig CFLAGS='$(CFLAGS) -Werror' && \
		ZIG=$$zig BUILD='$(BUILD)' ONLY='$(ONLY)' tests/platform/install/zig

test-cluster: dist ## kill the leader of three dqlite nodes on loopback, and find every committed key
	@ext/deps install cluster
	@DIST='$(DIST)' timeout --foreground 1200 tests/platform/cluster/run
