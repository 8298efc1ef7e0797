/* Writing, reading and checking batches of late rows' text, which are rows of the state table. */
#include "late_texts.h"

#include "../schema/names.h"
#include "../schema/scans.h"

#define LATE_LIST_ROW 3
#define FIRST_BATCH 4
#define LATE_LIST_SIZE 32U
enum { BATCH_AT_COUNT = 8, BATCH_AT_IDS = 12 };

/* A batch ends at this many grams, so that it fits a shadow table's row unless one value does not.
 */
#define MAX_GRAMS_IN_BATCH 100000U
/* Only a batch with a very long text is larger. */
#define USUAL_BATCH_BYTES 16384U
#define BATCHES_DELETED_BY_WRITE 256

enum { LATE_READ, LATE_MEASURE, LATE_WRITE, LATE_DELETE };

void bloom_late_texts_open(struct bloom_late_texts *late, struct bloom_summary *summary,
                           struct bloom_gram_builder *builder) {
  static const struct bloom_query queries[] = {
      [LATE_READ] = {"SELECT id, data FROM {state} WHERE id >= ? AND id < ? ORDER BY id", 1},
      [LATE_MEASURE] = {"SELECT sum(length(data)) FROM {state} WHERE id >= ? AND id < ?", 1},
      [LATE_WRITE] = {"REPLACE INTO {state} VALUES (?, ?, ?)", 0},
      [LATE_DELETE] = {"DELETE FROM {state} WHERE id >= ?1 AND id < ?2 AND id < (SELECT id FROM "
                       "{state} WHERE id >= ?1 ORDER BY id) + ?3",
                       0}};
  static const struct bloom_shadow_table no_tables[1];
  static const struct bloom_schema schema = {no_tables, 0, queries, BLOOM_COUNT(queries), false};
  late->summary = summary;
  late->builder = builder;
  bloom_tables_open(&late->tables, summary->tracker->shadow, &schema, "");
}

static int late_texts_damaged(struct bloom_late_texts *late) {
  return bloom_shadow_damaged(late->tables.shadow, "the text of its late rows has changed");
}

static uint64_t stamp_of_late_list(const uint8_t *bytes) {
  return XXH3_64bits(bytes, LATE_LIST_SIZE) >> 1 | 1;
}

static int take_late_list(void *data, const struct bloom_record *record) {
  struct bloom_late_texts *late = data;
  if (record->size != LATE_LIST_SIZE)
    return SQLITE_DONE;
  late->first = (int64_t)bloom_load64(record->blob);
  late->retired = (int64_t)bloom_load64(record->blob + 8);
  late->next = (int64_t)bloom_load64(record->blob + 16);
  late->chain = bloom_load64(record->blob + 24);
  if (FIRST_BATCH <= late->first && late->first <= late->retired && late->retired <= late->next &&
      late->next < INT64_MAX / 2)
    late->stamp = stamp_of_late_list(record->blob);
  return SQLITE_DONE;
}

int bloom_late_texts_load(struct bloom_late_texts *late, uint64_t stamp) {
  static const struct bloom_parameters list_row = {2, {LATE_LIST_ROW, FIRST_BATCH}, NULL, 0};
  late->first = late->retired = late->next = FIRST_BATCH;
  late->stamp = late->chain = late->count = 0;
  late->measured_bytes = 0;
  late->has_changed = false;
  int rc = stamp == 0
               ? SQLITE_OK
               : bloom_tables_read(&late->tables, LATE_READ, &list_row, take_late_list, late);
  return rc == SQLITE_OK && late->stamp != stamp ? late_texts_damaged(late) : rc;
}

static int write_late_row(struct bloom_late_texts *late, int64_t id, const uint8_t *bytes,
                          size_t size) {
  struct bloom_parameters row = {2, {id, BLOOM_SKIP_FORMAT}, bytes, size};
  return bloom_tables_write(&late->tables, LATE_WRITE, &row);
}

int bloom_late_texts_end_batch(struct bloom_late_texts *late) {
  if (late->count == 0)
    return SQLITE_OK;
  size_t filter_at = BATCH_AT_IDS + 8 * late->count;
  size_t size;
  uint8_t *batch = bloom_gram_builder_finish(late->builder, filter_at, &size);
  if (!batch)
    return SQLITE_NOMEM;
  bloom_store64(batch, late->chain);
  bloom_store32(batch + BATCH_AT_COUNT, (uint32_t)late->count);
  for (size_t i = 0; i < late->count; i++)
    bloom_store64(batch + BATCH_AT_IDS + 8 * i, (uint64_t)late->ids[i]);
  late->chain = XXH3_64bits(batch, size);
  late->count = 0;
  late->has_changed = true;
  int rc = write_late_row(late, late->next++, batch, size);
  sqlite3_free(batch);
  struct bloom_parameters in_use = {2, {late->first, late->next}, NULL, 0};
  return rc == SQLITE_OK && size > USUAL_BATCH_BYTES
             ? bloom_tables_read(&late->tables, LATE_MEASURE, &in_use, bloom_take_integer,
                                 &late->measured_bytes)
             : rc;
}

