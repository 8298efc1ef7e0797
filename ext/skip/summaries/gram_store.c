/* The store of grams: a filter for each zone, kept in a store of stripes under the zone's last id,
 * and batches of late rows beside them. */
#include "../../host/array.h"
#include "../../stripes/stripes.h"
#include "kinds.h"
#include "late_texts.h"

#define NANOSECONDS_FOR_A_ZONE_FILTER 200

/* The integrity check looks for this many rows at a time among the late ones. */
#define LATE_ROWS_CHECKED_AT_ONCE ((size_t)1 << 19)

struct text_summary {
  struct bloom_summary summary;
  struct bloom_stripes *store;
  struct bloom_search *search; /* working space, used within one search or one integrity check */
  struct bloom_gram_builder builder;
  struct bloom_late_texts late;

  bool has_checked_a_zone;
  struct bloom_zone checked_zone;
  struct bloom_filter checked_filter;
  struct bloom_range unrewritten;
  struct bloom_id_list expected_late; /* rows that their zone's filter lacks */
};

static struct text_summary *text_summary_of(struct bloom_summary *summary) {
  return (struct text_summary *)summary;
}

static bool open_texts(struct bloom_summary *summary) {
  struct text_summary *texts = text_summary_of(summary);
  bloom_late_texts_open(&texts->late, summary, &texts->builder);
  texts->store = bloom_stripes_open(summary->tracker->shadow, summary->kind->table_prefix);
  return texts->store != NULL;
}

static void close_texts(struct bloom_summary *summary) {
  struct text_summary *texts = text_summary_of(summary);
  bloom_gram_builder_clear(&texts->builder);
  bloom_search_close(texts->search);
  bloom_stripes_close(texts->store);
  bloom_tables_close(&texts->late.tables);
}

static int reset_texts(struct bloom_summary *summary) {
  struct text_summary *texts = text_summary_of(summary);
  bloom_gram_builder_clear(&texts->builder);
  texts->builder.gram_size = BLOOM_SHORT_GRAM;
  int rc = bloom_late_texts_load(&texts->late, 0);
  return rc == SQLITE_OK ? bloom_stripes_clear(texts->store) : rc;
}

/* The lowest bit of the state's detail says that the next zone gets long grams. The rest is the
 * stamp of the late rows. */
static int load_texts(struct bloom_summary *summary, struct bloom_summary_state state) {
  struct text_summary *texts = text_summary_of(summary);
  bloom_gram_builder_clear(&texts->builder);
  texts->builder.gram_size = state.detail & 1 ? BLOOM_LONG_GRAM : BLOOM_SHORT_GRAM;
  uint64_t stamp = state.stamp;
  int rc = bloom_late_texts_load(&texts->late, state.detail >> 1);
  if (rc == SQLITE_OK)
    rc = bloom_stripes_stamp(texts->store, &stamp);
  return rc == SQLITE_OK && stamp != state.stamp
             ? bloom_shadow_damaged(summary->tracker->shadow,
                                    "its filters are not those of its state")
             : rc;
}

/* A store of stripes merges only a bounded amount at a time in any case. */
static int save_texts(struct bloom_summary *summary, bool is_bounded,
                      struct bloom_summary_state *state) {
  struct text_summary *texts = text_summary_of(summary);
  int rc = bloom_late_texts_save(&texts->late, is_bounded);
  state->detail = texts->late.stamp << 1 | (texts->builder.gram_size == BLOOM_LONG_GRAM);
  bloom_gram_builder_clear(&texts->builder);
  if (rc == SQLITE_OK)
    rc = bloom_stripes_merge_all_due(texts->store);
  return rc == SQLITE_OK ? bloom_stripes_stamp(texts->store, &state->stamp) : rc;
}

/* A zone and a batch of late rows take turns with the one builder. */
static int add_row_text(struct bloom_summary *summary, sqlite3_stmt *row, struct bloom_zone *zone) {
  struct text_summary *texts = text_summary_of(summary);
  if (!zone)
    return bloom_late_texts_add(&texts->late, row);
  int rc = texts->late.count > 0 ? bloom_late_texts_end_batch(&texts->late) : SQLITE_OK;
  return rc != SQLITE_OK ||
                 bloom_gram_builder_add(&texts->builder, bloom_summary_value(summary, row, 0),
                                        &zone->text_bytes)
             ? rc
             : SQLITE_NOMEM;
}

static int finish_zone_text(struct bloom_summary *summary, const struct bloom_zone *zone) {
  struct text_summary *texts = text_summary_of(summary);
  enum bloom_gram_size next_size = bloom_next_gram_size(&texts->builder);
  size_t size;
  uint8_t *filter = bloom_gram_builder_finish(&texts->builder, 0, &size);
  texts->builder.gram_size = next_size;
  int rc = filter ? bloom_stripes_put(texts->store, zone->last, filter) : SQLITE_NOMEM;
  sqlite3_free(filter);
  return rc;
}

static int note_text_change(struct bloom_summary *summary, enum bloom_zone_change change,
                            struct bloom_range ids) {
  struct text_summary *texts = text_summary_of(summary);
  return change == BLOOM_ZONE_DROPPED ? bloom_stripes_delete(texts->store, ids.last)
                                      : bloom_late_texts_note_change(&texts->late, change, ids);
}

