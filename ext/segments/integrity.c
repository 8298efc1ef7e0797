/* The integrity check of a store: that every block is valid, and that given rows can be found. */
#include "../host/array.h"
#include "blocks.h"

#include <stdlib.h>

static int verify_pair_blocks(struct bloom_segment_reader *reader, int64_t *blocks) {
  const struct bloom_segment *segment = reader->segment;
  uint64_t end = segment->role == BLOOM_MERGING ? reader->store->next_pair : 0;
  if (segment->role == BLOOM_MERGING && end == 0)
    return SQLITE_OK;
  uint64_t next = 0;
  do {
    unsigned count;
    int rc = bloom_read_pairs(reader, next, 0, (reader->store->prefixes << segment->cell_bits) - 1,
                              &count);
    if (rc != SQLITE_OK)
      return rc;
    if (reader->first != next || count != reader->list.count ||
        !bloom_list_is_valid(&reader->list) || (end != 0 && reader->last >= end))
      return bloom_segments_damaged(reader->store, "is not valid");
    next = reader->last + 1;
    ++*blocks;
  } while (next != end);
  return SQLITE_OK;
}

static int verify_cell_blocks(struct bloom_segment_reader *reader) {
  const struct bloom_segment *segment = reader->segment;
  uint32_t cells = segment->cells;
  if (segment->role == BLOOM_MERGING && reader->store->next_cell < cells)
    cells = reader->store->next_cell;
  struct bloom_range previous = {0, 0};
  for (uint32_t cell = 0; cell < cells; cell++) {
    struct bloom_range ids;
    int rc = bloom_read_cell(reader, cell, &ids);
    if (rc != SQLITE_OK)
      return rc;
    if (segment->role == BLOOM_ORDERED &&
        (cell == 0 ? ids.first != segment->ids.first : ids.first <= previous.last))
      return bloom_segments_damaged(reader->store, "is out of order");
    previous = ids;
  }
  return SQLITE_OK;
}

static int count_blocks(struct bloom_segments *store, struct bloom_parameters ids, int64_t *count) {
  return bloom_tables_read(&store->tables, BLOOM_COUNT_BLOCKS, &ids, bloom_take_integer, count);
}

/* Adds the segment's rows in the table to `*blocks`. A truncated segment keeps its blocks of cells,
 * so only those of pairs must be exactly the ones that were read. */
static int verify_segment(struct bloom_segments *store, const struct bloom_segment *segment,
                          int64_t *blocks) {
  struct bloom_segment_reader *reader = bloom_segments_reader(store, segment);
  struct bloom_parameters ids = bloom_segment_blocks(segment);
  int64_t stored = 0;
  int64_t read = 0;
  int rc = reader ? count_blocks(store, ids, &stored) : SQLITE_NOMEM;
  *blocks += stored;
  if (rc != SQLITE_OK || segment->role == BLOOM_GARBAGE)
    return rc;
  ids.integers[1] = bloom_segment_block_id(segment, false, BLOOM_LAST_BLOCK_KEY);
  rc = verify_pair_blocks(reader, &read);
  if (rc == SQLITE_OK)
    rc = verify_cell_blocks(reader);
  if (rc == SQLITE_OK)
    rc = count_blocks(store, ids, &stored);
  return rc == SQLITE_OK && stored != read ? bloom_segments_damaged(store, "is one too many") : rc;
}

int bloom_segments_check_integrity(struct bloom_segments *store) {
  int64_t listed = 1; /* the manifest */
  int64_t stored = 0;
  int rc = bloom_segments_read_manifest(store, store->stamp);
  if (rc == SQLITE_OK)
    rc = bloom_segments_check_merge(store);
  for (size_t i = 0; i < store->count && rc == SQLITE_OK; i++)
    rc = verify_segment(store, &store->list[i], &listed);
  if (rc == SQLITE_OK)
    rc =
        count_blocks(store, (struct bloom_parameters){2, {INT64_MIN, INT64_MAX}, NULL, 0}, &stored);
  return rc == SQLITE_OK && stored != listed ? bloom_segments_damaged(store, "is in no segment")
                                             : rc;
}

/* A cell that covers a row's id, and so may hold all of the row's keys. */
struct candidate_cell {
  size_t row;     /* its first key */
  size_t lacking; /* how many of those keys have not been found in the cell */
};

/* A pair that would show one of the expected keys to be in a candidate. */
struct wanted_pair {
  int64_t pair;
  size_t candidate;
};

struct key_check {
  const struct bloom_expected_key *keys;
  size_t count;
  bool *is_found; /* for the first key of each row */
  struct candidate_cell *candidates;
  size_t candidate_count, candidate_capacity;
  struct wanted_pair *wanted;
  size_t wanted_count, wanted_capacity;
};

static size_t first_key_from(const struct key_check *check, int64_t id) {
  return bloom_seek_id(check->keys, check->count, sizeof *check->keys, id);
}

static size_t next_row(const struct key_check *check, size_t row) {
  size_t end = row + 1;
  while (end < check->count && check->keys[end].id == check->keys[row].id)
    end++;
  return end;
}

