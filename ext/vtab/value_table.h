/* A table-valued function that passes values from C into our own statements, as in
 * `SELECT value FROM bloom_skip_values(?)`. Its argument is a pointer, so it gives users no rows.
 */
#ifndef BLOOM_VTAB_VALUE_TABLE_H
#define BLOOM_VTAB_VALUE_TABLE_H

#include "../host/api.h"

#define BLOOM_VALUE_MODULE "bloom_skip_values"
#define BLOOM_VALUE_TABLE "main." BLOOM_VALUE_MODULE

/* Either a list of values, or a function that gives ids until it returns false. */
struct bloom_value_list {
  sqlite3_value **values;
  size_t count, capacity;
  bool (*next_id)(void *data, int64_t *id);
  void *data;
};

/* The list must last until the statement is reset. */
BLOOM_LOCAL int bloom_bind_value_list(sqlite3_stmt *statement, int parameter,
                                      struct bloom_value_list *list);

BLOOM_LOCAL int bloom_register_value_table(sqlite3 *db);

#endif
