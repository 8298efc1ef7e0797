// Turns JavaScript values into the SQL values that the Node drivers bind for them.
import { heap, scratch, scratchView, wasm } from './instance.js';

const encoder = new TextEncoder();

/** The most bytes that one UTF-16 unit of a string can become. */
export const MAX_UTF8_PER_UNIT = 3;

/**
 * Up to this length, a loop encodes a string. In Chromium, a call to TextEncoder takes as long as
 * the loop does for so many characters, and longer than all the rest of a check.
 */
const SHORT_TEXT = 128;

/**
 * Names a value's type, such as "Undefined" or "Promise". Unlike instanceof, this also works for
 * an object from another frame or vm context.
 * @param {unknown} value
 */
export function typeOf(value) {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/**
 * Returns the bytes of a Uint8Array or an ArrayBuffer, and undefined for anything else.
 * @param {any} value
 * @returns {Uint8Array | undefined}
 */
export function bytesOf(value) {
  if (value instanceof Uint8Array) return value;
  const type = typeOf(value);
  if (type === 'Uint8Array') return value;
  return type === 'ArrayBuffer' ? new Uint8Array(value) : undefined;
}

/**
 * The most bytes that setValue writes for a value.
 * @param {unknown} value
 */
export function spaceFor(value) {
  if (typeof value === 'string') return MAX_UTF8_PER_UNIT * value.length;
  return typeof value === 'object' ? (bytesOf(value)?.length ?? 0) : 0;
}

/**
 * @param {string} text
 * @param {number} address
 */
function writeShortText(text, address) {
  const to = heap;
  let at = address;
  for (let i = 0; i < text.length; i++) {
    let code = text.charCodeAt(i);
    if (code < 0x80) {
      to[at++] = code;
      continue;
    }
    code = /** @type {number} */ (text.codePointAt(i));
    if (code > 0xffff) i++;
    else if (code >= 0xd800 && code <= 0xdfff) code = 0xfffd;
    let following = code < 0x800 ? 1 : code <= 0xffff ? 2 : 3;
    // The first byte starts with a one bit for each byte of the character.
    to[at++] = (0xff80 >> following) | (code >> (6 * following));
    while (following-- > 0) to[at++] = 0x80 | ((code >> (6 * following)) & 0x3f);
  }
  return at - address;
}

/**
 * Writes text as UTF-8, with U+FFFD for a lone surrogate, and returns its size.
 * @param {string} text
 * @param {number} address has spaceFor(text) bytes
 */
export function writeText(text, address) {
  if (text.length <= SHORT_TEXT) return writeShortText(text, address);
  const to = address === scratch ? scratchView : heap.subarray(address, address + spaceFor(text));
  return encoder.encodeInto(text, to).written;
}

/**
 * Makes a key the module's current value, or throws if it is no key.
 * @param {unknown} value
 * @param {number} address has spaceFor(value) bytes
 */
export function setValue(value, address) {
  if (typeof value === 'string') {
    wasm.set_text(address, writeText(value, address));
  } else if (value === null || Number.isNaN(value)) {
    wasm.set_null();
  } else if (typeof value === 'number') {
    wasm.set_real(value);
  } else if (typeof value === 'bigint') {
    if (BigInt.asIntN(64, value) !== value) {
      throw new RangeError('sqlite-bloom: a BigInt key must fit in 64 signed bits');
    }
    wasm.set_integer(value);
  } else {
    const bytes = bytesOf(value);
    if (!bytes) throw notAKey(value);
    heap.set(bytes, address);
    wasm.set_blob(address, bytes.length);
  }
}

/** @param {unknown} value */
function notAKey(value) {
  const advice = Array.isArray(value) ? '; use checkMany(keys), or key(a, b) for one key' : '';
  return new TypeError(
    'sqlite-bloom: a key must be a string, number, BigInt, Uint8Array, ArrayBuffer or null, ' +
      `got ${typeOf(value)}${advice}`,
  );
}
