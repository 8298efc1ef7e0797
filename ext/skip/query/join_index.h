/* A hash table of the base table's keys, for the length of one join.
 *
 * A join makes one search for each row of the other table, and SQLite does not know how many that
 * will be. Once a cursor's searches have cost as much as a scan, it makes this table in one scan,
 * as SQLite makes an automatic index. So a join takes at most about twice as long as the better
 * way. */
#ifndef BLOOM_SKIP_QUERY_JOIN_INDEX_H
#define BLOOM_SKIP_QUERY_JOIN_INDEX_H

#include "id_list.h"
#include "plan.h"

/* Starts zeroed. */
struct bloom_join_index {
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
};

static inline bool bloom_join_index_is_built(const struct bloom_join_index *index) {
  return index->buckets != NULL;
}

BLOOM_LOCAL void bloom_join_index_clear(struct bloom_join_index *index);

/* Counts a search that was made in another way. */
static inline void bloom_join_index_note_search(struct bloom_join_index *index,
                                                int64_t nanoseconds) {
  index->searches++;
  index->nanoseconds += nanoseconds;
}

/* Builds the table if that has become worthwhile for a base table of about so many rows. The plan's
 * terms in `ignored` are not used. */
BLOOM_LOCAL int bloom_join_index_consider(struct bloom_join_index *index,
                                          struct bloom_source *source,
                                          const struct bloom_skip_plan *plan, uint32_t ignored,
                                          int64_t rows);

/* False if there is no table, or if a row may have been written or rolled back since it was built.
 */
BLOOM_LOCAL bool bloom_join_index_is_ready(struct bloom_join_index *index,
                                           const struct bloom_source *source);

/* Adds the ids in a range that may match, in ascending order, unless it cannot tell. */
BLOOM_LOCAL int bloom_join_index_find(const struct bloom_join_index *index,
                                      const struct bloom_source *source,
                                      const struct bloom_skip_plan *plan, sqlite3_value **argv,
                                      struct bloom_range range, struct bloom_id_list *ids,
                                      bool *can_tell);

#endif
