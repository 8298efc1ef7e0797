/* Adding rows, which become a new segment, and giving up segments that are no longer needed. */
#include "../host/array.h"
#include "blocks.h"

/* Rows are sorted in memory this many pairs at a time, which takes 16 bytes for each. */
#define MAX_PENDING_PAIRS ((size_t)1 << 17)

/* A cell ends early at this many pairs, so that rows with many keys do not share false positives.
 */
#define MAX_CELL_PAIRS 2048U
/* No write adds this much between two saves. */
#define BYTES_OF_LONG_BUILD (INT64_C(8) << 20)

/* Late rows may always take this much, beyond the usual size of as many rows. */
#define ALLOWED_LATE_BYTES (INT64_C(128) * 1024)

#define RADIX_BITS 8U
#define RADIX_BUCKETS (1U << RADIX_BITS)

/* A radix sort on the prefixes alone. It is stable, and the cells are already in order. Returns
 * the one of the two arrays that holds the result. */
static uint64_t *sort_pairs(uint64_t *pairs, uint64_t *spare, size_t count, unsigned prefix_bits) {
  for (unsigned done = 0; done < prefix_bits; done += RADIX_BITS) {
    unsigned shift = BLOOM_MAX_CELL_BITS + done;
    uint32_t starts[RADIX_BUCKETS] = {0};
    for (size_t i = 0; i < count; i++)
      starts[(pairs[i] >> shift) % RADIX_BUCKETS]++;
    for (uint32_t bucket = 0, start = 0; bucket < RADIX_BUCKETS; bucket++) {
      uint32_t size = starts[bucket];
      starts[bucket] = start;
      start += size;
    }
    for (size_t i = 0; i < count; i++)
      spare[starts[(pairs[i] >> shift) % RADIX_BUCKETS]++] = pairs[i];
    uint64_t *sorted = spare;
    spare = pairs;
    pairs = sorted;
  }
  return pairs;
}

/* Drops repeats, and narrows each pair's cell to `cell_bits`. Returns how many are left. */
static size_t pack_pairs(uint64_t *pairs, size_t count, unsigned cell_bits) {
  size_t kept = 0;
  uint64_t previous = UINT64_MAX;
  for (size_t i = 0; i < count; i++) {
    uint64_t pair = pairs[i];
    pairs[kept] = pair >> BLOOM_MAX_CELL_BITS << cell_bits | pair % BLOOM_MAX_CELLS;
    kept += pair != previous;
    previous = pair;
  }
  return kept;
}

/* Mixes every number, so that two segments of different contents have different salts. */
static uint64_t salt_of(const uint64_t *pairs, size_t count,
                        const struct bloom_pending_rows *rows) {
  uint64_t salt = 0;
  for (size_t i = 0; i < count; i++)
    salt = (salt + pairs[i] + 1) * BLOOM_GOLDEN;
  for (size_t i = 0; i < rows->cell_count; i++)
    salt = bloom_hash_integer(rows->cells[i].first) ^
           bloom_hash_integer((int64_t)(salt + (uint64_t)rows->cells[i].last));
  return salt;
}

static int write_segment(struct bloom_segments *store, uint64_t *spare) {
  struct bloom_pending_rows *rows = &store->pending;
  struct bloom_segment segment = {
      .ids = {rows->cells[0].first, rows->cells[rows->cell_count - 1].last},
      .flags = rows->flags,
      .rows = rows->rows,
      .cells = (uint32_t)rows->cell_count,
      .cell_bits = (uint8_t)bloom_bits_for(rows->cell_count),
      .role = rows->are_late ? BLOOM_SCATTERED : BLOOM_ORDERED};
  uint64_t *pairs =
      sort_pairs(rows->pairs, spare, rows->pair_count, bloom_bits_for(store->prefixes));
  size_t count = pack_pairs(pairs, rows->pair_count, segment.cell_bits);
  segment.salt = salt_of(pairs, count, rows);

  int rc = bloom_segment_take_slot(store, &segment);
  uint64_t next = 0;
  for (size_t done = 0, taken; done < count && rc == SQLITE_OK; done += taken)
    rc = bloom_write_pairs(store, &segment, pairs + done, count - done, true, &next, &taken);
  for (uint32_t cell = 0; cell < segment.cells && rc == SQLITE_OK; cell += BLOOM_BLOCK_CELLS)
    rc = bloom_write_cells(store, &segment, cell, rows->cells + cell);
  rows->written_rows += segment.rows;
  rows->written_bytes += segment.bytes;
  return rc == SQLITE_OK ? bloom_segment_insert(store, segment) : rc;
}

/* Every change starts here or adds a row, so these two mark the manifest as changed. */
static int flush_pending_rows(struct bloom_segments *store) {
  struct bloom_pending_rows *rows = &store->pending;
  store->is_as_stored = false;
  if (rows->rows == 0)
    return SQLITE_OK;
  uint64_t *spare = sqlite3_malloc64(rows->pair_count * sizeof *spare);
  int rc = spare ? write_segment(store, spare) : SQLITE_NOMEM;
  sqlite3_free(spare);
  rows->pair_count = rows->cell_count = 0;
  rows->flags = rows->rows = rows->room_in_cell = 0;
  return rc;
}

static int start_cell(struct bloom_segments *store, int64_t id, bool is_late) {
  struct bloom_pending_rows *rows = &store->pending;
  int rc = SQLITE_OK;
  /* A long build merges as it goes, so that it does not run out of slots. */
  if (rows->pair_count >= MAX_PENDING_PAIRS && (rc = flush_pending_rows(store)) == SQLITE_OK &&
      rows->written_bytes > BYTES_OF_LONG_BUILD)
    rc = bloom_segments_merge(store, false);
  if (rc != SQLITE_OK)
    return rc;
  rows->are_late = is_late;
  rows->cell_start = rows->pair_count;
  rows->room_in_cell = is_late ? 1 : store->cell_rows;
  struct bloom_range *cells =
      bloom_reserve(rows->cells, rows->cell_count + 1, &rows->cell_capacity, sizeof *cells);
  if (!cells)
    return SQLITE_NOMEM;
  rows->cells = cells;
  cells[rows->cell_count++].first = id;
  return SQLITE_OK;
}

