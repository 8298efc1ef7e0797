/* A plan, and the text in which SQLite carries it from the planner to a cursor. */
#ifndef BLOOM_SKIP_QUERY_PLAN_H
#define BLOOM_SKIP_QUERY_PLAN_H

#include "../../vtab/table.h"
#include "../zones/zones.h"

#define BLOOM_MAX_ORDER 4

/* A plan's text names columns only by their numbers, so it stays right when the base table's
 * indexes or triggers change, or another of its columns becomes the id. */
struct bloom_skip_plan {
  uint64_t columns_used; /* SQLite's colUsed, whose last bit stands for all later columns too */
  int order_count;       /* the rows must come in this order */
  struct bloom_order_term {
    int column;
    bool is_descending;
  } order[BLOOM_MAX_ORDER];
  int count;
  struct bloom_skip_term terms[BLOOM_MAX_TERMS];

  /* These follow from the order and the current schema. */
  bool is_by_id, is_by_falling_id, is_by_column;
};

/* These fill in what follows from the current schema. */
BLOOM_LOCAL void bloom_term_resolve(struct bloom_skip_term *term, const struct bloom_zones *zones);
BLOOM_LOCAL void bloom_plan_resolve(struct bloom_skip_plan *plan, const struct bloom_zones *zones);

/* The bound that a test sets on a column, or 0. */
BLOOM_LOCAL char bloom_bound_of_test(char test);

/* True when the term is one that a summary or a range of ids can answer. */
static inline bool bloom_term_prunes(const struct bloom_skip_term *term) {
  return term->summary || term->test == BLOOM_TEST_ARGUMENT ||
         (term->is_on_id && bloom_bound_of_test(term->test));
}

/* Appends a plan to its description, which EXPLAIN QUERY PLAN shows, and hands both to SQLite. The
 * plan's number is the length of the description. */
BLOOM_LOCAL int bloom_plan_write(const struct bloom_skip_plan *plan, sqlite3_str *description,
                                 sqlite3_index_info *info);
BLOOM_LOCAL void bloom_plan_read(const char *text, int count, struct bloom_skip_plan *plan);

#endif
