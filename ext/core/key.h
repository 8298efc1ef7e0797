/* The key rule: values that SQLite may call equal get the same hash, or flags that tell a check
 * to answer "maybe". Stored filters depend on every detail of it; FORMAT.md is the definition. */
#ifndef BLOOM_CORE_KEY_H
#define BLOOM_CORE_KEY_H

#include "value.h"

enum bloom_collation {
  BLOOM_FOLDED, /* safe under BINARY, NOCASE and RTRIM */
  BLOOM_BINARY, /* numbers as above, other text byte for byte */
  BLOOM_EXACT   /* as a column of no type compares: text is never a number, and nothing rounds */
};
#define BLOOM_COLLATIONS 3

/* Flags take a byte each for a plain key and for the first seven parts of a composite key, after
 * which parts share bytes. SQLite can equate the two kinds of each pair by rounding. */
enum {
  BLOOM_NUMBER_REAL = 1 << 0,
  BLOOM_NUMBER_DECIMAL_TEXT = 1 << 1,

  BLOOM_NUMBER_INTEGER = 1 << 2,
  BLOOM_NUMBER_LONG_DECIMAL_TEXT = 1 << 3,

  BLOOM_NUMBER_BIG_INTEGER = 1 << 4,
  BLOOM_NUMBER_BIG_REAL = 1 << 5,

  BLOOM_FLAG_NULL = 1 << 6 /* first byte only: NULL sets this flag instead of bits */
};
#define BLOOM_PART_SLOTS 7
#define BLOOM_NUMBER_FLAGS UINT64_C(0x3F3F3F3F3F3F3F3F)

struct bloom_key {
  uint64_t hash;
  uint64_t flags;
};

/* Keeps the hashes of different types apart. */
enum bloom_domain {
  BLOOM_DOMAIN_TEXT,
  BLOOM_DOMAIN_INTEGER,
  BLOOM_DOMAIN_REAL,
  BLOOM_DOMAIN_DECIMAL,
  BLOOM_DOMAIN_BLOB,
  BLOOM_DOMAIN_COMPOSITE,
  BLOOM_DOMAIN_SECRET /* not a type: expands a seed into a secret */
};

static inline uint64_t bloom_seed(enum bloom_domain domain) {
  return (uint64_t)domain * BLOOM_GOLDEN;
}

static inline uint64_t bloom_hash_integer(int64_t integer) {
  uint8_t bytes[8];
  bloom_store64(bytes, (uint64_t)integer);
  return XXH3_64bits_withSeed(bytes, sizeof bytes, bloom_seed(BLOOM_DOMAIN_INTEGER));
}

static inline struct bloom_key bloom_integer_key(int64_t integer, enum bloom_collation collation) {
  const int64_t exact_limit = INT64_C(1) << 53;
  bool big = integer > exact_limit || integer < -exact_limit;
  unsigned kinds = BLOOM_NUMBER_INTEGER | (big ? BLOOM_NUMBER_BIG_INTEGER : 0U);
  return (struct bloom_key){bloom_hash_integer(integer), collation == BLOOM_EXACT ? 0 : kinds};
}

BLOOM_LOCAL struct bloom_key bloom_text_key(const uint8_t *text, size_t size,
                                            enum bloom_collation collation);

/* The key of any value, composite keys included. */
BLOOM_LOCAL struct bloom_key bloom_value_key(const struct bloom_value *value,
                                             enum bloom_collation collation);

/* What a 64-bit seed expands to. XXH3's own seed only shifts its public constants, so differences
 * between them could still be guessed. A secret replaces all of those constants. */
struct bloom_secret {
  uint8_t bytes[192];
  uint64_t fingerprint; /* tells one seed from another, and plays no part in the hash */
};

BLOOM_LOCAL void bloom_secret_from_seed(uint64_t seed, struct bloom_secret *secret);

/* As bloom_value_key, with every byte of the value hashed under the secret. The same values are
 * one key, but which other values collide depends on the secret. */
BLOOM_LOCAL struct bloom_key bloom_secret_key(const struct bloom_value *value,
                                              enum bloom_collation collation,
                                              const struct bloom_secret *secret);

static inline bool bloom_key_is_null(struct bloom_key key) {
  return (key.flags & BLOOM_FLAG_NULL) != 0;
}

/* For each kind of number in `flags`, the other kind of its pair. */
static inline uint64_t bloom_partners(uint64_t flags) {
  const uint64_t first_of_pair = UINT64_C(0x1515151515151515);
  return (flags & first_of_pair) << 1 | (flags >> 1 & first_of_pair);
}

/* True when a filter with these flags must pass the key whatever its bits say. */
static inline bool bloom_flags_pass(uint64_t filter_flags, struct bloom_key key) {
  return (filter_flags & (bloom_partners(key.flags) | (key.flags & BLOOM_FLAG_NULL))) != 0;
}

#endif
