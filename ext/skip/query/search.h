/* Running one search, by the reader that turns out to be the cheapest for its values.
 *
 * With nothing to prune by, one statement on the base table does it all. With clauses and no index
 * to help, the search reads its candidates. With both, the two race. */
#ifndef BLOOM_SKIP_QUERY_SEARCH_H
#define BLOOM_SKIP_QUERY_SEARCH_H

#include "race.h"

/* Starts zeroed, but for what its rows, candidates and race need. */
struct bloom_skip_search {
  struct bloom_rows rows;
  struct bloom_candidates candidates;
  struct bloom_race race;

  struct bloom_reader *reader; /* one of these four, or NULL between searches */
  struct bloom_reader statement;
  struct bloom_span_reader spans;
  struct bloom_sampling_reader samples;
  struct bloom_id_reader ids;
  bool is_racing;
};

/* These start a search whose rows and candidates are set up, and move to its first row. They and
 * bloom_skip_search_next return SQLITE_ROW, SQLITE_DONE or an error. */
BLOOM_LOCAL int bloom_skip_search_start(struct bloom_skip_search *search);
/* The same for just these ids, in ascending order, which a join's hash table has given. */
BLOOM_LOCAL int bloom_skip_search_start_ids(struct bloom_skip_search *search,
                                            const struct bloom_id_list *ids);
BLOOM_LOCAL int bloom_skip_search_next(struct bloom_skip_search *search);

/* Ends a search, and returns about how many nanoseconds it took. */
BLOOM_LOCAL int64_t bloom_skip_search_end(struct bloom_skip_search *search);
BLOOM_LOCAL void bloom_skip_search_free(struct bloom_skip_search *search);

#endif
