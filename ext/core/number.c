/* Parses numeric text into its exact decimal value. */
#include "number.h"

/* Exponents are capped here: far beyond the range of a double, and far below integer overflow. */
#define EXPONENT_LIMIT INT64_C(1000000000000000)
#define INT64_DIGITS 19

static bool is_digit(uint8_t byte) {
  return byte >= '0' && byte <= '9';
}

static const uint8_t *skip_digits(const uint8_t *at, const uint8_t *end) {
  while (at < end && is_digit(*at))
    at++;
  return at;
}

static const uint8_t *skip_space(const uint8_t *at, const uint8_t *end) {
  while (at < end && (*at == ' ' || (*at >= '\t' && *at <= '\r')))
    at++;
  return at;
}

static const uint8_t *read_sign(const uint8_t *at, const uint8_t *end, bool *negative) {
  *negative = at < end && *at == '-';
  return at < end && (*at == '-' || *at == '+') ? at + 1 : at;
}

/* Reads what follows the 'e'. Returns NULL when it has no digits. */
static const uint8_t *read_exponent(const uint8_t *at, const uint8_t *end, int64_t *exponent) {
  bool negative;
  const uint8_t *digits = read_sign(at, end, &negative);
  int64_t value = 0;
  for (at = digits; at < end && is_digit(*at); at++) {
    value = value * 10 + (*at - '0');
    if (value > EXPONENT_LIMIT)
      value = EXPONENT_LIMIT;
  }
  *exponent = negative ? -value : value;
  return at > digits ? at : NULL;
}

/* Drops leading and trailing zeros, and adjusts the exponent to match. `point` is the position of
 * the decimal point, or the end of the digits if there is none. */
static void keep_significant(struct bloom_number *number, const uint8_t *point) {
  while (number->first < number->end && (*number->first == '0' || *number->first == '.'))
    number->first++;
  while (number->end > number->first && (number->end[-1] == '0' || number->end[-1] == '.'))
    number->end--;
  if (number->first == number->end)
    number->exponent = 0;
  else
    number->exponent += point - number->end + (number->end > point);
}

/* Sets `integer`, and returns true if the number is whole and fits in an int64_t. */
static bool fit_integer(struct bloom_number *number, const uint8_t *point) {
  int64_t digits = number->end - number->first - (number->first < point && point < number->end);
  if (number->exponent < 0 || digits + number->exponent > INT64_DIGITS)
    return false;
  uint64_t magnitude = 0;
  for (const uint8_t *at = number->first; at < number->end; at++) {
    if (at != point)
      magnitude = magnitude * 10 + (uint64_t)(*at - '0');
  }
  for (int64_t i = 0; i < number->exponent; i++)
    magnitude *= 10;
  number->integer = (int64_t)(number->negative ? 0 - magnitude : magnitude);
  return magnitude <= (uint64_t)INT64_MAX + number->negative;
}

bool bloom_parse_number(const uint8_t *text, size_t size, struct bloom_number *number) {
  const uint8_t *end = text + size;
  number->first = read_sign(skip_space(text, end), end, &number->negative);
  const uint8_t *point = skip_digits(number->first, end);
  number->has_point = point < end && *point == '.';
  number->end = number->has_point ? skip_digits(point + 1, end) : point;
  number->written_digits = (size_t)(number->end - number->first) - number->has_point;
  if (number->written_digits == 0)
    return false;

  const uint8_t *at = number->end;
  number->exponent = 0;
  number->has_exponent = at < end && (*at == 'e' || *at == 'E');
  if (number->has_exponent)
    at = read_exponent(at + 1, end, &number->exponent);
  if (!at || skip_space(at, end) != end)
    return false;

  keep_significant(number, point);
  number->is_integer = fit_integer(number, point);
  return true;
}
