/* A set of 32-bit values, for sizing a zone's filter by what is distinct in it. */
#ifndef BLOOM_SKIP_DISTINCT_H
#define BLOOM_SKIP_DISTINCT_H

#include "../host/api.h"

/* Starts zeroed. */
struct bloom_distinct {
  uint32_t *slots; /* open addressing; 0 marks a free slot */
  size_t capacity, count;
  unsigned shift;
  uint64_t multiplier;
};

/* Makes room for so many more values. False when memory ran out. */
BLOOM_LOCAL bool bloom_distinct_reserve(struct bloom_distinct *set, size_t more);
BLOOM_LOCAL void bloom_distinct_clear(struct bloom_distinct *set);

/* There must be room. The value 0 counts as 1. */
static inline void bloom_distinct_add(struct bloom_distinct *set, uint32_t value) {
  value += value == 0;
  uint64_t mixed = value * set->multiplier;
  size_t slot = (size_t)((mixed ^ mixed >> 32) * BLOOM_GOLDEN >> set->shift);
  /* One test for both outcomes, as whether a value is new cannot be predicted. */
  while (__builtin_expect((uint64_t)set->slots[slot] * (set->slots[slot] ^ value) != 0, 0))
    slot = (slot + 1) & (set->capacity - 1);
  set->count += set->slots[slot] == 0;
  set->slots[slot] = value;
}

#endif
