# Tests and measures the WebAssembly reader. ext/wasm/README.md describes it.

.PHONY: test-wasm test-browser bench-wasm

test-wasm: packages-to-test ## compare the npm archive's WebAssembly reader with bloom_check, in Node and workerd
	@$(RUN_PLATFORM_TESTS) wasm $(ONLY)

test-browser: packages-to-test ## run the WebAssembly reader and its example page in Chromium; installs it
	@ext/deps install browser
	@$(RUN_PLATFORM_TESTS) browser $(ONLY)

bench-wasm: $(LIBRARY) ## time the WebAssembly reader beside two npm packages, in Node and Chromium
	@ext/deps install test wasm browser
	@$(MAKE) -s wasm
	@PATH=$$(tests/support/conda-package $(BUILD) nodejs 24)/bin:$$PATH && \
		NODE_PATH=$$(tests/support/npm-packages $(BUILD) bench-wasm \
			bloomfilter@1.1.0 bloom-filters@3.0.4 playwright-core@1) \
		node tests/bench/wasm/run.mjs $(WASM) $(LIBRARY)
