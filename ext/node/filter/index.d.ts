/**
 * A key is the value that node:sqlite or better-sqlite3 would bind: a string is TEXT, a number is
 * REAL, a BigInt is INTEGER, bytes are a BLOB, and null and NaN are NULL.
 */
export type Key = string | number | bigint | Uint8Array | ArrayBuffer | null;

/** The fields of `bloom_info`. */
export interface Info {
  /** The planned number of keys, or null if the filter has no plan. */
  n: number | null;
  /** The planned false-positive rate, or null if the filter has no plan. */
  fp: number | null;
  bits: number;
  hashes: number;
  bytes: number;
  format: number;
  collation: 'nocase' | 'binary' | 'exact';
  bits_set: number;
  /** Null once every bit is set. */
  estimated_keys: number | null;
  /** The false-positive rate that the set bits give. */
  current_fp: number;
  overfull: boolean;
  holds_null: boolean;
  /** The types of number that were added as plain keys. */
  numbers: string[];
  /** The same for each part of the composite keys. */
  part_numbers: string[][];
  /** The types of key for which every answer is "maybe". */
  always_pass: string[];
}

export interface Filter {
  /** False means "definitely not", and true means "maybe". */
  check(key: Key): boolean;

  /** Gives 0 for "definitely not" or 1 for "maybe", for each key in order. */
  checkMany(keys: Iterable<Key> & object): Uint8Array;

  /** Describes the filter, as `bloom_info` does. It reads the whole filter. */
  info(): Info;

  /** Frees the filter's memory. After that the other methods throw, and this one does nothing. */
  release(): void;
}

/** Copies and verifies the bytes of a filter. Throws if they are damaged, or are not a filter. */
export function open(bytes: Uint8Array | ArrayBuffer): Filter;

/** Packs several values into one key. It gives the same bytes as `bloom_key`. */
export function key(...parts: [Key, ...Key[]]): Uint8Array;
