#include "cache.h"

struct bloom_cached_group {
  struct bloom_summary summary;
  unsigned count;
  size_t stripe_size;
  struct bloom_member members[];
};

static int keep_group(struct bloom_cache *cache, const struct bloom_group *group) {
  size_t size = group->count * sizeof group->members[0];
  struct bloom_cached_group *kept = sqlite3_malloc64(sizeof *kept + size);
  if (!kept)
    return SQLITE_NOMEM;
  *kept = (struct bloom_cached_group){group->summary, group->count, group->stripe_size};
  memcpy(kept->members, group->members, size);
  sqlite3_free(cache->groups[cache->oldest]);
  cache->groups[cache->oldest] = kept;
  cache->oldest = (cache->oldest + 1) % BLOOM_CACHED_GROUPS;
  return SQLITE_OK;
}

int bloom_cache_read(struct bloom_cache *cache, struct bloom_store *store,
                     const struct bloom_summary *summary, struct bloom_group *group) {
  for (unsigned i = 0; i < BLOOM_CACHED_GROUPS && cache->groups[i]; i++) {
    const struct bloom_cached_group *kept = cache->groups[i];
    if (kept->summary.id == summary->id && memcmp(&kept->summary, summary, sizeof *summary) == 0) {
      group->summary = kept->summary;
      group->count = kept->count;
      group->stripe_size = kept->stripe_size;
      memcpy(group->members, kept->members, kept->count * sizeof kept->members[0]);
      return SQLITE_OK;
    }
  }
  int rc = bloom_group_read(store, summary->id, group);
  return rc == SQLITE_OK ? keep_group(cache, group) : rc;
}

void bloom_cache_free(struct bloom_cache *cache) {
  for (unsigned i = 0; i < BLOOM_CACHED_GROUPS; i++)
    sqlite3_free(cache->groups[i]);
}
