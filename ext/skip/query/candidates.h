/* The ranges of ids in which a search must look: the zones whose filters pass, the waiting rows
 * and the tail.
 *
 * They are found a window of ids at a time, each from one state of the table. So memory is bounded,
 * a LIMIT stops early, and no write between two windows can hide a row. */
#ifndef BLOOM_SKIP_QUERY_CANDIDATES_H
#define BLOOM_SKIP_QUERY_CANDIDATES_H

#include "../zones/zones.h"

/* Keys of which a zone's filter must pass all, or any one. */
struct bloom_clause {
  enum bloom_skip_store store;
  bool is_any;
  struct bloom_search_key *keys;
  size_t count, capacity;
};

struct bloom_span {
  struct bloom_range ids;
  int zones; /* how many it is made of */
};

/* Starts zeroed, but for the table. */
struct bloom_candidates {
  struct bloom_skip *skip;
  struct bloom_clause clauses[BLOOM_MAX_TERMS + BLOOM_SKIP_STORES];
  int clause_count;
  struct bloom_range left; /* the ids that no window has had yet */
  bool is_descending;

  struct bloom_search *searches[BLOOM_SKIP_STORES];
  size_t max_zones;         /* in the next window */
  struct bloom_span *spans; /* the window's that are left, the next one last */
  size_t span_count, span_capacity;
};

/* Starts a search, which has no clauses yet. */
BLOOM_LOCAL void bloom_candidates_reset(struct bloom_candidates *candidates, bool is_descending);
BLOOM_LOCAL void bloom_candidates_free(struct bloom_candidates *candidates);

/* A new clause for any of its keys, or the store's one clause for all of them. */
BLOOM_LOCAL struct bloom_clause *bloom_candidates_clause(struct bloom_candidates *candidates,
                                                         enum bloom_skip_store store, bool is_any);
BLOOM_LOCAL int bloom_clause_add(struct bloom_clause *clause, struct bloom_key key);

/* SQLITE_ROW with the next span, SQLITE_DONE, or an error. */
BLOOM_LOCAL int bloom_candidates_next(struct bloom_candidates *candidates, struct bloom_span *span);

#endif
