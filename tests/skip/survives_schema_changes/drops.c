/* DROP TABLE works in every state, and leaves nothing behind. */
#include "scenarios.h"

static const struct {
  const char *sql;
  const char *rest;
} states[] = {
    {"", "events"},
    {"DELETE FROM events", "events"},
    {"DROP TABLE events", ""},
    {"DROP TABLE events; CREATE TABLE events(other)", "events"},
    {"DROP TABLE events; CREATE TABLE events(user, message)", "events"},
    {"DROP TABLE events; CREATE VIEW events AS SELECT 1 AS id, 2 AS user, 3 AS message", "events"},
    {"DROP TRIGGER fast_after_insert; DROP TRIGGER fast_after_update", "events"},
    {"DROP INDEX fast_columns", "events"},
    {"DROP INDEX fast_columns; ALTER TABLE events RENAME TO log", "log"},
    {"DROP TABLE fast_waiting", "events"},
    {"DROP TABLE fast_boundary", "events"},
    {"DROP TRIGGER fast_guard", "events"},
    {"DROP TABLE fast_zones", "events"},
    {"DROP TABLE fast_state", "events"},
    {"DROP TABLE fast_keyblocks; DROP TABLE fast_textstate", "events"},
    {"DELETE FROM fast_state", "events"},
    {"UPDATE fast_state SET data = x'00'", "events"},
    {"UPDATE fast_state SET version = 99", "events"},
    {"ALTER TABLE events ADD bloom_command", "events"},
    {"CREATE TABLE fast_notes(x); CREATE INDEX fast_by_user ON events(user)",
     "events,fast_by_user,fast_notes"},
};

static void test_drop_rolled_back(void) {
  set_scenario("a DROP that is rolled back");
  sqlite3 *db = open_sample();
  run_sql(db, "BEGIN; DROP TABLE fast");
  churn(db, &first_names);
  run_sql(db, "ROLLBACK");
  churn(db, &first_names);
  expect_healthy(db, &first_names);

  set_scenario("a DROP after writes in the same transaction");
  run_sql(db, "BEGIN");
  churn(db, &first_names);
  expect_clean_drop(db, "fast", "events");
  churn(db, &first_names);
  run_sql(db, "COMMIT");

  set_scenario("a CREATE that is rolled back");
  run_sql(db, "BEGIN; CREATE VIRTUAL TABLE fast USING bloom_skip(events, user, refresh=%s)",
          refresh_mode);
  churn(db, &first_names);
  run_sql(db, "ROLLBACK");
  churn(db, &first_names);
  expect_text(db, "events", "SELECT name FROM sqlite_master");
  close_database(db);
}

void test_drops(void) {
  for (size_t i = 0; i < COUNT(states); i++) {
    for (int reopens = 0; reopens < 2; reopens++) {
      set_scenario("DROP after: %s; reopens = %d", states[i].sql, reopens);
      sqlite3 *db = open_sample();
      churn(db, &first_names);
      run_sql(db, "%s", states[i].sql);
      if (reopens)
        db = reopen(db);
      CHECK(sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL) == SQLITE_OK);
      expect_clean_drop(db, "fast", states[i].rest);
      close_database(db);
    }
  }
  test_drop_rolled_back();
}
