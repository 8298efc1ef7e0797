/* The key of a value in a listed column. All key columns share a zone's filter, so that a search
 * by several reads one store. FORMAT.md is the definition. */
#ifndef BLOOM_SKIP_SUMMARIES_KEYS_H
#define BLOOM_SKIP_SUMMARIES_KEYS_H

#include "../schema/base_table.h"

/* The rule for a column's filter: case-sensitive for a BINARY column. */
static inline enum bloom_collation bloom_column_rule(const struct bloom_column *column) {
  return sqlite3_stricmp(column->collation, "BINARY") == 0 ? BLOOM_BINARY : BLOOM_FOLDED;
}

/* Text that is not a number counts up to its first NUL, where some shells' .dump cuts it. */
static inline struct bloom_key bloom_cut_text_key(const struct bloom_value *text,
                                                  enum bloom_collation rule) {
  struct bloom_key key = bloom_text_key(text->bytes, text->size, rule);
  const uint8_t *nul = key.flags == 0 ? memchr(text->bytes, 0, text->size) : NULL;
  return nul ? bloom_text_key(text->bytes, (size_t)(nul - text->bytes), rule) : key;
}

/* `slot` is the column's place in the list. Each has a byte of the flags for its kinds of number,
 * so that an id in one column and a price in the next do not look like a pair that can round. */
static inline struct bloom_key bloom_column_key(const struct bloom_value *value, int slot,
                                                enum bloom_collation rule) {
  struct bloom_key key =
      value->type == BLOOM_TEXT ? bloom_cut_text_key(value, rule) : bloom_value_key(value, rule);
  uint64_t kinds = value->type == BLOOM_BLOB ? 0 : key.flags & BLOOM_NUMBER_FLAGS & 0xFF;
  return (struct bloom_key){key.hash + (uint64_t)(slot + 1) * BLOOM_GOLDEN,
                            kinds << 8 * ((unsigned)slot % 8)};
}

#endif
