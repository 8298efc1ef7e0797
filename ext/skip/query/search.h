/* Running one search, by the way that turns out to be the cheapest for its values.
 *
 * With nothing to prune by, one statement on the base table does it all. With clauses and no index
 * to help, the search reads its candidates.
 *
 * With both, neither cost is known beforehand, and a LIMIT may end the search at any row. So the
 * two race. The search reads by the index, and lists just enough candidates to know that they would
 * have cost more so far. When they are all listed and would have cost less, it goes over to them,
 * and leaves out the rows that it has given. That takes at most about twice the better way's time.
 *
 * An index cannot give rows in order of id. For that order the roles are swapped: the search reads
 * its candidates while it collects the index's ids, and goes over to those once it has them all. */
#ifndef BLOOM_SKIP_QUERY_SEARCH_H
#define BLOOM_SKIP_QUERY_SEARCH_H

#include "candidates.h"
#include "id_list.h"
#include "last_search.h"
#include "rows.h"

/* Starts zeroed, but for `last_search` and what its rows and candidates need. */
struct bloom_skip_search {
  struct bloom_rows rows;
  struct bloom_candidates candidates;
  struct bloom_last_search *last_search;
  sqlite3_stmt *current; /* stands on the current row */

  enum {
    BLOOM_READING_STATEMENT, /* `current` gives every row that is left */
    BLOOM_READING_INDEX,     /* it does so until the candidates win the race */
    BLOOM_READING_CANDIDATES
  } phase;
  sqlite3_stmt *range; /* reads one span of candidates */
  bool is_in_span;
  struct bloom_range span;
  struct bloom_range unread; /* the ids that the spans have not reached */

  sqlite3_stmt *index;       /* gives the index's ids, while they are collected */
  int64_t index_nanoseconds; /* what the index has cost, less its head start */
  int64_t sample;            /* the id of the last one */
  bool has_sample, tests_every_key, has_index_lost;
  struct bloom_id_list given; /* by the index, which the candidates must leave out */
  struct bloom_id_list found; /* the ids that are left to read, once they are known */
  size_t found_taken;

  struct bloom_feed feed;
  int feed_error; /* which the feed cannot pass on through SQLite */
  struct bloom_message feed_why;
};

/* These start a search whose rows and candidates are set up, and move to its first row. They and
 * bloom_skip_search_next return SQLITE_ROW, SQLITE_DONE or an error. */
BLOOM_LOCAL int bloom_skip_search_start(struct bloom_skip_search *search);
/* The same for just the ids in `found`, which are in ascending order. */
BLOOM_LOCAL int bloom_skip_search_start_found(struct bloom_skip_search *search);
BLOOM_LOCAL int bloom_skip_search_next(struct bloom_skip_search *search);

/* Ends a search, and returns about how many nanoseconds it took. */
BLOOM_LOCAL int64_t bloom_skip_search_end(struct bloom_skip_search *search);
BLOOM_LOCAL void bloom_skip_search_free(struct bloom_skip_search *search);

#endif
