/* The summary of the key columns, which is a store of segments. */
#include "../../host/array.h"
#include "../../segments/segments.h"
#include "kinds.h"

#include <stdlib.h>

/* Each value of a list costs about as much as reading this many rows, so a list that is too long
 * for the table is left to a scan. A short one is always searched for, and memory bounds the
 * longest. */
#define ROWS_FOR_EACH_VALUE 64
#define SHORT_LIST 64U
#define LONGEST_LIST ((size_t)1 << 18)

/* The integrity check looks for this many keys at a time. */
#define KEYS_CHECKED_AT_ONCE ((size_t)1 << 17)
#define NANOSECONDS_FOR_A_BLOCK 2000

_Static_assert(BLOOM_MAX_LISTED <= BLOOM_SEGMENTS_MAX_KEYS_IN_ROW, "a row's keys must fit");

struct key_summary {
  struct bloom_summary summary;
  struct bloom_segments *store;
  struct bloom_range unrewritten; /* during the integrity check */
  struct bloom_expected_key *expected;
  size_t expected_count, expected_capacity;
};

static struct bloom_segments *segments_of(const struct bloom_summary *summary) {
  return ((const struct key_summary *)summary)->store;
}

static bool open_keys(struct bloom_summary *summary) {
  ((struct key_summary *)summary)->store = bloom_segments_open(summary->tracker->shadow);
  return segments_of(summary) != NULL;
}

static void close_keys(struct bloom_summary *summary) {
  bloom_segments_close(segments_of(summary));
}

static int reset_keys(struct bloom_summary *summary) {
  const struct bloom_definition *definition = &summary->tracker->definition;
  return bloom_segments_reset(segments_of(summary), summary->listed_count, definition->zone_rows,
                              definition->fp);
}

static int load_keys(struct bloom_summary *summary, struct bloom_summary_state state) {
  return bloom_segments_load(segments_of(summary), state.stamp);
}

static int save_keys(struct bloom_summary *summary, bool is_bounded,
                     struct bloom_summary_state *state) {
  return bloom_segments_save(segments_of(summary), is_bounded, &state->stamp);
}

static bool read_row_keys(sqlite3_stmt *row, int count, struct bloom_key *keys) {
  for (int slot = 0; slot < count; slot++) {
    struct bloom_value value;
    if (!bloom_read_value(sqlite3_column_value(row, 1 + slot), &value))
      return false;
    keys[slot] = bloom_column_key(&value, slot);
  }
  return true;
}

static int add_keys_of_row(struct bloom_summary *summary, sqlite3_stmt *row, int64_t id,
                           bool is_late) {
  struct bloom_key keys[BLOOM_MAX_LISTED];
  int count = summary->listed_count;
  return read_row_keys(row, count, keys)
             ? bloom_segments_add(segments_of(summary), id, keys, count, is_late)
             : SQLITE_NOMEM;
}

static int add_zone_keys(struct bloom_summary *summary, sqlite3_stmt *row,
                         struct bloom_zone *zone) {
  return add_keys_of_row(summary, row, zone->last, false);
}

static int add_late_keys(struct bloom_summary *summary, sqlite3_stmt *row) {
  return add_keys_of_row(summary, row, bloom_row_id(row), true);
}

static int finish_zone_keys(struct bloom_summary *summary, const struct bloom_zone *zone) {
  (void)zone;
  bloom_segments_end_cell(segments_of(summary));
  return SQLITE_OK;
}

static int keep_only_keys(struct bloom_summary *summary, struct bloom_range ids) {
  return bloom_segments_keep_only(segments_of(summary), ids);
}

static bool keys_are_wasteful(const struct bloom_summary *summary, int64_t rows) {
  return bloom_segments_are_wasteful(segments_of(summary), rows);
}

static int start_key_rewrite(struct bloom_summary *summary) {
  return bloom_segments_retire_all(segments_of(summary));
}

static void release_keys(struct bloom_summary *summary, int64_t rewritten_through) {
  bloom_segments_release(segments_of(summary), rewritten_through);
}

struct key_collector {
  struct bloom_clause *clause;
  int slot;
  bool is_list;
  int64_t rows;
};

/* Each value also reads the share `fp` of the table for nothing. */
static bool is_too_long(const struct key_collector *collector) {
  size_t count = collector->clause->count;
  return count >= SHORT_LIST &&
         (count >= LONGEST_LIST || (int64_t)count * ROWS_FOR_EACH_VALUE > collector->rows ||
          (double)count * collector->clause->summary->tracker->definition.fp >= 1);
}

static int collect_key(void *data, sqlite3_value *original, const struct bloom_value *value) {
  (void)original;
  const struct key_collector *collector = data;
  if (value->type == BLOOM_NULL && collector->is_list)
    return SQLITE_OK;
  collector->clause->prunes = !is_too_long(collector);
  struct bloom_key key = bloom_column_key(value, collector->slot);
  return collector->clause->prunes ? bloom_clause_add(collector->clause, &key, 1) : SQLITE_DONE;
}

