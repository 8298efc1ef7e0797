/* The bloom_index virtual table, which gives SQL access to one store of filters (see
 * stripes/stripes.h). A "call" is a search in the form `FROM index(key)`. */
#ifndef BLOOM_INDEX_MODULE_H
#define BLOOM_INDEX_MODULE_H

#include "../stripes/stripes.h"
#include "../vtab/table.h"

struct bloom_index {
  struct bloom_table table;
  struct bloom_stripes *stripes;
  bool merges_wait; /* small merges are put off until this transaction commits */
};

static inline struct bloom_index *bloom_index_of(sqlite3_vtab *base) {
  return (struct bloom_index *)base;
}

/* SQLite passes the arguments of a call as constraints on the hidden columns, in order. The second
 * key column exists only so that a call with two keys gets a clear error. The rowid is declared
 * too: otherwise SQLite itself rejects a text rowid, with only "datatype mismatch". */
#define BLOOM_INDEX_COLUMNS(X)                                                                     \
  X(FILTER, "\"filter\" BLOB,")                                                                    \
  X(KEY, "bloom_search_key BLOB HIDDEN,")                                                          \
  X(SECOND_KEY, "bloom_second_key BLOB HIDDEN,")                                                   \
  X(ROWID, "rowid INTEGER HIDDEN NOT NULL")

#define BLOOM_INDEX_COLUMN(name, definition) BLOOM_INDEX_##name,
enum bloom_index_column { BLOOM_INDEX_COLUMNS(BLOOM_INDEX_COLUMN) };

/* A plan's string (idxStr) has one character for each value that the cursor gets: one of these, or
 * a bloom_bound. */
enum bloom_index_term { BLOOM_INDEX_CALL = 'k', BLOOM_INDEX_CHECK = 'c' };

/* The flags in a plan's number (idxNum). */
enum { BLOOM_INDEX_ORDERED = 1, BLOOM_INDEX_DESCENDING = 2, BLOOM_INDEX_UPDATES = 4 };

/* planner.c */
BLOOM_LOCAL int bloom_index_plan(sqlite3_vtab *base, sqlite3_index_info *info);
BLOOM_LOCAL int bloom_index_overload(sqlite3_vtab *base, int argc, const char *name,
                                     void (**call)(sqlite3_context *, int, sqlite3_value **),
                                     void **data);

/* cursor.c */
BLOOM_LOCAL int bloom_index_open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **opened);
BLOOM_LOCAL int bloom_index_close_cursor(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_index_start(sqlite3_vtab_cursor *base, int flags, const char *plan, int argc,
                                  sqlite3_value **argv);
BLOOM_LOCAL int bloom_index_next(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_index_at_end(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_index_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
BLOOM_LOCAL int bloom_index_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

/* write.c */
BLOOM_LOCAL int bloom_index_update(sqlite3_vtab *base, int argc, sqlite3_value **argv,
                                   sqlite3_int64 *rowid);
BLOOM_LOCAL int bloom_index_sync(sqlite3_vtab *base);
BLOOM_LOCAL int bloom_index_rollback(sqlite3_vtab *base);

BLOOM_LOCAL int bloom_register_index(sqlite3 *db);

#endif
