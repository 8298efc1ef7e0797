/* A skip table under low limits, such as those that SQLite recommends for untrusted SQL. */
#include "common/skip_tools.h"

#define KEYS "a, b, c, d, e, f, g, h, i, j, k, l, m, n, o"

static sqlite3 *open_limited(void) {
  sqlite3 *db = open_database("limits.db");
  set_recommended_limits(db);
  return without_syncs(db);
}

/* The widest skip table has the longest triggers and statements. */
static void test_whole_life(void) {
  sqlite3 *db = open_limited();
  run_sql(db, "CREATE TABLE t(" KEYS ", line, ts INTEGER); CREATE INDEX by_time ON t(ts);"
              "CREATE VIRTUAL TABLE x USING bloom_skip(t, " KEYS ", substrings(line), rows=16)");
  close_database(db);
  db = open_limited();
  run_sql(db,
          UP_TO "INSERT INTO t(a, b, o, line, ts) SELECT i, 'key' || i, 0, 'line ' || i || ' "
                "ends', i FROM up;"
                "UPDATE t SET o = 1 WHERE a %% 10 = 0",
          1, 2000);
  CHECK(info(db, "x", "tail_rows") <= 32 && info(db, "x", "waiting_rows") <= 4);
  expect_text(db, "70",
              "SELECT a FROM x('line', ' 70 ', 'ends', 'e 7') WHERE a = 70 AND b = 'key70' AND o = "
              "1 AND ts > 5");
  expect_text(db, "90,80",
              "SELECT a FROM x WHERE o = 1 AND ts < 100 AND b > 'key' ORDER BY ts DESC LIMIT 2");
  expect_text(db, "2000", "SELECT count(*) FROM t JOIN x USING (b)");
  command(db, "x", "refresh");
  command(db, "x", "rebuild");
  expect_text(db, "ok", "SELECT bloom_index_check('x')");
  run_sql(db, "ALTER TABLE x RENAME TO y; DROP TABLE y");
  close_database(db);
}

/* The late rows' batch and the document's blocks must each fit the limit on a value's length. */
static void test_longest_values(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "CREATE TABLE t(id INTEGER PRIMARY KEY, doc);" UP_TO "INSERT INTO t SELECT i, i FROM up;"
          "CREATE TABLE large AS " UP_TO "SELECT json_group_array(i * i %% 9999991) AS doc FROM up",
          1, 300, 1, 120000);
  set_recommended_limits(db);
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_skip(t, json(doc), substrings(doc), rows=16);"
              "UPDATE t SET doc = (SELECT doc FROM large) WHERE id IN (5, 6, 300);"
              "UPDATE t SET doc = -id WHERE id BETWEEN 100 AND 110");
  CHECK(info(db, "x", "waiting_rows") <= 2);
  for (int search = 0; search < 3; search++)
    expect_text(db, "5,6,300", "SELECT id FROM x('[49, 64]', '81,100,')");
  expect_text(db, "ok", "SELECT bloom_index_check('x')");
  close_database(db);
}

static void test_long_lists(void) {
  static const char *const columns[] = {"k", "name", "ts", "other"};
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "CREATE TABLE t(id INTEGER PRIMARY KEY, k INTEGER, name TEXT, ts INTEGER, other "
          "INTEGER);" UP_TO
          "INSERT INTO t SELECT i, i, i, i, i FROM up; CREATE INDEX by_time ON t(ts);"
          "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, name, rows=16)",
          1, 5000);
  char *list = query_text(db, "SELECT id FROM t WHERE id %% 10 = 0");
  sqlite3_limit(db, SQLITE_LIMIT_VARIABLE_NUMBER, 10);
  for (size_t i = 0; i < COUNT(columns); i++) {
    expect_text(db, "500", "SELECT count(*) FROM x WHERE %s IN (%s)", columns[i], list);
    expect_text(db, "500", "SELECT count(*) FROM x WHERE %s IN (SELECT id * 10 FROM t)",
                columns[i]);
    expect_text(db, "1", "SELECT count(*) FROM x WHERE %s IN (%s) AND k IN (9, 10, 11)", columns[i],
                list);
  }
  sqlite3_free(list);
  close_database(db);
}

static void test_too_many_columns(void) {
  sqlite3 *db = open_database(":memory:");
  sqlite3_limit(db, SQLITE_LIMIT_COLUMN, 20);
  run_sql(db, "CREATE TABLE t(" KEYS
              "); INSERT INTO t(a) VALUES (1); CREATE VIRTUAL TABLE x USING bloom_skip(t, a)");
  expect_text(db, "1", "SELECT count(*) FROM x WHERE a = 1");
  run_sql(db, "ALTER TABLE t ADD one_more; INSERT INTO t(a) VALUES (1)");
  const char *why = "its table has 16 columns, and can have at most 15";
  expect_error(db, why, "CREATE VIRTUAL TABLE y USING bloom_skip(t, a)");
  expect_error(db, why, "SELECT * FROM x");
  run_sql(db, "DROP TABLE x");
  expect_text(db, "t", "SELECT name FROM sqlite_master");
  close_database(db);
}

int main(void) {
  test_whole_life();
  test_longest_values();
  test_long_lists();
  test_too_many_columns();
  return 0;
}
