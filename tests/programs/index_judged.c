/* SQLite before 3.51 makes the index compile the running statements again, to find outer joins.
 * That has no side effects, is not repeated, and gives an error where it cannot tell. */
#include "support.h"

#define SEARCH "SELECT rowid FROM x WHERE bloom_check(filter, 'one')"
#define OUTER "SELECT count(*) FROM x LEFT JOIN (SELECT 1) ON bloom_check(filter, 'one')"

static sqlite3 *db;
static bool is_old;

static sqlite3_stmt *leave_open(const char *sql) {
  sqlite3_stmt *statement = prepare(db, "%s", sql);
  CHECK(sqlite3_step(statement) == SQLITE_ROW);
  return statement;
}

static void expect_refusal(const char *sql, const char *words) {
  int rc = try_sql(db, "%s", sql);
  CHECK(is_old ? rc == SQLITE_ERROR && strstr(sqlite3_errmsg(db), words) : rc == SQLITE_OK);
}

static void both_kinds_at_once(void) {
  expect_refusal(OUTER " WHERE bloom_check(filter, 'two')", "(+filter, key)");
  sqlite3_stmt *open = leave_open(SEARCH);
  expect_refusal(OUTER, "(+filter, key)");
  sqlite3_finalize(open);
  open = leave_open("EXPLAIN " SEARCH);
  expect_text(db, "3", OUTER);
  sqlite3_finalize(open);
}

static void a_verdict_is_for_its_own_statement(void) {
  sqlite3_stmt *search = prepare(db, SEARCH);
  sqlite3_stmt *outer = prepare(db, OUTER);
  CHECK(sqlite3_step(outer) == SQLITE_ROW && sqlite3_column_int(outer, 0) == 3);
  sqlite3_finalize(outer);
  CHECK(sqlite3_step(search) == SQLITE_ROW);
  CHECK(sqlite3_step(search) == SQLITE_DONE);
  sqlite3_finalize(search);
  for (int i = 0; i < 20; i++)
    expect_text(db, i % 2 ? "1" : "3", i % 2 ? SEARCH : OUTER);
}

static void a_pragma_is_not_applied_again(void) {
  sqlite3_stmt *open = leave_open("/* first */ pragma busy_timeout = 1");
  run_sql(db, "PRAGMA busy_timeout = 5000");
  expect_text(db, "1", SEARCH);
  expect_text(db, "5000", "PRAGMA busy_timeout");
  sqlite3_finalize(open);
}

static void a_statement_that_no_longer_compiles(void) {
  run_sql(db, "CREATE VIEW joined AS " OUTER);
  sqlite3_stmt *open = leave_open("SELECT 0 UNION ALL SELECT * FROM joined");
  run_sql(db, "DROP VIEW joined");
  int rc = sqlite3_step(open);
  CHECK(is_old ? rc == SQLITE_ERROR && strstr(sqlite3_errmsg(db), "must still compile")
               : rc == SQLITE_ROW && sqlite3_column_int(open, 0) == 3);
  sqlite3_finalize(open);
}

static int count_inserts(void *count, int action, const char *table, const char *column,
                         const char *schema, const char *trigger) {
  (void)table, (void)column, (void)schema, (void)trigger;
  *(int *)count += action == SQLITE_INSERT;
  return SQLITE_OK;
}

static void many_searches_share_a_verdict(void) {
  char *sql = sqlite3_mprintf("INSERT INTO found VALUES (0)");
  for (int i = 0; i < 100; i++)
    sql = sqlite3_mprintf("%z, ((" SEARCH "))", sql);
  int compiled = 0;
  run_sql(db, "CREATE TABLE found(id)");
  sqlite3_set_authorizer(db, count_inserts, &compiled);
  run_sql(db, "%z", sql);
  sqlite3_set_authorizer(db, NULL, NULL);
  CHECK(compiled == (is_old ? 3 : 1));
  expect_text(db, "100", "SELECT sum(id) FROM found");
}

static void more_terms_than_a_plan_takes(void) {
  char *sql = sqlite3_mprintf(SEARCH);
  for (int i = 0; i < 40; i++)
    sql = sqlite3_mprintf("%z AND bloom_check(filter, 'one' || '%*s')", sql, i, "");
  expect_text(db, "1", "%s", sql);
  expect_text(db, "0", "SELECT count(*) FROM (%z AND bloom_check(filter, 'two'))", sql);
}

int main(void) {
  is_old = sqlite3_libversion_number() < 3051000;
  db = open_database(":memory:");
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index; INSERT INTO x(filter) SELECT"
              " bloom_add(bloom_new(1, 1e-9), column1) FROM (VALUES ('one'), ('two'), ('three'))");
  both_kinds_at_once();
  a_verdict_is_for_its_own_statement();
  a_pragma_is_not_applied_again();
  a_statement_that_no_longer_compiles();
  many_searches_share_a_verdict();
  more_terms_than_a_plan_takes();
  close_database(db);
  return 0;
}
