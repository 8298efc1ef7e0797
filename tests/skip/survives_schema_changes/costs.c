/* Work, space and memory, counted and not timed. */
#include "scenarios.h"

enum { ROWS = 20000, ZONE_ROWS = 100, MEGABYTE = 1 << 20 };

static sqlite3 *open_large_sample(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "PRAGMA page_size = 1024; CREATE TABLE events" EVENTS_COLUMNS);
  add_events(db, &first_names, 1, ROWS);
  run_sql(db,
          "CREATE VIRTUAL TABLE fast USING bloom_skip(events, user, substrings(message), rows=%d, "
          "refresh=%s)",
          ZONE_ROWS, refresh_mode);
  return db;
}

static void test_early_stop(sqlite3 *db) {
  static const char *const queries[] = {
      "SELECT * FROM fast ORDER BY id LIMIT 5",
      "SELECT * FROM fast ORDER BY id DESC LIMIT 5",
      "SELECT * FROM fast WHERE id < 9000 ORDER BY rowid DESC LIMIT 5",
      "SELECT * FROM fast WHERE note IS NULL ORDER BY id DESC LIMIT 5",
      "SELECT * FROM fast('saw trace') ORDER BY id LIMIT 5",
      "SELECT * FROM fast('saw trace') ORDER BY id DESC LIMIT 5",
      "SELECT * FROM fast('a') ORDER BY id DESC LIMIT 5",
      "SELECT * FROM fast WHERE id = 777",
      "SELECT * FROM fast WHERE user = 'common' ORDER BY id DESC LIMIT 5",
      "SELECT * FROM fast WHERE user = 'common' AND id < 9000 ORDER BY id DESC LIMIT 5",
  };
  run_sql(db, "UPDATE events SET user = 'common' WHERE id %% 7 = 0");
  command(db, "fast", "refresh");
  int64_t scan = steps_of(db, "SELECT * FROM events");
  for (size_t i = 0; i < COUNT(queries); i++) {
    set_scenario("%s", queries[i]);
    CHECK(steps_of(db, queries[i]) < scan / 20);
    CHECK(info(db, "fast", "zones_read") <= 2);
  }
}

static void test_cost_of_one_write(sqlite3 *db) {
  set_scenario("the most work that one write does");
  int64_t scan = steps_of(db, "SELECT * FROM events");
  uint64_t seed = 1;
  for (int i = 0; i < 3 * ZONE_ROWS; i++) {
    char *update = sqlite3_mprintf("UPDATE events SET user = 'other%d' WHERE id = %d", i,
                                   (int)random_below(&seed, ROWS));
    CHECK(steps_of(db, update) < scan / 5);
    CHECK(steps_of(db, "INSERT INTO events(user, message) VALUES ('new', 'new')") < scan / 5);
    sqlite3_free(update);
  }
  if (!is_manual())
    CHECK(info(db, "fast", "waiting_rows") <= ZONE_ROWS / 4 &&
          info(db, "fast", "tail_rows") <= (int64_t)2 * ZONE_ROWS);
}

static int64_t pages_in_use(sqlite3 *db) {
  return query_integer(
      db, "SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count");
}

static void test_space_comes_back(sqlite3 *db) {
  set_scenario("space after deletes");
  command(db, "fast", "refresh");
  int64_t bytes = info(db, "fast", "bytes"), zones = info(db, "fast", "zones"),
          pages = pages_in_use(db);
  run_sql(db, "DELETE FROM events WHERE id <= %d", ROWS / 2);
  command(db, "fast", "refresh");
  CHECK(info(db, "fast", "zones") < zones * 6 / 10 && info(db, "fast", "bytes") < bytes * 8 / 10);
  run_sql(db, "DELETE FROM events WHERE id %% 10 > 0");
  command(db, "fast", "refresh");
  CHECK(info(db, "fast", "zones") < zones / 8 && info(db, "fast", "bytes") < bytes / 4);
  expect_text(db, "ok", "SELECT bloom_index_check('fast')");
  run_sql(db, "DELETE FROM events");
  command(db, "fast", "refresh");
  CHECK(info(db, "fast", "zones") == 0 && pages_in_use(db) < pages / 20);
}

