/* The spans of ids in which a search must look: those that pass its summaries, the waiting rows and
 * the tail.
 *
 * They are listed a window at a time, each from one state of the table. So a write between two
 * windows cannot hide a row. */
#ifndef BLOOM_SKIP_QUERY_CANDIDATES_H
#define BLOOM_SKIP_QUERY_CANDIDATES_H

#include "../../vtab/table.h"
#include "../zones/zones.h"

/* Starts zeroed, but for the zones. */
struct bloom_candidates {
  struct bloom_zones *zones;
  const struct bloom_clause *clauses[BLOOM_MAX_TERMS]; /* a row must pass all */
  int clause_count;
  struct bloom_range unlisted; /* the ids that no window has had yet */
  bool is_descending;
  bool counts_tail; /* so that `listed_rows` includes it */
  struct bloom_skip_state state;
  bool is_state_fresh; /* nothing can have been written since it was read */

  size_t max_spans; /* of the next window */
  struct bloom_window window, other_window;
  struct bloom_span *queue; /* listed, and from `head` on not handed out yet */
  size_t head, count, capacity;
  int64_t listed_rows, listed_spans;
};

/* Starts a search with no clauses yet. `state` must just have been read. */
BLOOM_LOCAL void bloom_candidates_start(struct bloom_candidates *candidates,
                                        const struct bloom_skip_state *state, bool is_descending);
BLOOM_LOCAL void bloom_candidates_free(struct bloom_candidates *candidates);

static inline bool bloom_candidates_are_listed(const struct bloom_candidates *candidates) {
  return bloom_range_is_empty(candidates->unlisted);
}

/* Lists one more window, ahead of the spans that have been handed out. */
BLOOM_LOCAL int bloom_candidates_list_more(struct bloom_candidates *candidates);

/* SQLITE_ROW with the next span, SQLITE_DONE, or an error. A span of more than `max_rows` is handed
 * out in pieces. */
BLOOM_LOCAL int bloom_candidates_next(struct bloom_candidates *candidates, int32_t max_rows,
                                      struct bloom_span *span);

#endif
