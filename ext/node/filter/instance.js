// The one WebAssembly instance that all filters share, and its memory.
import module from './module.js';

/** @type {import('./exports.d.ts').Exports} */
export const wasm = /** @type {any} */ (
  new WebAssembly.Instance(module, { Math: /** @type {any} */ (Math) }).exports
);

/** Space for keys and results, which one call uses and the next overwrites. */
export const SCRATCH_SIZE = 1 << 16;
export const scratch = wasm.allocate(SCRATCH_SIZE);

/** Views of all the memory and of the scratch space. `allocate` replaces them when memory grows. */
export let heap = new Uint8Array(wasm.memory.buffer);
export let scratchView = heap.subarray(scratch, scratch + SCRATCH_SIZE);

/** @param {number} size */
export function allocate(size) {
  // JavaScript reads the module's 32-bit results as signed, so `>>> 0` is for those above 2 GiB.
  const address = size < 2 ** 31 ? wasm.allocate(size) >>> 0 : 0;
  if (heap.buffer !== wasm.memory.buffer) {
    heap = new Uint8Array(wasm.memory.buffer);
    scratchView = heap.subarray(scratch, scratch + SCRATCH_SIZE);
  }
  if (address === 0) throw new RangeError(`sqlite-bloom: out of memory for ${size} more bytes`);
  return address;
}

/**
 * Calls `use` with the address of `size` bytes, which are valid until it returns.
 * @template T
 * @param {number} size
 * @param {(address: number) => T} use
 */
export function withSpace(size, use) {
  if (size <= SCRATCH_SIZE) return use(scratch);
  const address = allocate(size);
  try {
    return use(address);
  } finally {
    wasm.release(address);
  }
}

/**
 * Reads one of the module's own C strings, which are ASCII.
 * @param {number} address
 */
export function readString(address) {
  return String.fromCharCode(...heap.subarray(address, heap.indexOf(0, address)));
}
