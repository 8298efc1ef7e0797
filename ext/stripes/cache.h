/* The members of groups that were searched lately. Reading and checking a directory is half the
 * work of a search, and most of that of finding one rowid.
 *
 * An entry serves only for the very summary it was read under, which has the directory's checksum.
 * So no write, rollback or other connection has to tell the cache anything. */
#ifndef BLOOM_STRIPES_CACHE_H
#define BLOOM_STRIPES_CACHE_H

#include "group.h"

#define BLOOM_CACHED_GROUPS 512U

/* Starts zeroed. */
struct bloom_cache {
  struct bloom_cached_group *groups[BLOOM_CACHED_GROUPS]; /* by ascending id */
  unsigned count;
  size_t bytes;
  uint64_t dice;
};

/* Fills in a group, except for its directory: enough to search it. */
BLOOM_LOCAL int bloom_cache_read(struct bloom_cache *cache, struct bloom_tables *tables,
                                 const struct bloom_group_summary *summary,
                                 struct bloom_group *group);
BLOOM_LOCAL void bloom_cache_free(struct bloom_cache *cache);

#endif
