/* Opening a store, and reading and writing its manifest. */
#include "store.h"

#include "../host/array.h"

#include <math.h>

static const struct bloom_shadow_table segments_tables[] = {
    {"blocks", "id INTEGER PRIMARY KEY, data BLOB"}};

#define BLOCKS_IN_RANGE "FROM {blocks} WHERE id BETWEEN ? AND ?"
static const struct bloom_query segments_queries[] = {
    [BLOOM_READ_BLOCKS] = {"SELECT id, data " BLOCKS_IN_RANGE " ORDER BY id", 1},
    [BLOOM_READ_NTH_BLOCK_ID] = {"SELECT id " BLOCKS_IN_RANGE " ORDER BY id LIMIT 1 OFFSET ?", 1},
    [BLOOM_COUNT_BLOCKS] = {"SELECT count(*) " BLOCKS_IN_RANGE, 1},
    [BLOOM_WRITE_BLOCK] = {"REPLACE INTO {blocks}(id, data) VALUES (?, ?)", 0},
    [BLOOM_DELETE_BLOCKS] = {"DELETE " BLOCKS_IN_RANGE, 0},
};

static const struct bloom_schema segments_schema = {segments_tables, BLOOM_COUNT(segments_tables),
                                                    segments_queries, BLOOM_COUNT(segments_queries),
                                                    .may_be_absent = true};

struct bloom_segments *bloom_segments_open(struct bloom_shadow *shadow, const char *table_prefix) {
  struct bloom_segments *store = bloom_allocate_zeros(sizeof *store);
  if (store)
    bloom_tables_open(&store->tables, shadow, &segments_schema, table_prefix);
  return store;
}

static void forget_pending_rows(struct bloom_segments *store) {
  sqlite3_free(store->pending.pairs);
  sqlite3_free(store->pending.cells);
  store->pending = (struct bloom_pending_rows){0};
}

void bloom_segments_close(struct bloom_segments *store) {
  if (!store)
    return;
  bloom_tables_close(&store->tables);
  forget_pending_rows(store);
  sqlite3_free(store->list);
  sqlite3_free(store->reader);
  sqlite3_free(store);
}

bool bloom_segments_is_suffix(const char *table_prefix, const char *suffix) {
  return bloom_schema_has(&segments_schema, table_prefix, suffix);
}

int bloom_segments_damaged(struct bloom_segments *store, const char *what) {
  return bloom_shadow_damaged(store->tables.shadow, "a block of its keys %s", what);
}

/* A cell is a false positive when another of its keys has the same prefix. */
int bloom_segments_reset(struct bloom_segments *store, double keys_in_row, int64_t max_cell_rows,
                         double fp) {
  forget_pending_rows(store);
  store->is_as_stored = false;
  store->count = store->next_cell = 0;
  store->next_pair = 0;
  store->cell_rows =
      max_cell_rows < BLOOM_MAX_CELL_ROWS ? (uint32_t)max_cell_rows : BLOOM_MAX_CELL_ROWS;
  store->prefixes = (uint64_t)ceil((double)store->cell_rows * keys_in_row / fp);
  BLOOM_ASSERT(store->prefixes <= BLOOM_MAX_PREFIXES);
  return bloom_tables_clear(&store->tables);
}

/* The manifest is the row with id 0: a header, an entry for each segment, and a checksum. */
enum {
  KEYS_AT_PREFIXES = 0,
  KEYS_AT_NEXT_PAIR = 8,
  KEYS_AT_NEXT_CELL = 16,
  KEYS_AT_CELL_ROWS = 20,
  KEYS_HEADER_SIZE = 24,
  KEYS_CHECKSUM_SIZE = 8
};

enum {
  SEGMENT_AT_FIRST = 0,
  SEGMENT_AT_LAST = 8,
  SEGMENT_AT_SALT = 16,
  SEGMENT_AT_FLAGS = 24,
  SEGMENT_AT_ROWS = 32,
  SEGMENT_AT_CELLS = 36,
  SEGMENT_AT_BYTES = 40,
  SEGMENT_AT_SLOT = 44,
  SEGMENT_AT_CELL_BITS = 46,
  SEGMENT_AT_STATUS = 47,
  SEGMENT_ENTRY_SIZE = 48
};
enum { SEGMENT_ROLE_MASK = 3, SEGMENT_IS_RETIRED = 4, SEGMENT_IS_MERGE_INPUT = 8 };

