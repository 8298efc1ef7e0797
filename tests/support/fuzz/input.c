#include "input.h"

#include <math.h>

#define LONGEST_VALUE 600

uint8_t take_byte(struct input *input) {
  return has_more(input) ? *input->at++ : 0;
}

static uint64_t take_word(struct input *input, int bytes) {
  uint64_t word = 0;
  for (int i = 0; i < bytes; i++)
    word |= (uint64_t)take_byte(input) << 8 * i;
  return word;
}

size_t take_below(struct input *input, size_t bound) {
  return take_word(input, bound > 256 ? 2 : 1) % bound;
}

int64_t take_integer(struct input *input) {
  uint8_t form = take_byte(input);
  uint64_t value = 1;
  if (form % 4 == 0)
    return (int8_t)take_byte(input);
  if (form % 4 == 1)
    return (int64_t)take_word(input, 8);
  for (size_t power = take_below(input, form % 4 == 2 ? 64 : 20); power > 0; power--)
    value *= form % 4 == 2 ? 2 : 10;
  value += (uint64_t)(int8_t)take_byte(input);
  return (int64_t)(form & 4 ? 0 - value : value);
}

static double take_real(struct input *input) {
  uint8_t form = take_byte(input);
  int64_t integer = take_integer(input);
  double real = (double)integer;
  if (form % 4 == 1)
    memcpy(&real, &integer, sizeof real);
  else if (form % 4 == 2)
    real *= pow(10, (int8_t)take_byte(input) * (form & 4 ? 3 : 1));
  else if (form % 4 == 3)
    real = nextafter(real, form & 4 ? INFINITY : -INFINITY);
  return real;
}

size_t take_bytes(struct input *input, uint8_t *to, size_t room) {
  size_t size = take_below(input, room + 1);
  for (size_t i = 0; i < size; i++)
    to[i] = take_byte(input);
  return size;
}

/* Text is a few pieces, most of them parts of numbers. */
static size_t take_text(struct input *input, uint8_t *to) {
  static const char *const words[] = {" ",  "0",   ".",  "-", "+",  "e",        "E-",      "\t",
                                      "\v", "Inf", "0x", "_", "Zz", "\xC3\x89", "\xC4\xB1"};
  size_t size = 0;
  for (size_t pieces = take_below(input, 8); pieces > 0 && size < LONGEST_VALUE; pieces--) {
    char *at = (char *)to + size;
    switch (take_below(input, 4)) {
    case 0:
      size += (size_t)snprintf(at, 32, "%s", TAKE_FROM(input, words));
      break;
    case 1:
      size += (size_t)snprintf(at, 32, "%lld", (long long)take_integer(input));
      break;
    case 2:
      size += take_bytes(input, to + size, 15);
      break;
    default: {
      size_t run = take_byte(input);
      memset(at, TAKE_FROM(input, "09 A"), run);
      size += run;
    }
    }
  }
  return size;
}

void bind_value(struct input *input, sqlite3_stmt *statement, int parameter) {
  uint8_t bytes[LONGEST_VALUE + 256];
  size_t type = take_below(input, 8);
  int rc;
  if (type < 2)
    rc = sqlite3_bind_int64(statement, parameter, take_integer(input));
  else if (type < 4)
    rc = sqlite3_bind_double(statement, parameter, take_real(input));
  else if (type < 6)
    rc = sqlite3_bind_text(statement, parameter, (const char *)bytes, (int)take_text(input, bytes),
                           SQLITE_TRANSIENT);
  else if (type == 6)
    rc = sqlite3_bind_blob(statement, parameter, bytes, (int)take_text(input, bytes),
                           SQLITE_TRANSIENT);
  else if (take_byte(input) % 2)
    rc = sqlite3_bind_zeroblob(statement, parameter, take_byte(input));
  else
    rc = sqlite3_bind_null(statement, parameter);
  CHECK(rc == SQLITE_OK);
}
