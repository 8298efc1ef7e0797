/* Turns the value of a term on the rowid into a bound, and reads a new rowid. */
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

/* Gives text that spells a number its numeric type, as a comparison with a rowid does. Text with a
 * NUL after the number stays text and sets `is_unsure`: only some versions take it for a number.
 *
 * sqlite3_value_numeric_type cannot serve. It would change the value for later rows, and SQLite
 * 3.52 and 3.53 crash when it is given a copy of text. */
static bool read_numeric(sqlite3_value *from, struct bloom_value *value, bool *is_unsure) {
  struct bloom_number number;
  if (!bloom_read_value(from, value))
    return false;
  size_t length = value->type == BLOOM_TEXT ? strlen((const char *)value->bytes) : 0;
  bool is_number = length > 0 && bloom_parse_number(value->bytes, length, &number);
  *is_unsure = is_number && length < value->size;
  if (!is_number || *is_unsure)
    return true;
  if (number.is_integer && !number.has_point && !number.has_exponent)
    *value = (struct bloom_value){.type = BLOOM_INTEGER, .integer = number.integer};
  else
    *value = (struct bloom_value){.type = BLOOM_REAL, .real = sqlite3_value_double(from)};
  return true;
}

/* The lowest rowid that is not below a value, and the highest that is not above it. */
static struct bloom_range rowids_around(const struct bloom_value *value) {
  if (value->type == BLOOM_INTEGER)
    return (struct bloom_range){value->integer, value->integer};
  if (value->type == BLOOM_REAL)
    return (struct bloom_range){clamp_to_rowid(ceil(value->real)),
                                clamp_to_rowid(floor(value->real))};
  /* Other text, and every BLOB, is above all rowids. */
  return (struct bloom_range){INT64_MAX, value->type == BLOOM_NULL ? INT64_MIN : INT64_MAX};
}

int bloom_range_narrow(struct bloom_range *range, char bound, sqlite3_value *from) {
  struct bloom_value value;
  bool is_unsure;
  if (!read_numeric(from, &value, &is_unsure))
    return SQLITE_NOMEM;
  struct bloom_range around = is_unsure ? BLOOM_ALL_ROWIDS : rowids_around(&value);
  if (bound != BLOOM_BOUND_UPPER && around.first > range->first)
    range->first = around.first;
  if (bound != BLOOM_BOUND_LOWER && around.last < range->last)
    range->last = around.last;
  return SQLITE_OK;
}

int bloom_read_rowid(sqlite3_value *from, int64_t *rowid) {
  struct bloom_value value;
  bool is_unsure;
  if (!read_numeric(from, &value, &is_unsure))
    return SQLITE_NOMEM;
  if (value.type == BLOOM_INTEGER)
    *rowid = value.integer;
  else if (value.type == BLOOM_REAL && value.real > -0x1p63 && bloom_real_is_integer(value.real))
    *rowid = (int64_t)value.real;
  else
    return SQLITE_MISMATCH;
  return SQLITE_OK;
}
