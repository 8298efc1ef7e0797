# Tests what ext/INSTALL.md promises.

.PHONY: test-install

test-install: $(LIBRARY) dist ## test installing, the archive, the single file, Python and Node
	@ext/deps install test embed
	@BUILD='$(BUILD)' LIBRARY='$(LIBRARY)' ARCHIVE='$(DIST)/$(RELEASE).tar.gz' \
		tests/install/run $(ONLY)
