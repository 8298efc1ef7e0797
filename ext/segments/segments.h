/* A store that says which ranges of ids may hold a key, in one shadow table. This is its only
 * public header, and README.md explains the idea.
 *
 * A function that returns an int returns a SQLite result code, with its reason in the shadow. Each
 * use starts with bloom_segments_load, and one that changes anything ends with bloom_segments_save.
 * After an error in between, the caller must roll back. */
#ifndef BLOOM_SEGMENTS_H
#define BLOOM_SEGMENTS_H

#include "../vtab/shadow.h"
#include "../vtab/window.h"

struct bloom_segments;

/* Touches no table, and gives NULL when memory ran out. The store's table is named
 * <table_prefix>blocks, and bloom_shadow_drop and bloom_shadow_rename act on it too. Both arguments
 * are borrowed. */
BLOOM_LOCAL struct bloom_segments *bloom_segments_open(struct bloom_shadow *shadow,
                                                       const char *table_prefix);
BLOOM_LOCAL void bloom_segments_close(struct bloom_segments *store); /* which may be NULL */
BLOOM_LOCAL bool bloom_segments_is_suffix(const char *table_prefix, const char *suffix);

/* Creates or empties the table, in place of a load. `fp`, from 1e-9 to below 1, is the
 * false-positive rate for rows of `keys_in_row` keys, at most 16. A cell has at most
 * `max_cell_rows` rows. */
BLOOM_LOCAL int bloom_segments_reset(struct bloom_segments *store, double keys_in_row,
                                     int64_t max_cell_rows, double fp);

/* `stamp` is the checksum that the last save gave. Loading fails as corrupt if the stored one
 * differs, and is free if the store already has this one in memory. */
BLOOM_LOCAL int bloom_segments_load(struct bloom_segments *store, uint64_t stamp);

/* Stores the rows that were added, merges segments, and gives the new stamp. With `is_bounded` it
 * merges for only a few milliseconds, and the next save goes on from there. */
BLOOM_LOCAL int bloom_segments_save(struct bloom_segments *store, bool is_bounded, uint64_t *stamp);

/* Writing */

/* Adds a row's keys, at least one. Rows come in ascending order of id with none left out, unless
 * they are `late`: such a row lies among rows that were added before, and gets a cell of its own.
 */
BLOOM_LOCAL int bloom_segments_add(struct bloom_segments *store, int64_t id,
                                   const struct bloom_key *keys, size_t count, bool is_late);
/* The next row starts a new cell. */
BLOOM_LOCAL void bloom_segments_end_cell(struct bloom_segments *store);

/* Searches no longer need to find the rows outside this range. */
BLOOM_LOCAL int bloom_segments_keep_only(struct bloom_segments *store, struct bloom_range ids);

/* Keys that were deleted or changed stay in the store, as false positives. This says whether it is
 * worth rewriting, given the number of rows that really exist. */
BLOOM_LOCAL bool bloom_segments_are_wasteful(const struct bloom_segments *store, int64_t rows);
/* A rewrite retires every segment, and then adds every row again from the lowest id up. Each time
 * that it has got as far as `id`, it releases the retired segments that end there or below. */
BLOOM_LOCAL int bloom_segments_retire_all(struct bloom_segments *store);
BLOOM_LOCAL void bloom_segments_drop_retired(struct bloom_segments *store, int64_t id);

/* Reading */

/* Adds to the window the cells that may hold any of the keys, which must be sorted by hash. */
BLOOM_LOCAL int bloom_segments_search(struct bloom_segments *store, const struct bloom_key *keys,
                                      size_t count, struct bloom_window *window);

/* Adds the cells that may hold all of the keys, of which there is at least one. */
BLOOM_LOCAL int bloom_segments_search_all(struct bloom_segments *store,
                                          const struct bloom_key *keys, size_t count,
                                          struct bloom_window *window);

/* About the most blocks that a search for one key reads. */
BLOOM_LOCAL int bloom_segments_blocks_per_search(const struct bloom_segments *store);
BLOOM_LOCAL int64_t bloom_segments_bytes(const struct bloom_segments *store);

/* The integrity check */

/* Reads everything that is stored. SQLITE_CORRUPT_VTAB gives the first damage found. */
BLOOM_LOCAL int bloom_segments_check_integrity(struct bloom_segments *store);

struct bloom_expected_key {
  int64_t id;
  struct bloom_key key;
  bool may_be_retired; /* a rewrite has yet to add the row again, so a retired segment will do */
};

/* Looks for many rows' keys at once; they must be in ascending order of id. One cell must hold all
 * of a row's keys, as a search for all of them needs. Sets `*missing` to a key of a row that has no
 * such cell, or to NULL. */
BLOOM_LOCAL int bloom_segments_find_missing(struct bloom_segments *store,
                                            const struct bloom_expected_key *keys, size_t count,
                                            const struct bloom_expected_key **missing);

#endif
