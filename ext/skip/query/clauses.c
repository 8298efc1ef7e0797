/* Hashing the values of terms into keys, and texts and patterns into grams. */
#include "clauses.h"

#include "../../host/array.h"
#include "../summaries/grams.h"
#include "../summaries/keys.h"

#include <stdlib.h>

/* Each value of a list costs about as much as reading this many rows, so a list that is too long
 * for the table is left to a scan. A short one is always searched for, and memory bounds the
 * longest. */
#define ROWS_FOR_EACH_VALUE 64
#define SHORT_LIST 64U
#define LONGEST_LIST ((size_t)1 << 18)

struct clause_maker {
  struct bloom_candidates *candidates;
  const struct bloom_skip_term *term;
  struct bloom_clause *clause; /* the next one, which does not count yet */
  bool is_useless;
};

static struct bloom_clause *start_clause(struct bloom_candidates *candidates,
                                         struct bloom_summary *summary) {
  BLOOM_ASSERT(candidates->clause_count < BLOOM_MAX_TERMS);
  struct bloom_clause *clause = &candidates->clauses[candidates->clause_count];
  clause->summary = summary;
  clause->count = 0;
  return clause;
}

static int add_to_clause(struct bloom_clause *clause, const struct bloom_key *keys, size_t count) {
  struct bloom_key *all =
      bloom_reserve(clause->keys, clause->count + count, &clause->capacity, sizeof *all);
  if (!all)
    return SQLITE_NOMEM;
  clause->keys = all;
  memcpy(all + clause->count, keys, count * sizeof *keys);
  clause->count += count;
  return SQLITE_OK;
}

/* Each value also reads the share `fp` of the table for nothing. */
static bool is_too_long(const struct bloom_candidates *candidates, size_t count) {
  return count >= SHORT_LIST &&
         (count >= LONGEST_LIST || (int64_t)count * ROWS_FOR_EACH_VALUE > candidates->state.rows ||
          (double)count * candidates->zones->source->definition.fp >= 1);
}

static int collect_key(void *data, sqlite3_value *original, const struct bloom_value *value) {
  (void)original;
  struct clause_maker *maker = data;
  if (value->type == BLOOM_NULL && maker->term->test == BLOOM_TEST_IN)
    return SQLITE_OK;
  maker->is_useless = is_too_long(maker->candidates, maker->clause->count);
  if (maker->is_useless)
    return SQLITE_DONE;
  struct bloom_key key = bloom_column_key(
      value, bloom_key_slot(maker->candidates->zones->source, maker->term->column));
  return add_to_clause(maker->clause, &key, 1);
}

static int compare_key_hashes(const void *a, const void *b) {
  uint64_t first = ((const struct bloom_key *)a)->hash;
  uint64_t second = ((const struct bloom_key *)b)->hash;
  return (first > second) - (first < second);
}

static int prune_by_grams(struct bloom_candidates *candidates, const struct bloom_grams *grams) {
  if (grams->count == 0)
    return SQLITE_OK;
  int rc =
      add_to_clause(start_clause(candidates, candidates->zones->texts), grams->keys, grams->count);
  candidates->clause_count += rc == SQLITE_OK;
  return rc;
}

/* A pattern that is not text is left to LIKE itself. */
static int collect_pattern(void *data, sqlite3_value *original, const struct bloom_value *value) {
  (void)original;
  const struct clause_maker *maker = data;
  struct bloom_grams grams = {.count = 0};
  if (value->type == BLOOM_TEXT)
    bloom_grams_of_pattern(&grams, (const char *)value->bytes,
                           maker->term->test == BLOOM_TEST_GLOB);
  return prune_by_grams(maker->candidates, &grams);
}

int bloom_prune_by_term(struct bloom_candidates *candidates, const struct bloom_skip_term *term,
                        sqlite3_value *argument) {
  const struct bloom_source *source = candidates->zones->source;
  struct clause_maker maker = {.candidates = candidates, .term = term};
  if (bloom_tests_pattern(term->test))
    return bloom_term_values(source, term, argument, collect_pattern, &maker);
  maker.clause = start_clause(candidates, candidates->zones->keys);
  int rc = bloom_term_values(source, term, argument, collect_key, &maker);
  if (rc != SQLITE_OK || maker.is_useless)
    return rc;
  if (maker.clause->count > 1)
    qsort(maker.clause->keys, maker.clause->count, sizeof *maker.clause->keys, compare_key_hashes);
  candidates->clause_count++;
  return SQLITE_OK;
}

int bloom_prune_by_texts(struct bloom_candidates *candidates,
                         const struct bloom_search_texts *texts) {
  if (texts->count == 0)
    return SQLITE_OK;
  struct bloom_grams grams = {.count = 0};
  for (int i = 0; i < texts->count; i++)
    bloom_grams_of_text(&grams, texts->list[i].bytes, texts->list[i].size, texts->is_utf16,
                        (BLOOM_MAX_GRAMS - grams.count) / (size_t)(texts->count - i));
  return prune_by_grams(candidates, &grams);
}
