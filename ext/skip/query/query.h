/* The methods with which SQLite reads a skip table. A query goes one way through this folder:
 * planner, plan, cursor, search, readers, rows. */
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

/* What the queries on one skip table share. Starts zeroed, but for the pointers. */
struct bloom_queries {
  struct bloom_tracker *tracker;
  struct bloom_declaration *declaration;
  struct bloom_zones *zones;
  struct bloom_table_estimate estimate;
  struct bloom_last_search last_search;
  struct bloom_old_rows old_rows;
  unsigned logged_generation; /* of the status whose problem is in SQLite's error log */
};

/* planner.c */
BLOOM_LOCAL int bloom_plan_query(struct bloom_queries *queries, sqlite3_index_info *info);
BLOOM_LOCAL int bloom_skip_find_function(sqlite3_vtab *base, int argc, const char *name,
                                         bloom_call **call, void **data);

/* cursor.c */
BLOOM_LOCAL int bloom_skip_open(struct bloom_queries *queries, sqlite3_vtab_cursor **opened);
BLOOM_LOCAL int bloom_skip_close(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_skip_start(sqlite3_vtab_cursor *base, int offset, const char *plan_text,
                                 int argc, sqlite3_value **argv);
BLOOM_LOCAL int bloom_skip_next(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_skip_at_end(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_skip_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
BLOOM_LOCAL int bloom_skip_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

#endif
