/* Keeping the rows of an index that is on the left of a LEFT JOIN, on SQLite before 3.51.
 *
 * In `x LEFT JOIN t ON bloom_check(x.filter, k)` the term must not remove rows of x. Those versions
 * offer it to x's planner all the same, exactly like a term of WHERE. They differ only afterwards:
 * asked to leave out its own test of a term, SQLite does so just for one that may remove rows. So
 * before a plan first runs, the running statements are compiled again, with and without that
 * request, and the calls of bloom_check are counted. The verdict is on all their keys together,
 * since bound values can give the real statement other plans than these trials get. */
#ifndef BLOOM_INDEX_OUTER_JOIN_H
#define BLOOM_INDEX_OUTER_JOIN_H

#include "../host/api.h"

struct bloom_table;

/* One for each table. Starts zeroed. */
struct bloom_judge {
  struct bloom_trial *trial; /* while one is being compiled */
  uint64_t running;          /* a hash of the statements that the verdict is for */
  char verdict;              /* what their keys become, or 0 */
};

/* The planner reports each call of bloom_check that it overloads, and each plan that it makes. */
BLOOM_LOCAL void bloom_judge_see_call(struct bloom_judge *judge);
BLOOM_LOCAL void bloom_judge_see_plan(struct bloom_judge *judge, sqlite3_index_info *info);

/* Turns a plan's keys into safe or ignored ones, where the host needs that. */
BLOOM_LOCAL int bloom_judge_keys(struct bloom_table *table, char *plan);

#endif
