/* Each test needs one of the heuristics that keep writes cheap and searches short. Work is counted
 * in virtual machine steps, zones and rows. */
#include "common/skip_tools.h"

enum { ZONE_ROWS = 256, ZONES = 40, ROWS = ZONES * ZONE_ROWS };

#define TEXTS "substrings(line)"
#define APPEND UP_TO "INSERT INTO t(k, line) SELECT 'k' || i, 'line ' || i FROM up"

static sqlite3 *open_sample(const char *path, const char *arguments) {
  remove(path);
  sqlite3 *db = without_syncs(open_database(path));
  run_sql(db,
          "CREATE TABLE t(id INTEGER PRIMARY KEY, k TEXT, line TEXT);" APPEND
          "; CREATE VIRTUAL TABLE x USING bloom_skip(t, %s, rows=%d)",
          1, ROWS, arguments, ZONE_ROWS);
  return db;
}

static void expect_at_most(int64_t actual, int64_t most, const char *what) {
  if (actual > most)
    die("%s: %d, and may be %d", what, (int)actual, (int)most);
}

static void close_sample(sqlite3 *db) {
  expect_text(db, "ok", "SELECT bloom_index_check('x')");
  close_database(db);
}

static int64_t steps_of_appending(sqlite3 *db, int rows) {
  char sql[200];
  return steps_of(db, sqlite3_snprintf(sizeof sql, sql, APPEND, 1, rows));
}

static void test_reused_ids_go_to_the_tail(void) {
  sqlite3 *db = open_sample(":memory:", "k");
  int64_t fresh = steps_of_appending(db, ROWS / 2);
  run_sql(db, "DELETE FROM t WHERE id > %d", ROWS);
  expect_at_most(steps_of_appending(db, ROWS / 2), fresh * 5 / 4, "steps to append at reused ids");
  close_sample(db);
}

static void test_small_top_zone_is_filled_up(void) {
  sqlite3 *db = open_sample(":memory:", "k");
  for (int i = 0; i < 10; i++) {
    run_sql(db, APPEND, 1, 5);
    command(db, "x", "refresh");
  }
  expect_at_most(info(db, "x", "zones"), ZONES + 1, "zones after many small refreshes");
  close_sample(db);
}

static void test_oldest_zones_do_not_wait_for_the_sweep(void) {
  sqlite3 *db = open_sample(":memory:", TEXTS);
  run_sql(db, "DELETE FROM t WHERE id <= %d;" APPEND, ROWS / 2, 1, ZONE_ROWS + 1);
  expect_at_most(info(db, "x", "zones"), ZONES / 2 + 1, "zones after the oldest rows were deleted");
  close_sample(db);
}

static void test_thin_zones_are_rewritten(void) {
  sqlite3 *db = open_sample(":memory:", TEXTS);
  run_sql(db, "DELETE FROM t WHERE id %% 4 > 0");
  command(db, "x", "refresh");
  expect_at_most(info(db, "x", "zones"), ZONES / 4 + 1, "zones after most rows were deleted");
  close_sample(db);
}

static void test_refresh_rebuilds_when_many_rows_wait(void) {
  sqlite3 *db = open_sample(":memory:", "k, refresh=manual");
  run_sql(db, "UPDATE t SET k = 'other' || id");
  int64_t refresh = steps_of(db, "INSERT INTO x(bloom_command) VALUES ('refresh')");
  int64_t rebuild = steps_of(db, "INSERT INTO x(bloom_command) VALUES ('rebuild')");
  expect_at_most(refresh, 8 * rebuild, "steps to refresh when every row waits");
  close_sample(db);
}

/* No connection writes enough text to fill a zone by itself. */
static void test_text_of_earlier_connections_counts(void) {
  close_sample(open_sample("text.db", TEXTS));
  for (int i = 0; i < 12; i++) {
    sqlite3 *db = without_syncs(open_database("text.db"));
    run_sql(db, "INSERT INTO t(line) VALUES (hex(zeroblob(150000)))");
    expect_at_most(info(db, "x", "tail_rows"), 5, "long rows in the tail");
    close_database(db);
  }
}

static void test_rows_of_other_programs_count(void) {
  sqlite3 *db = open_sample("shared.db", "k");
  sqlite3 *other = open_without_bloom("shared.db");
  for (int i = 0; i < 50; i++) {
    run_sql(other, APPEND, 1, ZONE_ROWS / 4);
    run_sql(db, APPEND, 1, 4);
    expect_at_most(info(db, "x", "tail_rows"), INT64_C(2) * ZONE_ROWS, "rows in a shared tail");
  }
  close_database(other);
  close_sample(db);
}

/* The second connection's budget was for a tail that is now a zone. */
static void test_zone_of_another_connection_renews_the_budget(void) {
  sqlite3 *db = open_sample("shared.db", "k");
  sqlite3 *other = without_syncs(open_database("shared.db"));
  run_sql(db, APPEND, 1, ZONE_ROWS - 10);
  run_sql(other, APPEND, 1, 20);
  int64_t first = steps_of_appending(db, 20);
  expect_at_most(first, steps_of_appending(db, 20) * 11 / 10,
                 "steps to append after another's zone");
  close_database(other);
  close_sample(db);
}

static void test_sparse_ids_seldom_look_at_the_tail(void) {
  sqlite3 *db = open_sample(":memory:", "k");
  int64_t dense = steps_of_appending(db, 2000);
  char sql[200];
  sqlite3_snprintf(sizeof sql, sql, UP_TO "INSERT INTO t SELECT i * 1000000, 'k' || i, '' FROM up",
                   1, 2000);
  expect_at_most(steps_of(db, sql), 4 * dense, "steps to append at sparse ids");
  close_sample(db);
}

static void test_large_row_does_not_stay_waiting(void) {
  sqlite3 *db = open_sample(":memory:", TEXTS);
  run_sql(db, APPEND "; UPDATE t SET line = hex(zeroblob(100000)) WHERE id = 7;" APPEND, 1, 1, 2,
          2);
  expect_at_most(info(db, "x", "waiting_rows"), 0, "rows that wait after a large one");
  close_sample(db);
}

static int deny_upkeep(void *denials, int action, const char *table, const char *column,
                       const char *schema, const char *trigger) {
  (void)column, (void)schema, (void)trigger;
  if (action != SQLITE_INSERT || strcmp(table, "x") != 0)
    return SQLITE_OK;
  ++*(int *)denials;
  return SQLITE_DENY;
}

static void test_failed_upkeep_pauses(void) {
  sqlite3 *db = open_sample(":memory:", "k");
  int denials = 0;
  sqlite3_set_authorizer(db, deny_upkeep, &denials);
  run_sql(db, APPEND, 1, 3000);
  sqlite3_set_authorizer(db, NULL, NULL);
  CHECK(denials >= 2);
  expect_at_most(denials, 10, "tries at an upkeep that is denied");
  close_sample(db);
}

int main(void) {
  test_reused_ids_go_to_the_tail();
  test_small_top_zone_is_filled_up();
  test_oldest_zones_do_not_wait_for_the_sweep();
  test_thin_zones_are_rewritten();
  test_refresh_rebuilds_when_many_rows_wait();
  test_text_of_earlier_connections_counts();
  test_rows_of_other_programs_count();
  test_zone_of_another_connection_renews_the_budget();
  test_sparse_ids_seldom_look_at_the_tail();
  test_large_row_does_not_stay_waiting();
  test_failed_upkeep_pauses();
  return 0;
}