static struct bloom_segment parse_segment(const uint8_t *entry) {
  uint8_t status = entry[SEGMENT_AT_STATUS];
  return (struct bloom_segment){
      .ids = {(int64_t)bloom_load64(entry + SEGMENT_AT_FIRST),
              (int64_t)bloom_load64(entry + SEGMENT_AT_LAST)},
      .salt = bloom_load64(entry + SEGMENT_AT_SALT),
      .flags = bloom_load64(entry + SEGMENT_AT_FLAGS),
      .rows = bloom_load32(entry + SEGMENT_AT_ROWS),
      .cells = bloom_load32(entry + SEGMENT_AT_CELLS),
      .bytes = bloom_load32(entry + SEGMENT_AT_BYTES),
      .slot = (uint16_t)bloom_load32(entry + SEGMENT_AT_SLOT),
      .cell_bits = entry[SEGMENT_AT_CELL_BITS],
      .role = status & SEGMENT_ROLE_MASK,
      .is_retired = (status & SEGMENT_IS_RETIRED) != 0,
      .is_merge_input = (status & SEGMENT_IS_MERGE_INPUT) != 0,
  };
}

static void write_segment_entry(const struct bloom_segment *segment, uint8_t *entry) {
  bloom_store64(entry + SEGMENT_AT_FIRST, (uint64_t)segment->ids.first);
  bloom_store64(entry + SEGMENT_AT_LAST, (uint64_t)segment->ids.last);
  bloom_store64(entry + SEGMENT_AT_SALT, segment->salt);
  bloom_store64(entry + SEGMENT_AT_FLAGS, segment->flags);
  bloom_store32(entry + SEGMENT_AT_ROWS, segment->rows);
  bloom_store32(entry + SEGMENT_AT_CELLS, segment->cells);
  bloom_store32(entry + SEGMENT_AT_BYTES, segment->bytes);
  bloom_store32(entry + SEGMENT_AT_SLOT, segment->slot);
  entry[SEGMENT_AT_CELL_BITS] = segment->cell_bits;
  entry[SEGMENT_AT_STATUS] = (uint8_t)(segment->role | segment->is_retired * SEGMENT_IS_RETIRED |
                                       segment->is_merge_input * SEGMENT_IS_MERGE_INPUT);
}

static bool is_valid_segment(const struct bloom_segment *segment) {
  return segment->slot >= 1 && segment->slot <= BLOOM_MAX_SEGMENTS &&
         segment->cell_bits <= BLOOM_MAX_CELL_BITS && segment->cells >= 1 &&
         segment->cells <= 1U << segment->cell_bits && segment->rows >= segment->cells &&
         segment->rows <= segment->cells * BLOOM_MAX_CELL_ROWS &&
         !bloom_range_is_empty(segment->ids);
}

static bool is_listed_before(const struct bloom_segment *a, const struct bloom_segment *b) {
  return a->role != b->role ? a->role < b->role
                            : a->role == BLOOM_ORDERED && a->ids.first < b->ids.first;
}

static bool is_valid_manifest(const struct bloom_segments *store) {
  bool is_slot_taken[BLOOM_MAX_SEGMENTS + 1] = {false};
  int merges = 0;
  bool has_merge_inputs = false;
  for (const struct bloom_segment *it = store->list; it < store->list + store->count; it++) {
    merges += it->role == BLOOM_MERGING;
    has_merge_inputs |= it->is_merge_input;
    if (!is_valid_segment(it) || is_slot_taken[it->slot] ||
        (it > store->list && is_listed_before(it, it - 1)))
      return false;
    is_slot_taken[it->slot] = true;
  }
  return merges == has_merge_inputs && store->prefixes >= 1 &&
         store->prefixes <= BLOOM_MAX_PREFIXES && store->cell_rows >= 1 &&
         store->cell_rows <= BLOOM_MAX_CELL_ROWS;
}

static int reserve_segments(struct bloom_segments *store, size_t count) {
  struct bloom_segment *list =
      bloom_reserve(store->list, count + 1, &store->capacity, sizeof *list);
  if (list)
    store->list = list;
  return list ? SQLITE_OK : SQLITE_NOMEM;
}

/* Sets `is_as_stored` only if the row is valid, and has the stamp that is expected. */
static int take_key_manifest(void *data, const struct bloom_record *record) {
  struct bloom_segments *store = data;
  const uint8_t *blob = record->blob;
  if (record->size < KEYS_HEADER_SIZE + KEYS_CHECKSUM_SIZE)
    return SQLITE_DONE;
  size_t size = record->size - KEYS_CHECKSUM_SIZE;
  size_t count = (size - KEYS_HEADER_SIZE) / SEGMENT_ENTRY_SIZE;
  if (size != KEYS_HEADER_SIZE + count * SEGMENT_ENTRY_SIZE || count > BLOOM_MAX_SEGMENTS ||
      bloom_load64(blob + size) != store->stamp || XXH3_64bits(blob, size) != store->stamp)
    return SQLITE_DONE;
  if (reserve_segments(store, count) != SQLITE_OK)
    return SQLITE_NOMEM;
  store->prefixes = bloom_load64(blob + KEYS_AT_PREFIXES);
  store->next_pair = bloom_load64(blob + KEYS_AT_NEXT_PAIR);
  store->next_cell = bloom_load32(blob + KEYS_AT_NEXT_CELL);
  store->cell_rows = bloom_load32(blob + KEYS_AT_CELL_ROWS);
  store->count = count;
  for (size_t i = 0; i < count; i++)
    store->list[i] = parse_segment(blob + KEYS_HEADER_SIZE + i * SEGMENT_ENTRY_SIZE);
  store->is_as_stored = is_valid_manifest(store);
  return SQLITE_DONE;
}

