/* Choosing the index of the base table that serves a plan's terms and order best. */
#ifndef BLOOM_SKIP_QUERY_INDEX_CHOICE_H
#define BLOOM_SKIP_QUERY_INDEX_CHOICE_H

#include "plan.h"

/* A set of a plan's terms has a bit for each. */
#define BLOOM_ALL_TERMS UINT32_MAX

struct bloom_index_choice {
  const struct bloom_base_index *index; /* NULL if none is of use */
  uint32_t terms;                       /* those that it serves */
  int score;                            /* higher for terms that are likely to match fewer rows */
  bool has_equality;
  bool is_unselective; /* it serves only one bound, or equalities on columns that have few values */
  bool sorts_ties;     /* it gives only the first columns of the order */
};

/* Considers only the `usable` terms. With `in_order` the index must give the plan's order, and is
 * then of use even with no terms. */
BLOOM_LOCAL struct bloom_index_choice bloom_choose_index(const struct bloom_base *base,
                                                         const struct bloom_skip_plan *plan,
                                                         uint32_t usable, bool in_order);

#endif
