/* When the triggers have missed writes, the table scans, says so, and is repaired by 'refresh'. */
#include "scenarios.h"

/* The copy changes every row where no trigger sees it. */
#define COPY "SELECT id, user || '!', note, 'copied ' || id || message FROM "

#define SCHEMA_ON_EVENTS                                                                           \
  "SELECT group_concat(sql, ';') FROM sqlite_master WHERE tbl_name = 'events' AND type <> 'table'"

static const char *const migrations[] = {
    /* The order that SQLite's manual gives. */
    "CREATE TABLE new" EVENTS_COLUMNS "; INSERT INTO new " COPY
    "events; DROP TABLE events; ALTER TABLE new RENAME TO events",
    /* The order that it warns against. */
    "ALTER TABLE events RENAME TO old; CREATE TABLE events" EVENTS_COLUMNS
    "; INSERT INTO events " COPY "old; DROP TABLE old",
    /* The new table gets the pages of the old one. */
    "CREATE TEMP TABLE old AS SELECT * FROM events; DROP TABLE events; CREATE TABLE "
    "events" EVENTS_COLUMNS "; INSERT INTO events " COPY "old; DROP TABLE old",
    /* The new table is older than the skip table, and its name changes in no trigger. */
    "INSERT INTO staging " COPY "events; DROP TABLE events; PRAGMA legacy_alter_table = ON;"
    "ALTER TABLE staging RENAME TO events; PRAGMA legacy_alter_table = OFF",
    /* A bulk load that keeps the table. */
    "DROP TRIGGER fast_after_insert; DROP TRIGGER fast_after_update; DROP INDEX fast_columns;"
    "REPLACE INTO events " COPY "events",
};

enum { RESTORES_SCHEMA = 1, VACUUMS = 2, IS_ELSEWHERE = 4, ALL_WAYS = 8 };

static void expect_scanning(sqlite3 *db) {
  take_log();
  expect_right_answers(db, &first_names);
  CHECK(!info(db, "fast", "intact"));
  expect_last_search(db, "fast", "scan", "a table that is not intact");
  char *problem = query_text(db, "SELECT json_extract(bloom_table_info('fast'), '$.problem')");
  expect_text(db, "1", "SELECT instr(bloom_index_check('fast'), %Q) > 0", problem);
  char *plan = query_text(db, "EXPLAIN QUERY PLAN SELECT * FROM fast WHERE user = 'user1'");
  if (!strstr(plan, problem) || strstr(plan, "prune by"))
    die("the problem is that %s, but the plan is: %s", problem, plan);
  expect_text(db, "ok", "PRAGMA integrity_check");
  sqlite3_free(plan);
  sqlite3_free(problem);
}

static void expect_scanning_until_refreshed(sqlite3 *db) {
  expect_scanning(db);
  const char *log = take_log();
  if (!strstr(log, "bloom_skip:") || !strstr(log, "fast") || !strstr(log, "refresh"))
    die("the log has only: %s", log);
  churn(db, &first_names);
  expect_scanning(db);

  run_sql(db, "BEGIN");
  command(db, "fast", "refresh");
  expect_healthy(db, &first_names);
  run_sql(db, "ROLLBACK");
  expect_right_answers(db, &first_names);

  command(db, "fast", "refresh");
  take_log();
  churn(db, &first_names);
  expect_healthy(db, &first_names);
  CHECK(!strstr(take_log(), "bloom_skip:"));
  run_sql(db, "VACUUM");
  db = reopen(db);
  expect_healthy(db, &first_names);
  expect_clean_drop(db, "fast", "events");
  close_database(db);
}

static void try_migration(const char *sql, int way) {
  set_scenario("%s; way %d", sql, way);
  sqlite3 *db = open_sample_after("CREATE TABLE staging" EVENTS_COLUMNS);
  expect_text(db, "1", "SELECT id FROM fast WHERE user = 'user1'");
  sqlite3 *tool = db;
  if (way & IS_ELSEWHERE)
    tool = is_manual() ? open_database(PATH) : open_without_bloom(PATH);
  char *saved = query_text(tool, SCHEMA_ON_EVENTS);
  run_sql(tool, "PRAGMA synchronous = OFF; BEGIN; %s; %s; DROP TABLE IF EXISTS staging; COMMIT; %s",
          sql, way & RESTORES_SCHEMA ? saved : "", way & VACUUMS ? "VACUUM" : "");
  sqlite3_free(saved);
  if (tool != db)
    close_database(tool);
  expect_scanning_until_refreshed(db);
}

