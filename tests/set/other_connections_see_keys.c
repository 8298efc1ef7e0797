/* One set under several connections and processes, and under a read that is still open. */
#include "support.h"
#include "up_to.h"

#include <sys/wait.h>
#include <unistd.h>

#define WRITERS 3
#define KEYS 3000
#define CREATE "CREATE VIRTUAL TABLE seen USING bloom_set(n=10, fp=1e-9, seed=1)"

static int64_t count_found(sqlite3 *db) {
  return query_integer(db, UP_TO "SELECT count(*) FROM up, seen(i)", 1, KEYS);
}

static void add_range(sqlite3 *db, int first, int last) {
  run_sql(db, UP_TO "INSERT OR IGNORE INTO seen SELECT i FROM up", first, last);
}

/* Every writer offers every key, and notes those that it was told are new. */
static void claim_keys(int writer) {
  sqlite3 *db = open_database("race.db");
  sqlite3_busy_timeout(db, 60000);
  run_sql(db, "PRAGMA synchronous = OFF");
  for (int i = 0; i < KEYS; i++) {
    int key = 1 + (i * 7 + writer * 1000) % KEYS;
    run_sql(db,
            "%s INSERT OR IGNORE INTO seen VALUES (%d);"
            "INSERT INTO claims SELECT %d WHERE changes() = 1; %s",
            i % 10 == 0 ? "BEGIN IMMEDIATE;" : "", key, key, i % 10 == 9 ? "COMMIT" : "");
  }
  close_database(db);
}

static void each_key_is_new_to_one_writer(void) {
  sqlite3 *db = open_database("race.db");
  run_sql(db, "PRAGMA journal_mode = WAL; CREATE TABLE claims(key);" CREATE);
  close_database(db);
  for (int writer = 0; writer < WRITERS; writer++) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
      claim_keys(writer);
      _exit(0);
    }
  }
  for (int writer = 0, status; writer < WRITERS; writer++)
    CHECK(wait(&status) > 0 && status == 0);
  db = open_database("race.db");
  expect_text(db, "3000,3000,ok",
              "SELECT count(*), count(DISTINCT key), bloom_index_check('seen') FROM claims");
  CHECK(count_found(db) == KEYS);
  close_database(db);
}

static void a_reader_keeps_its_snapshot(void) {
  sqlite3 *writer = open_database("wal.db");
  sqlite3 *reader = open_database("wal.db");
  run_sql(writer, "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;" CREATE);
  add_range(writer, 1, 5);
  run_sql(reader, "BEGIN");
  CHECK(count_found(reader) == 5);
  add_range(writer, 6, 2000);
  CHECK(count_found(reader) == 5);
  /* It must not call a key new on the strength of that snapshot. */
  CHECK(try_sql(reader, "INSERT OR IGNORE INTO seen VALUES (6)") == SQLITE_BUSY);
  run_sql(reader, "COMMIT");
  add_range(reader, 1, 2500);
  CHECK(sqlite3_changes(reader) == 500 && count_found(writer) == 2500);

  run_sql(writer, "INSERT INTO seen(bloom_command) VALUES ('clear')");
  CHECK(count_found(reader) == 0);
  run_sql(writer,
          "DROP TABLE seen; CREATE VIRTUAL TABLE seen USING bloom_set(collation=nocase, seed=1);"
          "INSERT INTO seen VALUES ('Ann')");
  expect_text(reader, "ANN", "SELECT * FROM seen('ANN')");
  close_database(reader);
  close_database(writer);
}

static void a_reader_keeps_its_generations(void) {
  sqlite3 *writer = open_database("window.db");
  sqlite3 *reader = open_database("window.db");
  const char *rotate = "INSERT INTO seen(bloom_command) VALUES ('rotate')";
  run_sql(writer, "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
                  "CREATE VIRTUAL TABLE seen USING bloom_set(fp=1e-9, keep=2, seed=1)");
  add_range(writer, 1, 2000);
  run_sql(writer, "%s", rotate);
  /* The other connection sees that these keys are old now, and renews them. */
  add_range(reader, 1, 700);
  CHECK(sqlite3_changes(reader) == 0);
  run_sql(reader, "BEGIN");
  CHECK(count_found(reader) == 2000);
  run_sql(writer, "%s", rotate);
  CHECK(count_found(reader) == 2000 && count_found(writer) == 700);
  run_sql(reader, "COMMIT");
  CHECK(count_found(reader) == 700);
  close_database(reader);
  close_database(writer);
}

/* The rows of a set with another seed arrive without any change to the schema. */
static void each_connection_follows_the_stored_seed(void) {
  sqlite3 *writer = open_database("seeds.db");
  sqlite3 *reader = open_database("seeds.db");
  const char *swap = "DELETE FROM seen_blocks; INSERT INTO seen_blocks SELECT * FROM other_blocks;"
                     "REPLACE INTO seen_state SELECT * FROM other_state";
  run_sql(writer, "PRAGMA synchronous = OFF;" CREATE ";"
                  "CREATE VIRTUAL TABLE other USING bloom_set(fp=1e-9, seed=2)");
  run_sql(writer, UP_TO "INSERT INTO other SELECT i FROM up", 1, 2000);
  add_range(writer, 1, 1000);
  run_sql(writer, "BEGIN; %s", swap);
  CHECK(count_found(writer) == 2000 && count_found(reader) == 1000);
  run_sql(writer, "ROLLBACK");
  add_range(writer, 1, 1100);
  CHECK(sqlite3_changes(writer) == 100);
  run_sql(writer, "%s", swap);
  add_range(reader, 1, 2100);
  CHECK(sqlite3_changes(reader) == 100 && count_found(writer) == 2100);
  expect_text(writer, "ok", "SELECT bloom_index_check('seen')");
  close_database(reader);
  close_database(writer);
}

static void a_shared_cache_stops_a_write_before_it_starts(void) {
  sqlite3 *writer = open_database("file:shared.db?cache=shared");
  sqlite3 *reader = open_database("file:shared.db?cache=shared");
  run_sql(writer, CREATE "; BEGIN");
  run_sql(reader, "BEGIN; SELECT * FROM seen(1)");
  CHECK(try_sql(writer, "INSERT OR IGNORE INTO seen VALUES (1)") == SQLITE_LOCKED);
  run_sql(reader, "COMMIT");
  run_sql(writer, "INSERT INTO seen VALUES (2); COMMIT");
  CHECK(count_found(reader) == 1);
  close_database(reader);
  close_database(writer);
}

static void an_open_read_sees_later_keys(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, CREATE "; INSERT INTO seen VALUES (1)");
  sqlite3_stmt *read = prepare(db, UP_TO "SELECT key FROM up CROSS JOIN seen(i)", 1, KEYS);
  for (int key = 1; key <= 1000; key++) {
    CHECK(sqlite3_step(read) == SQLITE_ROW && sqlite3_column_int(read, 0) == key);
    run_sql(db, "INSERT INTO seen VALUES (%d)", key + 1);
  }
  run_sql(db, "INSERT INTO seen(bloom_command) VALUES ('clear')");
  CHECK(sqlite3_step(read) == SQLITE_DONE);
  sqlite3_finalize(read);
  close_database(db);
}

int main(void) {
  each_key_is_new_to_one_writer();
  a_reader_keeps_its_snapshot();
  a_reader_keeps_its_generations();
  each_connection_follows_the_stored_seed();
  a_shared_cache_stops_a_write_before_it_starts();
  an_open_read_sees_later_keys();
  return 0;
}
