/* Upkeep and space stay in bounds, counted in steps and bytes, when rows differ widely in size or
 * come in no order of id. */
#include "common/skip_tools.h"

#define KILOBYTE INT64_C(1024)
#define PATH "uneven.db"

#define SMALL_ROWS                                                                                 \
  UP_TO "INSERT INTO t(doc) SELECT json_object('n', i, 'line', 'request ' || i) FROM up"

#define EXPECT_AT_MOST(value, bound) expect_at_most(#value, value, bound)

static void expect_at_most(const char *what, int64_t value, int64_t bound) {
  if (value > bound)
    die("%s is %lld, with a bound of %lld", what, (long long)value, (long long)bound);
}

static sqlite3 *open_table(const char *path, int rows, const char *arguments) {
  sqlite3 *db = without_syncs(open_database(path));
  run_sql(db, "CREATE TABLE t(id INTEGER PRIMARY KEY, doc)");
  if (rows > 0)
    run_sql(db, SMALL_ROWS, 1, rows);
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_skip(t, %s)", arguments);
  return db;
}

static void check_and_close(sqlite3 *db) {
  expect_text(db, "ok", "SELECT bloom_index_check('x')");
  close_database(db);
}

/* Each is the first row of a table, then a late row, and then in the tail. */
static void test_documents_of_every_size(void) {
  static const struct {
    const char *document, *pattern;
  } cases[] = {
      {"'{}'", "'{}'"},
      {"(WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up LIMIT 100000)"
       " SELECT json_group_array(i) FROM up)",
       "'[99999, 2]'"},
      /* Too many values to be hashed. */
      {"'[' || replace(hex(zeroblob(200000)), '00', '0,') || '7]'", "'[7]'"},
      {"json_object('text', hex(zeroblob(1500000)), 'end', 1)", "'{\"end\": 1}'"},
      /* Every host reads 1,000 levels. */
      {"printf('%.1000c7%.1000c', '[', ']')", "printf('%.1000c7%.1000c', '[', ']')"},
  };
  for (size_t i = 0; i < COUNT(cases); i++) {
    sqlite3 *db = open_table(":memory:", 0, "json(doc), rows=64");
    run_sql(db, "INSERT INTO t(doc) VALUES (%s);" SMALL_ROWS, cases[i].document, 2, 3000);
    run_sql(db, "UPDATE t SET doc = (SELECT doc FROM t WHERE id = 1) WHERE id = 1000");
    command(db, "x", "refresh");
    run_sql(db, "INSERT INTO t(doc) SELECT doc FROM t WHERE id = 1");
    for (int search = 0; search < 3; search++) {
      expect_text(db, "1,1000,3001", "SELECT id FROM x(%s) WHERE doc NOT LIKE '{\"n\"%%'",
                  cases[i].pattern);
      expect_text(db, "2000", "SELECT id FROM x('{\"n\": 2000}')");
      EXPECT_AT_MOST(info(db, "x", "zones_read"), 4);
    }
    EXPECT_AT_MOST(info(db, "x", "bytes"), 500 * KILOBYTE);
    check_and_close(db);
  }
}

static int64_t larger(int64_t a, int64_t b) {
  return a > b ? a : b;
}

/* Each version of the row leaves its keys or its grams behind, and only a rewrite sheds them. */
static void test_large_row_changed_often(const char *arguments) {
  sqlite3 *db = open_table(":memory:", 20000, arguments);
  int64_t most = 0;
  for (int version = 0; version < 60; version++) {
    run_sql(db,
            "UPDATE t SET doc = (" UP_TO "SELECT json_group_array(printf('%%x', i * i * 2654435761"
            " %% 4294967291) || char(256 + i * %d %% 1499, 256 + i %% 1493)) FROM up) WHERE id = 7",
            1, 20000, version);
    most = larger(most, info(db, "x", "bytes"));
  }
  command(db, "x", "rebuild");
  EXPECT_AT_MOST(most, 4 * info(db, "x", "bytes") + 640 * KILOBYTE);
  check_and_close(db);
}

/* A program without bloom has left them waiting, and one write must not read them all. */
static void test_many_large_late_rows(const char *arguments) {
  remove(PATH);
  sqlite3 *db = open_table(PATH, 2000, arguments), *plain = open_without_bloom(PATH);
  run_sql(plain, "UPDATE t SET doc = json_array(id, hex(zeroblob(150000))) WHERE id <= 60");
  close_database(plain);
  close_database(db);
  db = without_syncs(open_database(PATH));
  int64_t waiting = info(db, "x", "waiting_rows");
  CHECK(waiting == 60);
  for (int write = 0; write < 10; write++) {
    run_sql(db, "INSERT INTO t(doc) VALUES (1)");
    int64_t taken_in = waiting - info(db, "x", "waiting_rows");
    EXPECT_AT_MOST(taken_in, 16);
    waiting -= taken_in;
  }
  EXPECT_AT_MOST(waiting, 16);
  check_and_close(db);
}

/* The same rows, with ids that rise or that are spread as hashes are. */
static int64_t steps_to_insert(const char *id) {
  sqlite3 *db = open_table(":memory:", 0, "substrings(doc)");
  char *sql = sqlite3_mprintf(
      UP_TO "INSERT INTO t SELECT %s, 'request ' || (i * 7919) || ' ends' FROM up", 1, 40000, id);
  int64_t steps = steps_of(db, sql);
  sqlite3_free(sql);
  int64_t search = steps_of(db, "SELECT * FROM x('request 237570000 ')");
  EXPECT_AT_MOST(search,
                 steps_of(db, "SELECT * FROM t WHERE instr(doc, 'request 237570000 ')") / 4);
  expect_text(db, "1", "SELECT count(*) FROM x('request 237570000 ')");
  check_and_close(db);
  return steps;
}

static void test_hashed_ids(void) {
  int64_t rising = steps_to_insert("i");
  int64_t hashed = steps_to_insert("i * 2654435761 % 4294967296");
  EXPECT_AT_MOST(hashed, 5 * rising);
}

int main(void) {
  test_documents_of_every_size();
  test_large_row_changed_often("json(doc), rows=256");
  test_large_row_changed_often("substrings(doc), rows=256");
  test_many_large_late_rows("json(doc), rows=64");
  test_many_large_late_rows("substrings(doc), rows=64");
  test_hashed_ids();
  return 0;
}