int bloom_segments_add(struct bloom_segments *store, int64_t id, const struct bloom_key *keys,
                       size_t count, bool is_late) {
  struct bloom_pending_rows *rows = &store->pending;
  bool follows_on =
      rows->rows > 0 && is_late == rows->are_late && id > rows->cells[rows->cell_count - 1].last;
  int rc = follows_on ? SQLITE_OK : flush_pending_rows(store);
  if (rc == SQLITE_OK &&
      (rows->room_in_cell == 0 || rows->pair_count - rows->cell_start >= MAX_CELL_PAIRS))
    rc = start_cell(store, id, is_late);
  if (rc != SQLITE_OK)
    return rc;
  uint64_t *pairs =
      bloom_reserve(rows->pairs, rows->pair_count + count, &rows->pair_capacity, sizeof *pairs);
  if (!pairs)
    return SQLITE_NOMEM;
  rows->pairs = pairs;
  size_t cell = rows->cell_count - 1;
  rows->cells[cell].last = id;
  rows->rows++;
  rows->room_in_cell--;
  for (size_t i = 0; i < count; i++) {
    rows->pairs[rows->pair_count++] =
        bloom_prefix_of(store, keys[i].hash) << BLOOM_MAX_CELL_BITS | cell;
    rows->flags |= keys[i].flags;
  }
  return SQLITE_OK;
}

void bloom_segments_end_cell(struct bloom_segments *store) {
  store->pending.room_in_cell = 0;
}

static void discard_segment(struct bloom_segments *store, struct bloom_segment *segment) {
  bloom_segment_leave_merge(store, segment);
  segment->role = BLOOM_GARBAGE;
}

/* The rows above `last` may be added again, and that segment must be able to merge with this one.
 */
static int truncate_segment(struct bloom_segments *store, struct bloom_segment *segment,
                            int64_t last) {
  struct bloom_segment_reader *reader = bloom_segments_reader(store, segment);
  uint32_t cells = 0;
  int rc = reader ? bloom_count_cells_through(reader, last, &cells) : SQLITE_NOMEM;
  if (rc != SQLITE_OK || cells == 0)
    return rc == SQLITE_OK ? bloom_segments_damaged(store, "is not valid") : rc;
  bloom_segment_leave_merge(store, segment);
  segment->rows = (uint32_t)((uint64_t)segment->rows * cells / segment->cells);
  segment->cells = cells;
  segment->ids.last = last;
  return SQLITE_OK;
}

int bloom_segments_keep_only(struct bloom_segments *store, struct bloom_range ids) {
  int rc = flush_pending_rows(store);
  for (size_t i = 0; i < store->count && rc == SQLITE_OK; i++) {
    struct bloom_segment *segment = &store->list[i];
    if (!bloom_segment_is_searched(segment))
      continue;
    if (bloom_range_is_empty(bloom_range_overlap(segment->ids, ids)))
      discard_segment(store, segment);
    else if (segment->role == BLOOM_ORDERED && segment->ids.last > ids.last)
      rc = truncate_segment(store, segment, ids.last);
  }
  bloom_segments_sort(store);
  return rc;
}

/* A late row takes several times the space of another, and its segments all span the table. The
 * allowance keeps a small table from being rewritten for every few changes. A few late rows with
 * very many keys are judged by their bytes. */
bool bloom_segments_are_wasteful(const struct bloom_segments *store, int64_t rows) {
  int64_t stored[BLOOM_GARBAGE + 1] = {0};
  int64_t bytes[BLOOM_GARBAGE + 1] = {0};
  for (size_t i = 0; i < store->count; i++) {
    stored[store->list[i].role] += store->list[i].rows;
    bytes[store->list[i].role] += store->list[i].bytes;
  }
  int64_t excess = bytes[BLOOM_SCATTERED] - stored[BLOOM_SCATTERED] * BLOOM_USUAL_ROW_BYTES;
  int64_t allowance = 8 * (int64_t)store->cell_rows;
  return stored[BLOOM_ORDERED] > rows + rows / 2 + allowance ||
         stored[BLOOM_SCATTERED] > rows / 4 + allowance ||
         excess > bytes[BLOOM_ORDERED] + ALLOWED_LATE_BYTES;
}

int bloom_segments_retire_all(struct bloom_segments *store) {
  int rc = flush_pending_rows(store);
  for (size_t i = 0; i < store->count; i++) {
    bloom_segment_leave_merge(store, &store->list[i]);
    store->list[i].is_retired = true;
  }
  bloom_segments_sort(store);
  return rc;
}

void bloom_segments_drop_retired(struct bloom_segments *store, int64_t id) {
  store->is_as_stored = false;
  for (size_t i = 0; i < store->count; i++) {
    if (store->list[i].is_retired && store->list[i].ids.last <= id)
      discard_segment(store, &store->list[i]);
  }
  bloom_segments_sort(store);
}

int bloom_segments_save(struct bloom_segments *store, bool is_bounded, uint64_t *stamp) {
  int rc = flush_pending_rows(store);
  if (rc == SQLITE_OK)
    rc = bloom_segments_merge(store, is_bounded);
  if (rc == SQLITE_OK)
    rc = bloom_segments_write_manifest(store);
  store->pending.written_rows = store->pending.written_bytes = 0;
  *stamp = store->stamp;
  return rc;
}
