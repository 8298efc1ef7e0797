# `make help` lists the targets, and ext/INSTALL.md describes the variables.

CFLAGS ?= -O2
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
BUILD ?= .build
SQLITE3 ?= sqlite3

# -ffp-contract=off keeps plans the same on CPUs that can fuse a multiply and an add.
BLOOM_CFLAGS = -std=c11 -fPIC -fvisibility=hidden -ffp-contract=off
WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wundef -Wwrite-strings -Wdouble-promotion

# The compiler's target decides, so that a cross build needs only CC.
MACHINE := $(shell $(CC) $(CFLAGS) -dumpmachine 2>/dev/null)
ifneq ($(findstring -apple-,$(MACHINE)),)
SUFFIX = dylib
BLOOM_LDFLAGS = -dynamiclib
else ifneq ($(findstring -mingw,$(MACHINE))$(findstring -windows,$(MACHINE)),)
SUFFIX = dll
BLOOM_LDFLAGS = -shared -static-libgcc
else
SUFFIX = so
# nodelete keeps our code mapped if a load fails and SQLite cannot take back what it registered.
BLOOM_LDFLAGS = -shared -Wl,-z,defs -Wl,-z,nodelete
endif
LIBRARY ?= bloom.$(SUFFIX)

SOURCES = $(sort $(wildcard ext/*.c ext/*/*.c))
HEADERS = $(sort $(wildcard ext/*.h ext/*/*.h))
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o)
RELEASE := bloom-$(shell sed -n 's/^.define BLOOM_VERSION "\(.*\)"/\1/p' ext/bloom.h)
DIST = $(BUILD)/dist

.PHONY: all deps demo install uninstall dist clean help have-headers
.DELETE_ON_ERROR:

all: $(LIBRARY) ## build the extension

$(LIBRARY): $(OBJECTS)
	$(CC) $(CFLAGS) $(BLOOM_LDFLAGS) $(LDFLAGS) -o $@ $^ -lm

$(BUILD)/%.o: %.c $(HEADERS) $(BUILD)/settings
	@mkdir -p $(@D)
	$(CC) $(BLOOM_CFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# Rewritten only when the compiler or a flag changes, which then rebuilds everything.
$(BUILD)/settings: export SETTINGS = $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
$(BUILD)/settings: have-headers
	@mkdir -p $(@D)
	@printf '%s\n' "$$SETTINGS" | cmp -s - $@ || printf '%s\n' "$$SETTINGS" >$@

have-headers deps: export COMPILE = $(CC) $(CPPFLAGS) $(CFLAGS)

# Waits for `deps` when both are asked for, also under -j.
have-headers: $(filter deps,$(MAKECMDGOALS))
	@CC="$$COMPILE" ext/deps check build

deps: ## install the missing packages for building, the demo and the tests
	@CC="$$COMPILE" ext/deps install build test

demo: $(LIBRARY) ## filter a word list, prefilter a join and skip partitions, in the shell
	@ext/deps check test
	$(SQLITE3) -batch -bail -init /dev/null :memory: <sql/demo.sql

install: $(LIBRARY) ## copy the extension and bloom.h under DESTDIR and PREFIX
	mkdir -p '$(DESTDIR)$(LIBDIR)' '$(DESTDIR)$(INCLUDEDIR)'
	install -m 755 $(LIBRARY) '$(DESTDIR)$(LIBDIR)/bloom.$(SUFFIX)'
	install -m 644 ext/bloom.h '$(DESTDIR)$(INCLUDEDIR)/bloom.h'

uninstall: ## remove what install copied
	rm -f '$(DESTDIR)$(LIBDIR)/bloom.$(SUFFIX)' '$(DESTDIR)$(INCLUDEDIR)/bloom.h'

# GNU tar reads TAR_OPTIONS, and a tar without those options ignores it.
dist: ## write a source archive, and bloom.c with bloom.h, to .build/dist
	rm -rf $(DIST)
	mkdir -p $(DIST)/$(RELEASE)
	ext/single-file $(SOURCES) >$(DIST)/bloom.c
	cp ext/bloom.h $(DIST)
	cp -R $(wildcard .ci .clang-* .gitignore README.md sql) Makefile ext tests $(DIST)/$(RELEASE)
	cd $(DIST) && TAR_OPTIONS='--owner=0 --group=0 --sort=name' tar -czf $(RELEASE).tar.gz $(RELEASE)
	rm -rf $(DIST)/$(RELEASE)

clean: ## remove everything that was built
	rm -rf $(BUILD) $(LIBRARY)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' $(MAKEFILE_LIST) | awk -F'|' '{printf "%-15s %s\n", $$1, $$2}'

include $(wildcard tests/*.mk)
