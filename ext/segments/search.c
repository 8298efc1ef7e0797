/* Finding the cells that may hold a key: a block of pairs from each segment, and then the ids of
 * the cells that its pairs name. */
#include "blocks.h"

/* Late rows are in no order, so each window reads all that match. Past this many, reading them
 * costs more than a scan, and the whole window passes. */
#define MAX_LATE_MATCHES (UINT32_C(1) << 21)

struct segment_search {
  struct bloom_segment_reader *reader;
  struct bloom_window *window;
  const struct bloom_key *keys;
  size_t key_count;
  bool needs_all;
  uint32_t first_cell, last_cell; /* of the segment, which may be in the window */
  size_t matches;                 /* of this key in this segment */
  uint32_t late_matches;          /* of all keys in all segments */
};

static int add_whole_range(struct bloom_window *window, struct bloom_range ids, int64_t rows) {
  return bloom_window_add(
      window, (struct bloom_span){ids, rows < INT32_MAX ? (int32_t)rows : INT32_MAX, true});
}

/* Returns SQLITE_DONE when the key's further cells are of no use to this window. */
static int add_cell(struct segment_search *search, uint32_t cell) {
  const struct bloom_segment *segment = search->reader->segment;
  struct bloom_window *window = search->window;
  struct bloom_range ids;
  int rc = bloom_read_cell(search->reader, cell, &ids);
  if (rc != SQLITE_OK)
    return rc;
  if (segment->role == BLOOM_SCATTERED) {
    if (++search->late_matches > MAX_LATE_MATCHES)
      return SQLITE_DONE;
  } else if (window->is_descending ? ids.last < window->ids.first : ids.first > window->ids.last) {
    return SQLITE_DONE;
  } else if (search->matches++ > window->max_spans) {
    bloom_window_end_before(window, ids);
    return SQLITE_DONE;
  }
  return add_whole_range(window, ids, segment->rows / segment->cells);
}

static uint64_t first_pair_of(const struct segment_search *search, size_t key) {
  const struct bloom_segment_reader *reader = search->reader;
  return bloom_prefix_of(reader->store, search->keys[key].hash) << reader->segment->cell_bits;
}

/* Keeps those of the reader's matches, which ascend, whose cells have this key too. */
static int keep_cells_with(const struct segment_search *search, size_t key, unsigned *count) {
  struct bloom_segment_reader *reader = search->reader;
  uint32_t *cells = reader->matches;
  uint64_t base = first_pair_of(search, key);
  unsigned kept = 0;
  for (unsigned i = 0; i < *count;) {
    unsigned pairs;
    int rc = bloom_read_pairs(reader, base + cells[i], base + cells[i], base + cells[*count - 1],
                              &pairs);
    if (rc != SQLITE_OK)
      return rc;
    for (unsigned j = 0; i < *count && base + cells[i] <= reader->last; i++) {
      while (j < pairs && reader->pairs[j] < base + cells[i])
        j++;
      cells[kept] = cells[i];
      kept += j < pairs && reader->pairs[j] == base + cells[i];
    }
  }
  *count = kept;
  return SQLITE_OK;
}

/* Reads the pairs of one key in the order of the search. They are nearly always in one block. */
static int search_key(struct segment_search *search, size_t key) {
  struct bloom_segment_reader *reader = search->reader;
  bool is_descending = search->window->is_descending;
  uint64_t base = first_pair_of(search, key);
  uint64_t first = base + search->first_cell;
  uint64_t last = base + search->last_cell;
  search->matches = 0;
  for (uint64_t at = is_descending ? last : first;;) {
    unsigned count;
    int rc = bloom_read_pairs(reader, at, first, last, &count);
    bool is_last_block = is_descending ? reader->first <= first : reader->last >= last;
    at = is_descending ? reader->first - 1 : reader->last + 1;
    for (unsigned i = 0; i < count; i++)
      reader->matches[i] = (uint32_t)(reader->pairs[i] - base);
    for (size_t other = 0; search->needs_all && other < search->key_count && rc == SQLITE_OK;
         other++)
      rc = other == key ? SQLITE_OK : keep_cells_with(search, other, &count);
    for (unsigned i = 0; i < count && rc == SQLITE_OK; i++)
      rc = add_cell(search, reader->matches[is_descending ? count - 1 - i : i]);
    if (rc != SQLITE_OK || is_last_block)
      return rc == SQLITE_DONE ? SQLITE_OK : rc;
  }
}

