/* Finding the rows in a range of rowids whose filters pass every one of some keys. */
#ifndef BLOOM_INDEX_LOOKUP_H
#define BLOOM_INDEX_LOOKUP_H

#include "cache.h"

/* A key under each collation, since the filters of an index can differ in that. */
struct bloom_sought {
  struct bloom_key under[BLOOM_COLLATIONS];
};

struct bloom_search {
  int64_t first_row, last_row;
  const struct bloom_sought *keys;
  size_t key_count;
};

struct bloom_match {
  int64_t rowid, group_id;
  size_t size; /* of the filter */
};

/* The lowest matches, in order. A search with very many takes several windows. Starts zeroed. */
struct bloom_window {
  struct bloom_match *matches;
  size_t count, capacity;
  bool has_more;
  uint64_t ledger; /* the state's, when the window was filled */
};

/* `group` is working space. */
BLOOM_LOCAL int bloom_lookup(struct bloom_store *store, struct bloom_cache *cache,
                             const struct bloom_search *search, struct bloom_group *group,
                             struct bloom_window *window);

#endif
