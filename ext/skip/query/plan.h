/* A plan, and the text in which SQLite carries it from the planner to a cursor. */
#ifndef BLOOM_SKIP_QUERY_PLAN_H
#define BLOOM_SKIP_QUERY_PLAN_H

#include "../schema/declaration.h"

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
  return test == BLOOM_TEST_EQUAL || test == BLOOM_TEST_IS || test == BLOOM_TEST_IS_NULL ||
         test == BLOOM_TEST_IN;
}

static inline bool bloom_tests_pattern(char test) {
  return test == BLOOM_TEST_LIKE || test == BLOOM_TEST_GLOB;
}

/* There is one for each value that the cursor is given. */
struct bloom_skip_term {
  int column; /* of the base, or BLOOM_ID_COLUMN; for an argument, its hidden column */
  char test;
  char collation;       /* as from bloom_collation_letter */
  bool is_text_literal; /* so its value has no numeric affinity */
};

#define BLOOM_MAX_ORDER 4

/* A plan names columns only by their numbers, so it stays right when the base table's indexes or
 * triggers change, or another of its columns becomes the id. */
struct bloom_skip_plan {
  uint64_t columns_used; /* SQLite's colUsed, whose last bit stands for all later columns too */
  int order_count;       /* the rows must come in this order */
  struct bloom_order_term {
    int column;
    bool is_descending;
  } order[BLOOM_MAX_ORDER];
  int count;
  struct bloom_skip_term terms[BLOOM_MAX_TERMS];
};

static inline bool bloom_term_is_on_id(const struct bloom_base *base,
                                       const struct bloom_skip_term *term) {
  return term->test != BLOOM_TEST_CONTAINS &&
         bloom_base_column_or_id(base, term->column) == BLOOM_ID_COLUMN;
}

static inline bool bloom_plan_is_by_id(const struct bloom_base *base,
                                       const struct bloom_skip_plan *plan) {
  return plan->order_count > 0 &&
         bloom_base_column_or_id(base, plan->order[0].column) == BLOOM_ID_COLUMN;
}

static inline bool bloom_plan_is_by_column(const struct bloom_base *base,
                                           const struct bloom_skip_plan *plan) {
  return plan->order_count > 0 && !bloom_plan_is_by_id(base, plan);
}

/* The bound that a term sets on the id, if it is on the id, or 0. */
BLOOM_LOCAL char bloom_bound_of_test(char test);

/* True when the term is one that a summary or a range of ids can answer. */
BLOOM_LOCAL bool bloom_term_prunes(const struct bloom_source *source,
                                   const struct bloom_skip_term *term);

/* Appends a plan to its description, which EXPLAIN QUERY PLAN shows, and hands both to SQLite. The
 * plan's number is the length of the description. */
BLOOM_LOCAL int bloom_plan_write(const struct bloom_skip_plan *plan, sqlite3_str *description,
                                 sqlite3_index_info *info);
BLOOM_LOCAL void bloom_plan_read(const char *text, int count, struct bloom_skip_plan *plan);

/* Calls `visit` with each value of a term, until that returns an error or SQLITE_DONE. `original`
 * is the value as SQLite gave it. `value` is read from a copy where reading could change its
 * encoding. */
typedef int bloom_value_visitor(void *data, sqlite3_value *original,
                                const struct bloom_value *value);
BLOOM_LOCAL int bloom_term_values(const struct bloom_source *source,
                                  const struct bloom_skip_term *term, sqlite3_value *argument,
                                  bloom_value_visitor *visit, void *data);

#endif
