/* The key of a value in a listed column. FORMAT.md is the definition. */
#ifndef BLOOM_SKIP_SUMMARIES_KEYS_H
#define BLOOM_SKIP_SUMMARIES_KEYS_H

#include "../../core/key.h"

/* Every column uses the widest key rule, whatever its collation, because SQLite does not always say
 * under which collation or affinity it will compare.
 *
 * All key columns share one store, and `slot`, the column's place in the list, keeps their hashes
 * apart. It also gives each column a byte of the flags, so that an id in one column and a price in
 * the next do not look like two numbers that rounding could equate. */
static inline struct bloom_key bloom_column_key(const struct bloom_value *value, int slot) {
  struct bloom_key key = value->type == BLOOM_TEXT
                             ? bloom_text_key(value->bytes, value->size, BLOOM_FOLDED)
                             : bloom_value_key(value, BLOOM_FOLDED);
  uint64_t kinds = value->type == BLOOM_BLOB ? 0 : key.flags & BLOOM_NUMBER_FLAGS & 0xFF;
  return (struct bloom_key){key.hash + (uint64_t)(slot + 1) * BLOOM_GOLDEN,
                            kinds << 8 * ((unsigned)slot % 8)};
}

#endif
