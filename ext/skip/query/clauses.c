#include "clauses.h"

#include "../summaries/grams.h"
#include "../summaries/keys.h"
#include "pushdown.h"

/* However small the zones, a list of this many values is searched for. */
#define SHORT_LIST 64

struct key_collector {
  struct bloom_candidates *candidates;
  const struct bloom_skip_term *term;
  struct bloom_clause *clause;
  bool is_too_long;
};

/* Each value of a list costs a search of the store and reads its share of false positives. Past
 * some length, a scan is faster. */
static bool is_too_long(const struct bloom_definition *definition, size_t count) {
  return count >= SHORT_LIST &&
         ((int64_t)count >= definition->zone_rows || (double)count * definition->fp >= 1);
}

static int collect_key(void *data, sqlite3_value *original, const struct bloom_value *value) {
  (void)original;
  struct key_collector *collector = data;
  const struct bloom_skip *skip = collector->candidates->skip;
  const struct bloom_skip_term *term = collector->term;
  if (value->type == BLOOM_NULL && term->test == BLOOM_TEST_IN)
    return SQLITE_OK;
  collector->is_too_long = is_too_long(&skip->definition, collector->clause->count);
  if (collector->is_too_long)
    return SQLITE_DONE;
  enum bloom_collation rule = bloom_column_rule(&skip->schema_status.base.columns[term->column]);
  return bloom_clause_add(collector->clause,
                          bloom_column_key(value, bloom_skip_key_slot(skip, term->column), rule));
}

static int prune_by_grams(struct bloom_candidates *candidates, const struct bloom_grams *grams) {
  int rc = SQLITE_OK;
  for (size_t i = 0; i < grams->count && rc == SQLITE_OK; i++)
    rc = bloom_clause_add(bloom_candidates_clause(candidates, BLOOM_TEXT_STORE, false),
                          grams->keys[i]);
  return rc;
}

/* A pattern that is not text is left to LIKE itself. */
static int collect_pattern(void *data, sqlite3_value *original, const struct bloom_value *value) {
  (void)original;
  const struct key_collector *collector = data;
  struct bloom_grams grams = {.count = 0};
  if (value->type == BLOOM_TEXT)
    bloom_grams_of_pattern(&grams, (const char *)value->bytes,
                           collector->term->test == BLOOM_TEST_GLOB);
  return prune_by_grams(collector->candidates, &grams);
}

static char bound_of_test(char test) {
  if (bloom_tests_equality(test))
    return BLOOM_BOUND_EQUAL;
  return test == BLOOM_TEST_BELOW || test == BLOOM_TEST_AT_MOST ? BLOOM_BOUND_UPPER
                                                                : BLOOM_BOUND_LOWER;
}

int bloom_prune_by_term(struct bloom_candidates *candidates, const struct bloom_skip_term *term,
                        sqlite3_value *argument) {
  struct key_collector collector = {.candidates = candidates, .term = term};
  if (term->column == BLOOM_ID_COLUMN)
    return bloom_range_narrow(&candidates->left, bound_of_test(term->test), argument);
  if (bloom_tests_pattern(term->test))
    return bloom_term_values(term, argument, collect_pattern, &collector);
  collector.clause =
      bloom_candidates_clause(candidates, BLOOM_KEY_STORE, term->test == BLOOM_TEST_IN);
  int rc = bloom_term_values(term, argument, collect_key, &collector);
  candidates->clause_count -= collector.is_too_long; /* a list's clause is the last one */
  return rc;
}

int bloom_prune_by_search_texts(struct bloom_candidates *candidates,
                                const struct bloom_search_texts *search_texts) {
  struct bloom_grams grams = {.count = 0};
  for (int i = 0; i < search_texts->count; i++)
    bloom_grams_of_text(&grams, search_texts->list[i].bytes, search_texts->list[i].size,
                        search_texts->is_utf16,
                        (BLOOM_MAX_GRAMS - grams.count) / (size_t)(search_texts->count - i));
  return prune_by_grams(candidates, &grams);
}
