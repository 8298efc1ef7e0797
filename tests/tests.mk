# The targets that test and measure bloom. tests/README.md describes them.

# Each of these folders has the SQL cases, programs, fuzz targets and golden files of one subject.
SUBJECTS = tests/functions tests/index tests/json tests/set tests/skip
PROGRAMS = $(patsubst tests/%.c,$(BUILD)/programs/%,$(wildcard $(SUBJECTS:=/*.c)))
TEST_CFLAGS = -std=c11 -D_XOPEN_SOURCE=700 -Itests/support -Wall -Wextra
TEST_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lsqlite3 -lm -ldl -pthread
RUN_TESTS = BUILD='$(BUILD)' LIBRARY='$(LIBRARY)' SQLITE3='$(SQLITE3)' tests/run $(ONLY)
SANITIZE = -DBLOOM_DEBUG -O1 -g -fno-omit-frame-pointer \
	-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

HOSTS = 3.32 3.45 3.52.0 newest

# The fault sweeps are long, so they run only under the sanitizers, on the newest host, and when
# ONLY picks them.
SWEEPS = $(if $(ONLY),,_faults)
# False-positive rates follow from the stored bytes, which the golden tests check on every host.
RATES = $(if $(ONLY),,rates)

.PHONY: test test-all test-programs test-sanitize test-hosts bench bench-hosts

objects_of = $(patsubst %.c,$(BUILD)/%.test.o,$(sort $(wildcard $(1))))
# The program or fuzz target NAME is NAME.c, any NAME/*.c, and what it needs from the archive.
parts_of = $(call objects_of,$(1).c $(1)/*.c) $(BUILD)/support.a

.SECONDEXPANSION:
.PRECIOUS: $(BUILD)/%.test.o

$(BUILD)/%.test.o: %.c $(BUILD)/settings
	$(SAY) compile $<
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(TEST_CFLAGS) -MMD -MP $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

-include $(wildcard $(BUILD)/tests/*/*.d $(BUILD)/tests/*/*/*.d $(BUILD)/tests/*/*/*/*.d)

$(BUILD)/support.a: $(call objects_of,tests/support/*.c tests/support/*/*.c $(SUBJECTS:=/common/*.c))
	@rm -f $@
	$(QUIET)$(AR) rcs $@ $^

$(PROGRAMS): $(BUILD)/programs/%: $$(call parts_of,tests/$$*)
	@mkdir -p $(@D)
	$(QUIET)$(TEST_LINK)

$(BUILD)/bench: $(call parts_of,tests/bench)
	$(QUIET)$(TEST_LINK)

test-programs: $(LIBRARY) $(PROGRAMS)
	@CC='$(CC)' ext/deps check test

test: test-programs ## run the tests; ONLY=word runs those with the word in their name
	@EXCEPT='$(SWEEPS)' $(RUN_TESTS)

test-all: test ## run everything that CI runs: the tests in each build and on each host, and lint
	@MAKEFLAGS='' .ci/lint
	@$(MAKE) --no-print-directory test-sanitize
	@$(MAKE) --no-print-directory test-threads
	@$(MAKE) --no-print-directory test-fuzz
	@$(MAKE) --no-print-directory test-hosts
	@$(MAKE) --no-print-directory test-wasm test-browser
	@$(MAKE) --no-print-directory test-install test-frameworks test-postgres

# The shell is not built with the sanitizer, so its runtime has to be loaded first.
test-sanitize: have-headers ## run the tests under AddressSanitizer and UBSan
	@$(MAKE) -s test SWEEPS= CC=gcc CFLAGS='$(SANITIZE)' BUILD=$(BUILD)/sanitize \
		LIBRARY=$(BUILD)/sanitize/bloom.so \
		SQLITE3="env LD_PRELOAD=$$(gcc -print-file-name=libasan.so) $(SQLITE3)"

test-hosts: test-programs ## run the tests, with assertions on, on four SQLites from conda-forge
	@$(MAKE) -s CFLAGS='$(CFLAGS) -DBLOOM_DEBUG' BUILD=$(BUILD)/debug LIBRARY=$(BUILD)/debug/bloom.so
	@for version in $(HOSTS); do \
		host=$$(tests/support/conda-package $(BUILD) sqlite $$version) && $$host/bin/sqlite3 --version && \
		HOST=$$host EXCEPT="checks/ $$([ $$version = newest ] || echo $(SWEEPS) $(RATES))" \
		BUILD='$(BUILD)' LIBRARY=$(BUILD)/debug/bloom.so tests/run $(ONLY) || exit 1; \
	done

bench: $(LIBRARY) $(BUILD)/bench ## measure speed and memory; HOST=prefix adds a run on that SQLite
	$(if $(HOST),$(if $(wildcard $(HOST)/lib/libsqlite3.so.0),,$(error HOST has no lib/libsqlite3.so.0)))
	@ext/deps install bench
	$(BUILD)/bench ./$(LIBRARY) $(BUILD) $(ONLY)
	$(if $(HOST),LD_LIBRARY_PATH=$(HOST)/lib $(BUILD)/bench ./$(LIBRARY) $(BUILD) $(ONLY))

bench-hosts: bench ## repeat the benchmark on the four SQLites from conda-forge; give ONLY=part
	@for version in $(HOSTS); do \
		host=$$(tests/support/conda-package $(BUILD) sqlite $$version) && \
		LD_LIBRARY_PATH=$$host/lib $(BUILD)/bench ./$(LIBRARY) $(BUILD) $(ONLY) || exit 1; \
	done
