/* The rowids that a query's terms can match. SQLite must still apply those terms, with its own
 * rules for strict bounds and for values that are not integers. */
#ifndef BLOOM_VTAB_RANGE_H
#define BLOOM_VTAB_RANGE_H

#include "../host/values.h"

/* Both ends are included. It is empty when first is above last. */
struct bloom_range {
  int64_t first, last;
};

#define BLOOM_ALL_ROWIDS ((struct bloom_range){INT64_MIN, INT64_MAX})

#define BLOOM_NO_ROWIDS ((struct bloom_range){INT64_MAX, INT64_MIN})

static inline bool bloom_range_is_empty(struct bloom_range range) {
  return range.first > range.last;
}

static inline struct bloom_range bloom_range_overlap(struct bloom_range a, struct bloom_range b) {
  return (struct bloom_range){a.first > b.first ? a.first : b.first,
                              a.last < b.last ? a.last : b.last};
}

static inline bool bloom_range_has(struct bloom_range range, int64_t id) {
  return id >= range.first && id <= range.last;
}

/* The smallest range that has both. Either may be BLOOM_NO_ROWIDS. */
static inline struct bloom_range bloom_range_hull(struct bloom_range a, struct bloom_range b) {
  return (struct bloom_range){a.first < b.first ? a.first : b.first,
                              a.last > b.last ? a.last : b.last};
}

/* The part of `range` that lies above all of `other`, or with `is_descending` below it. */
static inline struct bloom_range bloom_range_beyond(struct bloom_range range,
                                                    struct bloom_range other, bool is_descending) {
  if (is_descending ? other.first == INT64_MIN : other.last == INT64_MAX)
    return BLOOM_NO_ROWIDS;
  return bloom_range_overlap(range, is_descending
                                        ? (struct bloom_range){INT64_MIN, other.first - 1}
                                        : (struct bloom_range){other.last + 1, INT64_MAX});
}

/* Compares two int64_t, or two structs that start with one, for qsort and bsearch. */
static inline int bloom_compare_ids(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* The place of the first item whose id is `id` or above, in a sorted array of structs that each
 * start with an int64_t id. */
static inline size_t bloom_seek_id(const void *items, size_t count, size_t item_size, int64_t id) {
  size_t low = 0;
  for (size_t high = count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (*(const int64_t *)(const void *)((const char *)items + middle * item_size) < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Characters, so that a plan can be a string of its terms. */
enum bloom_bound { BLOOM_BOUND_EQUAL = '=', BLOOM_BOUND_LOWER = '>', BLOOM_BOUND_UPPER = '<' };

/* The bound that a constraint's operator sets, or 0. */
BLOOM_LOCAL char bloom_bound_of(int operation);

/* SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_range_narrow(struct bloom_range *range, char bound, sqlite3_value *from);

/* Reads a new rowid by a table's rule: it must be an integer, however it is written. SQLITE_OK,
 * SQLITE_MISMATCH or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_read_rowid(sqlite3_value *from, int64_t *rowid);

#endif
