/* A store of many filters, each under a rowid, in four shadow tables. It keeps them in stripes, so
 * that a search reads a few pages for each group of filters. This is its only public header.
 *
 * A function that returns an int returns a SQLite result code, with its reason in the shadow. No
 * statement stays open between calls, and each call that succeeds leaves the tables in order. */
#ifndef BLOOM_STRIPES_H
#define BLOOM_STRIPES_H

#include "../vtab/range.h"
#include "../vtab/shadow.h"

#define BLOOM_STRIPES_FORMAT 1

struct bloom_stripes;

/* Touches no table. The shadow and the prefix of the tables' suffixes are borrowed, and
 * bloom_shadow_drop and bloom_shadow_rename act on the store too. NULL when memory ran out. */
BLOOM_LOCAL struct bloom_stripes *bloom_stripes_open(struct bloom_shadow *shadow,
                                                     const char *prefix);
BLOOM_LOCAL void bloom_stripes_close(struct bloom_stripes *stripes); /* which may be NULL */

BLOOM_LOCAL int bloom_stripes_create(struct bloom_stripes *stripes);
/* Empties the store, even when its contents are damaged. */
BLOOM_LOCAL int bloom_stripes_clear(struct bloom_stripes *stripes);
/* For bloom_write_start and xShadowName. */
BLOOM_LOCAL struct bloom_tables *bloom_stripes_tables(struct bloom_stripes *stripes);
BLOOM_LOCAL bool bloom_stripes_is_suffix(const char *prefix, const char *suffix);

/* A number that is different whenever the contents are. It costs one small read. */
BLOOM_LOCAL int bloom_stripes_stamp(struct bloom_stripes *stripes, uint64_t *stamp);
BLOOM_LOCAL int bloom_stripes_has(struct bloom_stripes *stripes, int64_t rowid, bool *has);

/* Reads everything. SQLITE_CORRUPT_VTAB gives the first damage found. */
BLOOM_LOCAL int bloom_stripes_check_integrity(struct bloom_stripes *stripes);

struct bloom_stripes_size {
  int64_t filters, groups;
  int64_t bytes; /* of directories and stripes */
};
BLOOM_LOCAL int bloom_stripes_measure(struct bloom_stripes *stripes,
                                      struct bloom_stripes_size *size);

/* Writing */

/* While more rows may come, waiting for enough to fill a group spares them the small merges. */
enum bloom_merges { BLOOM_FULL_MERGES, BLOOM_ALL_MERGES };

/* Removes a row, adds one, or both. If the row to remove is not there, nothing happens. */
struct bloom_edit {
  bool removes, adds;
  bool picks_rowid; /* the new row takes the next free rowid, which is put in `rowid` */
  bool replaces;    /* a row in the new one's way; otherwise that is SQLITE_CONSTRAINT_ROWID */
  int64_t old_rowid, rowid;
  const uint8_t *filter; /* verified, or NULL, which passes every key */
};

/* After an error, either no row has changed or the shadow's `has_written` is set. */
BLOOM_LOCAL int bloom_stripes_edit(struct bloom_stripes *stripes, struct bloom_edit *edit,
                                   enum bloom_merges merges);

/* Does every merge that is due. Call it after the last of some edits that left the small ones. */
BLOOM_LOCAL int bloom_stripes_merge_all_due(struct bloom_stripes *stripes);

static inline int bloom_stripes_put(struct bloom_stripes *stripes, int64_t rowid,
                                    const uint8_t *filter) {
  struct bloom_edit edit = {.adds = true, .replaces = true, .rowid = rowid, .filter = filter};
  return bloom_stripes_edit(stripes, &edit, BLOOM_FULL_MERGES);
}

static inline int bloom_stripes_delete(struct bloom_stripes *stripes, int64_t rowid) {
  struct bloom_edit edit = {.removes = true, .old_rowid = rowid};
  return bloom_stripes_edit(stripes, &edit, BLOOM_FULL_MERGES);
}

/* Searching and reading */

/* A key under each collation, since the filters of a store can differ in that. */
struct bloom_search_key {
  struct bloom_key under[BLOOM_COLLATIONS];
};

/* SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_search_key_read(sqlite3_value *from, struct bloom_search_key *key);

/* The rows in a range whose filters pass all of the keys, of which there may be none. */
struct bloom_criteria {
  struct bloom_range range;
  const struct bloom_search_key *keys; /* borrowed until the search is started again or closed */
  size_t key_count;
  bool is_descending;
  bool may_stop_early; /* a hint that only the first few rows may be wanted */
};

/* Gives rows in order of rowid, and searches a group only when it gets that far. The store may be
 * written meanwhile: a row that has stopped matching is then skipped, one that has begun to may be
 * missed, and every other comes once. */
struct bloom_search;

/* NULL when memory ran out. Close it before its store. */
BLOOM_LOCAL struct bloom_search *bloom_search_open(struct bloom_stripes *stripes);
BLOOM_LOCAL void bloom_search_close(struct bloom_search *search); /* which may be NULL */

/* These move to the first row and to the next. A search can be started any number of times, and
 * is at its end before that and after an error. */
BLOOM_LOCAL int bloom_search_start(struct bloom_search *search,
                                   const struct bloom_criteria *criteria);
BLOOM_LOCAL int bloom_search_next(struct bloom_search *search);
BLOOM_LOCAL bool bloom_search_at_end(const struct bloom_search *search);
BLOOM_LOCAL int64_t bloom_search_rowid(const struct bloom_search *search);

/* The current row's filter, verified, until the next call. It is NULL if the row has gone. */
BLOOM_LOCAL int bloom_search_filter(struct bloom_search *search, const uint8_t **filter,
                                    size_t *size);

#endif
