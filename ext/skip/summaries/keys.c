/* The kind of summary for the columns that are searched with `=`: each value is one key. */
#include "kinds.h"

#include <stdlib.h>

/* Each value of a list costs about as much as reading this many rows, so a list that is too long
 * for the table is left to a scan. A short one is always searched for, and memory bounds the
 * longest. */
#define ROWS_FOR_EACH_VALUE 64
#define SHORT_LIST 64U
#define LONGEST_LIST ((size_t)1 << 18)

static int hash_key_columns(struct bloom_summary *summary, sqlite3_stmt *row,
                            struct bloom_key_list *keys, int64_t *bytes) {
  (void)bytes;
  struct bloom_key row_keys[BLOOM_MAX_LISTED];
  for (int slot = 0; slot < summary->listed_count; slot++) {
    struct bloom_value value;
    if (!bloom_read_value(bloom_summary_value(summary, row, slot), &value))
      return SQLITE_NOMEM;
    row_keys[slot] = bloom_column_key(&value, slot);
  }
  return bloom_key_list_add(keys, row_keys, (size_t)summary->listed_count);
}

struct key_collector {
  struct bloom_clause *clause;
  int slot;
  bool is_list;
  int64_t rows;
};

/* Each value also reads the share `fp` of the table for nothing. */
static bool is_too_long(const struct key_collector *collector) {
  size_t count = collector->clause->keys.count;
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
  return collector->clause->prunes ? bloom_key_list_add(&collector->clause->keys, &key, 1)
                                   : SQLITE_DONE;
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
  if (clause->prunes && clause->keys.count > 1)
    qsort(clause->keys.list, clause->keys.count, sizeof *clause->keys.list, bloom_compare_hashes);
  return rc;
}

const struct bloom_summary_kind *bloom_keys_kind(void) {
  static const char tests[] = {BLOOM_TEST_EQUAL, BLOOM_TEST_IS, BLOOM_TEST_IS_NULL, BLOOM_TEST_IN,
                               0};
  static const struct bloom_summary_kind kind = {
      .tests = tests,
      .store = bloom_hash_store,
      .table_prefix = "key",
      .hash_row = hash_key_columns,
      .keys_in_column = 1,
      .make_clause = make_key_clause,
  };
  return &kind;
}
