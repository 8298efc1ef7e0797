/* A cache of the members of recently searched groups. Reading and checking a directory is half the
 * work of a search, and most of the work of finding one rowid.
 *
 * An entry is used only if the group's summary, which includes the directory's checksum, is
 * unchanged. So writes, rollbacks and other connections never need to invalidate the cache. */
#ifndef BLOOM_STRIPES_CACHE_H
#define BLOOM_STRIPES_CACHE_H

#include "group.h"

#define BLOOM_CACHED_GROUPS 512U

/* Starts zeroed. */
struct bloom_cache {
  struct bloom_cached_group *groups[BLOOM_CACHED_GROUPS]; /* by ascending id */
  unsigned count;
  size_t bytes;
  uint64_t random_state;
};

/* Reads a group through the cache. `group->directory` may be left unset, as a search does not need
 * it. */
BLOOM_LOCAL int bloom_cache_read(struct bloom_cache *cache, struct bloom_tables *tables,
                                 const struct bloom_group_summary *summary,
                                 struct bloom_group *group);
BLOOM_LOCAL void bloom_cache_free(struct bloom_cache *cache);

#endif
