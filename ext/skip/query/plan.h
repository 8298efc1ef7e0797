/* A plan, and the text in which SQLite carries it from the planner to a cursor. */
#ifndef BLOOM_SKIP_QUERY_PLAN_H
#define BLOOM_SKIP_QUERY_PLAN_H

#include "../skip.h"

enum bloom_test {
  BLOOM_TEST_EQUAL = '=',
  BLOOM_TEST_IS = 's',
  BLOOM_TEST_IS_NULL = 'n',
  BLOOM_TEST_IN = 'i', /* with all of its values at once */
  BLOOM_TEST_BELOW = '<',
  BLOOM_TEST_AT_MOST = 'l',
  BLOOM_TEST_ABOVE = '>',
  BLOOM_TEST_AT_LEAST = 'g',
  BLOOM_TEST_LIKE = '%',
  BLOOM_TEST_GLOB = '*',
  BLOOM_TEST_CONTAINS = 'c' /* an argument of the call */
};

static inline bool bloom_tests_equality(char test) {
  return strchr("=sni", test) != NULL;
}

static inline bool bloom_tests_pattern(char test) {
  return test == BLOOM_TEST_LIKE || test == BLOOM_TEST_GLOB;
}

#define BLOOM_ID_COLUMN (-1)

/* There is one for each value that the cursor is given. */
struct bloom_skip_term {
  int column; /* of the base, or BLOOM_ID_COLUMN; for the call, which argument */
  char test;
  char collation; /* the first letter of BINARY, NOCASE or RTRIM */
};

enum bloom_order { BLOOM_ANY_ORDER = '-', BLOOM_ASCENDING = 'a', BLOOM_DESCENDING = 'd' };

struct bloom_skip_plan {
  uint64_t columns_used; /* SQLite's colUsed */
  char order;
  int count;
  struct bloom_skip_term terms[BLOOM_MAX_TERMS];
};

/* True when the term is one that filters or the ids of zones can answer. */
BLOOM_LOCAL bool bloom_term_prunes(const struct bloom_skip *skip,
                                   const struct bloom_skip_term *term);

/* The text starts with the columns that prune, which EXPLAIN QUERY PLAN shows. The plan's number
 * is the offset of the rest. */
BLOOM_LOCAL int bloom_plan_write(const struct bloom_skip *skip, const struct bloom_skip_plan *plan,
                                 sqlite3_index_info *info);
BLOOM_LOCAL void bloom_plan_read(const char *text, int count, struct bloom_skip_plan *plan);

#endif
