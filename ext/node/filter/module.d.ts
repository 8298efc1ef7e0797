/** ext/wasm/reader.c, compiled. `make wasm` writes module.js. */
declare const module: WebAssembly.Module;
export default module;
