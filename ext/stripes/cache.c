/* The cache of parsed groups: a sorted array with random eviction. */
#include "cache.h"

#define CACHE_BYTES ((size_t)2 << 20)

/* Each search visits all groups in turn, so evicting the oldest entry would drop each one just
 * before it is needed. Instead, a full cache admits one new group in this many, and evicts a random
 * entry for it. Most entries then stay long enough to be used, and unused ones still go in time. */
#define ADMIT_ONE_IN 8

struct bloom_cached_group {
  struct bloom_group_summary summary;
  unsigned count;
  size_t stripe_size;
  struct bloom_member members[];
};

static size_t cached_size(unsigned members) {
  return sizeof(struct bloom_cached_group) + members * sizeof(struct bloom_member);
}

/* The index of the first entry whose id is at least `id`. */
static unsigned seek_entry(const struct bloom_cache *cache, int64_t id) {
  unsigned low = 0;
  for (unsigned high = cache->count; low < high;) {
    unsigned middle = (low + high) / 2;
    if (cache->groups[middle]->summary.id < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void drop_entry(struct bloom_cache *cache, unsigned at) {
  cache->bytes -= cached_size(cache->groups[at]->count);
  sqlite3_free(cache->groups[at]);
  for (cache->count--; at < cache->count; at++)
    cache->groups[at] = cache->groups[at + 1];
}

static unsigned random_below(struct bloom_cache *cache, unsigned limit) {
  cache->random_state = bloom_next_word(cache->random_state) + 1;
  return (unsigned)bloom_multiply_high(cache->random_state, limit);
}

static bool cache_has_room(const struct bloom_cache *cache, size_t size) {
  return cache->count < BLOOM_CACHED_GROUPS && cache->bytes + size <= CACHE_BYTES;
}

static int offer_group(struct bloom_cache *cache, const struct bloom_group *group) {
  size_t size = cached_size(group->count);
  if (!cache_has_room(cache, size) && random_below(cache, ADMIT_ONE_IN) != 0)
    return SQLITE_OK;
  while (!cache_has_room(cache, size))
    drop_entry(cache, random_below(cache, cache->count));
  struct bloom_cached_group *kept = sqlite3_malloc64(size);
  if (!kept)
    return SQLITE_NOMEM;
  *kept = (struct bloom_cached_group){group->summary, group->count, group->stripe_size};
  memcpy(kept->members, group->members, group->count * sizeof group->members[0]);
  unsigned at = seek_entry(cache, group->summary.id);
  for (unsigned i = cache->count++; i > at; i--)
    cache->groups[i] = cache->groups[i - 1];
  cache->groups[at] = kept;
  cache->bytes += size;
  return SQLITE_OK;
}

int bloom_cache_read(struct bloom_cache *cache, struct bloom_tables *tables,
                     const struct bloom_group_summary *summary, struct bloom_group *group) {
  unsigned at = seek_entry(cache, summary->id);
  bool has_id = at < cache->count && cache->groups[at]->summary.id == summary->id;
  if (has_id && memcmp(&cache->groups[at]->summary, summary, sizeof *summary) == 0) {
    const struct bloom_cached_group *kept = cache->groups[at];
    group->summary = kept->summary;
    group->count = kept->count;
    group->stripe_size = kept->stripe_size;
    memcpy(group->members, kept->members, kept->count * sizeof kept->members[0]);
    return SQLITE_OK;
  }
  if (has_id)
    drop_entry(cache, at);
  int rc = bloom_group_read_listed(tables, summary, group);
  return rc == SQLITE_OK ? offer_group(cache, group) : rc;
}

void bloom_cache_free(struct bloom_cache *cache) {
  while (cache->count > 0)
    drop_entry(cache, cache->count - 1);
  BLOOM_ASSERT(cache->bytes == 0);
}
