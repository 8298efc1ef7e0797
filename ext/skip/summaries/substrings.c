/* The kind of summary for substrings(column): a text or a pattern asks for all of its grams. */
#include "grams.h"
#include "kinds.h"
#include "text_match.h"

struct gram_collector {
  struct bloom_clause *clause;
  char test;
};

/* A pattern that is not text is left to LIKE itself. */
static int collect_grams(void *data, sqlite3_value *original, const struct bloom_value *value) {
  const struct gram_collector *collector = data;
  struct bloom_clause *clause = collector->clause;
  struct bloom_grams grams = {.count = 0};
  if (collector->test == BLOOM_TEST_ARGUMENT) {
    bool is_utf16 = bloom_status_of(clause->summary->tracker)->encoding != SQLITE_UTF8;
    struct bloom_search_text *text = clause->matcher = bloom_search_text_new(original, is_utf16);
    if (!text)
      return SQLITE_NOMEM;
    bloom_grams_of_text(&grams, text->bytes, text->size, is_utf16);
  } else if (value->type == BLOOM_TEXT) {
    bloom_grams_of_pattern(&grams, (const char *)value->bytes, collector->test == BLOOM_TEST_GLOB);
  }
  clause->prunes = grams.count > 0;
  return bloom_key_list_add(&clause->keys, grams.keys, grams.count);
}

static int make_text_clause(struct bloom_clause *clause, const struct bloom_skip_term *term,
                            sqlite3_value *argument, int64_t rows) {
  (void)rows;
  struct gram_collector collector = {clause, term->test};
  return bloom_term_values(clause->summary->tracker, term, argument, collect_grams, &collector);
}

static int test_row_text(const struct bloom_clause *clause, sqlite3_value *value, bool *matches) {
  return bloom_search_text_find(clause->matcher, value, matches);
}

static void free_search_text(void *text) {
  sqlite3_free(text);
}

const struct bloom_summary_kind *bloom_substrings_kind(void) {
  static const char *const parameters[] = {"bloom_text1", "bloom_text2", "bloom_text3",
                                           "bloom_text4", NULL};
  static const char tests[] = {BLOOM_TEST_LIKE, BLOOM_TEST_GLOB, 0};
  static const struct bloom_summary_kind kind = {
      .keyword = "substrings",
      .parameters = parameters,
      .has_parameters_in_every_table = true,
      .tests = tests,
      .store = bloom_gram_store,
      .table_prefix = "text",
      .make_clause = make_text_clause,
      .test_row = test_row_text,
      .free_matcher = free_search_text,
  };
  return &kind;
}
