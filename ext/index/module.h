/* The bloom_index virtual table: the methods that module.c puts together. */
#ifndef BLOOM_INDEX_MODULE_H
#define BLOOM_INDEX_MODULE_H

#include "cache.h"
#include "outer_join.h"

struct bloom_table {
  sqlite3_vtab base;
  struct bloom_store store;
  struct bloom_cache cache;
  struct bloom_judge judge;
  bool has_lock, merges_wait; /* in this transaction */
};

static inline struct bloom_table *bloom_table_of(sqlite3_vtab *table) {
  return (struct bloom_table *)table;
}

static inline struct bloom_store *bloom_store_of(sqlite3_vtab *table) {
  return &bloom_table_of(table)->store;
}

/* Passes the store's reason for an error on to SQLite, and returns `rc`. */
BLOOM_LOCAL int bloom_table_result(sqlite3_vtab *table, int rc);

/* Every host leaves out its own test, if asked, for this many terms. It applies any more itself. */
#define BLOOM_MOST_TERMS 16

/* A plan is a string with one of these for each value that the cursor is given. */
enum bloom_term {
  BLOOM_TERM_KEY = 'k',
  BLOOM_TERM_EQUAL = '=',
  BLOOM_TERM_AT_LEAST = '>',
  BLOOM_TERM_AT_MOST = '<',
  /* What bloom_judge_keys may turn a key into. */
  BLOOM_TERM_SAFE_KEY = 'K',
  BLOOM_TERM_IGNORED_KEY = '-'
};

/* planner.c */
BLOOM_LOCAL int bloom_index_plan(sqlite3_vtab *table, sqlite3_index_info *info);
BLOOM_LOCAL int bloom_index_overload(sqlite3_vtab *table, int argc, const char *name,
                                     void (**call)(sqlite3_context *, int, sqlite3_value **),
                                     void **data);

/* cursor.c */
BLOOM_LOCAL int bloom_cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **opened);
BLOOM_LOCAL int bloom_cursor_close(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_cursor_start(sqlite3_vtab_cursor *base, int plan_number, const char *plan,
                                   int argc, sqlite3_value **argv);
BLOOM_LOCAL int bloom_cursor_next(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_cursor_at_end(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context,
                                    int column);
BLOOM_LOCAL int bloom_cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

/* update.c */
BLOOM_LOCAL int bloom_index_update(sqlite3_vtab *table, int argc, sqlite3_value **argv,
                                   sqlite3_int64 *rowid);
BLOOM_LOCAL int bloom_index_begin(sqlite3_vtab *table);
BLOOM_LOCAL int bloom_index_sync(sqlite3_vtab *table);

/* integrity.c */
BLOOM_LOCAL int bloom_index_integrity(sqlite3_vtab *table, const char *schema, const char *name,
                                      int quick, char **report);

BLOOM_LOCAL int bloom_register_index(sqlite3 *db);

#endif
