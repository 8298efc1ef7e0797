/* What SQLite is told about a plan: its cost, its rows, and its description. */
#ifndef BLOOM_SKIP_QUERY_ESTIMATES_H
#define BLOOM_SKIP_QUERY_ESTIMATES_H

#include "index_choice.h"
#include "query.h"

/* These bring the table's estimate up to date. The second reads the state itself. */
BLOOM_LOCAL int bloom_estimate_from_state(struct bloom_queries *queries,
                                          const struct bloom_skip_state *state);
BLOOM_LOCAL int bloom_estimate_table(struct bloom_queries *queries);
/* True if the estimate may be out of date, and the planner can safely read the database. */
BLOOM_LOCAL bool bloom_should_estimate_for_plan(const struct bloom_queries *queries);

BLOOM_LOCAL void bloom_estimate_plan(const struct bloom_queries *queries,
                                     const struct bloom_skip_plan *plan, sqlite3_index_info *info);

/* The text for EXPLAIN QUERY PLAN. */
BLOOM_LOCAL sqlite3_str *bloom_describe_plan(const struct bloom_queries *queries,
                                             const struct bloom_skip_plan *plan);

#endif
