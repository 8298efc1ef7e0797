/* A store of many filters, each under a rowid, in four shadow tables. This is its only public
 * header. These terms are used throughout the folder:
 *
 * A "group" is up to 1,024 filters that are stored together, called its "members". Its "directory"
 * lists their rowids and headers, and its "summary" is its id, rowid range and checksum.
 *
 * A "stripe" is one page of a group. It holds the same fraction of every member's bits, so a search
 * reads only a few stripes of each group.
 *
 * The "manifest" is the row that describes the whole store. Its checksum of all groups is the
 * "stamp", which changes with every write.
 *
 * A function that returns an int returns a SQLite result code, and leaves its error message in the
 * bloom_shadow. No statement stays open between calls, and each call that succeeds leaves the
 * tables consistent. */
#ifndef BLOOM_STRIPES_H
#define BLOOM_STRIPES_H

#include "../vtab/range.h"
#include "../vtab/shadow.h"

#define BLOOM_STRIPES_FORMAT 1

struct bloom_stripes;

/* Allocates a store without reading any table, or returns NULL if memory ran out. Its tables are
 * named NAME_{prefix}{suffix}. `shadow` and `prefix` must outlive it. bloom_shadow_drop and
 * bloom_shadow_rename then cover its tables too. */
BLOOM_LOCAL struct bloom_stripes *bloom_stripes_open(struct bloom_shadow *shadow,
                                                     const char *prefix);
BLOOM_LOCAL void bloom_stripes_close(struct bloom_stripes *stripes); /* which may be NULL */

BLOOM_LOCAL int bloom_stripes_create(struct bloom_stripes *stripes);
/* Empties the store, even when its contents are damaged. */
BLOOM_LOCAL int bloom_stripes_clear(struct bloom_stripes *stripes);
/* For bloom_write_start and xShadowName. */
BLOOM_LOCAL struct bloom_tables *bloom_stripes_tables(struct bloom_stripes *stripes);
BLOOM_LOCAL bool bloom_stripes_is_suffix(const char *prefix, const char *suffix);

/* Reads the stamp, a number that changes whenever the contents do. It costs one small read. */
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

/* Which merges an edit does. BLOOM_FULL_MERGES does only those that make a full group, which saves
 * work while more rows are coming. */
enum bloom_merges { BLOOM_FULL_MERGES, BLOOM_ALL_MERGES };

/* Removes a row, adds one, or both. If the row to remove is not there, nothing happens. */
struct bloom_edit {
  bool removes, adds;
  bool picks_rowid; /* the new row takes the next free rowid, which is put in `rowid` */
  bool replaces;    /* replace a row with that rowid, instead of failing */
  int64_t old_rowid, rowid;
  const uint8_t *filter; /* verified, or NULL, which passes every key */
};

/* After an error, either no row has changed or the shadow's `has_written` is set. */
BLOOM_LOCAL int bloom_stripes_edit(struct bloom_stripes *stripes, struct bloom_edit *edit,
                                   enum bloom_merges merges);

/* Does every merge that is due. Call it after a series of edits with BLOOM_FULL_MERGES. */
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

/* A key's hash under each collation, as the filters of one store can have different collations. */
struct bloom_search_key {
  struct bloom_key under[BLOOM_COLLATIONS];
};

/* SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_search_key_read(sqlite3_value *from, struct bloom_search_key *key);

/* What a search wants: the rows in `range` whose filters pass every key. With no keys, that is
 * every row in the range. */
struct bloom_criteria {
  struct bloom_range range;
  const struct bloom_search_key *keys; /* borrowed until the search is started again or closed */
  size_t key_count;
  bool is_descending;
  bool may_stop_early; /* a hint that only the first few rows may be wanted */
};

/* A search gives rows in order of rowid, and reads a group only when it reaches that group's rows.
 * The store may be written during a search. A row that no longer matches is then skipped, a row
 * that has started to match may be missed, and every other row is given once. */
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

/* Gives the current row's verified filter, which is valid until the next call. It is NULL if the
 * row has been deleted. */
BLOOM_LOCAL int bloom_search_filter(struct bloom_search *search, const uint8_t **filter,
                                    size_t *size);

#endif
