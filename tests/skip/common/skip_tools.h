/* Small tools for the programs that test a skip table: commands, its info, and counting work. */
#ifndef BLOOM_TESTS_SKIP_TOOLS_H
#define BLOOM_TESTS_SKIP_TOOLS_H

#include "support.h"
#include "up_to.h"

static inline sqlite3 *without_syncs(sqlite3 *db) {
  run_sql(db, "PRAGMA synchronous = OFF");
  return db;
}

static inline sqlite3 *open_without_bloom(const char *path) {
  sqlite3 *db;
  CHECK(sqlite3_open(path, &db) == SQLITE_OK);
  return without_syncs(db);
}

static inline void command(sqlite3 *db, const char *skip, const char *name) {
  run_sql(db, "INSERT INTO \"%w\"(bloom_command) VALUES (%Q)", skip, name);
}

static inline int64_t info(sqlite3 *db, const char *skip, const char *field) {
  return query_integer(db, "SELECT json_extract(bloom_table_info(%Q), '$.%s')", skip, field);
}

static inline void expect_last_search(sqlite3 *db, const char *skip, const char *way,
                                      const char *after) {
  char *actual = query_text(db, "SELECT json_extract(bloom_table_info(%Q), '$.last_search')", skip);
  if (strcmp(actual, way) != 0)
    die("%s\nexpected a search by: %s\ngot: %s", after, way, actual);
  sqlite3_free(actual);
}

static inline void expect_error(sqlite3 *db, const char *part_of_message, const char *sql) {
  if (try_sql(db, "%s", sql) == SQLITE_OK || !strstr(sqlite3_errmsg(db), part_of_message))
    die("%s\nexpected an error with: %s\ngot: %s", sql, part_of_message, sqlite3_errmsg(db));
}

static inline int count_step(void *steps) {
  ++*(int64_t *)steps;
  return 0;
}

/* Virtual machine steps, with those of the statements that bloom runs. */
static inline int64_t steps_of(sqlite3 *db, const char *sql) {
  int64_t steps = 0;
  sqlite3_progress_handler(db, 1, count_step, &steps);
  run_sql(db, "%s", sql);
  sqlite3_progress_handler(db, 0, NULL, NULL);
  return steps;
}

/* The limits that SQLite's "Defense Against The Dark Arts" recommends. */
static inline void set_recommended_limits(sqlite3 *db) {
  static const int limits[][2] = {{SQLITE_LIMIT_LENGTH, 1000000},
                                  {SQLITE_LIMIT_SQL_LENGTH, 100000},
                                  {SQLITE_LIMIT_COLUMN, 100},
                                  {SQLITE_LIMIT_EXPR_DEPTH, 10},
                                  {SQLITE_LIMIT_COMPOUND_SELECT, 3},
                                  {SQLITE_LIMIT_VDBE_OP, 25000},
                                  {SQLITE_LIMIT_FUNCTION_ARG, 8},
                                  {SQLITE_LIMIT_ATTACHED, 0},
                                  {SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 50},
                                  {SQLITE_LIMIT_VARIABLE_NUMBER, 10},
                                  {SQLITE_LIMIT_TRIGGER_DEPTH, 10}};
  for (size_t i = 0; i < COUNT(limits); i++)
    sqlite3_limit(db, limits[i][0], limits[i][1]);
}

#endif
