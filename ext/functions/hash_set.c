#include "hash_set.h"

#define FIRST_CAPACITY 128

static size_t home_slot(const struct bloom_hash_set *set, uint64_t hash) {
  return (size_t)bloom_multiply_high(hash * set->multiplier, set->capacity);
}

static void put_hash(struct bloom_hash_set *set, uint64_t hash) {
  size_t slot = home_slot(set, hash);
  while (set->slots[slot] != 0 && set->slots[slot] != hash)
    slot = (slot + 1) & (set->capacity - 1);
  set->used += set->slots[slot] != hash;
  set->slots[slot] = hash;
}

static bool grow_set(struct bloom_hash_set *set) {
  struct bloom_hash_set old = *set;
  size_t capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
  uint64_t *slots = sqlite3_malloc64(capacity * sizeof *slots);
  if (!slots)
    return false;
  memset(slots, 0, capacity * sizeof *slots);
  if (old.capacity == 0) {
    /* Key hashes are public. A secret multiplier stops chosen keys from piling up in one run. */
    sqlite3_randomness(sizeof set->multiplier, &set->multiplier);
    set->multiplier |= 1;
  }
  set->slots = slots;
  set->capacity = capacity;
  set->used = 0;
  for (size_t i = 0; i < old.capacity; i++) {
    if (old.slots[i] != 0)
      put_hash(set, old.slots[i]);
  }
  bloom_hash_set_free(&old);
  return true;
}

int bloom_hash_set_add(struct bloom_hash_set *set, uint64_t hash, uint64_t coming) {
  if (set->used == set->capacity / 4 * 3 && !grow_set(set))
    return SQLITE_NOMEM;
  __builtin_prefetch(set->slots + home_slot(set, coming));
  set->has_zero |= hash == 0;
  put_hash(set, hash);
  return set->used > BLOOM_HASH_SET_LIMIT ? SQLITE_TOOBIG : SQLITE_OK;
}

size_t bloom_hash_set_pack(struct bloom_hash_set *set) {
  size_t count = 0;
  for (size_t i = 0; i < set->capacity; i++) {
    uint64_t hash = set->slots[i];
    set->slots[count] = hash;
    count += hash != 0;
  }
  if (set->has_zero)
    set->slots[count++] = 0;
  return count;
}

void bloom_hash_set_free(struct bloom_hash_set *set) {
  sqlite3_free(set->slots);
}
