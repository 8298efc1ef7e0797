/* A filter's bit array: finding a key's bit positions, and setting, testing, combining and counting
 * bits. */
#ifndef BLOOM_CORE_FILTER_H
#define BLOOM_CORE_FILTER_H

#include "sizing.h"

/* Each of a key's bit positions comes from a 64-bit "word". The first word is the key's hash, and
 * each later one is the previous word times a constant that spreads them evenly. A position is
 * floor(word * bits / 2^64), which uses the word's high bits, the best mixed ones.
 *
 * Words do not depend on the filter, so a word points to the same fraction of every filter,
 * whatever its size. stripes/layout.h relies on that. */
static inline uint64_t bloom_next_word(uint64_t word) {
  return word * UINT64_C(0xF1357AEA2E62A9C5);
}

/* Returns the bit position for `*word`, and advances `*word` to the next word. */
static inline uint64_t bloom_take_position(uint64_t *word, uint64_t bits) {
  uint64_t position = bloom_multiply_high(*word, bits);
  *word = bloom_next_word(*word);
  return position;
}

static inline unsigned bloom_bit(const uint8_t *array, uint64_t position) {
  return (unsigned)array[position / 8] >> position % 8 & 1;
}

/* True when all of a key's bits are set. About half of a filter's bits are set, so the CPU cannot
 * predict a branch on one. The first four are therefore read without branching. */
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

/* Advances `*word`. Returns its position if that bit is clear and `found` if not, without a
 * branch. */
static inline uint64_t bloom_take_if_clear(const uint8_t *array, uint64_t *word, uint64_t bits,
                                           uint64_t found) {
  uint64_t position = bloom_take_position(word, bits);
  return position ^ ((position ^ found) & (0 - (uint64_t)bloom_bit(array, position)));
}

/* Like bloom_test, but returns the position of one of the key's clear bits, or BLOOM_ALL_SET. */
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

/* Sets the bits for `hash`, and prefetches those for `coming`, a hash that will be set soon. */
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
