// sqlite-bloom/filter: checks keys against a filter, with no SQLite. index.d.ts has the interface.
import { checkOne, checkRun } from './check.js';
import { readInfo } from './info.js';
import { allocate, heap, readString, wasm, withSpace } from './instance.js';
import { bytesOf, setValue, spaceFor, typeOf } from './values.js';

const MAX_FILTER_BYTES = 2e9;

/** Frees the filters that are garbage collected without a release. */
const unreleased = new FinalizationRegistry(wasm.release);

class Filter {
  /** The filter's address, or 0 once it is released. */
  #address;

  /** @param {number} address */
  constructor(address) {
    this.#address = address;
    unreleased.register(this, address, this);
  }

  #live() {
    if (this.#address === 0) throw new Error('sqlite-bloom: the filter was released');
    return this.#address;
  }

  /** @param {unknown} value */
  check(value) {
    if (arguments.length > 1) {
      throw new TypeError('sqlite-bloom: check takes one key; for several parts, pass key(a, b)');
    }
    return checkOne(this.#live(), value) !== 0;
  }

  /** @param {any} iterable */
  checkMany(iterable) {
    if (typeof iterable !== 'object' || !iterable?.[Symbol.iterator] || bytesOf(iterable)) {
      throw new TypeError(`sqlite-bloom: checkMany needs a list of keys, got ${typeOf(iterable)}`);
    }
    const keys = Array.isArray(iterable) ? iterable : [...iterable];
    const answers = new Uint8Array(keys.length);
    const filter = this.#live();
    for (let next = 0; next < answers.length;) next = checkRun(filter, keys, next, answers);
    return answers;
  }

  info() {
    return readInfo(this.#live());
  }

  release() {
    unreleased.unregister(this);
    wasm.release(this.#address);
    this.#address = 0;
  }
}

/** @type {typeof import('./index.d.ts').open} */
export function open(blob) {
  const bytes = bytesOf(blob);
  if (!bytes) {
    const type = typeOf(blob);
    throw new TypeError(`sqlite-bloom: open needs a Uint8Array or an ArrayBuffer, got ${type}`);
  }
  const size = bytes.length;
  if (size > MAX_FILTER_BYTES) {
    throw new RangeError(`sqlite-bloom: a filter can be at most 2 GB, got ${size} bytes`);
  }
  const filter = allocate(wasm.blob_offset() + size);
  heap.set(bytes, filter + wasm.blob_offset());
  const fault = wasm.verify(filter, size);
  if (fault === 0) return new Filter(filter);

  const message = readString(fault)
    .replace('{size}', `${size}`)
    .replace('{stated}', `${wasm.stated_size(filter)}`)
    .replace('{start}', () => JSON.stringify(new TextDecoder().decode(bytes.slice(0, 20))));
  wasm.release(filter);
  throw new Error(`sqlite-bloom: ${message}`);
}

/** @type {typeof import('./index.d.ts').key} */
export function key(...parts) {
  if (parts.length === 0) throw new TypeError('sqlite-bloom: key needs at least one value');
  // The tag, and a part's type with its length or number, each take less than this.
  const OVERHEAD = 16;
  let size = OVERHEAD;
  for (const part of parts) size += OVERHEAD + spaceFor(part);
  // The key is written to the first half, and each part passes through the second.
  return withSpace(2 * size, (start) => {
    let end = wasm.write_tag(start) >>> 0;
    for (const part of parts) {
      setValue(part, start + size);
      end = wasm.write_part(end) >>> 0;
    }
    return heap.slice(start, end);
  });
}
