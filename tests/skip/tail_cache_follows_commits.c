/* From the second search of one snapshot on, a search for a key or a pattern does not read the
 * tail. It still sees each change to the tail, whoever makes it. */
#include "common/skip_tools.h"

enum { TAIL_ROWS = 1000 };

static const char *const searches[] = {"SELECT id FROM x WHERE k = 'wanted'",
                                       "SELECT id FROM x('{\"k\": \"wanted\"}')"};

static void create_table(sqlite3 *db) {
  run_sql(db,
          "CREATE TABLE t(id INTEGER PRIMARY KEY, k, doc AS ('{\"k\": \"' || k || '\"}'));"
          "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, json(doc), rows=4096);" UP_TO
          "INSERT INTO t SELECT i, 'key ' || i FROM up",
          1, TAIL_ROWS);
  CHECK(info(db, "x", "tail_rows") == TAIL_ROWS);
}

enum reading { BY_SCAN, BY_CACHE };

static void expect_found(sqlite3 *db, const char *ids, enum reading reading) {
  for (size_t i = 0; i < COUNT(searches); i++) {
    for (int repeat = 0; repeat < 3; repeat++)
      expect_text(db, ids, "%s", searches[i]);
    int64_t steps = steps_of(db, searches[i]);
    if (reading == BY_CACHE ? steps > TAIL_ROWS / 4 : steps < TAIL_ROWS)
      die("%s found '%s' in %lld steps", searches[i], ids, (long long)steps);
  }
}

/* The writer may be the reader itself. */
static void follow_commits(sqlite3 *reader, sqlite3 *writer) {
  expect_found(reader, "", BY_CACHE);
  run_sql(writer, "UPDATE t SET k = 'wanted' WHERE id = 500");
  expect_found(reader, "500", BY_CACHE);
  run_sql(writer, "INSERT INTO t(k) VALUES ('wanted')");
  expect_found(reader, "500,1001", BY_CACHE);
  run_sql(writer, "UPDATE t SET id = 2000 WHERE id = 500");
  expect_found(reader, "1001,2000", BY_CACHE);
  run_sql(reader, "BEGIN; DELETE FROM t WHERE id > 1000; UPDATE t SET k = 'wanted' WHERE id = 3");
  expect_found(reader, "3", BY_SCAN);
  run_sql(reader, "ROLLBACK");
  expect_found(reader, "1001,2000", BY_CACHE);
}

static void test_writers(const char *path, const char *settings) {
  for (int kind = 0; kind < 3; kind++) {
    sqlite3 *reader = without_syncs(open_database(path)), *writer = reader;
    run_sql(reader, "%s", settings);
    create_table(reader);
    if (kind == 1)
      writer = without_syncs(open_database(path));
    if (kind == 2) /* without bloom */
      CHECK(sqlite3_open_v2(path, &writer, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL) == 0);
    follow_commits(reader, writer);
    if (writer != reader)
      close_database(writer);
    close_database(reader);
    CHECK(remove("tail.db") == 0);
  }
}

static void test_old_snapshot(void) {
  sqlite3 *reader = without_syncs(open_database("snapshot.db"));
  run_sql(reader, "PRAGMA journal_mode = WAL");
  create_table(reader);
  sqlite3 *writer = without_syncs(open_database("snapshot.db"));
  sqlite3_stmt *open_read = prepare(reader, "SELECT * FROM t");
  CHECK(sqlite3_step(open_read) == SQLITE_ROW);
  run_sql(writer, "UPDATE t SET k = 'wanted' WHERE id = 500");
  expect_found(reader, "", BY_CACHE);
  sqlite3_reset(open_read);
  expect_found(reader, "500", BY_CACHE);
  /* A commit of its own, while its read stays open. */
  CHECK(sqlite3_step(open_read) == SQLITE_ROW);
  run_sql(reader, "UPDATE t SET k = 'wanted' WHERE id = 600");
  expect_found(reader, "500,600", BY_CACHE);
  sqlite3_finalize(open_read);
  close_database(writer);
  close_database(reader);
}

static void test_uncommitted_rows(void) {
  sqlite3 *reader = open_database("file:dirty?mode=memory&cache=shared");
  sqlite3 *writer = open_database("file:dirty?mode=memory&cache=shared");
  create_table(reader);
  expect_found(reader, "", BY_CACHE);
  run_sql(reader, "PRAGMA read_uncommitted = ON");
  run_sql(writer, "BEGIN; UPDATE t SET k = 'wanted' WHERE id = 500");
  expect_found(reader, "500", BY_SCAN);
  run_sql(writer, "UPDATE t SET k = 'wanted' WHERE id = 600");
  expect_found(reader, "500,600", BY_SCAN);
  run_sql(writer, "ROLLBACK");
  expect_found(reader, "", BY_SCAN);
  close_database(writer);
  close_database(reader);
}

/* The two databases have the same schema, and as many commits. */
static void test_replaced_database(void) {
  sqlite3 *db = open_database(":memory:"), *source = open_database(":memory:");
  create_table(db);
  create_table(source);
  run_sql(db, "UPDATE t SET k = 'wanted' WHERE id = 500");
  run_sql(source, "UPDATE t SET k = 'wanted' WHERE id = 600");
  expect_found(db, "500", BY_CACHE);
  sqlite3_backup *backup = sqlite3_backup_init(db, "main", source, "main");
  CHECK(backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE);
  CHECK(sqlite3_backup_finish(backup) == SQLITE_OK);
  expect_found(db, "600", BY_CACHE);
  close_database(source);
  close_database(db);
}

static void test_tail_too_long_to_cache(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "CREATE TABLE t(id INTEGER PRIMARY KEY, k, doc AS ('{\"k\": \"' || k || '\"}'));"
          "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, json(doc), refresh=manual);" UP_TO
          "INSERT INTO t SELECT i, i FROM up; INSERT INTO t(k) VALUES ('wanted')",
          1, 70000);
  expect_found(db, "70001", BY_SCAN);
  close_database(db);
}

int main(void) {
  test_writers("tail.db", "PRAGMA journal_mode = DELETE");
  test_writers("tail.db", "PRAGMA journal_mode = WAL");
  test_writers("file:tail.db?cache=shared", "PRAGMA journal_mode = DELETE");
  test_writers("file:tail.db?cache=shared", "PRAGMA journal_mode = WAL");
  test_old_snapshot();
  test_uncommitted_rows();
  test_replaced_database();
  test_tail_too_long_to_cache();
  return 0;
}