int64_t bloom_late_texts_weight(const struct bloom_late_texts *late) {
  int64_t batches = late->next - late->first;
  int64_t by_size = late->measured_bytes / USUAL_BATCH_BYTES;
  return by_size > batches ? by_size : batches;
}

int bloom_late_texts_add(struct bloom_late_texts *late, sqlite3_stmt *row) {
  int64_t bytes = 0;
  if (!bloom_gram_builder_add(late->builder, bloom_summary_value(late->summary, row, 0), &bytes))
    return SQLITE_NOMEM;
  late->ids[late->count++] = bloom_row_id(row);
  return late->count == BLOOM_ROWS_IN_LATE_BATCH || late->builder->gram_count >= MAX_GRAMS_IN_BATCH
             ? bloom_late_texts_end_batch(late)
             : SQLITE_OK;
}

/* A batch has ids from all over the table, so it is needed until the rewrite ends. */
int bloom_late_texts_note_change(struct bloom_late_texts *late, enum bloom_zone_change change,
                                 struct bloom_range ids) {
  int rc = bloom_late_texts_end_batch(late);
  int64_t before = late->first + late->retired;
  bool is_emptied = change == BLOOM_ONLY_THESE_REMAIN && bloom_range_is_empty(ids);
  if (change == BLOOM_REWRITE_STARTED || is_emptied)
    late->retired = late->next;
  if ((change == BLOOM_REWRITTEN && ids.last == INT64_MAX) || is_emptied)
    late->first = late->retired;
  late->measured_bytes = late->first + late->retired == before ? late->measured_bytes : 0;
  late->has_changed |= late->first + late->retired != before;
  return rc;
}

int bloom_late_texts_save(struct bloom_late_texts *late, bool is_bounded) {
  int rc = bloom_late_texts_end_batch(late);
  struct bloom_parameters unused = {
      3, {FIRST_BATCH, late->first, is_bounded ? BATCHES_DELETED_BY_WRITE : late->first}, NULL, 0};
  if (rc == SQLITE_OK && late->first > FIRST_BATCH)
    rc = bloom_tables_write(&late->tables, LATE_DELETE, &unused);
  if (rc != SQLITE_OK || !late->has_changed)
    return rc;
  uint8_t list[LATE_LIST_SIZE];
  bloom_store64(list, (uint64_t)late->first);
  bloom_store64(list + 8, (uint64_t)late->retired);
  bloom_store64(list + 16, (uint64_t)late->next);
  bloom_store64(list + 24, late->chain);
  late->stamp = stamp_of_late_list(list);
  return write_late_row(late, LATE_LIST_ROW, list, sizeof list);
}

/* The first member of whatever walks over the batches. Trust what it was shown only once
 * walk_batches has returned SQLITE_OK. */
struct batch_walk {
  struct bloom_late_texts *late;
  int (*visit)(struct batch_walk *walk); /* may be NULL */
  int64_t number, bytes;
  uint64_t chain;
  const uint8_t *ids;
  size_t count;
  struct bloom_filter filter;
};

static int64_t batch_id(const struct batch_walk *walk, size_t i) {
  return (int64_t)bloom_load64(walk->ids + 8 * i);
}

static int take_batch(void *data, const struct bloom_record *record) {
  struct batch_walk *walk = data;
  walk->count = record->size < BATCH_AT_IDS ? 0 : bloom_load32(record->blob + BATCH_AT_COUNT);
  size_t filter_at = BATCH_AT_IDS + 8 * walk->count;
  if (record->integers[0] != walk->number || walk->count > BLOOM_ROWS_IN_LATE_BATCH ||
      record->size < filter_at ||
      (walk->number > walk->late->first && bloom_load64(record->blob) != walk->chain))
    return late_texts_damaged(walk->late);
  walk->ids = record->blob + BATCH_AT_IDS;
  walk->filter.blob = record->blob + filter_at;
  walk->filter.size = record->size - filter_at;
  if (bloom_parse(walk->filter.blob, walk->filter.size, &walk->filter.header) != BLOOM_VALID ||
      walk->filter.size == BLOOM_HEADER_SIZE)
    return late_texts_damaged(walk->late);
  int rc = walk->visit ? walk->visit(walk) : SQLITE_OK;
  walk->chain = XXH3_64bits(record->blob, record->size);
  walk->bytes += (int64_t)record->size;
  walk->number++;
  return rc;
}

