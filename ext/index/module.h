/* The bloom_index virtual table: the methods that module.c puts together. */
#ifndef BLOOM_INDEX_MODULE_H
#define BLOOM_INDEX_MODULE_H

#include "cache.h"

/* One compilation of the running statements, by which outer_join.c learns about a plan. */
struct bloom_trial {
  const char *plan;
  int retested; /* the term whose test SQLite is not asked to leave out, or BLOOM_NO_TERM */
  int calls;    /* that SQLite has looked at or compiled, of bloom_check on this table */
  int loops;    /* that follow the plan */
};
#define BLOOM_NO_TERM (-1)

struct bloom_table {
  sqlite3_vtab base;
  struct bloom_store store;
  struct bloom_cache cache;
  struct bloom_trial *trial; /* while one is being compiled */
  bool merges_wait;          /* for the end of this transaction */
};

static inline struct bloom_store *bloom_store_of(sqlite3_vtab *table) {
  return &((struct bloom_table *)table)->store;
}

/* Passes the store's reason for an error on to SQLite, and returns `rc`. */
BLOOM_LOCAL int bloom_table_result(sqlite3_vtab *table, int rc);

/* A plan is a string with one of these for each value that the cursor is given. */
enum bloom_term {
  BLOOM_TERM_KEY = 'k',
  BLOOM_TERM_EQUAL = '=',
  BLOOM_TERM_AT_LEAST = '>',
  BLOOM_TERM_AT_MOST = '<',
  /* What bloom_try_keys may turn a key into. */
  BLOOM_TERM_TRIED_KEY = 'K',
  BLOOM_TERM_IGNORED_KEY = '-'
};

/* planner.c */
BLOOM_LOCAL int bloom_index_plan(sqlite3_vtab *table, sqlite3_index_info *info);
BLOOM_LOCAL int bloom_index_overload(sqlite3_vtab *table, int argc, const char *name,
                                     void (**call)(sqlite3_context *, int, sqlite3_value **),
                                     void **data);

/* outer_join.c */
BLOOM_LOCAL int bloom_try_keys(sqlite3_vtab *table, char *plan);
BLOOM_LOCAL void bloom_trial_plan(const struct bloom_trial *trial, sqlite3_index_info *info);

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
BLOOM_LOCAL void bloom_sql_index_check(sqlite3_context *context, int argc, sqlite3_value **argv);

BLOOM_LOCAL int bloom_register_index(sqlite3 *db);

#endif
