/* The bit array: where a key lands, and setting, testing, combining and counting bits. */
#ifndef BLOOM_CORE_FILTER_H
#define BLOOM_CORE_FILTER_H

#include "sizing.h"

/* A key's first word is its hash, and each further one is the last times a constant whose
 * multiples are well spread in every dimension. Only the high bits are used, which are the well
 * mixed ones. Words do not depend on the filter, so a range of them covers the same fraction of
 * filters of every size: the index builds on that. */
static inline uint64_t bloom_next_word(uint64_t word) {
  return word * UINT64_C(0xF1357AEA2E62A9C5);
}

/* The position for `*word`, which then moves on to the next. */
static inline uint64_t bloom_take_position(uint64_t *word, uint64_t bits) {
  uint64_t position = bloom_multiply_high(*word, bits);
  *word = bloom_next_word(*word);
  return position;
}

static inline unsigned bloom_bit(const uint8_t *array, uint64_t position) {
  return (unsigned)array[position / 8] >> position % 8 & 1;
}

/* True when all of a key's bits are set. One bit is a coin toss that the CPU cannot predict, so
 * the first four are read before anything is decided. */
static inline bool bloom_test(const uint8_t *array, struct bloom_shape shape, uint64_t hash) {
  unsigned left = shape.hashes;
  unsigned all = left > 0;
  if (left >= 4) {
    all &= bloom_bit(array, bloom_take_position(&hash, shape.bits));
    all &= bloom_bit(array, bloom_take_position(&hash, shape.bits));
    all &= bloom_bit(array, bloom_take_position(&hash, shape.bits));
    all &= bloom_bit(array, bloom_take_position(&hash, shape.bits));
    if (!all)
      return false;
    left -= 4;
  }
  for (; left > 0; left--)
    all &= bloom_bit(array, bloom_take_position(&hash, shape.bits));
  return all != 0;
}

#define BLOOM_ALL_SET UINT64_MAX

/* The position for `*word` if its bit is clear, and otherwise `found`. */
static inline uint64_t bloom_take_if_clear(const uint8_t *array, uint64_t *word, uint64_t bits,
                                           uint64_t found) {
  uint64_t position = bloom_take_position(word, bits);
  return position ^ ((position ^ found) & (0 - (uint64_t)bloom_bit(array, position)));
}

/* bloom_test, but giving the position of a clear bit, or BLOOM_ALL_SET. */
static inline uint64_t bloom_find_clear(const uint8_t *array, struct bloom_shape shape,
                                        uint64_t hash) {
  unsigned left = shape.hashes;
  uint64_t found = BLOOM_ALL_SET;
  if (left >= 4) {
    found = bloom_take_if_clear(array, &hash, shape.bits, found);
    found = bloom_take_if_clear(array, &hash, shape.bits, found);
    found = bloom_take_if_clear(array, &hash, shape.bits, found);
    found = bloom_take_if_clear(array, &hash, shape.bits, found);
    if (found != BLOOM_ALL_SET)
      return found;
    left -= 4;
  }
  for (; left > 0; left--)
    found = bloom_take_if_clear(array, &hash, shape.bits, found);
  return found;
}

/* Sets the bits of one key, and starts fetching those of a key that will be set soon. */
static inline void bloom_set(uint8_t *array, struct bloom_shape shape, uint64_t hash,
                             uint64_t coming) {
  static const uint8_t masks[8] = {1, 2, 4, 8, 16, 32, 64, 128};
  for (unsigned i = 0; i < shape.hashes; i++) {
    uint64_t position = bloom_take_position(&hash, shape.bits);
    array[position / 8] |= masks[position % 8];
    __builtin_prefetch(array + bloom_take_position(&coming, shape.bits / 8), 1, 1);
  }
}

/* Combine two arrays of `bits` bits into the first. */
BLOOM_LOCAL void bloom_bits_or(uint8_t *into, const uint8_t *other, uint64_t bits);
BLOOM_LOCAL void bloom_bits_and(uint8_t *into, const uint8_t *other, uint64_t bits);

/* The number of set bits among the first `bits`, a multiple of 8. */
BLOOM_LOCAL uint64_t bloom_count_bits(const uint8_t *array, uint64_t bits);

#endif