static int walk_batches(struct batch_walk *walk) {
  struct bloom_late_texts *late = walk->late;
  struct bloom_parameters in_use = {2, {late->first, late->next}, NULL, 0};
  if (late->first == late->next)
    return SQLITE_OK;
  walk->number = late->first;
  int rc = bloom_tables_read(&late->tables, LATE_READ, &in_use, take_batch, walk);
  return rc == SQLITE_OK && (walk->number != late->next || walk->chain != late->chain)
             ? late_texts_damaged(late)
             : rc;
}

int bloom_late_texts_measure(struct bloom_late_texts *late, int64_t *bytes) {
  struct batch_walk walk = {.late = late};
  int rc = walk_batches(&walk);
  *bytes = walk.bytes;
  return rc;
}

struct batch_search {
  struct batch_walk walk;
  const struct bloom_key_list *grams;
  struct bloom_window *window;
};

static int search_batch(struct batch_walk *walk) {
  const struct batch_search *search = (struct batch_search *)walk;
  for (size_t i = 0; i < search->grams->count; i++) {
    if (!bloom_may_hold(walk->filter.blob, &walk->filter.header, search->grams->list[i]))
      return SQLITE_OK;
  }
  int rc = SQLITE_OK;
  for (size_t i = 0; i < walk->count && rc == SQLITE_OK; i++)
    rc = bloom_window_add_id(search->window, batch_id(walk, i), true);
  return rc;
}

int bloom_late_texts_search(struct bloom_late_texts *late, const struct bloom_key_list *grams,
                            struct bloom_window *window) {
  struct batch_search search = {{late, .visit = search_batch}, grams, window};
  return walk_batches(&search.walk);
}

struct batch_check {
  struct batch_walk walk;
  const struct bloom_id_list *expected;
  bool *is_found; /* for each of those */
  struct bloom_range unrewritten;
  sqlite3_stmt *scan;
};

/* A retired batch is about to go, so it counts only for the rows that the rewrite has yet to reach.
 */
static int check_batch(struct batch_walk *walk) {
  const struct batch_check *check = (struct batch_check *)walk;
  const struct bloom_id_list *expected = check->expected;
  int rc = SQLITE_OK;
  for (size_t i = 0; i < walk->count && rc == SQLITE_OK; i++) {
    int64_t id = batch_id(walk, i);
    size_t at = bloom_seek_id(expected->ids, expected->count, sizeof id, id);
    if (at == expected->count || expected->ids[at] != id || check->is_found[at] ||
        (walk->number < walk->late->retired && !bloom_range_has(check->unrewritten, id)))
      continue;
    bloom_bind_range(check->scan, (struct bloom_range){id, id});
    if ((rc = bloom_statement_step(walk->late->tables.shadow, check->scan)) == SQLITE_ROW)
      rc = bloom_gram_filter_holds(&walk->filter,
                                   bloom_summary_value(walk->late->summary, check->scan, 0),
                                   &check->is_found[at]);
    rc = rc == SQLITE_DONE ? SQLITE_OK : rc;
    sqlite3_reset(check->scan);
  }
  return rc;
}

int bloom_late_texts_check(struct bloom_late_texts *late, struct bloom_id_list *expected,
                           struct bloom_range unrewritten) {
  struct bloom_tracker *tracker = late->summary->tracker;
  struct batch_check check = {{late, .visit = check_batch},
                              expected,
                              bloom_allocate_zeros(expected->count + 1),
                              unrewritten,
                              NULL};
  int rc = check.is_found ? bloom_listed_scan(tracker, BLOOM_NO_ROWIDS, &check.scan) : SQLITE_NOMEM;
  if (rc == SQLITE_OK)
    rc = walk_batches(&check.walk);
  for (size_t i = 0; i < expected->count && rc == SQLITE_OK; i++)
    rc = check.is_found[i] ? SQLITE_OK : bloom_summary_lacks_row(late->summary, expected->ids[i]);
  bloom_statement_give_back(&tracker->statements, check.scan);
  sqlite3_free(check.is_found);
  expected->count = 0;
  return rc;
}
