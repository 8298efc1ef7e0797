/* The store of hashes: it keeps each row's keys in segments. */
#include "../../host/array.h"
#include "../../segments/segments.h"
#include "kinds.h"
#include "tail_cache.h"

/* The integrity check looks for this many keys at a time. */
#define KEYS_CHECKED_AT_ONCE ((size_t)1 << 17)
#define NANOSECONDS_FOR_A_BLOCK 2000

struct hash_store {
  struct bloom_summary summary;
  struct bloom_segments *segments;
  struct bloom_key_list row_keys;
  struct bloom_tail_cache tail;
  struct bloom_range unrewritten; /* during the integrity check */
  struct bloom_expected_key *expected;
  size_t expected_count, expected_capacity;
};

static struct bloom_segments *segments_of(const struct bloom_summary *summary) {
  return ((const struct hash_store *)summary)->segments;
}

static bool open_hashes(struct bloom_summary *summary) {
  ((struct hash_store *)summary)->segments =
      bloom_segments_open(summary->tracker->shadow, summary->kind->table_prefix);
  return segments_of(summary) != NULL;
}

static void close_hashes(struct bloom_summary *summary) {
  struct hash_store *store = (struct hash_store *)summary;
  bloom_segments_close(store->segments);
  sqlite3_free(store->row_keys.list);
  sqlite3_free(store->tail.entries);
}

static int reset_hashes(struct bloom_summary *summary) {
  const struct bloom_definition *definition = &summary->tracker->definition;
  return bloom_segments_reset(segments_of(summary),
                              summary->listed_count * summary->kind->keys_in_column,
                              definition->zone_rows, definition->fp);
}

static int load_hashes(struct bloom_summary *summary, struct bloom_summary_state state) {
  return bloom_segments_load(segments_of(summary), state.stamp);
}

static int save_hashes(struct bloom_summary *summary, bool is_bounded,
                       struct bloom_summary_state *state) {
  return bloom_segments_save(segments_of(summary), is_bounded, &state->stamp);
}

static int read_row_keys(struct hash_store *store, sqlite3_stmt *row, struct bloom_zone *zone) {
  int64_t bytes = 0;
  store->row_keys.count = 0;
  return store->summary.kind->hash_row(&store->summary, row, &store->row_keys,
                                       zone ? &zone->text_bytes : &bytes);
}

static int add_row_keys(struct bloom_summary *summary, sqlite3_stmt *row, struct bloom_zone *zone) {
  struct hash_store *store = (struct hash_store *)summary;
  int rc = read_row_keys(store, row, zone);
  return rc == SQLITE_OK
             ? bloom_segments_add(store->segments, zone ? zone->last : bloom_row_id(row),
                                  store->row_keys.list, store->row_keys.count, !zone)
             : rc;
}

static int finish_zone_keys(struct bloom_summary *summary, const struct bloom_zone *zone) {
  (void)zone;
  bloom_segments_end_cell(segments_of(summary));
  return SQLITE_OK;
}

static int note_key_change(struct bloom_summary *summary, enum bloom_zone_change change,
                           struct bloom_range ids) {
  if (change == BLOOM_ONLY_THESE_REMAIN)
    return bloom_segments_keep_only(segments_of(summary), ids);
  if (change == BLOOM_REWRITTEN)
    bloom_segments_drop_retired(segments_of(summary), ids.last);
  return change == BLOOM_REWRITE_STARTED ? bloom_segments_retire_all(segments_of(summary))
                                         : SQLITE_OK;
}

static bool hashes_are_wasteful(const struct bloom_summary *summary, int64_t rows, int64_t zones) {
  (void)zones;
  return bloom_segments_are_wasteful(segments_of(summary), rows);
}

static int measure_hashes(struct bloom_summary *summary, int64_t *bytes) {
  *bytes = bloom_segments_bytes(segments_of(summary));
  return SQLITE_OK;
}

static int search_hashes(const struct bloom_clause *clause, struct bloom_window *window) {
  struct bloom_segments *segments = segments_of(clause->summary);
  if (clause->is_any_of)
    return bloom_segments_search(segments, clause->keys.list, clause->keys.count, window);
  int rc = bloom_segments_search_all(segments, clause->keys.list, clause->keys.count, window);
  return rc == SQLITE_OK ? bloom_segments_search(segments, &BLOOM_PASSES_ALL, 1, window) : rc;
}

static int search_tail_hashes(const struct bloom_clause *clause, int64_t tail_start,
                              struct bloom_window *window) {
  return bloom_tail_cache_search(&((struct hash_store *)clause->summary)->tail, clause, tail_start,
                                 window);
}

static int64_t hash_search_cost(const struct bloom_clause *clause, int64_t zones) {
  (void)zones;
  return (int64_t)clause->keys.count *
         bloom_segments_blocks_per_search(segments_of(clause->summary)) * NANOSECONDS_FOR_A_BLOCK;
}

static int start_key_check(struct bloom_summary *summary, struct bloom_range unrewritten) {
  ((struct hash_store *)summary)->unrewritten = unrewritten;
  return bloom_segments_check_integrity(segments_of(summary));
}

static int find_expected_keys(struct hash_store *store) {
  const struct bloom_expected_key *missing;
  int rc = bloom_segments_find_missing(store->segments, store->expected, store->expected_count,
                                       &missing);
  store->expected_count = 0;
  return missing ? bloom_summary_lacks_row(&store->summary, missing->id) : rc;
}

static int check_zone_keys(struct bloom_summary *summary, const struct bloom_zone *zone) {
  return zone->rows == 0 ? find_expected_keys((struct hash_store *)summary) : SQLITE_OK;
}

static int check_row_keys(struct bloom_summary *summary, sqlite3_stmt *row) {
  struct hash_store *store = (struct hash_store *)summary;
  int64_t id = bloom_row_id(row);
  int rc = read_row_keys(store, row, NULL);
  if (rc != SQLITE_OK)
    return rc;
  struct bloom_expected_key *expected =
      bloom_reserve(store->expected, store->expected_count + store->row_keys.count,
                    &store->expected_capacity, sizeof *expected);
  if (!expected)
    return SQLITE_NOMEM;
  store->expected = expected;
  for (size_t i = 0; i < store->row_keys.count; i++)
    expected[store->expected_count++] = (struct bloom_expected_key){
        id, store->row_keys.list[i], bloom_range_has(store->unrewritten, id)};
  return store->expected_count >= KEYS_CHECKED_AT_ONCE ? find_expected_keys(store) : SQLITE_OK;
}

static void end_key_check(struct bloom_summary *summary) {
  struct hash_store *store = (struct hash_store *)summary;
  sqlite3_free(store->expected);
  store->expected = NULL;
  store->expected_count = store->expected_capacity = 0;
}

const struct bloom_summary_store *bloom_hash_store(void) {
  static const struct bloom_summary_store store = {
      .size = sizeof(struct hash_store),
      .max_waiting = 16,
      .is_shadow = bloom_segments_is_suffix,
      .open = open_hashes,
      .close = close_hashes,
      .reset = reset_hashes,
      .load = load_hashes,
      .save = save_hashes,
      .add_row = add_row_keys,
      .finish_zone = finish_zone_keys,
      .note_change = note_key_change,
      .is_wasteful = hashes_are_wasteful,
      .measure = measure_hashes,
      .search = search_hashes,
      .search_tail = search_tail_hashes,
      .search_cost = hash_search_cost,
      .start_check = start_key_check,
      .check_zone = check_zone_keys,
      .check_row = check_row_keys,
      .end_check = end_key_check,
  };
  return &store;
}
