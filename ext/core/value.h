/* A SQL value as a plain struct, so that core/ does not depend on SQLite. */
#ifndef BLOOM_CORE_VALUE_H
#define BLOOM_CORE_VALUE_H

#include "base.h"

/* These numbers are stored in composite keys, and equal SQLite's own type codes. */
enum bloom_type { BLOOM_INTEGER = 1, BLOOM_REAL, BLOOM_TEXT, BLOOM_BLOB, BLOOM_NULL };

struct bloom_value {
  enum bloom_type type;
  int64_t integer;
  double real;
  const uint8_t *bytes; /* UTF-8 text or a BLOB; not NULL even when size is 0 */
  size_t size;
};

#endif
