/* Collects hashes in runs, and removes duplicates from a run when it fills. */
#include "hash_set.h"

#define FIRST_CAPACITY 128U
/* A small set has one run. It is split into RUNS runs when it would grow past this capacity. */
#define SPLIT_CAPACITY 32768U
#define RUNS 256U
/* The table that finds duplicates has this many slots for each hash. Collisions are then rare, so
 * the CPU predicts the branch. */
#define SLOTS_PER_HASH 8U

/* The top byte of hash * multiplier picks the run. The bits below it pick the slot. */
static struct bloom_hash_run *run_for(const struct bloom_hash_set *set, uint64_t hash) {
  return &set->runs[(hash * set->multiplier >> 56) & (set->run_count - 1)];
}

static size_t home_slot(uint64_t mixed, size_t slots) {
  return (size_t)bloom_multiply_high(mixed << 8, slots);
}

static void free_slots(struct bloom_hash_set *set) {
  sqlite3_free(set->slots);
  set->slots = NULL;
  set->slot_count = 0;
}

static bool clear_slots(struct bloom_hash_set *set, size_t count) {
  if (count > set->slot_count) {
    free_slots(set);
    set->slots = sqlite3_malloc64(count * sizeof *set->slots);
    if (!set->slots)
      return false;
    set->slot_count = count;
  }
  memset(set->slots, 0, count * sizeof *set->slots);
  return true;
}

static int drop_repeats(struct bloom_hash_set *set, struct bloom_hash_run *run) {
  if (run->distinct == run->count)
    return SQLITE_OK;
  const size_t homes = (size_t)run->count * SLOTS_PER_HASH;
  if (!clear_slots(set, homes))
    return SQLITE_NOMEM;
  uint32_t *slots = set->slots; /* 0 if free, or one more than the index of a hash that was kept */
  uint64_t *hashes = run->hashes;
  const uint64_t multiplier = set->multiplier;
  uint32_t kept = 0;
  for (uint32_t i = 0, count = run->count; i < count; i++) {
    uint64_t hash = hashes[i];
    size_t slot = home_slot(hash * multiplier, homes);
    while (slots[slot] != 0 && hashes[slots[slot] - 1] != hash)
      slot = slot + 1 < homes ? slot + 1 : 0;
    if (slots[slot] == 0) {
      hashes[kept] = hash;
      slots[slot] = ++kept;
    }
  }
  BLOOM_ASSERT(kept >= run->distinct);
  set->distinct += kept - run->distinct;
  run->count = run->distinct = kept;
  return set->distinct > BLOOM_HASH_SET_LIMIT ? SQLITE_TOOBIG : SQLITE_OK;
}

static bool grow_run(struct bloom_hash_run *run) {
  uint32_t capacity = run->capacity ? run->capacity * 2 : FIRST_CAPACITY;
  uint64_t *hashes = sqlite3_realloc64(run->hashes, (uint64_t)capacity * sizeof *hashes);
  if (!hashes)
    return false;
  run->hashes = hashes;
  run->capacity = capacity;
  return true;
}

/* Replaces the set's runs with `count` empty ones. The caller frees the old runs. */
static bool start_runs(struct bloom_hash_set *set, size_t count) {
  struct bloom_hash_run *runs = sqlite3_malloc64(count * sizeof *runs);
  if (!runs)
    return false;
  set->runs = memset(runs, 0, count * sizeof *runs);
  set->run_count = count;
  set->distinct = 0;
  return true;
}

static bool split_run(struct bloom_hash_set *set) {
  BLOOM_ASSERT(set->run_count == 1);
  struct bloom_hash_run *whole = set->runs;
  if (!start_runs(set, RUNS))
    return false;
  bool has_room = true;
  for (uint32_t i = 0; i < whole->count && has_room; i++) {
    struct bloom_hash_run *run = run_for(set, whole->hashes[i]);
    has_room = run->count < run->capacity || grow_run(run);
    if (has_room)
      run->hashes[run->count++] = whole->hashes[i];
  }
  sqlite3_free(whole->hashes);
  sqlite3_free(whole);
  free_slots(set); /* the new runs need far fewer */
  return has_room;
}

/* Makes room in the run for `hash` by removing its duplicates. If it is still half full it also
 * grows, so that each hash is examined only a few times on average. */
__attribute__((noinline)) static int make_room_for(struct bloom_hash_set *set, uint64_t hash) {
  if (!set->runs) {
    /* Anyone can compute a key's hash. A random multiplier stops an attacker from choosing keys
     * that all fall in one run or slot. */
    sqlite3_randomness(sizeof set->multiplier, &set->multiplier);
    set->multiplier |= 1;
    return start_runs(set, 1) && grow_run(set->runs) ? SQLITE_OK : SQLITE_NOMEM;
  }
  struct bloom_hash_run *run = run_for(set, hash);
  int rc = drop_repeats(set, run);
  if (rc != SQLITE_OK || run->count < run->capacity / 2)
    return rc;
  bool must_split = set->run_count == 1 && run->capacity == SPLIT_CAPACITY;
  return (must_split ? split_run(set) : grow_run(run)) ? SQLITE_OK : SQLITE_NOMEM;
}

int bloom_hash_set_add(struct bloom_hash_set *set, uint64_t hash) {
  struct bloom_hash_run *run = set->runs ? run_for(set, hash) : NULL;
  while (!run || run->count == run->capacity) {
    int rc = make_room_for(set, hash);
    if (rc != SQLITE_OK)
      return rc;
    run = run_for(set, hash);
  }
  run->hashes[run->count++] = hash;
  return SQLITE_OK;
}

int bloom_hash_set_settle(struct bloom_hash_set *set) {
  int rc = SQLITE_OK;
  for (size_t i = 0; i < set->run_count && rc == SQLITE_OK; i++)
    rc = drop_repeats(set, &set->runs[i]);
  return rc;
}

void bloom_hash_set_free(struct bloom_hash_set *set) {
  for (size_t i = 0; i < set->run_count; i++)
    sqlite3_free(set->runs[i].hashes);
  sqlite3_free(set->runs);
  free_slots(set);
}
