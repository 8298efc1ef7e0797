/* A view on the skip table does not block a migration. SQLite checks every view in each ALTER
 * TABLE, also at the moment when the base table is gone. */
#include "scenarios.h"

#define MIGRATE(columns)                                                                           \
  "BEGIN; CREATE TABLE new" columns "; INSERT INTO new SELECT * FROM events; DROP TABLE events;"   \
  "ALTER TABLE new RENAME TO events; COMMIT"
#define WITH_LEVEL "(id INTEGER PRIMARY KEY, user TEXT, note, message TEXT, level)"

static const struct {
  const char *before, *view, *migration;
} cases[] = {
    {"", "SELECT * FROM fast", MIGRATE(EVENTS_COLUMNS)},
    {"", "SELECT id, user, note FROM fast('trace')", MIGRATE(EVENTS_COLUMNS)},
    {"", "SELECT id, user FROM fast",
     "ALTER TABLE events RENAME TO old; CREATE TABLE events" EVENTS_COLUMNS
     "; INSERT INTO events SELECT * FROM old; DROP TABLE old; CREATE TABLE a(b); ALTER TABLE a "
     "RENAME TO c"},
    {"ALTER TABLE events ADD level; INSERT INTO fast(bloom_command) VALUES ('refresh')",
     "SELECT id, user, level FROM fast", MIGRATE(WITH_LEVEL)},
};

void test_views(void) {
  for (size_t i = 0; i < 2 * COUNT(cases); i++) {
    set_scenario("%s; %s; %s; reopens = %d", cases[i / 2].before, cases[i / 2].view,
                 cases[i / 2].migration, (int)i % 2);
    sqlite3 *db = open_sample();
    run_sql(db, "%s; CREATE VIEW recent AS %s", cases[i / 2].before, cases[i / 2].view);
    expect_text(db, "9", "SELECT id FROM recent WHERE user = 'user9'");
    if (i % 2)
      db = reopen(db);
    run_sql(db, "%s; UPDATE events SET user = 'user9' WHERE id = 90", cases[i / 2].migration);
    expect_text(db, "9,90", "SELECT id FROM recent WHERE user = 'user9' ORDER BY id");
    command(db, "fast", "refresh");
    expect_text(db, "9,90", "SELECT id FROM recent WHERE user = 'user9' ORDER BY id");
    expect_healthy(db, &first_names);
    close_database(db);
  }

  set_scenario("a view while the base table is gone");
  sqlite3 *db = open_sample();
  run_sql(db, "CREATE VIEW recent AS SELECT id, note FROM fast; DROP TABLE events");
  db = reopen(db);
  run_sql(db, "CREATE TABLE a(b); ALTER TABLE a RENAME TO c");
  expect_error(db, "fast cannot find its table events", "SELECT * FROM recent");
  close_database(db);
}