/* Searches for the key that has the fewest pairs, as judged by the first block of each. */
static int search_rarest_key(struct segment_search *search) {
  uint64_t fewest = UINT64_MAX;
  size_t rarest = 0;
  for (size_t key = 0; key < search->key_count && search->key_count > 1 && fewest > 1; key++) {
    uint64_t first = first_pair_of(search, key) + search->first_cell;
    uint64_t last = first_pair_of(search, key) + search->last_cell;
    unsigned count;
    int rc = bloom_read_pairs(search->reader, first, first, last, &count);
    if (rc != SQLITE_OK)
      return rc;
    uint64_t end = search->reader->last;
    uint64_t pairs = end >= last ? count : (count + 1) * (last - first + 1) / (end - first + 1);
    rarest = pairs < fewest ? key : rarest;
    fewest = pairs < fewest ? pairs : fewest;
  }
  return search_key(search, rarest);
}

/* Leaves out the cells that lie before the window. add_cell finds where it ends. */
static int skip_passed_cells(struct segment_search *search) {
  const struct bloom_window *window = search->window;
  uint32_t count = 0;
  int rc = bloom_count_cells_through(
      search->reader, window->is_descending ? window->ids.last : window->ids.first, &count);
  if (count > 0)
    *(window->is_descending ? &search->last_cell : &search->first_cell) = count - 1;
  return rc;
}

static int search_segment(struct segment_search *search, uint64_t key_flags) {
  const struct bloom_segment *segment = search->reader->segment;
  struct bloom_window *window = search->window;
  if (bloom_flags_pass(segment->flags, (struct bloom_key){0, key_flags}))
    return add_whole_range(window, segment->ids, segment->rows);
  search->first_cell = 0;
  search->last_cell = segment->cells - 1;
  bool starts_inside = window->is_descending ? window->ids.last < segment->ids.last
                                             : window->ids.first > segment->ids.first;
  int rc = segment->role == BLOOM_ORDERED && starts_inside ? skip_passed_cells(search) : SQLITE_OK;
  if (rc == SQLITE_OK && search->needs_all)
    return search_rarest_key(search);
  for (size_t key = 0; key < search->key_count && rc == SQLITE_OK; key++) {
    if (key == 0 || first_pair_of(search, key) != first_pair_of(search, key - 1))
      rc = search_key(search, key);
  }
  return rc;
}

/* Segments come nearest first, so that a window which fills up leaves the others unread. */
static int search_segments(struct bloom_segments *store, struct segment_search search) {
  struct bloom_window *window = search.window;
  uint64_t key_flags = 0;
  for (size_t i = 0; i < search.key_count; i++)
    key_flags |= search.keys[i].flags;
  for (size_t i = 0; i < store->count; i++) {
    const struct bloom_segment *segment =
        &store->list[window->is_descending ? store->count - 1 - i : i];
    if (!bloom_segment_is_searched(segment) ||
        bloom_range_is_empty(bloom_range_overlap(segment->ids, window->ids)))
      continue;
    search.reader = bloom_segments_reader(store, segment);
    int rc = search.reader ? search_segment(&search, key_flags) : SQLITE_NOMEM;
    if (rc != SQLITE_OK)
      return rc;
    if (search.late_matches > MAX_LATE_MATCHES)
      return add_whole_range(window, window->ids, INT32_MAX);
  }
  return SQLITE_OK;
}

int bloom_segments_search(struct bloom_segments *store, const struct bloom_key *keys, size_t count,
                          struct bloom_window *window) {
  return search_segments(store,
                         (struct segment_search){NULL, window, keys, count, .needs_all = false});
}

int bloom_segments_search_all(struct bloom_segments *store, const struct bloom_key *keys,
                              size_t count, struct bloom_window *window) {
  return search_segments(store,
                         (struct segment_search){NULL, window, keys, count, .needs_all = true});
}
