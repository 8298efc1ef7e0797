/* Parses text that SQLite would read as a number, keeping its exact decimal value. It uses no
 * floating point: SQLite versions round differently, and long ids would round to the same
 * double. */
#ifndef BLOOM_CORE_NUMBER_H
#define BLOOM_CORE_NUMBER_H

#include "base.h"

struct bloom_number {
  /* The value is (the digits in [first, end), ignoring a decimal point) * 10^exponent. Those digits
   * have no leading or trailing zero, and there are none if the value is zero. */
  const uint8_t *first, *end;
  int64_t exponent;
  bool negative;

  bool is_integer; /* whole, and within int64 */
  int64_t integer;

  /* How it was written. */
  bool has_point, has_exponent;
  size_t written_digits;
};

/* A quick test that rules out most text: false if no number can start or end with this byte. */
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
