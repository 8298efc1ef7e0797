# The targets that test and measure bloom. tests/README.md describes them.

PROGRAMS = $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/programs/*.c))
TEST_CFLAGS = -std=c11 -D_XOPEN_SOURCE=700 -Itests/support -Wall -Wextra
TEST_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lsqlite3 -lm -ldl -pthread
RUN_TESTS = BUILD='$(BUILD)' LIBRARY='$(LIBRARY)' SQLITE3='$(SQLITE3)' tests/run $(ONLY)
SANITIZE = -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow \
	-fno-sanitize-recover=all

.PHONY: test test-programs test-sanitize test-hosts bench

TEST_HEADERS = $(wildcard tests/*/*.h tests/*/*/*.h)
objects_of = $(patsubst %.c,$(BUILD)/%.test.o,$(sort $(wildcard $(1))))
# The program or fuzz target NAME is NAME.c, any NAME/*.c, and what it needs from the archive.
parts_of = $(call objects_of,$(1).c $(1)/*.c) $(BUILD)/support.a

.SECONDEXPANSION:
.PRECIOUS: $(BUILD)/%.test.o

$(BUILD)/%.test.o: %.c $(TEST_HEADERS) $(BUILD)/settings
	@mkdir -p $(@D)
	@$(CC) $(TEST_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/support.a: $(call objects_of,tests/support/*.c tests/programs/faults/*.c tests/fuzz/common/*.c)
	@rm -f $@
	@$(AR) rcs $@ $^

$(PROGRAMS): $(BUILD)/programs/%: $$(call parts_of,tests/programs/$$*)
	@mkdir -p $(@D)
	@$(TEST_LINK)

$(BUILD)/bench: $(call parts_of,tests/bench)
	@$(TEST_LINK)

test-programs: $(LIBRARY) $(PROGRAMS)
	@CC='$(CC)' ext/deps check test

test: test-programs ## run the tests; ONLY=word runs those with the word in their name
	@$(RUN_TESTS)

# The shell is not built with the sanitizer, so its runtime has to be loaded first.
test-sanitize: have-headers ## run the tests under AddressSanitizer and UBSan
	@$(MAKE) --no-print-directory test CC=gcc CFLAGS='$(SANITIZE)' BUILD=$(BUILD)/sanitize \
		LIBRARY=$(BUILD)/sanitize/bloom.so \
		SQLITE3="env LD_PRELOAD=$$(gcc -print-file-name=libasan.so) $(SQLITE3)"

test-hosts: test-programs ## run the tests on conda-forge's SQLite 3.32, 3.52.0 and newest
	@for version in 3.32 3.52.0 newest; do \
		host=$$(tests/conda-package $(BUILD) sqlite $$version) && $$host/bin/sqlite3 --version && \
		HOST=$$host $(RUN_TESTS) || exit 1; \
	done

bench: $(LIBRARY) $(BUILD)/bench ## measure speed and memory; HOST=prefix adds a run on that SQLite
	$(BUILD)/bench ./$(LIBRARY) $(BUILD) $(ONLY)
	$(if $(HOST),LD_LIBRARY_PATH=$(HOST)/lib $(BUILD)/bench ./$(LIBRARY) $(BUILD) $(ONLY))
