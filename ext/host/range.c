#include "range.h"

#include "../core/number.h"

#include <math.h>

char bloom_bound_of(int operation) {
  switch (operation) {
  case SQLITE_INDEX_CONSTRAINT_EQ:
  case SQLITE_INDEX_CONSTRAINT_IS:
    return BLOOM_BOUND_EQUAL;
  case SQLITE_INDEX_CONSTRAINT_GT:
  case SQLITE_INDEX_CONSTRAINT_GE:
    return BLOOM_BOUND_LOWER;
  case SQLITE_INDEX_CONSTRAINT_LT:
  case SQLITE_INDEX_CONSTRAINT_LE:
    return BLOOM_BOUND_UPPER;
  default:
    return 0;
  }
}

static int64_t clamp_to_rowid(double real) {
  if (real >= 0x1p63)
    return INT64_MAX;
  return real <= -0x1p63 ? INT64_MIN : (int64_t)real;
}

/* The lowest rowid that is not below a value, and the highest that is not above it.
 *
 * sqlite3_value_numeric_type cannot serve. It would change the value for later rows, and SQLite
 * 3.52 and 3.53 crash when it is given a copy of text. */
static struct bloom_range rowids_around(sqlite3_value *from, const struct bloom_value *value) {
  struct bloom_number number;
  size_t length = value->type == BLOOM_TEXT ? strlen((const char *)value->bytes) : 0;
  bool is_number = length > 0 && bloom_parse_number(value->bytes, length, &number);
  if (is_number && length < value->size)
    return BLOOM_ALL_ROWIDS; /* it has a NUL, so only some versions take it for a number */
  if (value->type == BLOOM_INTEGER)
    return (struct bloom_range){value->integer, value->integer};
  if (is_number && number.is_integer && !number.has_point && !number.has_exponent)
    return (struct bloom_range){number.integer, number.integer};
  if (is_number || value->type == BLOOM_REAL)
    return (struct bloom_range){clamp_to_rowid(ceil(sqlite3_value_double(from))),
                                clamp_to_rowid(floor(sqlite3_value_double(from)))};
  /* Other text, and every BLOB, is above all rowids. */
  return (struct bloom_range){INT64_MAX, value->type == BLOOM_NULL ? INT64_MIN : INT64_MAX};
}

int bloom_range_narrow(struct bloom_range *range, char bound, sqlite3_value *from) {
  struct bloom_value value;
  if (!bloom_read_value(from, &value))
    return SQLITE_NOMEM;
  struct bloom_range around = rowids_around(from, &value);
  if (bound != BLOOM_BOUND_UPPER && around.first > range->first)
    range->first = around.first;
  if (bound != BLOOM_BOUND_LOWER && around.last < range->last)
    range->last = around.last;
  return SQLITE_OK;
}
