/* The summary of the substrings column: a filter of grams for each zone, kept in a store of stripes
 * under the zone's last id. */
#include "../../host/array.h"
#include "../../stripes/stripes.h"
#include "gram_filter.h"
#include "kinds.h"
#include "text_match.h"

#define TEXT_TABLE_PREFIX "text"
#define NANOSECONDS_FOR_A_ZONE_FILTER 200

struct text_summary {
  struct bloom_summary summary;
  struct bloom_stripes *store;
  struct bloom_search *search; /* working space, used within one search or one integrity check */
  struct bloom_gram_builder builder;

  bool has_checked_a_zone;
  struct bloom_zone checked_zone;
  struct bloom_filter checked_filter;
};

static struct text_summary *text_summary_of(struct bloom_summary *summary) {
  return (struct text_summary *)summary;
}

static bool is_text_shadow(const char *suffix) {
  return bloom_stripes_is_suffix(TEXT_TABLE_PREFIX, suffix);
}

static bool open_texts(struct bloom_summary *summary) {
  text_summary_of(summary)->store = bloom_stripes_open(summary->tracker->shadow, TEXT_TABLE_PREFIX);
  return text_summary_of(summary)->store != NULL;
}

static void close_texts(struct bloom_summary *summary) {
  struct text_summary *texts = text_summary_of(summary);
  bloom_gram_builder_clear(&texts->builder);
  bloom_search_close(texts->search);
  bloom_stripes_close(texts->store);
}

static int reset_texts(struct bloom_summary *summary) {
  struct text_summary *texts = text_summary_of(summary);
  bloom_gram_builder_clear(&texts->builder);
  texts->builder.gram_size = BLOOM_SHORT_GRAM;
  return bloom_stripes_clear(texts->store);
}

/* The state's detail is 1 if the next zone gets long grams. */
static int load_texts(struct bloom_summary *summary, struct bloom_summary_state state) {
  struct text_summary *texts = text_summary_of(summary);
  uint64_t stamp;
  bloom_gram_builder_clear(&texts->builder);
  texts->builder.gram_size = state.detail ? BLOOM_LONG_GRAM : BLOOM_SHORT_GRAM;
  int rc = bloom_stripes_stamp(texts->store, &stamp);
  return rc == SQLITE_OK && stamp != state.stamp
             ? bloom_shadow_damaged(summary->tracker->shadow,
                                    "its filters are not those of its state")
             : rc;
}

/* A store of stripes merges only a bounded amount at a time in any case. */
static int save_texts(struct bloom_summary *summary, bool is_bounded,
                      struct bloom_summary_state *state) {
  (void)is_bounded;
  struct text_summary *texts = text_summary_of(summary);
  state->detail = texts->builder.gram_size == BLOOM_LONG_GRAM;
  bloom_gram_builder_clear(&texts->builder);
  int rc = bloom_stripes_merge_all_due(texts->store);
  return rc == SQLITE_OK ? bloom_stripes_stamp(texts->store, &state->stamp) : rc;
}

static int add_row_text(struct bloom_summary *summary, sqlite3_stmt *row, struct bloom_zone *zone) {
  return bloom_gram_builder_add(&text_summary_of(summary)->builder,
                                bloom_summary_value(summary, row, 0), &zone->text_bytes)
             ? SQLITE_OK
             : SQLITE_NOMEM;
}

static int finish_zone_text(struct bloom_summary *summary, const struct bloom_zone *zone) {
  struct text_summary *texts = text_summary_of(summary);
  uint8_t *filter = bloom_gram_builder_finish(&texts->builder, zone->text_bytes);
  int rc = filter ? bloom_stripes_put(texts->store, zone->last, filter) : SQLITE_NOMEM;
  sqlite3_free(filter);
  return rc;
}

static int drop_zone_text(struct bloom_summary *summary, const struct bloom_zone *zone) {
  return bloom_stripes_delete(text_summary_of(summary)->store, zone->last);
}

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
  return bloom_clause_add(clause, grams.keys, grams.count);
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

static int start_text_search(struct text_summary *texts, const struct bloom_criteria *criteria) {
  if (!texts->search && (texts->search = bloom_search_open(texts->store)) == NULL)
    return SQLITE_NOMEM;
  return bloom_search_start(texts->search, criteria);
}

static int add_matching_zones(struct text_summary *texts, struct bloom_window *window) {
  int rc = SQLITE_OK;
  for (size_t found = 0; rc == SQLITE_OK && !bloom_search_at_end(texts->search); found++) {
    struct bloom_zone zone;
    int64_t last = bloom_search_rowid(texts->search);
    if ((rc = bloom_find_zone(&texts->summary, last, &zone)) != SQLITE_OK)
      return rc;
    if (zone.rows == 0 || zone.last != last)
      return bloom_shadow_damaged(texts->summary.tracker->shadow, "a zone is missing");
    struct bloom_span span = {{zone.first, zone.last}, (int32_t)zone.rows, true};
    /* A zone is as large as many cells, so a window takes fewer of them. */
    if (found > window->max_spans / 4) {
      bloom_window_end_before(window, span.ids);
      break;
    }
    if ((rc = bloom_window_add(window, span)) == SQLITE_OK)
      rc = bloom_search_next(texts->search);
  }
  return rc;
}

