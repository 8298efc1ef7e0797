/* Matching terms and orders with the parts of an index, as SQLite's planner would. */
#include "index_choice.h"

enum {
  SCORE_OF_BOUND = 1,
  SCORE_OF_UNSELECTIVE_PARTS = 2, /* all of them together */
  SCORE_OF_RANGE = 3,
  SCORE_OF_LIST = 5,
  SCORE_OF_EQUALITY = 6,
  SCORE_OF_ONE_ROW = 64
};

struct index_match {
  struct bloom_index_choice choice;
  int fixed_parts; /* the first parts, which each have one value */
};

static bool fits_part(const struct bloom_skip_term *term, const struct bloom_index_part *part) {
  return term->column == part->column && part->column != BLOOM_ID_COLUMN &&
         (term->test == BLOOM_TEST_IS_NULL || term->test == BLOOM_TEST_NOT_NULL ||
          (term->collation == part->collation &&
           (bloom_tests_equality(term->test) || bloom_bound_of_test(term->test))));
}

static int score_of_bounds(uint32_t bounds) {
  int count = __builtin_popcount(bounds);
  return count > 1 ? SCORE_OF_RANGE : count * SCORE_OF_BOUND;
}

static int score_with_equality(int score, bool is_unselective, bool is_list) {
  return is_unselective ? SCORE_OF_UNSELECTIVE_PARTS
                        : score + (is_list ? SCORE_OF_LIST : SCORE_OF_EQUALITY);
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
      match.choice.score += score_of_bounds(bounds);
      break;
    }
    bool is_list = plan->terms[equality].test == BLOOM_TEST_IN;
    match.choice.terms |= UINT32_C(1) << equality;
    match.choice.score =
        score_with_equality(match.choice.score, part < index->unselective_parts, is_list);
    match.choice.has_equality = true;
    match.fixed_parts += !is_list && match.fixed_parts == part;
  }
  match.choice.is_unselective =
      match.choice.terms != 0 && match.choice.score <= SCORE_OF_UNSELECTIVE_PARTS;
  if (index->is_unique && match.fixed_parts > 0 && match.fixed_parts == index->count - 1 &&
      index->parts[match.fixed_parts].column == BLOOM_ID_COLUMN)
    match.choice.score += SCORE_OF_ONE_ROW;
  return match;
}

/* Counts the order's first columns that are the index's next parts, or fixed ones. SQLite sorts the
 * rows that tie in those, so an index that leaves it large groups does not give the order. */
static bool gives_order(const struct bloom_base *base, struct index_match *match,
                        const struct bloom_skip_plan *plan) {
  const struct bloom_base_index *index = match->choice.index;
  int next_part = match->fixed_parts;
  bool is_reversed = false;
  for (int i = 0; i < plan->order_count && !match->choice.sorts_ties; i++) {
    int column = bloom_base_column_or_id(base, plan->order[i].column);
    int part = 0;
    while (part < match->fixed_parts && index->parts[part].column != column)
      part++;
    if (part < match->fixed_parts && index->parts[part].sorts_like_column)
      continue;
    const struct bloom_index_part *next = &index->parts[next_part < index->count ? next_part : 0];
    bool is_against = next->is_descending != plan->order[i].is_descending;
    is_reversed = next_part == match->fixed_parts ? is_against : is_reversed;
    match->choice.sorts_ties = next_part == index->count || next->column != column ||
                               !next->sorts_like_column || is_against != is_reversed;
    next_part += !match->choice.sorts_ties;
  }
  return !match->choice.sorts_ties ||
         (next_part > match->fixed_parts && next_part > index->unselective_parts);
}

static bool is_better_choice(struct bloom_index_choice a, struct bloom_index_choice b) {
  if (a.score != b.score)
    return a.score > b.score;
  return a.sorts_ties != b.sorts_ties ? b.sorts_ties
                                      : __builtin_popcount(a.terms) > __builtin_popcount(b.terms);
}

struct bloom_index_choice bloom_choose_index(const struct bloom_base *base,
                                             const struct bloom_skip_plan *plan, uint32_t usable,
                                             bool in_order) {
  struct bloom_index_choice best = {0};
  for (size_t i = 0; i < base->index_count; i++) {
    struct index_match match = match_terms(&base->indexes[i], plan, usable);
    bool is_of_use = in_order ? gives_order(base, &match, plan) : match.choice.terms != 0;
    if (is_of_use && (!best.index || is_better_choice(match.choice, best)))
      best = match.choice;
  }
  return best;
}
