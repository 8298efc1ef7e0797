# Fuzzing, ThreadSanitizer and coverage. tests/README.md describes the targets.

FUZZ_SECONDS ?= 600
FUZZ_SOURCES = $(filter-out tests/support/%,$(wildcard tests/*/fuzz/*.c))
FUZZ_TARGETS = $(patsubst %.c,$(BUILD)/fuzz/targets/%,$(notdir $(FUZZ_SOURCES)))

.PHONY: fuzz test-fuzz fuzz-targets test-threads coverage

.SECONDEXPANSION:
$(BUILD)/targets/%: $$(call parts_of,$$(basename $$(wildcard $$(addsuffix /fuzz/$$*.c,$$(SUBJECTS)))))
	@mkdir -p $(@D)
	$(QUIET)$(TEST_LINK) -fsanitize=fuzzer

# clang leaves the sanitizers' runtime to the program, so the library has undefined symbols.
fuzz-targets: have-headers
	@ext/deps install fuzz
	@$(MAKE) -s CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' LDFLAGS=-Wl,-z,undefs \
		BUILD=$(BUILD)/fuzz LIBRARY=$(BUILD)/fuzz/bloom.so all $(FUZZ_TARGETS)

fuzz: fuzz-targets ## fuzz each target for FUZZ_SECONDS (600); ONLY=word picks targets
	@CORPUS=keep ONLY='$(ONLY)' TIME_LIMIT=$$(($(FUZZ_SECONDS) + 1200)) \
		tests/support/fuzz/run $(BUILD)/fuzz -max_total_time=$(FUZZ_SECONDS)

test-fuzz: fuzz-targets ## fuzz each target briefly, from a fixed seed
	@ONLY='$(ONLY)' tests/support/fuzz/run $(BUILD)/fuzz -seed=1 -runs=10000

test-threads: have-headers ## run the threaded test under ThreadSanitizer
	@TSAN_OPTIONS='halt_on_error=1' $(MAKE) -s test CC=gcc \
		CFLAGS='-DBLOOM_DEBUG -O1 -g -fsanitize=thread' \
		BUILD=$(BUILD)/threads LIBRARY=$(BUILD)/threads/bloom.so \
		PROGRAMS=$(BUILD)/threads/programs/functions/threads_do_not_race ONLY=functions/threads

# Without optimization every line keeps its own counter. One test has threads.
coverage: $(PROGRAMS) ## run the tests and report the lines of ext/ that they reach
	@$(MAKE) -s CC=gcc CFLAGS='-DBLOOM_DEBUG -O0 --coverage -fprofile-update=atomic' \
		BUILD=$(BUILD)/coverage LIBRARY=$(BUILD)/coverage/bloom.so
	@find $(BUILD)/coverage -name '*.gcda' -delete
	@BUILD='$(BUILD)' LIBRARY=$(BUILD)/coverage/bloom.so SQLITE3='$(SQLITE3)' tests/run $(ONLY)
	@gcov --stdout $(SOURCES:%.c=$(BUILD)/coverage/%.gcda) | \
		awk -v missed=$(BUILD)/coverage/missed -f tests/support/coverage.awk
