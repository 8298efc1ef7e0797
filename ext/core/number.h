/* Text that SQLite would read as a number, taken at its exact decimal value.
 * No floating point is involved: SQLite versions round differently, and long ids would collide. */
#ifndef BLOOM_CORE_NUMBER_H
#define BLOOM_CORE_NUMBER_H

#include "base.h"

struct bloom_number {
  /* The value is (the digits in [first, end), skipping a point) * 10^exponent. The run has no
   * leading or trailing zero, and is empty for zero. */
  const uint8_t *first, *end;
  int64_t exponent;
  bool negative;

  bool is_integer; /* whole, and within int64 */
  int64_t integer;

  /* How it was written. */
  bool has_point, has_exponent;
  size_t written_digits;
};

/* False when no number starts or ends with this byte, which settles most text at once. */
static inline bool bloom_may_bound_number(uint8_t byte) {
  return byte <= '9';
}

static inline bool bloom_real_is_integer(double real) {
  return real >= -0x1p63 && real < 0x1p63 && (double)(int64_t)real == real;
}

/* True when all of the text is one number: white space, a sign, digits with at most one point,
 * an exponent, white space. */
BLOOM_LOCAL bool bloom_parse_number(const uint8_t *text, size_t size, struct bloom_number *number);

#endif
