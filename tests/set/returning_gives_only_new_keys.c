/* INSERT OR IGNORE ... RETURNING on a set or an index would list the ignored rows too, so it is
 * refused, with a query that works. No other statement is taken for one. */
#include "support.h"

#define REFUSAL "with OR IGNORE, RETURNING would list ignored rows too; write "

static sqlite3 *open_sample(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "CREATE VIRTUAL TABLE seen USING bloom_set(seed=1); INSERT INTO seen VALUES ('a');"
              "CREATE TABLE batch(x); INSERT INTO batch VALUES ('a'), ('b'), ('b'), ('c')");
  return db;
}

static void expect_refusal(sqlite3 *db, const char *sql) {
  if (try_sql(db, "%s", sql) != SQLITE_ERROR || !strstr(sqlite3_errmsg(db), REFUSAL))
    die("%s\ngot: %s", sql, sqlite3_errmsg(db));
}

static void expect_keys(sqlite3 *db, const char *keys) {
  expect_text(db, keys, "SELECT DISTINCT x FROM batch, seen(x) ORDER BY 1");
}

static char *recommended_query(sqlite3 *db) {
  return sqlite3_mprintf("%s", strstr(sqlite3_errmsg(db), REFUSAL) + strlen(REFUSAL));
}

static void every_form_is_refused_and_adds_nothing(const char *before) {
  static const char *const forms[] = {
      "INSERT OR IGNORE INTO seen VALUES ('a'), ('b') RETURNING *",
      "INSERT OR IGNORE INTO seen VALUES ('b') RETURNING 1",
      "insert/**/or/**/ignore into main.\"seen\"(key) select x from batch returning upper(key)",
      "; -- new\nWITH b AS (SELECT 'b') INSERT OR IGNORE INTO seen SELECT * FROM b RETURNING key",
  };
  sqlite3 *db = open_sample();
  run_sql(db, "%s", before);
  int autocommit = sqlite3_get_autocommit(db);
  for (size_t i = 0; i < COUNT(forms); i++) {
    run_sql(db, "INSERT OR IGNORE INTO seen VALUES ('a')");
    expect_refusal(db, forms[i]);
    expect_refusal(db, forms[i]);
  }
  CHECK(sqlite3_get_autocommit(db) == autocommit);
  expect_keys(db, "a");
  close_database(db);
}

static void the_recommended_query_lists_and_adds_the_new_keys(void) {
  sqlite3 *db = open_sample();
  expect_refusal(db, "INSERT OR IGNORE INTO seen SELECT x FROM batch RETURNING key");
  expect_text(db, "b,c", "%z", recommended_query(db));
  expect_keys(db, "a,b,c");
  close_database(db);
}

static void an_index_refuses_it_too(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index; CREATE TABLE batch(id, filter);"
              "INSERT INTO batch VALUES (1, bloom_new(9, 0.1)), (2, bloom_new(9, 0.1)); BEGIN;"
              "INSERT OR IGNORE INTO x(rowid, filter) VALUES (1, bloom_new(9, 0.1))");
  expect_refusal(db, "INSERT OR IGNORE INTO x(rowid, filter) SELECT * FROM batch RETURNING rowid");
  expect_text(db, "2", "%z", recommended_query(db));
  expect_text(db, "1,2", "SELECT rowid FROM x");
  close_database(db);
}

static void a_trigger_may_ignore_under_the_returning_of_its_table(void) {
  sqlite3 *db = open_sample();
  run_sql(db, "CREATE TABLE pages(x UNIQUE); CREATE TRIGGER note AFTER INSERT ON pages BEGIN "
              "INSERT OR IGNORE INTO seen VALUES (new.x); END");
  expect_text(db, "a,b", "INSERT INTO pages VALUES ('a'), ('b') RETURNING x");
  expect_text(db, "c", "INSERT OR IGNORE INTO pages SELECT x FROM batch RETURNING x");
  expect_text(db, "", "INSERT OR IGNORE INTO pages SELECT x FROM batch RETURNING x");
  expect_keys(db, "a,b,c");
  expect_refusal(db, "INSERT OR IGNORE INTO seen SELECT x FROM batch RETURNING key");
  close_database(db);
}

static void a_loop_over_returned_rows_may_ignore(void) {
  sqlite3 *db = open_sample();
  sqlite3_stmt *paused = prepare(db, "INSERT INTO seen VALUES ('a'), ('b') RETURNING key");
  for (int row = 0; row < 2; row++) {
    CHECK(sqlite3_step(paused) == SQLITE_ROW);
    run_sql(db, "INSERT OR IGNORE INTO seen SELECT x FROM batch");
    CHECK(sqlite3_changes(db) == (row == 0));
    expect_refusal(db, "INSERT OR IGNORE INTO seen VALUES ('a') RETURNING key");
  }
  CHECK(sqlite3_finalize(paused) == SQLITE_OK);
  close_database(db);
}

static void other_inserts_work(void) {
  sqlite3 *db = open_sample();
  run_sql(db, "INSERT OR IGNORE INTO seen VALUES ('RETURNING') -- RETURNING key");
  run_sql(db, "PRAGMA count_changes = ON; INSERT OR IGNORE INTO seen SELECT x FROM batch");
  expect_keys(db, "a,b,c");
  close_database(db);
}

int main(void) {
  other_inserts_work();
  if (sqlite3_libversion_number() < 3035000) /* which added RETURNING */
    return 0;
  every_form_is_refused_and_adds_nothing("");
  every_form_is_refused_and_adds_nothing("BEGIN");
  every_form_is_refused_and_adds_nothing("SAVEPOINT a; SAVEPOINT b");
  the_recommended_query_lists_and_adds_the_new_keys();
  an_index_refuses_it_too();
  a_trigger_may_ignore_under_the_returning_of_its_table();
  a_loop_over_returned_rows_may_ignore();
  return 0;
}
