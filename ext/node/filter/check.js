// Checks keys against a filter in the module's memory, one at a time or in runs of strings.
import { SCRATCH_SIZE, heap, scratch, wasm, withSpace } from './instance.js';
import { MAX_UTF8_PER_UNIT, setValue, spaceFor, writeText } from './values.js';

/** A run has up to this many strings. Their answers go at the end of the scratch space. */
const RUN_KEYS = 1024;
const RUN_UNITS = Math.floor((SCRATCH_SIZE - RUN_KEYS) / MAX_UTF8_PER_UNIT);
const runAnswers = scratch + SCRATCH_SIZE - RUN_KEYS;

/**
 * @param {number} filter
 * @param {unknown} key
 * @param {number} address has spaceFor(key) bytes
 */
function checkAt(filter, key, address) {
  if (typeof key === 'string') return wasm.check_text(filter, address, writeText(key, address));
  setValue(key, address);
  return wasm.check_value(filter);
}

/**
 * Returns 0 or 1.
 * @param {number} filter
 * @param {unknown} key
 */
export function checkOne(filter, key) {
  const size = spaceFor(key);
  if (size <= SCRATCH_SIZE) return checkAt(filter, key, scratch);
  return withSpace(size, checkAt.bind(null, filter, key));
}

/**
 * Answers as many keys from `start` on as one run can hold, and at least one. The strings of a run
 * are joined, so that one call encodes them all. Returns the index of the next key.
 * @param {number} filter
 * @param {unknown[]} keys
 * @param {number} start
 * @param {Uint8Array} answers
 */
export function checkRun(filter, keys, start, answers) {
  const last = Math.min(answers.length, start + RUN_KEYS);
  let joined = '';
  let end = start;
  for (; end < last; end++) {
    const key = keys[end];
    if (typeof key !== 'string' || joined.length + key.length >= RUN_UNITS) break;
    joined += key + '\0';
  }
  const count = end - start;
  if (count > 1) {
    const size = writeText(joined, scratch);
    if (wasm.check_texts(filter, scratch, size, count, runAnswers)) {
      for (let i = 0; i < count; i++) answers[start + i] = heap[runAnswers + i];
      return end;
    }
  }
  // There is no run of strings here, or one of its strings has a NUL of its own.
  do answers[start] = checkOne(filter, keys[start]);
  while (++start < end);
  return start;
}
