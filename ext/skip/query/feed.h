/* A table-valued function that feeds values from C into our own statements, as in
 * `SELECT value FROM bloom_skip_values(?)`. Its argument is a pointer, so it gives users no rows.
 */
#ifndef BLOOM_SKIP_QUERY_FEED_H
#define BLOOM_SKIP_QUERY_FEED_H

#include "../../host/api.h"

#define BLOOM_FEED_MODULE "bloom_skip_values"
#define BLOOM_FEED_TABLE "main." BLOOM_FEED_MODULE

/* Either a list of values, or a function that gives ids until it returns false. */
struct bloom_feed {
  sqlite3_value **values;
  size_t count, capacity;
  bool (*next_id)(void *data, int64_t *id);
  void *data;
};

/* The feed must last until the statement is reset. */
BLOOM_LOCAL int bloom_bind_feed(sqlite3_stmt *statement, int parameter, struct bloom_feed *feed);

BLOOM_LOCAL int bloom_register_feed(sqlite3 *db);

#endif
