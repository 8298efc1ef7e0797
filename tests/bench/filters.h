/* What the benchmarks of the functions share. */
#ifndef BLOOM_BENCH_FILTERS_H
#define BLOOM_BENCH_FILTERS_H

#include "bench.h"

#define MILLION 1000000

/* Binds a query's result to the first parameter. */
static inline void bind_filter(sqlite3 *db, sqlite3_stmt *statement, const char *query) {
  sqlite3_stmt *source = prepare(db, "%s", query);
  CHECK(sqlite3_step(source) == SQLITE_ROW);
  CHECK(sqlite3_bind_value(statement, 1, sqlite3_column_value(source, 0)) == SQLITE_OK);
  sqlite3_finalize(source);
}

static inline void finalize_all(sqlite3_stmt **statements, size_t count) {
  for (size_t i = 0; i < count; i++)
    sqlite3_finalize(statements[i]);
}

#endif