static int search_texts(const struct bloom_clause *clause, struct bloom_window *window) {
  struct text_summary *texts = text_summary_of(clause->summary);
  struct bloom_search_key keys[BLOOM_MAX_GRAMS];
  BLOOM_ASSERT(clause->count <= BLOOM_MAX_GRAMS);
  for (size_t i = 0; i < clause->count; i++) {
    for (int collation = 0; collation < BLOOM_COLLATIONS; collation++)
      keys[i].under[collation] = clause->keys[i];
  }
  struct bloom_zone top;
  int rc = bloom_find_zone(&texts->summary, window->ids.last, &top);
  struct bloom_criteria criteria = {{window->ids.first, top.rows > 0 ? top.last : INT64_MAX},
                                    keys,
                                    clause->count,
                                    .is_descending = window->is_descending};
  if (rc == SQLITE_OK)
    rc = start_text_search(texts, &criteria);
  return rc == SQLITE_OK ? add_matching_zones(texts, window) : rc;
}

static int64_t text_search_cost(const struct bloom_clause *clause, int64_t zones) {
  (void)clause;
  return zones * NANOSECONDS_FOR_A_ZONE_FILTER;
}

static int measure_texts(struct bloom_summary *summary, int64_t *bytes) {
  struct bloom_stripes_size size;
  int rc = bloom_stripes_measure(text_summary_of(summary)->store, &size);
  *bytes = size.bytes;
  return rc;
}

static int start_text_check(struct bloom_summary *summary, struct bloom_range unrewritten) {
  (void)unrewritten;
  struct text_summary *texts = text_summary_of(summary);
  texts->has_checked_a_zone = false;
  texts->checked_zone.rows = 0;
  int rc = bloom_stripes_check_integrity(texts->store);
  return rc == SQLITE_OK
             ? start_text_search(texts, &(struct bloom_criteria){.range = BLOOM_ALL_ROWIDS})
             : rc;
}

/* The store must list its filters in the zones' order, and end where the zones do. */
static int check_zone_text(struct bloom_summary *summary, const struct bloom_zone *zone) {
  struct text_summary *texts = text_summary_of(summary);
  struct bloom_filter *filter = &texts->checked_filter;
  int rc = texts->has_checked_a_zone ? bloom_search_next(texts->search) : SQLITE_OK;
  texts->has_checked_a_zone = true;
  texts->checked_zone = *zone;
  filter->blob = NULL;
  bool is_at_end = bloom_search_at_end(texts->search);
  if (rc != SQLITE_OK || (zone->rows == 0 && is_at_end))
    return rc;
  if (zone->rows > 0 && !is_at_end && bloom_search_rowid(texts->search) == zone->last)
    rc = bloom_search_filter(texts->search, &filter->blob, &filter->size);
  if (rc == SQLITE_OK &&
      (!filter->blob || bloom_parse(filter->blob, filter->size, &filter->header) != BLOOM_VALID))
    return bloom_shadow_damaged(summary->tracker->shadow, "its zones and its filters do not match");
  return rc;
}

static int check_row_text(struct bloom_summary *summary, sqlite3_stmt *row) {
  const struct text_summary *texts = text_summary_of(summary);
  bool holds = false;
  int rc = texts->checked_zone.rows > 0 && bloom_row_id(row) >= texts->checked_zone.first &&
                   bloom_row_id(row) <= texts->checked_zone.last
               ? bloom_gram_filter_holds(&texts->checked_filter,
                                         bloom_summary_value(summary, row, 0), &holds)
               : SQLITE_OK;
  return rc == SQLITE_OK && !holds ? bloom_summary_lacks_row(summary, bloom_row_id(row)) : rc;
}

/* Reading every filter leaves megabytes in the search. */
static void end_text_check(struct bloom_summary *summary) {
  struct text_summary *texts = text_summary_of(summary);
  bloom_search_close(texts->search);
  texts->search = NULL;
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
      .size = sizeof(struct text_summary),
      .is_shadow = is_text_shadow,
      .open = open_texts,
      .close = close_texts,
      .reset = reset_texts,
      .load = load_texts,
      .save = save_texts,
      .add_row = add_row_text,
      .finish_zone = finish_zone_text,
      .drop_zone = drop_zone_text,
      .make_clause = make_text_clause,
      .test_row = test_row_text,
      .free_matcher = free_search_text,
      .search = search_texts,
      .search_cost = text_search_cost,
      .measure = measure_texts,
      .start_check = start_text_check,
      .check_zone = check_zone_text,
      .check_row = check_row_text,
      .end_check = end_text_check,
  };
  return &kind;
}
