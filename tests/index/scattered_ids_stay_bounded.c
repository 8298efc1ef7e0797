/* An index that was loaded out of order, and is too large for a read to hold. Rows come in order
 * and within the memory bounds, and the work is counted in steps of SQLite's virtual machine. */
#include "support.h"

#define MEGABYTE (INT64_C(1) << 20)

static sqlite3 *db;
static int64_t steps;

static int count_step(void *data) {
  (void)data;
  steps++;
  return 0;
}

static sqlite3_vfs *usual_vfs;
static bool has_no_temporary_files;

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *opened) {
  (void)vfs;
  if (name || !has_no_temporary_files)
    return usual_vfs->xOpen(usual_vfs, name, file, flags, opened);
  file->pMethods = NULL;
  return SQLITE_CANTOPEN;
}

/* Rows 1 to `rows`, which is one less than a prime. `filter` may use the rowid, r. */
static void load_scattered(int rows, const char *filter) {
  remove("scattered.db");
  db = open_database("scattered.db");
  run_sql(db,
          "PRAGMA synchronous = OFF; CREATE VIRTUAL TABLE x USING bloom_index;"
          "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < %d) "
          "INSERT INTO x(rowid, filter) SELECT r, %s FROM (SELECT i * 7919 %% %d AS r FROM up)",
          rows, filter, rows + 1);
  sqlite3_progress_handler(db, 1, count_step, NULL);
}

/* The query gives a rowid and a 1, for `count` rowids from `first`. Returns its peak memory. */
static int64_t expect_rows(const char *sql, int first, int stride, int count) {
  sqlite3_stmt *read = prepare(db, "%s", sql);
  int64_t before = sqlite3_memory_used();
  sqlite3_memory_highwater(1);
  steps = 0;
  for (int i = 0; i < count; i++) {
    if (sqlite3_step(read) != SQLITE_ROW || sqlite3_column_int(read, 0) != first + i * stride ||
        sqlite3_column_int(read, 1) != 1)
      die("%s: row %d is wrong: %s", sql, i, sqlite3_errmsg(db));
  }
  CHECK(sqlite3_step(read) == SQLITE_DONE);
  sqlite3_finalize(read);
  return sqlite3_memory_highwater(0) - before;
}

static int64_t steps_at_the_ends(int rows) {
  expect_rows("SELECT max(rowid), 1 FROM x", rows, 1, 1);
  int64_t sum = steps;
  expect_rows("SELECT min(rowid), 1 FROM x", 1, 1, 1);
  sum += steps;
  expect_rows("SELECT rowid, 1 FROM x WHERE rowid > 500 ORDER BY rowid LIMIT 10", 501, 1, 10);
  sum += steps;
  expect_rows("SELECT rowid, filter IS NULL FROM x ORDER BY rowid DESC LIMIT 1", rows, -1, 1);
  return sum + steps;
}

/* A read goes on in linear time while each of its rows is deleted. */
static void delete_while_reading(int count) {
  sqlite3_stmt *read = prepare(db, "SELECT rowid FROM x('any') WHERE rowid <= %d", count);
  run_sql(db, "BEGIN");
  steps = 0;
  for (int rowid = 1; rowid <= count; rowid += 2) {
    CHECK(sqlite3_step(read) == SQLITE_ROW && sqlite3_column_int(read, 0) == rowid);
    run_sql(db, "DELETE FROM x WHERE rowid IN (%d, %d)", rowid, rowid + 1);
  }
  CHECK(sqlite3_step(read) == SQLITE_DONE && steps < 500 * (int64_t)count);
  sqlite3_finalize(read);
  run_sql(db, "ROLLBACK");
}

static void many_rows(void) {
  load_scattered(1008, "NULL");
  int64_t few = steps_at_the_ends(1008);
  close_database(db);
  const int rows = 160000;
  load_scattered(rows, "NULL");
  CHECK(steps_at_the_ends(rows) < 2 * few);
  CHECK(expect_rows("SELECT rowid, 1 FROM x('any')", 1, 1, rows) < 4 * MEGABYTE);
  expect_rows("SELECT rowid, filter IS NULL FROM x WHERE rowid <= 9000 ORDER BY rowid DESC", 9000,
              -1, 9000);
  delete_while_reading(400);
  close_database(db);
}

/* One statement adds rows, and a trigger first looks for each. Its open groups pile up. */
static void look_up_while_adding(void) {
  const int rows = 1000;
  db = open_database(":memory:");
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index; CREATE TABLE days(day);"
              "CREATE TRIGGER renew AFTER INSERT ON days BEGIN "
              "DELETE FROM x WHERE rowid = new.day; INSERT INTO x(rowid) VALUES (new.day); END");
  sqlite3_progress_handler(db, 1, count_step, NULL);
  steps = 0;
  run_sql(db,
          "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < %d) "
          "INSERT INTO days SELECT i FROM up",
          rows);
  CHECK(steps < 1000 * (int64_t)rows);
  expect_rows("SELECT rowid, 1 FROM x", 1, 1, rows);
  close_database(db);
}

/* 60 MB, in several groups. */
static void large_filters(void) {
  const int rows = 1008;
  const char *all = "SELECT rowid, bloom_check(filter, rowid) FROM x";
  load_scattered(rows, "bloom_add(bloom_new(50000 + r, 0.01), r, 'r' || (r % 2))");
  steps = 0;
  expect_text(db, "ok", "SELECT bloom_index_check('x')");
  int64_t one_pass = steps;
  CHECK(expect_rows(all, 1, 1, rows) < 30 * MEGABYTE);
  CHECK(steps < 4 * one_pass);
  expect_rows("SELECT rowid, bloom_check(filter, rowid) FROM x('r0') "
              "WHERE rowid % 3 = 0 ORDER BY rowid DESC",
              rows, -6, rows / 6);

  has_no_temporary_files = true;
  CHECK(try_sql(db, "%s", all) == SQLITE_CANTOPEN && strstr(sqlite3_errmsg(db), "temporary file"));
  run_sql(db, "PRAGMA temp_store = MEMORY");
  expect_rows(all, 1, 1, rows);
  close_database(db);
}

int main(void) {
  CHECK(sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1) == SQLITE_OK);
  static sqlite3_vfs vfs;
  usual_vfs = sqlite3_vfs_find(NULL);
  vfs = *usual_vfs;
  vfs.zName = "choosy";
  vfs.xOpen = open_file;
  CHECK(sqlite3_vfs_register(&vfs, 1) == SQLITE_OK);
  many_rows();
  look_up_while_adding();
  large_filters();
  return 0;
}
