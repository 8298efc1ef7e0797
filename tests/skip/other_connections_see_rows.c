/* A skip table that several connections use, while others change the schema or add rows. */
#include "support.h"

#define CREATE_BOTH                                                                                \
  "CREATE TABLE t(id INTEGER PRIMARY KEY, k, parent, n); INSERT INTO t VALUES (1, 3, 0, 0);"       \
  "CREATE VIRTUAL TABLE x USING bloom_skip(t, k)"

/* The second connection has read the schema, but has not connected to x. */
static void with_an_old_schema(const char *change, const char *sql, int columns, const char *rows) {
  sqlite3 *first = open_database("old.db");
  run_sql(first, CREATE_BOTH "; %s", change);
  sqlite3 *second = open_database("old.db");
  CHECK(query_integer(second, "SELECT count(*) > 0 FROM sqlite_master") == 1);
  run_sql(first, "CREATE TABLE unrelated(a)");
  sqlite3_stmt *statement = prepare(second, "%s", sql);
  CHECK(columns < 0 || sqlite3_column_count(statement) == columns);
  int rc = sqlite3_step(statement);
  CHECK(rc == (columns == 0 ? SQLITE_DONE : SQLITE_ROW));
  CHECK(sqlite3_finalize(statement) == SQLITE_OK);
  expect_text(second, rows, "SELECT id FROM x WHERE k = 3");
  close_database(first);
  close_database(second);
  CHECK(remove("old.db") == 0);
}

/* The cache keeps the columns that the first connection declared. */
static void with_a_shared_cache(void) {
  sqlite3 *first = open_database("file:shared.db?cache=shared");
  run_sql(first, CREATE_BOTH
          "; SELECT * FROM x; DROP TABLE t;"
          "CREATE TABLE t(id INTEGER PRIMARY KEY, z, k); INSERT INTO t VALUES (1, 'z', 3)");
  sqlite3 *second = open_database("file:shared.db?cache=shared");
  const char *const queries[] = {"SELECT k FROM x", "SELECT id FROM x WHERE n = 1"};
  for (size_t i = 0; i < COUNT(queries); i++) {
    CHECK(try_sql(second, "%s", queries[i]) == SQLITE_ERROR);
    CHECK(strstr(sqlite3_errmsg(second), "now has other columns"));
  }
  run_sql(second, "INSERT INTO x(bloom_command) VALUES ('rebuild')");
  expect_text(first, "1,z,3", "SELECT * FROM x WHERE k = 3");
  expect_text(second, "1,z,3", "SELECT * FROM x WHERE k = 3");
  close_database(first);
  close_database(second);
}

/* Each counts only its own rows, and sparse ids say nothing of how many there are. */
static void with_a_pool_of_writers(void) {
  sqlite3 *pool[8];
  for (size_t i = 0; i < COUNT(pool); i++) {
    pool[i] = open_database("pool.db");
    run_sql(pool[i], "PRAGMA synchronous = OFF");
  }
  run_sql(pool[0], "CREATE TABLE t(id INTEGER PRIMARY KEY, k);"
                   "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, rows=64)");
  for (size_t i = 0; i < 400; i++) {
    run_sql(pool[i % COUNT(pool)], "INSERT INTO t VALUES (%d000, 0)", (int)i);
    CHECK(query_integer(pool[0], "SELECT json_extract(bloom_table_info('x'), '$.tail_rows')") <
          128);
  }
  for (size_t i = 0; i < COUNT(pool); i++)
    close_database(pool[i]);
}

int main(void) {
  const char *const rename = "ALTER TABLE t RENAME TO u";
  with_an_old_schema("", "INSERT INTO t(k) VALUES (3)", 0, "1,2");
  with_an_old_schema("", "UPDATE t SET k = 4", 0, "");
  with_an_old_schema("", "SELECT * FROM x", 4, "1");
  with_an_old_schema(rename, "INSERT INTO u(k) VALUES (3)", 0, "1,2");
  with_an_old_schema(rename, "SELECT k FROM x", 1, "1");
  with_an_old_schema(rename, "SELECT * FROM x", -1, "1");
  with_a_shared_cache();
  with_a_pool_of_writers();
  return 0;
}