int bloom_segments_read_manifest(struct bloom_segments *store, uint64_t stamp) {
  static const struct bloom_parameters manifest_row = {2, {0, 0}, NULL, 0};
  forget_pending_rows(store);
  store->is_as_stored = false;
  store->stamp = stamp;
  int rc =
      bloom_tables_read(&store->tables, BLOOM_READ_BLOCKS, &manifest_row, take_key_manifest, store);
  if (rc == SQLITE_OK && !store->is_as_stored)
    return bloom_shadow_damaged(store->tables.shadow,
                                "the list of its segments is missing or has changed");
  return rc;
}

int bloom_segments_load(struct bloom_segments *store, uint64_t stamp) {
  return store->is_as_stored && store->stamp == stamp ? SQLITE_OK
                                                      : bloom_segments_read_manifest(store, stamp);
}

int bloom_segments_write_manifest(struct bloom_segments *store) {
  size_t size = KEYS_HEADER_SIZE + store->count * SEGMENT_ENTRY_SIZE;
  uint8_t *blob = sqlite3_malloc64(size + KEYS_CHECKSUM_SIZE);
  if (!blob)
    return SQLITE_NOMEM;
  bloom_store64(blob + KEYS_AT_PREFIXES, store->prefixes);
  bloom_store64(blob + KEYS_AT_NEXT_PAIR, store->next_pair);
  bloom_store32(blob + KEYS_AT_NEXT_CELL, store->next_cell);
  bloom_store32(blob + KEYS_AT_CELL_ROWS, store->cell_rows);
  for (size_t i = 0; i < store->count; i++)
    write_segment_entry(&store->list[i], blob + KEYS_HEADER_SIZE + i * SEGMENT_ENTRY_SIZE);
  store->stamp = XXH3_64bits(blob, size);
  bloom_store64(blob + size, store->stamp);
  struct bloom_parameters row = {1, {0}, blob, size + KEYS_CHECKSUM_SIZE};
  int rc = bloom_tables_write(&store->tables, BLOOM_WRITE_BLOCK, &row);
  sqlite3_free(blob);
  forget_pending_rows(store);
  store->is_as_stored = rc == SQLITE_OK;
  return rc;
}

int bloom_segment_take_slot(struct bloom_segments *store, struct bloom_segment *segment) {
  bool is_taken[BLOOM_MAX_SEGMENTS + 1] = {true};
  for (size_t i = 0; i < store->count; i++)
    is_taken[store->list[i].slot] = true;
  for (segment->slot = 1; segment->slot <= BLOOM_MAX_SEGMENTS; segment->slot++) {
    if (!is_taken[segment->slot])
      return SQLITE_OK;
  }
  return bloom_shadow_fail(store->tables.shadow, SQLITE_TOOBIG,
                           "%!.40s has too many rows: its keys need more than %d segments",
                           store->tables.shadow->name, BLOOM_MAX_SEGMENTS);
}

/* An insertion sort, as the list is nearly in order and equal segments must stay in order of age.
 */
void bloom_segments_sort(struct bloom_segments *store) {
  for (size_t i = 1; i < store->count; i++) {
    struct bloom_segment segment = store->list[i];
    size_t at = i;
    for (; at > 0 && is_listed_before(&segment, &store->list[at - 1]); at--)
      store->list[at] = store->list[at - 1];
    store->list[at] = segment;
  }
}

int bloom_segment_insert(struct bloom_segments *store, struct bloom_segment segment) {
  BLOOM_ASSERT(is_valid_segment(&segment));
  if (reserve_segments(store, store->count + 1) != SQLITE_OK)
    return SQLITE_NOMEM;
  store->list[store->count++] = segment;
  bloom_segments_sort(store);
  return SQLITE_OK;
}

int bloom_segments_blocks_per_search(const struct bloom_segments *store) {
  return (int)store->count;
}

int64_t bloom_segments_bytes(const struct bloom_segments *store) {
  int64_t bytes = 0;
  for (size_t i = 0; i < store->count; i++)
    bytes += store->list[i].role == BLOOM_GARBAGE ? 0 : store->list[i].bytes;
  return bytes;
}
