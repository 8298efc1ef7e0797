/* The names by which users know the collations and the kinds of number. */
#ifndef BLOOM_CORE_NAMES_H
#define BLOOM_CORE_NAMES_H

#include "key.h"

static inline const char *bloom_collation_name(enum bloom_collation collation) {
  static const char *const names[BLOOM_COLLATIONS] = {
      [BLOOM_FOLDED] = "nocase", [BLOOM_BINARY] = "binary", [BLOOM_EXACT] = "exact"};
  BLOOM_ASSERT(collation < BLOOM_COLLATIONS);
  return names[collation];
}

/* In the order in which a filter's info lists them. */
static const struct {
  unsigned flag;
  const char *name;
} bloom_number_kinds[] = {
    {BLOOM_NUMBER_INTEGER, "integer"},
    {BLOOM_NUMBER_BIG_INTEGER, "big_integer"},
    {BLOOM_NUMBER_REAL, "real"},
    {BLOOM_NUMBER_BIG_REAL, "big_real"},
    {BLOOM_NUMBER_DECIMAL_TEXT, "decimal_text"},
    {BLOOM_NUMBER_LONG_DECIMAL_TEXT, "long_decimal_text"},
};

#endif
