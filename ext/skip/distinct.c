#include "distinct.h"

bool bloom_distinct_reserve(struct bloom_distinct *set, size_t more) {
  if (set->slots && set->count + more <= set->capacity / 3)
    return true;
  struct bloom_distinct larger = {.capacity = 64, .shift = 64 - 6, .multiplier = set->multiplier};
  for (; set->count + more > larger.capacity / 3; larger.shift--)
    larger.capacity *= 2;
  larger.slots = sqlite3_malloc64(larger.capacity * sizeof *larger.slots);
  if (!larger.slots)
    return false;
  bloom_distinct_clear(&larger);
  if (!set->slots) {
    /* A secret multiplier stops chosen text from piling up in one run of slots. */
    sqlite3_randomness(sizeof larger.multiplier, &larger.multiplier);
    larger.multiplier |= 1;
  }
  for (size_t i = 0; set->slots && i < set->capacity; i++) {
    if (set->slots[i] != 0)
      bloom_distinct_add(&larger, set->slots[i]);
  }
  sqlite3_free(set->slots);
  *set = larger;
  return true;
}

void bloom_distinct_clear(struct bloom_distinct *set) {
  if (set->slots)
    memset(set->slots, 0, set->capacity * sizeof *set->slots);
  set->count = 0;
}