static int compare_key_hashes(const void *a, const void *b) {
  uint64_t first = ((const struct bloom_key *)a)->hash;
  uint64_t second = ((const struct bloom_key *)b)->hash;
  return (first > second) - (first < second);
}

static int make_key_clause(struct bloom_clause *clause, const struct bloom_skip_term *term,
                           sqlite3_value *argument, int64_t rows) {
  const struct bloom_tracker *tracker = clause->summary->tracker;
  struct key_collector collector = {clause, 0, term->test == BLOOM_TEST_IN, rows};
  while (collector.slot + 1 < clause->summary->listed_count &&
         bloom_status_of(tracker)->listed[collector.slot] != term->column)
    collector.slot++;
  clause->prunes = clause->is_any_of = true;
  int rc = bloom_term_values(tracker, term, argument, collect_key, &collector);
  if (clause->prunes && clause->count > 1)
    qsort(clause->keys, clause->count, sizeof *clause->keys, compare_key_hashes);
  return rc;
}

static int search_keys(const struct bloom_clause *clause, struct bloom_window *window) {
  return bloom_segments_search(segments_of(clause->summary), clause->keys, clause->count, window);
}

static int64_t key_search_cost(const struct bloom_clause *clause, int64_t zones) {
  (void)zones;
  return (int64_t)clause->count * bloom_segments_count(segments_of(clause->summary)) *
         NANOSECONDS_FOR_A_BLOCK;
}

static int measure_keys(struct bloom_summary *summary, int64_t *bytes) {
  *bytes = bloom_segments_bytes(segments_of(summary));
  return SQLITE_OK;
}

static int start_key_check(struct bloom_summary *summary, struct bloom_range unrewritten) {
  ((struct key_summary *)summary)->unrewritten = unrewritten;
  return bloom_segments_check_integrity(segments_of(summary));
}

static int find_expected_keys(struct key_summary *keys) {
  const struct bloom_expected_key *missing;
  int rc = bloom_segments_find_missing(keys->store, keys->expected, keys->expected_count, &missing);
  keys->expected_count = 0;
  return missing ? bloom_summary_lacks_row(&keys->summary, missing->id) : rc;
}

static int check_zone_keys(struct bloom_summary *summary, const struct bloom_zone *zone) {
  return zone->rows == 0 ? find_expected_keys((struct key_summary *)summary) : SQLITE_OK;
}

static int check_row_keys(struct bloom_summary *summary, sqlite3_stmt *row) {
  struct key_summary *keys = (struct key_summary *)summary;
  struct bloom_key row_keys[BLOOM_MAX_LISTED];
  int count = summary->listed_count;
  int64_t id = bloom_row_id(row);
  bool may_be_retired = bloom_range_has(keys->unrewritten, id);
  struct bloom_expected_key *expected =
      bloom_reserve(keys->expected, keys->expected_count + (size_t)count, &keys->expected_capacity,
                    sizeof *expected);
  keys->expected = expected ? expected : keys->expected;
  if (!expected || !read_row_keys(row, count, row_keys))
    return SQLITE_NOMEM;
  for (int i = 0; i < count; i++)
    expected[keys->expected_count++] = (struct bloom_expected_key){id, row_keys[i], may_be_retired};
  return keys->expected_count >= KEYS_CHECKED_AT_ONCE ? find_expected_keys(keys) : SQLITE_OK;
}

static void end_key_check(struct bloom_summary *summary) {
  struct key_summary *keys = (struct key_summary *)summary;
  sqlite3_free(keys->expected);
  keys->expected = NULL;
  keys->expected_count = keys->expected_capacity = 0;
}

const struct bloom_summary_kind *bloom_keys_kind(void) {
  static const char tests[] = {BLOOM_TEST_EQUAL, BLOOM_TEST_IS, BLOOM_TEST_IS_NULL, BLOOM_TEST_IN,
                               0};
  static const struct bloom_summary_kind kind = {
      .tests = tests,
      .size = sizeof(struct key_summary),
      .is_shadow = bloom_segments_is_suffix,
      .open = open_keys,
      .close = close_keys,
      .reset = reset_keys,
      .load = load_keys,
      .save = save_keys,
      .add_row = add_zone_keys,
      .finish_zone = finish_zone_keys,
      .add_late_row = add_late_keys,
      .keep_only = keep_only_keys,
      .is_wasteful = keys_are_wasteful,
      .start_rewrite = start_key_rewrite,
      .release = release_keys,
      .make_clause = make_key_clause,
      .search = search_keys,
      .search_cost = key_search_cost,
      .measure = measure_keys,
      .start_check = start_key_check,
      .check_zone = check_zone_keys,
      .check_row = check_row_keys,
      .end_check = end_key_check,
  };
  return &kind;
}
