# `make help` lists the targets, and ext/INSTALL.md describes the variables.

CFLAGS ?= -O2
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
SQLITE3 ?= sqlite3

# Only the command line overrides BUILD and LIBRARY. `make clean` removes them, and other tools put
# both names in the environment.
BUILD = .build

# -ffp-contract=off keeps plans the same on CPUs that can fuse a multiply and an add.
BLOOM_CFLAGS = -std=c11 -fPIC -fvisibility=hidden -ffp-contract=off
WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wundef -Wwrite-strings -Wdouble-promotion

# The compiler's target decides, so that a cross build needs only CC.
MACHINE := $(shell $(CC) $(CFLAGS) -dumpmachine 2>/dev/null)
ifneq ($(findstring -apple-,$(MACHINE))$(findstring -macos,$(MACHINE)),)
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
LIBRARY = bloom.$(SUFFIX)

SOURCES = $(sort $(filter-out ext/wasm/%,$(wildcard ext/*.c ext/*/*.c ext/*/*/*.c)))
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o)
VERSION := $(shell sed -n 's/^.define BLOOM_VERSION "\(.*\)"/\1/p' ext/bloom.h)
RELEASE = bloom-$(VERSION)
DIST = $(BUILD)/dist

# A recipe says what it does in one short line. V=1 shows its commands instead, and -s neither.
ifeq ($(V),1)
QUIET =
SAY = @:
else
QUIET = @
SAY = @$(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,printf '%-8s %s\n')
endif

.PHONY: all deps demo install uninstall dist clean help have-headers
.DELETE_ON_ERROR:

all: $(LIBRARY) ## build the extension; V=1 shows the commands
	$(SAY) ready 'In the sqlite3 shell, type: .load $(if $(filter /%,$(LIBRARY)),,./)$(basename $(LIBRARY))'

$(LIBRARY): $(OBJECTS)
	$(SAY) link $@
	$(QUIET)$(CC) $(CFLAGS) $(BLOOM_LDFLAGS) $(LDFLAGS) -o $@ $^ -lm

$(BUILD)/%.o: %.c $(BUILD)/settings
	$(SAY) compile $<
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(BLOOM_CFLAGS) $(WARNINGS) -MMD -MP $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# The headers that each object included when it was last compiled.
-include $(OBJECTS:.o=.d)

# Rewritten only when the compiler or a flag changes, which then rebuilds everything.
$(BUILD)/settings: export SETTINGS = $(CC) $(BLOOM_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
$(BUILD)/settings: have-headers
	@mkdir -p $(@D)
	@printf '%s\n' "$$SETTINGS" | cmp -s - $@ || printf '%s\n' "$$SETTINGS" >$@

have-headers deps: export COMPILE = $(CC) $(CPPFLAGS) $(CFLAGS)

# Waits for `deps` when both are asked for, also under -j.
have-headers: $(filter deps,$(MAKECMDGOALS))
	@CC="$$COMPILE" ext/deps check build

# A copy of a system header, from wherever the compiler finds it.
$(BUILD)/include/%.h: have-headers
	@mkdir -p $(@D)
	@header=$$(echo '#include <$*.h>' | $(CC) $(CPPFLAGS) $(CFLAGS) -E -x c - | \
		sed -n 's|^# 1 "\(.*/$*\.h\)".*|\1|p' | sed -n 1p) && { cmp -s "$$header" $@ || cp "$$header" $@; }

# Only the demo and the tests read the word lists.
WORDLESS_GOALS = all deps install uninstall dist packages wasm clean help

deps: ## install the missing packages for building; `deps demo` and `deps test` add word lists
	@CC="$$COMPILE" ext/deps install build shell $(filter packages wasm,$(MAKECMDGOALS)) \
		$(if $(filter-out $(WORDLESS_GOALS),$(MAKECMDGOALS)),test)

demo: $(LIBRARY) ## filter a word list, prefilter a join and skip partitions, in the shell
	@ext/deps check test
	$(QUIET)$(SQLITE3) -batch -bail -init /dev/null :memory: <sql/demo.sql

install: $(LIBRARY) ## copy the extension and bloom.h under DESTDIR and PREFIX
	mkdir -p '$(DESTDIR)$(LIBDIR)' '$(DESTDIR)$(INCLUDEDIR)'
	install -m 755 $(LIBRARY) '$(DESTDIR)$(LIBDIR)/bloom.$(SUFFIX)'
	install -m 644 ext/bloom.h '$(DESTDIR)$(INCLUDEDIR)/bloom.h'

uninstall: ## remove what install copied
	rm -f '$(DESTDIR)$(LIBDIR)/bloom.$(SUFFIX)' '$(DESTDIR)$(INCLUDEDIR)/bloom.h'

# GNU tar reads TAR_OPTIONS, and a tar without those options ignores it.
dist: $(BUILD)/include/xxhash.h ## write a source archive, and bloom as one C file, to .build/dist
	@rm -rf $(DIST)
	@mkdir -p $(DIST)/$(RELEASE)
	$(QUIET)ext/single-file $(SOURCES) >$(DIST)/bloom.c
	$(QUIET)cp ext/bloom.h $< $(DIST)
	$(QUIET)cp -R $(wildcard .ci .clang-* .gitignore README.md sql) Makefile ext tests $(DIST)/$(RELEASE)
	$(QUIET)cd $(DIST) && TAR_OPTIONS='--owner=0 --group=0 --sort=name' \
		tar --exclude=__pycache__ -czf $(RELEASE).tar.gz $(RELEASE)
	@rm -rf $(DIST)/$(RELEASE)
	$(SAY) $$(printf 'wrote %s\n' $(DIST)/*)

clean: ## remove everything that was built
	rm -rf $(BUILD) $(LIBRARY)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		awk -F'|' '{printf "%-16s %s\n", $$1, $$2}'

include ext/wasm/wasm.mk ext/packages.mk $(wildcard tests/*.mk)
