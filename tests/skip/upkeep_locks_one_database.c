/* Attached databases with skip tables of one name. A trigger's call does not say which of them it
 * is for, and upkeep must never write or lock a database that the statement is not writing. */
#include "common/skip_tools.h"

#define APPEND UP_TO "INSERT INTO %s.t(k) SELECT 'new' || i FROM up"

enum { ZONE_ROWS = 8, BACKLOG = 100 };

/* Only from this version can an extension ask which databases are being written. */
enum { FIRST_HOST_WITH_TXN_STATE = 3034000 };

static const char *const schemas[] = {"main", "other"}, *const paths[] = {"main.db", "other.db"};

/* Each has a backlog, so that any upkeep would change it. A copy has the original's token too. */
static sqlite3 *open_both(bool is_copy) {
  for (int i = 0; i < 2; i++)
    remove(paths[i]);
  for (int i = 0; i < (is_copy ? 1 : 2); i++) {
    sqlite3 *db = without_syncs(open_database(paths[i]));
    run_sql(db,
            "CREATE TABLE t(id INTEGER PRIMARY KEY, k); CREATE TABLE notes(a);"
            "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, rows=%d)",
            ZONE_ROWS);
    close_database(db);
    db = open_without_bloom(paths[i]);
    run_sql(db, APPEND, 1, BACKLOG, "main");
    if (is_copy)
      run_sql(db, "VACUUM INTO %Q", paths[1]);
    close_database(db);
  }
  sqlite3 *db = without_syncs(open_database(paths[0]));
  run_sql(db, "ATTACH %Q AS other; PRAGMA other.synchronous = OFF", paths[1]);
  return db;
}

static int64_t tail_rows(sqlite3 *db, int which) {
  return query_integer(db, "SELECT json_extract(bloom_table_info('x', %Q), '$.tail_rows')",
                       schemas[which]);
}

static void expect_only_written_kept(sqlite3 *db, int written, bool can_tell) {
  CHECK(tail_rows(db, !written) == BACKLOG);
  CHECK(!can_tell || sqlite3_libversion_number() < FIRST_HOST_WITH_TXN_STATE ||
        tail_rows(db, written) <= (int64_t)2 * ZONE_ROWS);
  expect_text(db, "2,ok", "SELECT count(*), bloom_index_check('x', %Q) FROM %s.x WHERE k = 'new7'",
              schemas[written], schemas[written]);
  close_database(db);
}

static int refuse_to_wait(void *waits, int times_called) {
  (void)times_called;
  ++*(int *)waits;
  return 0;
}

static void test_other_is_locked(int written, bool is_copy) {
  sqlite3 *db = open_both(is_copy), *rival = open_without_bloom(paths[!written]);
  int waits = 0;
  sqlite3_busy_handler(db, refuse_to_wait, &waits);
  run_sql(rival, "BEGIN EXCLUSIVE");
  run_sql(db, APPEND, 1, BACKLOG, schemas[written]);
  CHECK(waits == 0);
  close_database(rival);
  expect_only_written_kept(db, written, true);
}

static void test_other_stays_unlocked(int written, bool is_copy) {
  sqlite3 *db = open_both(is_copy), *rival = open_without_bloom(paths[!written]);
  run_sql(db, "BEGIN;" APPEND, 1, BACKLOG, schemas[written]);
  run_sql(rival, "BEGIN EXCLUSIVE; INSERT INTO notes VALUES (1); COMMIT");
  run_sql(db, "COMMIT");
  close_database(rival);
  expect_only_written_kept(db, written, true);
}

static void test_other_is_in_transaction(int written, bool is_copy) {
  sqlite3 *db = open_both(is_copy);
  run_sql(db, "BEGIN IMMEDIATE; INSERT INTO %s.notes VALUES (1);" APPEND "; COMMIT",
          schemas[!written], 1, BACKLOG, schemas[written]);
  expect_only_written_kept(db, written, !is_copy);
}

/* The triggers of the written database are leftovers: its skip table is gone. */
static void test_only_other_has_skip_table(int written, bool is_copy) {
  close_database(open_both(is_copy));
  sqlite3 *db = open_without_bloom(paths[written]);
  run_sql(db, "PRAGMA writable_schema = ON; DELETE FROM sqlite_master WHERE name = 'x'");
  close_database(db);
  db = open_database(paths[0]);
  run_sql(db, "ATTACH %Q AS other; BEGIN IMMEDIATE;" APPEND "; COMMIT", paths[1], 1, BACKLOG,
          schemas[written]);
  CHECK(tail_rows(db, !written) == BACKLOG);
  close_database(db);
}

int main(void) {
  for (int way = 0; way < 4; way++) {
    test_other_is_locked(way & 1, way & 2);
    test_other_stays_unlocked(way & 1, way & 2);
    test_other_is_in_transaction(way & 1, way & 2);
    test_only_other_has_skip_table(way & 1, way & 2);
  }
  return 0;
}
