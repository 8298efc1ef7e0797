/* What a skip table costs in a database with a large schema, and for a new connection. */
#include "rivals.h"

#define SKIP_TABLES 400
#define OTHER_TABLES 1000
#define ROUNDS 5
#define QUERIES 300

static void create_tables(sqlite3 *db, int count, int with_skip_tables) {
  run_sql(db, "PRAGMA synchronous = OFF; BEGIN");
  for (int i = 0; i < count; i++) {
    run_sql(db,
            "CREATE TABLE t%d(id INTEGER PRIMARY KEY, k, message); INSERT INTO t%d VALUES (1, 'a', "
            "'text')",
            i, i);
    if (i < with_skip_tables)
      run_sql(db, "CREATE VIRTUAL TABLE x%d USING bloom_skip(t%d, k)", i, i);
  }
  run_sql(db, "COMMIT");
}

/* Includes opening the database, which reads its schema. */
static double time_querying_each(const char *path, char table) {
  double start = seconds_now();
  sqlite3 *db = open_database(path);
  for (int i = 0; i < SKIP_TABLES; i++)
    CHECK(query_integer(db, "SELECT id FROM %c%d WHERE k = 'a'", table, i) == 1);
  close_database(db);
  return (seconds_now() - start) * 1e3;
}

static void time_many_skip_tables(void) {
  char *path = scratch_path("schema");
  sqlite3 *db = open_database(path);
  double ms[2][ROUNDS];
  create_tables(db, SKIP_TABLES, SKIP_TABLES);
  close_database(db);
  for (int round = 0; round < ROUNDS; round++) {
    ms[0][round] = time_querying_each(path, 'x');
    ms[1][round] = time_querying_each(path, 't');
  }
  report("querying each of 400 once, against their tables", median(ms[0], ROUNDS),
         median(ms[1], ROUNDS), "ms", NO_GOAL, 0);
  remove_database(path);
}

static void time_queries_after_pragmas(void) {
  sqlite3 *databases[] = {open_database(":memory:"), open_database(":memory:")};
  double us[2][QUERIES];
  create_tables(databases[0], OTHER_TABLES, 1);
  create_tables(databases[1], 1, 1);
  for (int i = 0; i < 2 * QUERIES; i++) {
    run_sql(databases[i % 2], "PRAGMA foreign_keys = %d", i / 2 % 2);
    double start = seconds_now();
    CHECK(query_integer(databases[i % 2], "SELECT id FROM x0 WHERE k = 'a'") == 1);
    us[i % 2][i / 2] = (seconds_now() - start) * 1e6;
  }
  report("a query after a PRAGMA: 1,000 tables, against one", median(us[0], QUERIES),
         median(us[1], QUERIES), "us", AT_MOST, 1.1);
  close_database(databases[0]);
  close_database(databases[1]);
}

static void time_write_for_each_connection(void) {
  static const char *const indexes[] = {"CREATE VIRTUAL TABLE x USING bloom_skip(t0, k)",
                                        "CREATE INDEX x ON t0(k)"};
  char *paths[] = {scratch_path("skip"), scratch_path("b-tree")};
  sqlite3 *keepers[2];
  double us[2][QUERIES];
  for (int i = 0; i < 2; i++) {
    create_tables(keepers[i] = open_database(paths[i]), 20, 0);
    run_sql(keepers[i], "PRAGMA journal_mode = WAL; %s", indexes[i]);
  }
  for (int i = 0; i < 2 * QUERIES; i++) {
    double start = seconds_now();
    sqlite3 *db = open_database(paths[i % 2]);
    run_sql(db, "PRAGMA synchronous = OFF; INSERT INTO t0(k) VALUES (%d)", i);
    close_database(db);
    us[i % 2][i / 2] = (seconds_now() - start) * 1e6;
  }
  report("connecting for one INSERT, against a B-tree", median(us[0], QUERIES),
         median(us[1], QUERIES), "us", NO_GOAL, 0);
  for (int i = 0; i < 2; i++) {
    close_database(keepers[i]);
    remove_database(paths[i]);
  }
}

static void count_objects(void) {
  sqlite3 *db = open_database(":memory:");
  create_tables(db, 1, 0);
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_skip(t0, k, substrings(message))");
  report("objects with keys and substrings, against 16",
         (double)query_integer(db, "SELECT count(*) - 1 FROM sqlite_master"), 16, "", AT_MOST, 1);
  close_database(db);
}

BENCH_PART(skip_schema) {
  report_heading("bloom_skip and the schema");
  time_many_skip_tables();
  time_queries_after_pragmas();
  time_write_for_each_connection();
  count_objects();
}
