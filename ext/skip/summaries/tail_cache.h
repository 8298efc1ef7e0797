/* The hashes of the tail's rows, kept in memory for as long as the database stays the same. Reading
 * the tail would otherwise be most of a search for a rare key. */
#ifndef BLOOM_SKIP_SUMMARIES_TAIL_CACHE_H
#define BLOOM_SKIP_SUMMARIES_TAIL_CACHE_H

#include "summary.h"

/* Starts zeroed. */
struct bloom_tail_cache {
  enum { BLOOM_TAIL_UNSEEN, BLOOM_TAIL_SEEN, BLOOM_TAIL_CACHED, BLOOM_TAIL_NOT_CACHED } stage;
  struct bloom_snapshot snapshot; /* to which the stage applies */
  uint64_t flags;                 /* the kinds of number among the keys */
  struct bloom_tail_entry {
    uint64_t hash;
    int64_t id;
  } * entries; /* by id */
  size_t count, capacity;
};

/* As a store's search_tail. The second search of one snapshot fills the cache, so a connection that
 * writes between its searches never pays for that. */
BLOOM_LOCAL int bloom_tail_cache_search(struct bloom_tail_cache *cache,
                                        const struct bloom_clause *clause, int64_t tail_start,
                                        struct bloom_window *window);

#endif
