# `make help` lists the targets.

CFLAGS ?= -O2
BUILD ?= .build
LIBRARY ?= bloom.so
SQLITE3 ?= sqlite3

# -ffp-contract=off keeps plans the same on CPUs that can fuse a multiply and an add.
BLOOM_CFLAGS = -std=c11 -fPIC -fvisibility=hidden -ffp-contract=off
# nodelete keeps our code mapped if a load fails and SQLite cannot take back what it registered.
BLOOM_LDFLAGS = -shared -Wl,-z,defs -Wl,-z,nodelete
WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wundef -Wwrite-strings -Wdouble-promotion

SOURCES = $(sort $(wildcard ext/*.c ext/*/*.c))
HEADERS = $(sort $(wildcard ext/*.h ext/*/*.h))
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o)

.PHONY: all deps demo clean help have-headers
.DELETE_ON_ERROR:

all: $(LIBRARY) ## build the extension

$(LIBRARY): $(OBJECTS)
	$(CC) $(CFLAGS) $(BLOOM_LDFLAGS) $(LDFLAGS) -o $@ $^ -lm

$(BUILD)/%.o: %.c $(HEADERS) | have-headers
	@mkdir -p $(@D)
	$(CC) $(BLOOM_CFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# Waits for `deps` when both are asked for, also under -j.
have-headers: $(filter deps,$(MAKECMDGOALS))
	@CC='$(CC) $(CPPFLAGS) $(CFLAGS)' ext/deps check build

deps: ## install the missing packages for building, the demo and the tests
	@CC='$(CC) $(CPPFLAGS) $(CFLAGS)' ext/deps install build test

demo: $(LIBRARY) ## filter a word list, prefilter a join and skip partitions, in the shell
	@CC='$(CC)' ext/deps check test
	$(SQLITE3) -batch -bail -init /dev/null :memory: <sql/demo.sql

clean: ## remove everything that was built
	rm -rf $(BUILD) $(LIBRARY)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' $(MAKEFILE_LIST) | awk -F'|' '{printf "%-15s %s\n", $$1, $$2}'

include $(wildcard tests/*.mk)
