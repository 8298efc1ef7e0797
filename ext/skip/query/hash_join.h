/* A hash table of the base table's keys, for the length of one join.
 *
 * A join makes one search for each row of the other table, and SQLite does not know how many that
 * will be. Once a cursor's searches have cost as much as a scan, it makes this table in one scan,
 * as SQLite makes an automatic index. So a join takes at most about twice as long as the better
 * way. */
#ifndef BLOOM_SKIP_QUERY_HASH_JOIN_H
#define BLOOM_SKIP_QUERY_HASH_JOIN_H

#include "../../vtab/id_list.h"
#include "plan.h"

/* Starts zeroed. */
struct bloom_hash_join {
  int64_t searches, nanoseconds; /* estimated, of the searches so far */
  bool is_ruled_out;
  uint64_t writes; /* as from count_writes, when it was built */
  int transaction; /* likewise, from transaction_state */
  uint32_t terms;  /* the equalities whose values make a key */
  uint64_t flags;  /* the kinds of number among the keys */
  struct bloom_join_entry *entries;
  size_t count, capacity;
  uint32_t *buckets; /* the last entry of each, plus one */
  size_t bucket_count;
  struct bloom_id_list found;
};

static inline bool bloom_hash_join_is_built(const struct bloom_hash_join *join) {
  return join->buckets != NULL;
}

BLOOM_LOCAL void bloom_hash_join_clear(struct bloom_hash_join *join);

/* Counts a search that was made in another way. */
static inline void bloom_hash_join_note_search(struct bloom_hash_join *join, int64_t nanoseconds) {
  join->searches++;
  join->nanoseconds += nanoseconds;
}

/* Builds the table if that has become worthwhile for a base table of about so many rows. The plan's
 * terms in `ignored` are not used. */
BLOOM_LOCAL int bloom_hash_join_consider(struct bloom_hash_join *join,
                                         struct bloom_tracker *tracker,
                                         const struct bloom_skip_plan *plan, uint32_t ignored,
                                         int64_t rows);

/* False if there is no table, or if a row may have been written or rolled back since it was built.
 */
BLOOM_LOCAL bool bloom_hash_join_is_ready(struct bloom_hash_join *join,
                                          const struct bloom_tracker *tracker);

/* Makes `found` the ids in a range that may match, in ascending order, unless it cannot tell. */
BLOOM_LOCAL int bloom_hash_join_find(struct bloom_hash_join *join,
                                     const struct bloom_tracker *tracker,
                                     const struct bloom_skip_plan *plan, sqlite3_value **argv,
                                     struct bloom_range range, bool *can_tell);

#endif
