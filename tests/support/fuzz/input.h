/* The fuzzer's bytes, read as a series of choices. Past their end every choice is 0, so any input
 * is a whole test, and the awkward values in input.c take the place of a corpus. */
#ifndef BLOOM_TESTS_FUZZ_INPUT_H
#define BLOOM_TESTS_FUZZ_INPUT_H

#include "support.h"

struct input {
  const uint8_t *at, *end;
};

static inline bool has_more(const struct input *input) {
  return input->at < input->end;
}

uint8_t take_byte(struct input *input);
/* For a bound of up to 65536. */
size_t take_below(struct input *input, size_t bound);
#define TAKE_FROM(input, array) ((array)[take_below(input, COUNT(array))])

/* Small, next to a power of two or of ten, or anything. */
int64_t take_integer(struct input *input);
/* Writes up to `room` bytes, and returns their number. */
size_t take_bytes(struct input *input, uint8_t *to, size_t room);

/* Binds a value of any type. */
void bind_value(struct input *input, sqlite3_stmt *statement, int parameter);

#endif