static void try_losing(const char *type, const char *name) {
  set_scenario("DROP %s %s", type, name);
  sqlite3 *db = open_sample();
  expect_healthy(db, &first_names);
  run_sql(db, "DROP %s %s", type, name);
  expect_scanning_until_refreshed(db);
}

/* A statement prepared while all was well must notice too. */
static void test_prepared_statement(void) {
  set_scenario("a statement prepared before the triggers went");
  sqlite3 *db = open_sample();
  sqlite3_stmt *lookup = prepare(db, "SELECT id FROM fast WHERE user = 'unseen'");
  CHECK(sqlite3_step(lookup) == SQLITE_DONE && sqlite3_reset(lookup) == SQLITE_OK);
  run_sql(db, "DROP TRIGGER fast_after_update; UPDATE events SET "
              "user = 'unseen' WHERE id = 5");
  CHECK(sqlite3_step(lookup) == SQLITE_ROW && sqlite3_column_int(lookup, 0) == 5);
  sqlite3_finalize(lookup);
  close_database(db);
}

static void test_other_columns(bool reopens) {
  set_scenario("a migration that changes the columns; reopens = %d", reopens);
  sqlite3 *db = open_sample();
  expect_healthy(db, &first_names);
  run_sql(db, "CREATE TABLE new(message, level, user TEXT COLLATE NOCASE, id INTEGER PRIMARY KEY);"
              "INSERT INTO new SELECT message, 3, user, id FROM events; DROP TABLE events; ALTER "
              "TABLE new RENAME TO events");
  if (reopens) {
    db = reopen(db);
    expect_scanning(db);
  }
  command(db, "fast", "refresh");
  expect_healthy(db, &first_names);
  expect_text(db, "77", "SELECT id FROM fast WHERE user = 'USER77'");
  expect_clean_drop(db, "fast", "events");
  close_database(db);
}

/* Only the collation changes, and everything on the table is put back. */
static void test_new_collation(void) {
  set_scenario("a migration that changes a collation");
  sqlite3 *db = open_sample();
  expect_text(db, "", "SELECT id FROM fast WHERE user = 'USER77'");
  char *saved = query_text(db, SCHEMA_ON_EVENTS);
  run_sql(db,
          "CREATE TABLE new(id INTEGER PRIMARY KEY, user TEXT COLLATE NOCASE, note, message TEXT);"
          "INSERT INTO new SELECT * FROM events; DROP TABLE events;"
          "ALTER TABLE new RENAME TO events; %s",
          saved);
  sqlite3_free(saved);
  expect_text(db, "77", "SELECT id FROM fast WHERE user = 'USER77'");
  expect_scanning(db);
  command(db, "fast", "refresh");
  expect_text(db, "77", "SELECT id FROM fast WHERE user = 'USER77'");
  expect_healthy(db, &first_names);
  close_database(db);
}

/* The arguments of CREATE VIRTUAL TABLE no longer name the table or the column. */
static void test_migration_after_renames(void) {
  static const struct names renamed = {"fast", "log", "id", "who", "message"};
  set_scenario("a migration after renames");
  sqlite3 *db = open_sample();
  run_sql(db, "ALTER TABLE events RENAME user TO who; ALTER TABLE events RENAME TO log");
  command(db, "fast", "refresh");
  run_sql(db, "CREATE TABLE new(id INTEGER PRIMARY KEY, who TEXT, note, message TEXT); INSERT INTO "
              "new SELECT * FROM log;"
              "DROP TABLE log; ALTER TABLE new RENAME TO log");
  db = reopen(db);
  expect_right_answers(db, &renamed);
  command(db, "fast", "refresh");
  expect_healthy(db, &renamed);
  expect_clean_drop(db, "fast", "log");
  close_database(db);
}

void test_migrations(void) {
  for (size_t i = 0; i < COUNT(migrations); i++) {
    for (int way = 0; way < ALL_WAYS; way++) {
      if (is_manual() == ((way & IS_ELSEWHERE) == 0) || i == 0)
        try_migration(migrations[i], way);
    }
  }
  try_losing("TRIGGER", "fast_after_insert");
  try_losing("TRIGGER", "fast_after_update");
  try_losing("TRIGGER", "fast_guard");
  try_losing("INDEX", "fast_columns");
  test_prepared_statement();
  test_other_columns(false);
  test_other_columns(true);
  test_migration_after_renames();
  test_new_collation();
}
