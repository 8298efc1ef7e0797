/* The programs that may write the base table, and the settings that they may have. */
#include "scenarios.h"

static void test_writer_without_bloom(void) {
  set_scenario("a writer without bloom");
  sqlite3 *db = open_sample();
  sqlite3 *writer = open_without_bloom(PATH);
  expect_healthy(db, &first_names);
  CHECK(sqlite3_db_config(writer, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL) == SQLITE_OK);
  run_sql(writer, "PRAGMA trusted_schema = OFF");
  churn(writer, &first_names);
  add_events(writer, &first_names, 1001, 1200);
  CHECK(info(db, "fast", "tail_rows") >= 200 && info(db, "fast", "waiting_rows") > 0);
  expect_healthy(db, &first_names);
  command(db, "fast", "refresh");
  CHECK(info(db, "fast", "tail_rows") == 0 && info(db, "fast", "waiting_rows") == 0);

  set_scenario("a program without bloom migrates another table");
  run_sql(writer, "CREATE TABLE users(name, age); INSERT INTO users VALUES ('ann', 30);"
                  "CREATE TABLE new AS SELECT name FROM users; DROP TABLE users;"
                  "ALTER TABLE new RENAME TO users; ALTER TABLE users RENAME name TO who;"
                  "DELETE FROM events WHERE id %% 10 = 3; VACUUM; ANALYZE; REINDEX");
  expect_text(writer, "ann", "SELECT who FROM users");
  expect_healthy(db, &first_names);
  close_database(writer);
  close_database(db);
}

static void test_strict_settings(void) {
  static const struct names renamed = {"quick", "events", "id", "user", "message"};
  set_scenario("defensive mode and trusted_schema = OFF");
  sqlite3 *db = reopen(open_sample());
  CHECK(sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL) == SQLITE_OK);
  CHECK(sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL) == SQLITE_OK);
  CHECK(sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DDL, 0, NULL) == SQLITE_OK);
  run_sql(db, "PRAGMA trusted_schema = OFF; PRAGMA reverse_unordered_selects = ON; PRAGMA "
              "count_changes = ON;"
              "CREATE VIEW recent AS SELECT * FROM fast");
  churn(db, &first_names);
  expect_text(db, "9", "SELECT id FROM recent WHERE user = 'user9'");
  expect_error(db, "may not be modified", "DELETE FROM fast_zones");
  expect_error(db, "may not be modified", "DELETE FROM fast_keyblocks");
  command(db, "fast", "refresh");
  expect_healthy(db, &first_names);
  command(db, "fast", "rebuild");
  run_sql(db, "DROP VIEW recent; ALTER TABLE fast RENAME TO quick; VACUUM");
  churn(db, &renamed);
  expect_healthy(db, &renamed);
  expect_clean_drop(db, "quick", "events");
  close_database(db);
}

static void test_reader_that_cannot_write(void) {
  set_scenario("a read-only connection");
  sqlite3 *db = open_sample();
  churn(db, &first_names);
  close_database(db);
  db = open_database("file:" PATH "?mode=ro");
  expect_healthy(db, &first_names);
  expect_error(db, "readonly", "INSERT INTO fast(bloom_command) VALUES ('refresh')");
  close_database(db);
}

static void test_wal(void) {
  set_scenario("WAL, with two writers and a reader");
  sqlite3 *writers[] = {open_sample(), open_database(PATH)};
  sqlite3 *reader = open_database(PATH);
  run_sql(writers[0], "PRAGMA journal_mode = WAL");
  run_sql(writers[1], "PRAGMA synchronous = OFF");
  for (int turn = 0; turn < 6; turn++) {
    sqlite3 *writer = writers[turn % 2], *rival = writers[1 - turn % 2];
    run_sql(reader, "BEGIN");
    int64_t rows = query_integer(reader, "SELECT count(*) FROM fast");
    run_sql(writer, "BEGIN");
    churn(writer, &first_names);
    CHECK(try_sql(rival, "INSERT INTO events(user) VALUES ('blocked')") == SQLITE_BUSY);
    CHECK(try_sql(rival, "INSERT INTO fast(bloom_command) VALUES ('refresh')") == SQLITE_BUSY);
    expect_right_answers(rival, &first_names);
    run_sql(writer, "COMMIT");
    if (turn % 3 > 0)
      command(rival, "fast", turn % 3 == 1 ? "refresh" : "rebuild");

    CHECK(query_integer(reader, "SELECT count(*) FROM fast") == rows);
    expect_healthy(reader, &first_names);
    run_sql(reader, "COMMIT");
    CHECK(query_integer(reader, "SELECT count(*) FROM fast") > rows);
    expect_healthy(reader, &first_names);
  }
  close_database(reader);
  close_database(writers[0]);
  close_database(writers[1]);
}

