/* The bit array: where a key lands, and setting, testing, combining and counting bits. */
#ifndef BLOOM_CORE_FILTER_H
#define BLOOM_CORE_FILTER_H

#include "plan.h"

/* Word i of a key, for i from 0. It does not depend on the filter, so a range of words covers the
 * same fraction of filters of every size, which is what the index builds on. */
static inline uint64_t bloom_word(uint64_t hash, unsigned i) {
  uint64_t state = hash + (i + 1) * BLOOM_GOLDEN;
  return bloom_multiply_fold(state, state ^ UINT64_C(0xC2B2AE3D27D4EB4F));
}

static inline uint64_t bloom_position(uint64_t hash, unsigned i, uint64_t bits) {
  return bloom_multiply_high(bloom_word(hash, i), bits);
}

static inline unsigned bloom_bit(const uint8_t *array, uint64_t position) {
  return (unsigned)array[position / 8] >> position % 8 & 1;
}

/* True when all of a key's bits are set. One bit is a coin toss that the CPU cannot predict, so
 * the first four are read before anything is decided. */
static inline bool bloom_test(const uint8_t *array, struct bloom_shape shape, uint64_t hash) {
  unsigned i = 0;
  unsigned all = shape.hashes > 0;
  if (shape.hashes >= 4) {
    if (!(bloom_bit(array, bloom_position(hash, 0, shape.bits)) &
          bloom_bit(array, bloom_position(hash, 1, shape.bits)) &
          bloom_bit(array, bloom_position(hash, 2, shape.bits)) &
          bloom_bit(array, bloom_position(hash, 3, shape.bits))))
      return false;
    i = 4;
  }
  for (; i < shape.hashes; i++)
    all &= bloom_bit(array, bloom_position(hash, i, shape.bits));
  return all != 0;
}

/* Sets the bits of `count` keys. Batches are faster, as their cache misses overlap. */
BLOOM_LOCAL void bloom_set(uint8_t *array, struct bloom_shape shape, const uint64_t *hashes,
                           size_t count);

/* Combine two arrays of `bits` bits into the first. */
BLOOM_LOCAL void bloom_bits_or(uint8_t *into, const uint8_t *other, uint64_t bits);
BLOOM_LOCAL void bloom_bits_and(uint8_t *into, const uint8_t *other, uint64_t bits);

/* The number of set bits among the first `bits`, a multiple of 8. */
BLOOM_LOCAL uint64_t bloom_count_bits(const uint8_t *array, uint64_t bits);

#endif
