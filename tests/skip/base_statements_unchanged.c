/* What a skip table adds to the schema changes no statement on its base table, and fails none. */
#include "common/skip_tools.h"
#include "faults/sweep.h"

#define EIGHT_ROWS "VALUES (1,'a'),(2,'b'),(3,'c'),(4,'d'),(5,'e'),(6,'f'),(7,'g'),(8,'h')"

static sqlite3 *open_eight_rows(const char *path) {
  sqlite3 *db = without_syncs(open_database(path));
  run_sql(db, "CREATE TABLE e(id INTEGER PRIMARY KEY, k TEXT); INSERT INTO e " EIGHT_ROWS ";"
              "CREATE VIRTUAL TABLE f USING bloom_skip(e, k, rows=2)");
  return db;
}

static void test_failed_statement_keeps_no_change(void) {
  static const char *const writes[] = {"UPDATE OR IGNORE e SET k = 'new' WHERE id = 1",
                                       "UPDATE e SET k = 'new' WHERE id = 1",
                                       "REPLACE INTO e VALUES (1, 'new')"};
  for (size_t i = 0; i < 2 * COUNT(writes); i++) {
    bool is_returning = i >= COUNT(writes);
    if (is_returning && sqlite3_libversion_number() < 3035000)
      break;
    sqlite3 *db = open_eight_rows(":memory:");
    for (int event = 0; event < 2 && !is_returning; event++)
      run_sql(db,
              "CREATE TEMP TRIGGER fails%d AFTER %s ON e BEGIN "
              "SELECT abs(-9223372036854775807 - new.id); END",
              event, event ? "INSERT" : "UPDATE");
    CHECK(try_sql(db, "BEGIN; %s %s", writes[i % COUNT(writes)],
                  is_returning ? "RETURNING abs(-9223372036854775807 - id)" : "") == SQLITE_ERROR);
    run_sql(db, "COMMIT");
    expect_text(db, "0,ok", "SELECT count(*), bloom_index_check('f') FROM e WHERE k = 'new'");
    close_database(db);
  }
}

static void test_right_join_ignores_tracking_index(void) {
  sqlite3 *db = open_eight_rows(":memory:");
  run_sql(db, "CREATE TABLE o AS SELECT 1 AS x; CREATE TABLE p AS SELECT 1 AS y");
  if (sqlite3_libversion_number() >= 3039000)
    expect_text(db, "0", "SELECT count(k) FROM o RIGHT JOIN e ON 0 JOIN p ON 0");
  close_database(db);
}

static void test_mark_writes_no_other_table(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "CREATE TABLE alike(bloom_command, bloom_text1);"
              "CREATE TABLE alike_boundary(bloom_start, bloom_token);"
              "CREATE TABLE t(n CHECK (char(0x626C6F6F6D736B70, 'alike', n, 0, 1, 0, 1) NOTNULL));"
              "INSERT INTO t VALUES (1), (2)");
  expect_text(db, "2,0", "SELECT count(*), (SELECT count(*) FROM alike) FROM t");
  close_database(db);
}

static void give_argument(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  sqlite3_result_value(context, argv[0]);
}

static void test_delete_needs_no_function_of_generated_column(void) {
  sqlite3 *db = without_syncs(open_database("function.db"));
  CHECK(sqlite3_create_function(db, "own", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                give_argument, NULL, NULL) == SQLITE_OK);
  run_sql(db,
          "CREATE TABLE e(id INTEGER PRIMARY KEY, k, g AS (own(k))); INSERT INTO e " EIGHT_ROWS ";"
          "CREATE VIRTUAL TABLE f USING bloom_skip(e, g, rows=2); ALTER TABLE e RENAME g TO h");
  sqlite3 *plain = open_without_bloom("function.db");
  run_sql(plain, "DELETE FROM e WHERE id = 1");
  close_database(plain);
  expect_text(db, "ok,2", "SELECT bloom_index_check('f'), id FROM f WHERE h IN ('a', 'b')");
  close_database(db);
}

static void test_statement_from_before_loading_does_upkeep(void) {
  close_database(open_eight_rows("early.db"));
  sqlite3 *db = open_without_bloom("early.db");
  sqlite3_stmt *insert = prepare(db, "INSERT INTO e(k) VALUES ('later')");
  sqlite3_enable_load_extension(db, 1);
  CHECK(sqlite3_load_extension(db, bloom_library, NULL, NULL) == SQLITE_OK);
  for (int i = 0; i < 50; i++)
    CHECK(sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK);
  sqlite3_finalize(insert);
  CHECK(info(db, "f", "tail_rows") <= 2);
  close_database(db);
}

static void test_foreign_trigger_is_named(void) {
  sqlite3 *db = open_eight_rows(":memory:");
  run_sql(db, "DROP TRIGGER f_after_update;"
              "CREATE TRIGGER f_after_update AFTER UPDATE ON e BEGIN SELECT 1; END;"
              "CREATE TRIGGER g_guard AFTER DELETE ON e BEGIN SELECT 1; END; BEGIN");
  expect_error(db, "needs the name f_after_update, which another trigger has; drop that one",
               "INSERT INTO f(bloom_command) VALUES ('rebuild')");
  expect_error(db, "needs the name g_guard", "ALTER TABLE f RENAME TO g");
  run_sql(db, "DROP TRIGGER f_after_update; COMMIT");
  command(db, "f", "rebuild");
  expect_text(db, "ok", "SELECT bloom_index_check('f')");
  close_database(db);
}

/* The words of a command in the outer statement must not make it pass for one. */
static void test_repair_inside_a_write_is_refused(void) {
  sqlite3 *db = open_eight_rows(":memory:");
  run_sql(db, "DROP TRIGGER f_after_update; CREATE TRIGGER sends BEFORE UPDATE ON e BEGIN "
              "INSERT INTO f(bloom_command) VALUES ('refresh'); END");
  expect_error(db, "from inside another write", "UPDATE e SET k = 'INTO f(bloom_command)'");
  command(db, "f", "refresh");
  expect_text(db, "ok", "SELECT bloom_index_check('f')");
  close_database(db);
}

static void test_upgrade_lets_open_reads_finish(void) {
  sqlite3 *frozen = open_database("file:tests/skip/golden/skip2_rowids.db?immutable=1");
  sqlite3 *db = copy_database(frozen, ":memory:");
  close_database(frozen);
  sqlite3_stmt *read = prepare(db, "SELECT k FROM plain UNION ALL SELECT k FROM plain");
  int rows = sqlite3_step(read) == SQLITE_ROW;
  command(db, "by_plain", "refresh");
  while (sqlite3_step(read) == SQLITE_ROW)
    rows++;
  CHECK(sqlite3_finalize(read) == SQLITE_OK && rows == 120);
  command(db, "by_plain", "refresh");
  CHECK(info(db, "by_plain", "format") == 3);
  close_database(db);
}

int main(void) {
  test_upgrade_lets_open_reads_finish();
  test_failed_statement_keeps_no_change();
  test_right_join_ignores_tracking_index();
  test_mark_writes_no_other_table();
  test_delete_needs_no_function_of_generated_column();
  test_statement_from_before_loading_does_upkeep();
  test_foreign_trigger_is_named();
  test_repair_inside_a_write_is_refused();
  return 0;
}