/* Every search reads all batches. A rewrite after so many costs each late row the reading of about
 * 16 rows. */
static bool texts_are_wasteful(const struct bloom_summary *summary, int64_t rows, int64_t zones) {
  (void)rows;
  return bloom_late_texts_weight(&((const struct text_summary *)summary)->late) > zones / 2 + 4;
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
  BLOOM_ASSERT(clause->keys.count <= BLOOM_MAX_GRAMS);
  for (size_t i = 0; i < clause->keys.count; i++) {
    for (int collation = 0; collation < BLOOM_COLLATIONS; collation++)
      keys[i].under[collation] = clause->keys.list[i];
  }
  struct bloom_zone top;
  int rc = bloom_find_zone(&texts->summary, window->ids.last, &top);
  struct bloom_criteria criteria = {{window->ids.first, top.rows > 0 ? top.last : INT64_MAX},
                                    keys,
                                    clause->keys.count,
                                    .is_descending = window->is_descending};
  if (rc == SQLITE_OK)
    rc = start_text_search(texts, &criteria);
  if (rc == SQLITE_OK)
    rc = add_matching_zones(texts, window);
  return rc == SQLITE_OK ? bloom_late_texts_search(&texts->late, &clause->keys, window) : rc;
}

/* Testing a row for a text costs about as much as making its grams would. */
static int search_tail_texts(const struct bloom_clause *clause, int64_t tail_start,
                             struct bloom_window *window) {
  (void)clause, (void)tail_start, (void)window;
  return SQLITE_DONE;
}

static int64_t text_search_cost(const struct bloom_clause *clause, int64_t zones) {
  (void)clause;
  return zones * NANOSECONDS_FOR_A_ZONE_FILTER;
}

static int measure_texts(struct bloom_summary *summary, int64_t *bytes) {
  struct bloom_stripes_size size;
  int rc = bloom_stripes_measure(text_summary_of(summary)->store, &size);
  if (rc == SQLITE_OK &&
      (rc = bloom_late_texts_measure(&text_summary_of(summary)->late, bytes)) == SQLITE_OK)
    *bytes += size.bytes;
  return rc;
}

static int start_text_check(struct bloom_summary *summary, struct bloom_range unrewritten) {
  struct text_summary *texts = text_summary_of(summary);
  texts->unrewritten = unrewritten;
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
  if (rc != SQLITE_OK)
    return rc;
  if (zone->rows == 0 && is_at_end)
    return bloom_late_texts_check(&texts->late, &texts->expected_late, texts->unrewritten);
  if (zone->rows > 0 && !is_at_end && bloom_search_rowid(texts->search) == zone->last)
    rc = bloom_search_filter(texts->search, &filter->blob, &filter->size);
  if (rc == SQLITE_OK &&
      (!filter->blob || bloom_parse(filter->blob, filter->size, &filter->header) != BLOOM_VALID))
    return bloom_shadow_damaged(summary->tracker->shadow, "its zones and its filters do not match");
  return rc;
}

static int check_row_text(struct bloom_summary *summary, sqlite3_stmt *row) {
  struct text_summary *texts = text_summary_of(summary);
  bool holds = false;
  int rc = texts->checked_zone.rows > 0 && bloom_row_id(row) >= texts->checked_zone.first &&
                   bloom_row_id(row) <= texts->checked_zone.last
               ? bloom_gram_filter_holds(&texts->checked_filter,
                                         bloom_summary_value(summary, row, 0), &holds)
               : SQLITE_OK;
  if (rc == SQLITE_OK && !holds)
    rc = bloom_id_list_add(&texts->expected_late, bloom_row_id(row));
  return rc == SQLITE_OK && texts->expected_late.count == LATE_ROWS_CHECKED_AT_ONCE
             ? bloom_late_texts_check(&texts->late, &texts->expected_late, texts->unrewritten)
             : rc;
}

/* Reading every filter leaves megabytes in the search. */
static void end_text_check(struct bloom_summary *summary) {
  struct text_summary *texts = text_summary_of(summary);
  bloom_search_close(texts->search);
  texts->search = NULL;
  sqlite3_free(texts->expected_late.ids);
  texts->expected_late = (struct bloom_id_list){0};
}

const struct bloom_summary_store *bloom_gram_store(void) {
  static const struct bloom_summary_store store = {
      .size = sizeof(struct text_summary),
      .max_waiting = BLOOM_ROWS_IN_LATE_BATCH,
      .is_shadow = bloom_stripes_is_suffix,
      .open = open_texts,
      .close = close_texts,
      .reset = reset_texts,
      .load = load_texts,
      .save = save_texts,
      .add_row = add_row_text,
      .finish_zone = finish_zone_text,
      .note_change = note_text_change,
      .is_wasteful = texts_are_wasteful,
      .measure = measure_texts,
      .search = search_texts,
      .search_tail = search_tail_texts,
      .search_cost = text_search_cost,
      .start_check = start_text_check,
      .check_zone = check_zone_text,
      .check_row = check_row_text,
      .end_check = end_text_check,
  };
  return &store;
}