/* A log that drops its oldest rows stays the same size, in auto with no command at all. */
static void test_retention(void) {
  set_scenario("a log with retention");
  sqlite3 *db = open_sample();
  int64_t early_bytes = 0;
  for (int day = 1; day <= 30; day++) {
    add_events(db, &first_names, 100000 + day * 1000, 100000 + day * 1000 + 199);
    run_sql(db, "DELETE FROM events WHERE id <= (SELECT max(id) - %d FROM events)", SAMPLE_ROWS);
    if (is_manual())
      command(db, "fast", "refresh");
    if (day == 5)
      early_bytes = info(db, "fast", "bytes");
  }
  CHECK(info(db, "fast", "zones") <= 2 * SAMPLE_ROWS / SAMPLE_ZONE_ROWS);
  CHECK(info(db, "fast", "bytes") <= 2 * early_bytes);
  expect_healthy(db, &first_names);
  close_database(db);
}

static void test_long_values_end_zones(void) {
  set_scenario("long values");
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "CREATE TABLE events" EVENTS_COLUMNS ";" UP_TO
          "INSERT INTO events(message) SELECT printf('%%.*c', 300000, 'x') || 'trace-' || i || "
          "'-end' FROM up;"
          "CREATE VIRTUAL TABLE fast USING bloom_skip(events, substrings(message), refresh=%s)",
          1, 20, refresh_mode);
  CHECK(info(db, "fast", "zones") >= 5);
  expect_text(db, "7", "SELECT id FROM fast('xtrace-7-end')");
  CHECK(info(db, "fast", "zones_read") <= 2);
  close_database(db);
}

static void expect_memory_below(sqlite3 *db, int64_t bound, const char *sql) {
  int64_t before = sqlite3_memory_used();
  sqlite3_memory_highwater(1);
  run_sql(db, "%s", sql);
  int64_t peak = sqlite3_memory_highwater(0) - before;
  if (peak <= 0 || peak > bound)
    die("%s: took %lld bytes, with a bound of %lld", sql, (long long)peak, (long long)bound);
}

/* Random bytes have as many distinct runs as a value can. SQLite itself holds the value once. */
static void test_huge_value(void) {
  const int size = 100 * MEGABYTE;
  const int64_t bound = (int64_t)size + (int64_t)32 * MEGABYTE;
  set_scenario("a value of 100 MB");
  sqlite3 *db = open_sample();
  run_sql(
      db,
      "UPDATE events SET message = CAST(randomblob(%d) AS TEXT) || 'The Very End' WHERE id = 50",
      size);
  expect_memory_below(db, bound, "INSERT INTO fast(bloom_command) VALUES ('refresh')");
  expect_memory_below(db, bound, "CREATE TEMP TABLE found AS SELECT id FROM fast('the very end')");
  expect_text(db, "50", "SELECT id FROM found");
  CHECK(info(db, "fast", "waiting_rows") == 0 && info(db, "fast", "bytes") < size / 10);
  close_database(db);
}

/* Each is compared with an UPDATE that names no listed column. */
static void test_writes_that_change_no_key(void) {
  static const char *const writes[] = {
      "UPDATE events SET note = 1 WHERE id IN pick",
      "UPDATE events SET id = id, user = user, message = message, note = 2 WHERE id IN pick",
      "INSERT INTO events(id) SELECT id FROM pick WHERE 1 ON CONFLICT (id) DO UPDATE SET note = 3",
      "INSERT OR IGNORE INTO events(id, user) SELECT id, 'other' FROM pick"};
  sqlite3 *db = open_large_sample();
  run_sql(db, "CREATE TABLE pick AS SELECT id FROM events WHERE id %% 50 = 0;"
              "UPDATE events SET user = NULL, message = NULL WHERE id %% 100 = 0");
  command(db, "fast", "refresh");
  int64_t plain = steps_of(db, writes[0]);
  for (size_t i = 0; i < COUNT(writes); i++) {
    set_scenario("%s", writes[i]);
    int total = sqlite3_total_changes(db);
    CHECK(steps_of(db, writes[i]) <= 2 * plain);
    CHECK(sqlite3_total_changes(db) - total == sqlite3_changes(db));
  }

  set_scenario("a 'refresh' when all is well");
  CHECK(steps_of(db, "INSERT INTO fast(bloom_command) VALUES ('refresh')") <
        steps_of(db, "INSERT INTO fast(bloom_command) VALUES ('rebuild')"));
  int total = sqlite3_total_changes(db);
  command(db, "fast", "refresh");
  CHECK(sqlite3_total_changes(db) - total < 10);
  close_database(db);
}

void test_costs(void) {
  sqlite3 *db = open_large_sample();
  test_early_stop(db);
  test_cost_of_one_write(db);
  test_space_comes_back(db);
  close_database(db);
  test_writes_that_change_no_key();
  test_retention();
  test_long_values_end_zones();
  if (is_manual())
    test_huge_value();
}
