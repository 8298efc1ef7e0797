/* With no command at all, the tail, the waiting rows, the work of one write and the space all stay
 * bounded, whatever the order of the ids. */
#include "scenarios.h"

enum { ZONE_ROWS = 64, ROWS = 6000, WRITES = 3000 };

/* For one write, in virtual machine steps. It may read a few zones, or when it catches up, take in
 * 2,048 waiting rows, which is a third of ROWS. */
enum { MAX_STEPS = 300 * ZONE_ROWS, MAX_STEPS_CATCHING_UP = 130000 };

static const char *const listings[] = {"user", "user, substrings(message)"};

/* `i` counts the writes, and `r` is a seeded random number. */
static const char *const patterns[] = {
    "INSERT INTO events(id, user, message) VALUES (NULL, :i, :r)",
    "INSERT INTO events(id, user, message) VALUES (-:i, :i, :r)",
    "INSERT INTO events(id, user, message) VALUES (100000 - :i, :i, :r)",
    "INSERT INTO events(id, user, message) VALUES (:r, :i, :r)",
    "INSERT INTO events(id, user, message) VALUES (:i * 1000000007, :i, :r)",
    "INSERT INTO events(id, user, message) VALUES ((1 + :i / 150) * 1000000 + :i, :i, :r)",
    "REPLACE INTO events(id, user, message) VALUES (:i % 500, :r, :r)",
    "UPDATE events SET user = :i, message = :r WHERE id = :r % 6000",
    "UPDATE events SET id = :r WHERE id = :i",
};

static sqlite3 *open_listing(const char *path, const char *listing) {
  sqlite3 *db = without_syncs(open_database(path));
  run_sql(db, "PRAGMA page_size = 1024; CREATE TABLE events" EVENTS_COLUMNS);
  add_events(db, &first_names, 1, ROWS);
  run_sql(db, "CREATE VIRTUAL TABLE fast USING bloom_skip(events, %s, rows=%d)", listing,
          ZONE_ROWS);
  return db;
}

static void expect_short_backlog(sqlite3 *db) {
  int64_t tail = info(db, "fast", "tail_rows"), waiting = info(db, "fast", "waiting_rows");
  if (tail > (int64_t)2 * ZONE_ROWS || waiting > ZONE_ROWS / 4)
    die("the tail has %d rows, and %d are waiting", (int)tail, (int)waiting);
}

static int64_t steps_of_write(sqlite3 *db, sqlite3_stmt *write, int i, uint64_t *seed) {
  int64_t steps = 0;
  sqlite3_bind_int(write, sqlite3_bind_parameter_index(write, ":i"), i);
  sqlite3_bind_int64(write, sqlite3_bind_parameter_index(write, ":r"),
                     (int64_t)random_below(seed, UINT64_C(1) << 39));
  sqlite3_progress_handler(db, 1, count_step, &steps);
  CHECK(sqlite3_step(write) == SQLITE_DONE && sqlite3_reset(write) == SQLITE_OK);
  sqlite3_progress_handler(db, 0, NULL, NULL);
  return steps;
}

static void write_pattern(sqlite3 *db, const char *pattern, int count) {
  uint64_t seed = 1;
  sqlite3_stmt *write = prepare(db, "%s", pattern);
  for (int i = 1; i <= count; i++) {
    CHECK(steps_of_write(db, write, i, &seed) <= MAX_STEPS);
    if (i % 97 == 0)
      expect_short_backlog(db);
  }
  sqlite3_finalize(write);
}

/* The size is compared with that of the same table built anew. */
static void expect_little_waste(sqlite3 *db) {
  expect_text(db, "ok", "SELECT bloom_index_check('fast')");
  int64_t bytes = info(db, "fast", "bytes");
  command(db, "fast", "rebuild");
  if (bytes > 3 * info(db, "fast", "bytes"))
    die("it took %d bytes, and takes %d when rebuilt", (int)bytes, (int)info(db, "fast", "bytes"));
  close_database(db);
}

/* SQLite gives the ids of deleted top rows to new ones. */
static void test_reused_ids(const char *listing) {
  set_scenario("%s: ids that are used again", listing);
  sqlite3 *db = open_listing(":memory:", listing);
  for (int round = 1; round <= 3; round++) {
    run_sql(db, "DELETE FROM events WHERE id > %d", ROWS - round * ROWS / 3);
    write_pattern(db, patterns[0], WRITES / 3);
  }
  expect_little_waste(db);
}

static void test_many_changes(const char *listing) {
  set_scenario("%s: every key changes many times", listing);
  sqlite3 *db = open_listing(":memory:", listing);
  for (int round = 0; round < 8; round++)
    run_sql(db, "UPDATE events SET user = id || ' in round %d'", round);
  expect_short_backlog(db);
  expect_little_waste(db);
}

static void test_scattered_deletes(const char *listing) {
  set_scenario("%s: most rows are deleted, and others appended", listing);
  sqlite3 *db = open_listing(":memory:", listing);
  for (int round = 0; round < 6; round++) {
    run_sql(db, "DELETE FROM events WHERE id %% 20 > 0 AND id < (SELECT max(id) FROM events)");
    write_pattern(db, patterns[0], WRITES);
  }
  expect_little_waste(db);
}

/* A program without bloom has left a long tail and many waiting rows. */
static void test_catching_up(const char *listing) {
  set_scenario("%s: catching up", listing);
  remove(PATH);
  sqlite3 *db = open_listing(PATH, listing);
  sqlite3 *other = open_without_bloom(PATH);
  add_events(other, &first_names, ROWS + 1, 4 * ROWS);
  run_sql(other, "UPDATE events SET user = 'other' || id");
  close_database(other);
  uint64_t seed = 1;
  sqlite3_stmt *write = prepare(db, "%s", patterns[0]);
  run_sql(db, "BEGIN");
  for (int i = 0; i < 4 * ROWS / ZONE_ROWS; i++)
    CHECK(steps_of_write(db, write, i, &seed) <= MAX_STEPS_CATCHING_UP);
  sqlite3_finalize(write);
  expect_short_backlog(db);
  expect_little_waste(db);
}

void test_backlog(void) {
  for (size_t i = 0; i < COUNT(listings) && !is_manual(); i++) {
    for (size_t j = 0; j < COUNT(patterns); j++) {
      set_scenario("%s: %s", listings[i], patterns[j]);
      sqlite3 *db = open_listing(":memory:", listings[i]);
      write_pattern(db, patterns[j], WRITES);
      expect_little_waste(db);
    }
    test_reused_ids(listings[i]);
    test_many_changes(listings[i]);
    test_scattered_deletes(listings[i]);
    test_catching_up(listings[i]);
  }
}
