# The wheels and the npm archive. ext/INSTALL.md describes them.

PYTHON ?= python3
PACKAGES = $(BUILD)/packages
STAGE = $(BUILD)/stage

# What zig builds for. A target is named as in ext/node/platform.js, and has zig's name for it, the
# library's suffix and the wheel's platform tags.
target.linux-x64        = x86_64-linux-gnu.2.17  so    manylinux2014_x86_64.manylinux_2_17_x86_64
target.linux-arm64      = aarch64-linux-gnu.2.17 so    manylinux2014_aarch64.manylinux_2_17_aarch64
target.linux-musl-x64   = x86_64-linux-musl      so    musllinux_1_2_x86_64
target.linux-musl-arm64 = aarch64-linux-musl     so    musllinux_1_2_aarch64
target.darwin-x64       = x86_64-macos.11.0      dylib macosx_11_0_x86_64
target.darwin-arm64     = aarch64-macos.11.0     dylib macosx_11_0_arm64
target.win32-x64        = x86_64-windows-gnu     dll   win_amd64
ALL_TARGETS := $(sort $(patsubst target.%,%,$(filter target.%,$(.VARIABLES))))
TARGETS ?= $(if $(ZIG),$(ALL_TARGETS))

.PHONY: packages empty-stage stage-native $(ALL_TARGETS:%=stage-%)

packages: wasm $(addprefix stage-,$(or $(TARGETS),native)) ## write a wheel and an npm archive to .build/packages; ZIG=zig for all platforms
	$(QUIET)cp $(addprefix ext/node/,package.json README.md *.js *.d.ts) ext/objects.sql $(BUILD)/NOTICE $(STAGE)
	$(QUIET)cp -R $(WASM)/filter $(WASM)/filter-workerd $(STAGE)
	$(QUIET)cd $(STAGE) && npm pkg set version=$(VERSION) && \
		npm pack --silent --offline --pack-destination ../$(notdir $(PACKAGES)) >/dev/null
	$(SAY) $$(printf 'wrote %s\n' $(PACKAGES)/*)

empty-stage: $(BUILD)/NOTICE
	@PYTHON='$(PYTHON)' ext/deps check packages
	@rm -rf $(STAGE) $(PACKAGES)
	@mkdir -p $(STAGE)/lib $(PACKAGES)

# $(call stage,LIBRARY,TARGET,SUFFIX,TAGS) copies a library for npm, and writes its wheel.
stage = library=$(STAGE)/lib/$(2)/bloom.$(3) && mkdir "$${library%/*}" && cp $(1) "$$library" && \
	$(PYTHON) ext/python/backend.py $(PACKAGES) "$$library" $(BUILD)/NOTICE $(4)

stage-native: $(LIBRARY) empty-stage
	$(QUIET)$(call stage,$<,$$(node -p "require('./ext/node/platform.js').platform"),$(SUFFIX))

# zig is slow to start, so it gets all the sources as one file.
$(BUILD)/zig/bloom.c: ext/single-file $(SOURCES) $(wildcard ext/*.h ext/*/*.h ext/*/*/*.h)
	@mkdir -p $(@D)
	$(QUIET)ext/single-file $(SOURCES) >$@

$(ALL_TARGETS:%=stage-%): ZIG_LIBRARY = $(BUILD)/zig/$*/bloom.$(word 2,$(target.$*))
$(ALL_TARGETS:%=stage-%): stage-%: empty-stage $(BUILD)/zig/bloom.c \
		$(BUILD)/include/sqlite3.h $(BUILD)/include/sqlite3ext.h
	$(SAY) compile $*
	$(QUIET)$(MAKE) -s CC='$(or $(ZIG),zig) cc -target $(word 1,$(target.$*))' LDFLAGS=-s \
		CPPFLAGS='-isystem $(BUILD)/include' SOURCES=$(BUILD)/zig/bloom.c \
		BUILD=$(BUILD)/zig/$* LIBRARY=$(ZIG_LIBRARY) $(ZIG_LIBRARY)
	$(QUIET)$(call stage,$(ZIG_LIBRARY),$*,$(word 2,$(target.$*)),$(word 3,$(target.$*)))

stage-%:
	$(error There is no target '$*'. TARGETS may name: $(ALL_TARGETS))

$(BUILD)/NOTICE: $(BUILD)/include/xxhash.h
	@printf 'The bloom library contains xxHash. This notice is for xxHash alone.\n\n' >$@
	@sed -e 1d -e '/\*\//,$$d' -e 's/^ \* \{0,1\}//' $< >>$@
