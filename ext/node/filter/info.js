// Collects the fields of bloom_info from the module.
import { heap, readString, scratch, wasm } from './instance.js';

/** Plain keys, and then the seven parts of composite keys. */
const COLUMNS = 8;

/**
 * Lists the names of the kinds of number in each column.
 * @param {number} filter
 * @param {0 | 1} passing 0 for the kinds that were added, and 1 for those that always pass
 */
function listKinds(filter, passing) {
  return Array.from({ length: COLUMNS }, (_, column) => {
    const kinds = wasm.number_kinds(filter, column, passing);
    const names = [];
    for (let name; (name = wasm.kind_name(kinds, names.length));) names.push(readString(name));
    return names;
  });
}

/**
 * @param {number} filter
 * @returns {import('./index.d.ts').Info}
 */
export function readInfo(filter) {
  wasm.write_info(filter, scratch);
  const [n, fp, bits, hashes, format, bitsSet, keys, currentFp, overfull, holdsNull] =
    new Float64Array(heap.buffer, scratch);
  const [numbers, ...parts] = listKinds(filter, 0);
  while (parts.at(-1)?.length === 0) parts.pop();
  return {
    n: n || null,
    fp: n ? fp : null,
    bits,
    hashes,
    bytes: wasm.stated_size(filter),
    format,
    collation: /** @type {any} */ (readString(wasm.collation_name(filter))),
    bits_set: bitsSet,
    estimated_keys: keys === Infinity ? null : Math.round(keys),
    current_fp: currentFp,
    overfull: overfull === 1,
    holds_null: holdsNull === 1,
    numbers,
    part_numbers: parts,
    always_pass: listKinds(filter, 1).flatMap((names, column) =>
      names.map((name) => (column ? `${name} in column ${column}` : name)),
    ),
  };
}
