/* Combines and counts whole bit arrays, 64 bits at a time. */
#include "filter.h"

void bloom_bits_or(uint8_t *into, const uint8_t *other, uint64_t bits) {
  for (size_t i = 0; i < bits / 8; i += 8)
    bloom_store64(into + i, bloom_load64(into + i) | bloom_load64(other + i));
}

void bloom_bits_and(uint8_t *into, const uint8_t *other, uint64_t bits) {
  for (size_t i = 0; i < bits / 8; i += 8)
    bloom_store64(into + i, bloom_load64(into + i) & bloom_load64(other + i));
}

uint64_t bloom_count_bits(const uint8_t *array, uint64_t bits) {
  BLOOM_ASSERT(bits % 8 == 0);
  uint64_t count = 0;
  size_t i = 0;
  for (; i + 8 <= bits / 8; i += 8)
    count += (uint64_t)__builtin_popcountll(bloom_load64(array + i));
  for (; i < bits / 8; i++)
    count += (uint64_t)__builtin_popcount(array[i]);
  return count;
}
