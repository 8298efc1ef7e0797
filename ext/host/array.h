/* Arrays that grow, in memory from sqlite3_malloc. */
#ifndef BLOOM_HOST_ARRAY_H
#define BLOOM_HOST_ARRAY_H

#include "api.h"

/* Returns the array with room for at least `needed` items, which must not be 0. If memory runs out
 * it returns NULL, and leaves the array as it was. */
static inline void *bloom_reserve(void *array, size_t needed, size_t *capacity, size_t item_size) {
  if (needed <= *capacity)
    return array;
  size_t larger_capacity = needed + needed / 2 + 16;
  void *larger = sqlite3_realloc64(array, larger_capacity * item_size);
  if (larger)
    *capacity = larger_capacity;
  return larger;
}

static inline void *bloom_allocate_zeros(size_t size) {
  void *zeros = sqlite3_malloc64(size);
  return zeros ? memset(zeros, 0, size) : NULL;
}

#endif