/* The writer first meets the skip table while its copy of the schema is out of date. */
static void test_stale_schema(void) {
  static const char *const firsts[] = {"INSERT INTO events(user, message) VALUES ('late', 'late')",
                                       "UPDATE events SET user = 'late' WHERE id = 7",
                                       "SELECT * FROM events JOIN fast USING (id) LIMIT 1",
                                       "INSERT INTO fast(bloom_command) VALUES ('refresh')"};
  sqlite3 *db = open_sample();
  for (size_t i = 0; i < COUNT(firsts); i++) {
    set_scenario("after another connection changed the schema: %s", firsts[i]);
    sqlite3 *writer = open_database(PATH);
    run_sql(writer, "PRAGMA synchronous = OFF; SELECT count(*) FROM events");
    run_sql(db, "CREATE TABLE unrelated%d(a)", (int)i);
    run_sql(writer, "%s", firsts[i]);
    expect_healthy(writer, &first_names);
    close_database(writer);
  }
  close_database(db);
}

static int write_in_place(sqlite3 *db, const char *column) {
  sqlite3_blob *blob;
  int rc = sqlite3_blob_open(db, "main", "events", column, 5, 1, &blob);
  if (rc == SQLITE_OK)
    rc = sqlite3_blob_write(blob, "X", 1, 0);
  sqlite3_blob_close(blob);
  return rc;
}

/* sqlite3_blob_write fires no trigger, so it must not reach a listed column. */
static void test_blob_write(void) {
  set_scenario("sqlite3_blob_write");
  sqlite3 *db = open_sample();
  sqlite3 *writer = open_without_bloom(PATH);
  run_sql(db, "UPDATE events SET note = 'abc' WHERE id = 5");
  CHECK(write_in_place(db, "user") == SQLITE_ERROR);
  CHECK(write_in_place(writer, "user") == SQLITE_ERROR);
  CHECK(write_in_place(writer, "message") == SQLITE_ERROR);
  CHECK(write_in_place(writer, "note") == SQLITE_OK);
  expect_text(db, "Xbc", "SELECT note FROM fast WHERE user = 'user5'");
  expect_healthy(db, &first_names);

  set_scenario("sqlite3_blob_write to the input of a listed generated column");
  run_sql(db,
          "ALTER TABLE events ADD tag AS (note || '!');"
          "CREATE VIRTUAL TABLE tags USING bloom_skip(events, tag, rows=16, refresh=%s);"
          "UPDATE events SET note = 'abc' WHERE id = 5",
          refresh_mode);
  command(db, "tags", "refresh");
  const char *tag = write_in_place(db, "note") == SQLITE_OK ? "Xbc!" : "abc!";
  expect_text(db, "5", "SELECT id FROM tags WHERE tag = %Q", tag);
  close_database(writer);
  close_database(db);
}

/* No answer can be right here, but the checks must say so, and 'rebuild' must repair it. */
static void test_triggers_switched_off(void) {
  static const char *const unseen[] = {"UPDATE events SET user = 'unseen' WHERE id = 5",
                                       "UPDATE events SET message = 'quite unseen' WHERE id = 5"};
  for (size_t i = 0; i < COUNT(unseen); i++) {
    set_scenario("with triggers switched off: %s", unseen[i]);
    sqlite3 *db = open_sample();
    sqlite3 *writer = open_without_bloom(PATH);
    CHECK(sqlite3_db_config(writer, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL) == SQLITE_OK);
    run_sql(writer, "%s", unseen[i]);
    expect_text(db, "1", "SELECT bloom_index_check('fast') LIKE '%%rebuild%%'");
    if (sqlite3_libversion_number() >= 3044000)
      expect_text(db, "1", "SELECT integrity_check LIKE '%%fast%%' FROM pragma_integrity_check");
    command(db, "fast", "rebuild");
    expect_healthy(db, &first_names);
    close_database(writer);
    close_database(db);
  }
}

/* Once the largest id is taken, SQLite gives new rows random ones. */
static void test_random_ids(void) {
  set_scenario("ids that SQLite chooses at random");
  sqlite3 *db = open_sample();
  run_sql(db, "INSERT INTO events VALUES (%lld, 'last', NULL, 'the last row')",
          (long long)INT64_MAX);
  for (int first = 1000; first < 1200; first += 50) {
    command(db, "fast", "refresh");
    add_events(db, &first_names, first, first + 47);
    expect_right_answers(db, &first_names);
  }
  command(db, "fast", "refresh");
  expect_healthy(db, &first_names);
  close_database(db);
}

void test_writers(void) {
  test_writer_without_bloom();
  test_strict_settings();
  test_reader_that_cannot_write();
  test_wal();
  test_stale_schema();
  test_blob_write();
  test_triggers_switched_off();
  test_random_ids();
}
