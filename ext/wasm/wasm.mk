# The WebAssembly reader, as folders of ES modules. README.md describes them.

WASM_CC ?= clang --target=wasm32-wasi
WASM = $(BUILD)/wasm
WASM_SOURCES = $(wildcard ext/wasm/*.c) \
	$(patsubst %,ext/core/%.c,composite filter format key number sizing)

# WebAssembly has no 128-bit product. Without __int128, core/ computes its half of one inline.
# The reader calls only a part of core/, and no C calls the reader, hence the two warnings left out.
WASM_CFLAGS = -std=c11 -Os -ffp-contract=off -U__SIZEOF_INT128__ \
	-Wno-unused-function -Wno-missing-prototypes -msimd128 -mbulk-memory
# Unless __wasm_call_ctors is exported, the linker wraps each export in a program's start and exit.
WASM_LDFLAGS = -nostdlib -Wl,--no-entry,--strip-all,--stack-first,--export=__wasm_call_ctors

.PHONY: wasm have-wasm-tools

have-wasm-tools: $(filter deps,$(MAKECMDGOALS))
	@WASM_CC='$(WASM_CC)' ext/deps check wasm

# As one file, the sources share one copy of xxHash.
$(WASM)/reader.wasm: $(WASM_SOURCES) $(wildcard ext/core/*.h) ext/wasm/wasm.mk \
		$(BUILD)/include/xxhash.h | have-wasm-tools
	$(SAY) compile $@
	@mkdir -p $(@D)
	$(QUIET)ext/single-file $(WASM_SOURCES) >$(@D)/reader.c
	$(QUIET)$(WASM_CC) $(WARNINGS) $(WASM_CFLAGS) $(WASM_LDFLAGS) -isystem $(BUILD)/include \
		-o $@ $(@D)/reader.c -lc

# The two folders differ only in module.js. Bytes in decimal compress better than base64.
wasm: $(WASM)/reader.wasm $(BUILD)/NOTICE ## write the WebAssembly reader and its example page to .build/wasm
	@rm -rf $(addprefix $(WASM)/,filter filter-workerd example)
	$(QUIET)cp -R ext/node/filter ext/node/example $(BUILD)/NOTICE $(WASM)
	$(QUIET)cp -R ext/node/filter $(WASM)/filter-workerd
	$(QUIET)printf 'export default new WebAssembly.Module(new Uint8Array([%s]));\n' \
		"$$(od -An -v -tu1 $< | xargs | tr ' \n' ,,)" >$(WASM)/filter/module.js
	$(QUIET)cp $< $(WASM)/filter-workerd
	$(QUIET)echo "export { default } from './reader.wasm';" >$(WASM)/filter-workerd/module.js
