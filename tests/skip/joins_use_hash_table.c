/* A long join builds a hash table when it safely can, drops it when it may be stale, and goes on
 * without when memory is short. */
#include "common/skip_tools.h"

#define JOIN "FROM wanted CROSS JOIN f ON f.k = wanted.k"

static sqlite3 *open_sample(const char *path, int rows) {
  sqlite3 *db = without_syncs(open_database(path));
  run_sql(db,
          "CREATE TABLE e(id INTEGER PRIMARY KEY, k TEXT, updated_at); CREATE TABLE result(n);"
          "INSERT INTO e " UP_TO "SELECT i, 'k' || i, 0 FROM up;"
          "CREATE VIRTUAL TABLE f USING bloom_skip(e, k);"
          "CREATE TABLE wanted AS SELECT k FROM e WHERE id %% 10 = 0",
          1, rows);
  return db;
}

static void test_writes_to_other_tables_keep_it(void) {
  sqlite3 *db = open_sample(":memory:", 20000);
  for (int is_scanning = 0; is_scanning < 2; is_scanning++) {
    run_sql(db, "CREATE TRIGGER IF NOT EXISTS other AFTER INSERT ON result BEGIN SELECT 1; END;"
                "INSERT INTO result SELECT f.updated_at " JOIN);
    expect_last_search(db, "f", "join index", "an INSERT with a trigger and the letters 'update'");
    run_sql(db, "DROP TRIGGER IF EXISTS f_after_update");
  }
  close_database(db);
}

static void test_rollback_drops_it(void) {
  sqlite3 *db = open_sample(":memory:", 20000);
  run_sql(db, "BEGIN; DELETE FROM e WHERE id > 19000");
  sqlite3_stmt *join = prepare(db, "SELECT f.id " JOIN);
  int rows = 0;
  while (sqlite3_step(join) == SQLITE_ROW) {
    if (++rows == 1800) {
      expect_last_search(db, "f", "join index", "most of a join");
      run_sql(db, "ROLLBACK");
    }
  }
  CHECK(sqlite3_finalize(join) == SQLITE_OK && rows == 2000);
  close_database(db);
}

static void test_heap_limit_leaves_it_out(void) {
  sqlite3 *db = open_sample("limit.db", 300000);
  sqlite3_hard_heap_limit64(sqlite3_memory_used() + 3000000);
  expect_text(db, "30000", "SELECT count(*) " JOIN);
  expect_last_search(db, "f", "filters", "a join under a heap limit");
  sqlite3_hard_heap_limit64(0);
  close_database(db);
}

int main(void) {
  test_writes_to_other_tables_keep_it();
  test_rollback_drops_it();
  test_heap_limit_leaves_it_out();
  return 0;
}
