/* Matching terms and orders with the parts of an index, as SQLite's planner would. */
#include "index_choice.h"

enum { SCORE_OF_BOUND = 1, SCORE_OF_LIST = 3, SCORE_OF_EQUALITY = 4, SCORE_OF_ONE_ROW = 64 };

struct index_match {
  struct bloom_index_choice choice;
  int fixed_parts; /* the first parts, which each have one value */
};

static bool fits_part(const struct bloom_skip_term *term, const struct bloom_index_part *part) {
  return term->column == part->column && part->column != BLOOM_ID_COLUMN &&
         (term->collation == part->collation || term->test == BLOOM_TEST_IS_NULL) &&
         term->test != BLOOM_TEST_CONTAINS && !bloom_tests_pattern(term->test);
}

/* An index serves an equality on each of its first parts, and then bounds on one more. */
static struct index_match match_terms(const struct bloom_base_index *index,
                                      const struct bloom_skip_plan *plan, uint32_t usable) {
  struct index_match match = {.choice.index = index};
  for (int part = 0; part < index->count; part++) {
    int equality = -1;
    uint32_t bounds = 0;
    for (int i = 0; i < plan->count; i++) {
      if ((usable >> i & 1) == 0 || !fits_part(&plan->terms[i], &index->parts[part]))
        continue;
      if (!bloom_tests_equality(plan->terms[i].test))
        bounds |= UINT32_C(1) << i;
      else if (equality < 0 || plan->terms[equality].test == BLOOM_TEST_IN)
        equality = i;
    }
    if (equality < 0) {
      match.choice.terms |= bounds;
      match.choice.score += SCORE_OF_BOUND * ((bounds != 0) + ((bounds & (bounds - 1)) != 0));
      break;
    }
    bool is_list = plan->terms[equality].test == BLOOM_TEST_IN;
    match.choice.terms |= UINT32_C(1) << equality;
    match.choice.score += is_list ? SCORE_OF_LIST : SCORE_OF_EQUALITY;
    match.choice.has_equality = true;
    match.fixed_parts += !is_list && match.fixed_parts == part;
  }
  if (index->is_unique && match.fixed_parts > 0 && match.fixed_parts == index->count - 1 &&
      index->parts[match.fixed_parts].column == BLOOM_ID_COLUMN)
    match.choice.score += SCORE_OF_ONE_ROW;
  return match;
}

/* The order's columns must be the index's next parts, all in its direction or all against it. */
static bool gives_order(const struct bloom_base *base, const struct index_match *match,
                        const struct bloom_skip_plan *plan) {
  const struct bloom_base_index *index = match->choice.index;
  int part = 0;
  bool is_reversed = false;
  for (int i = 0; i < plan->order_count; i++, part++) {
    int column = bloom_base_column_or_id(base, plan->order[i].column);
    while (part < match->fixed_parts && index->parts[part].column != column)
      part++;
    if (part == index->count || index->parts[part].column != column ||
        !index->parts[part].sorts_like_column)
      return false;
    bool is_against = index->parts[part].is_descending != plan->order[i].is_descending;
    if (i > 0 && is_against != is_reversed)
      return false;
    is_reversed = is_against;
  }
  return true;
}

struct bloom_index_choice bloom_choose_index(const struct bloom_base *base,
                                             const struct bloom_skip_plan *plan, uint32_t usable,
                                             bool in_order) {
  struct bloom_index_choice best = {0};
  for (size_t i = 0; i < base->index_count; i++) {
    struct index_match match = match_terms(&base->indexes[i], plan, usable);
    bool is_of_use = in_order ? gives_order(base, &match, plan) : match.choice.score > 0;
    if (is_of_use && (!best.index || match.choice.score > best.score))
      best = match.choice;
  }
  return best;
}
