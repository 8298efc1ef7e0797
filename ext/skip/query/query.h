/* A skip table as SQLite sees it, and the methods with which SQLite reads it. */
#ifndef BLOOM_SKIP_QUERY_QUERY_H
#define BLOOM_SKIP_QUERY_QUERY_H

#include "../schema/declaration.h"
#include "last_search.h"
#include "old_rows.h"

/* What the planner last learned from the database. Only speed and the text of plans depend on it.
 */
struct bloom_table_estimate {
  unsigned generation, data_version; /* when it was made; the first is 0 if it never was */
  int64_t rows;
  struct bloom_message problem; /* why the table scans, or "" */
};

struct bloom_skip {
  struct bloom_table table;
  struct bloom_source source;
  struct bloom_declaration declaration;
  struct bloom_zones zones;
  struct bloom_table_estimate estimate;
  struct bloom_last_search last_search;
  struct bloom_old_rows old_rows;
  unsigned logged_generation; /* of the status whose problem is in SQLite's error log */
  unsigned named_generation;  /* of the status whose names upkeep has stored */
};

static inline struct bloom_skip *bloom_skip_of(void *base) {
  return base;
}

/* planner.c */
BLOOM_LOCAL int bloom_skip_plan(sqlite3_vtab *base, sqlite3_index_info *info);

/* cursor.c */
BLOOM_LOCAL int bloom_skip_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened);
BLOOM_LOCAL int bloom_skip_close(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_skip_start(sqlite3_vtab_cursor *base, int offset, const char *plan_text,
                                 int argc, sqlite3_value **argv);
BLOOM_LOCAL int bloom_skip_next(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_skip_at_end(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_skip_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
BLOOM_LOCAL int bloom_skip_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

#endif