static int want_keys_of_row(struct key_check *check, const struct bloom_segment_reader *reader,
                            uint32_t cell, size_t row) {
  const struct bloom_segment *segment = reader->segment;
  size_t count = next_row(check, row) - row;
  struct candidate_cell *candidates = bloom_reserve(check->candidates, check->candidate_count + 1,
                                                    &check->candidate_capacity, sizeof *candidates);
  if (!candidates)
    return SQLITE_NOMEM;
  check->candidates = candidates;
  struct wanted_pair *wanted = bloom_reserve(check->wanted, check->wanted_count + count,
                                             &check->wanted_capacity, sizeof *wanted);
  if (!wanted)
    return SQLITE_NOMEM;
  check->wanted = wanted;
  for (size_t i = row; i < row + count; i++) {
    struct bloom_key key = check->keys[i].key;
    uint64_t pair = bloom_prefix_of(reader->store, key.hash) << segment->cell_bits | cell;
    if ((key.flags & ~segment->flags) == 0)
      wanted[check->wanted_count++] = (struct wanted_pair){(int64_t)pair, check->candidate_count};
  }
  candidates[check->candidate_count++] = (struct candidate_cell){row, count};
  return SQLITE_OK;
}

static int want_keys_of_cell(struct key_check *check, const struct bloom_segment_reader *reader,
                             uint32_t cell, struct bloom_range ids) {
  if (ids.last < check->keys[0].id || ids.first > check->keys[check->count - 1].id)
    return SQLITE_OK;
  int rc = SQLITE_OK;
  for (size_t row = first_key_from(check, ids.first);
       rc == SQLITE_OK && row < check->count && check->keys[row].id <= ids.last;
       row = next_row(check, row)) {
    if (!check->is_found[row] && (!reader->segment->is_retired || check->keys[row].may_be_retired))
      rc = want_keys_of_row(check, reader, cell, row);
  }
  return rc;
}

/* In order of pair, so that each block is read once. */
static int look_for_wanted_pairs(struct key_check *check, struct bloom_segment_reader *reader) {
  int rc = SQLITE_OK;
  if (check->wanted_count > 1)
    qsort(check->wanted, check->wanted_count, sizeof *check->wanted, bloom_compare_ids);
  for (size_t i = 0; i < check->wanted_count && rc == SQLITE_OK; i++) {
    uint64_t pair = (uint64_t)check->wanted[i].pair;
    struct candidate_cell *candidate = &check->candidates[check->wanted[i].candidate];
    unsigned count;
    rc = bloom_read_pairs(reader, pair, pair, pair, &count);
    check->is_found[candidate->row] |= count > 0 && --candidate->lacking == 0;
  }
  check->wanted_count = check->candidate_count = 0;
  return rc;
}

static int look_in_segment(struct key_check *check, struct bloom_segment_reader *reader) {
  const struct bloom_segment *segment = reader->segment;
  uint32_t first = 0;
  uint32_t end = segment->cells;
  int rc = SQLITE_OK;
  if (segment->role == BLOOM_ORDERED &&
      (rc = bloom_count_cells_through(reader, check->keys[0].id, &first)) == SQLITE_OK)
    rc = bloom_count_cells_through(reader, check->keys[check->count - 1].id, &end);
  for (uint32_t cell = first > 0 ? first - 1 : 0; cell < end && rc == SQLITE_OK; cell++) {
    struct bloom_range ids;
    if ((rc = bloom_read_cell(reader, cell, &ids)) == SQLITE_OK)
      rc = want_keys_of_cell(check, reader, cell, ids);
    if (rc == SQLITE_OK && check->wanted_count >= check->count)
      rc = look_for_wanted_pairs(check, reader);
  }
  return rc == SQLITE_OK ? look_for_wanted_pairs(check, reader) : rc;
}

int bloom_segments_find_missing(struct bloom_segments *store, const struct bloom_expected_key *keys,
                                size_t count, const struct bloom_expected_key **missing) {
  *missing = NULL;
  if (count == 0)
    return SQLITE_OK;
  struct key_check check = {keys, count, .is_found = bloom_allocate_zeros(count * sizeof(bool))};
  struct bloom_range ids = {keys[0].id, keys[count - 1].id};
  int rc = check.is_found ? SQLITE_OK : SQLITE_NOMEM;
  for (size_t i = 0; i < store->count && rc == SQLITE_OK; i++) {
    const struct bloom_segment *segment = &store->list[i];
    if (!bloom_segment_is_searched(segment) ||
        bloom_range_is_empty(bloom_range_overlap(segment->ids, ids)))
      continue;
    struct bloom_segment_reader *reader = bloom_segments_reader(store, segment);
    rc = reader ? look_in_segment(&check, reader) : SQLITE_NOMEM;
  }
  for (size_t row = 0; row < count && rc == SQLITE_OK && !*missing; row = next_row(&check, row))
    *missing = check.is_found[row] ? NULL : &keys[row];
  sqlite3_free(check.candidates);
  sqlite3_free(check.is_found);
  sqlite3_free(check.wanted);
  return rc;
}
