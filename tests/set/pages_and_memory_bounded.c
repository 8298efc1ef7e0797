/* A call of a set visits one page at each level of the B-tree. bloom_table_info reads no block.
 * A window's size is steady, its space comes back, and a rotation's memory does not grow with it.
 */
#include "support.h"
#include "up_to.h"

static int pages_visited(sqlite3 *db) {
  int hits, misses, unused;
  sqlite3_db_status(db, SQLITE_DBSTATUS_CACHE_HIT, &hits, &unused, 1);
  sqlite3_db_status(db, SQLITE_DBSTATUS_CACHE_MISS, &misses, &unused, 1);
  return hits + misses;
}

static sqlite3 *open_set(const char *path, const char *options) {
  sqlite3 *db = open_database(path);
  run_sql(db,
          "PRAGMA page_size = 4096; PRAGMA synchronous = OFF;"
          "CREATE VIRTUAL TABLE seen USING bloom_set(seed=1, %s)",
          options);
  return db;
}

static void add_keys(sqlite3 *db, int first, int count) {
  run_sql(db, UP_TO "INSERT INTO seen SELECT i FROM up", first, first + count - 1);
}

static void rotate(sqlite3 *db) {
  run_sql(db, "INSERT INTO seen(bloom_command) VALUES ('rotate')");
}

static int64_t pages_used(sqlite3 *db) {
  return query_integer(
      db, "SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count");
}

static int64_t bytes_stored(sqlite3 *db) {
  return query_integer(db, "SELECT sum(length(data)) FROM seen_blocks");
}

static void a_call_reads_one_row(int rotations) {
  sqlite3 *db = open_set(":memory:", rotations > 0 ? "keep=7" : "n=100000");
  run_sql(db, "BEGIN");
  for (int i = 0; i < rotations; i++) {
    add_keys(db, 1000 * i, 1000);
    rotate(db);
  }
  add_keys(db, 1, 20000);
  for (int key = 19900; key < 20100; key++) {
    pages_visited(db);
    query_integer(db, "SELECT count(*) FROM seen(%d)", key);
    CHECK(pages_visited(db) == 2);
  }
  query_integer(db, "SELECT length(bloom_table_info('seen'))");
  CHECK(pages_visited(db) <= 3);
  close_database(db);
}

static void space_comes_back(void) {
  const int daily = 4000;
  sqlite3 *db = open_set(":memory:", "keep=4, n=10");
  int64_t empty = pages_used(db), steady = 0;
  for (int day = 0; day < 24; day++) {
    rotate(db);
    add_keys(db, day * daily, daily);
    steady = day == 8 ? pages_used(db) : steady;
    CHECK(day <= 8 || pages_used(db) <= steady + steady / 8);
  }
  /* Though n was far too low, each generation now has one layer. */
  expect_text(db, "1", "SELECT bloom_table_info('seen') LIKE '%%\"layers\":1,%%'");

  add_keys(db, -15 * daily, 15 * daily);
  CHECK(pages_used(db) > 3 * steady);
  for (int day = 0; day < 8; day++) {
    rotate(db);
    add_keys(db, day * daily, daily);
  }
  CHECK(pages_used(db) < 2 * steady);

  for (int day = 0; day < 4; day++)
    rotate(db);
  CHECK(pages_used(db) == empty && query_integer(db, "SELECT count(*) FROM seen_blocks") == 1);
  close_database(db);
}

static void a_renewed_key_is_stored_once(void) {
  sqlite3 *db = open_set(":memory:", "keep=7");
  add_keys(db, 1, 3000);
  int64_t bytes = bytes_stored(db);
  for (int day = 0; day < 7; day++) {
    rotate(db);
    add_keys(db, 1, 3000);
    CHECK(bytes_stored(db) == bytes);
  }
  close_database(db);
}

static int64_t memory_of_rotation(const char *path, int keys) {
  sqlite3 *db = open_set(path, "keep=2");
  add_keys(db, 1, keys);
  run_sql(db, "PRAGMA cache_size = 4");
  int64_t before = sqlite3_memory_used();
  sqlite3_memory_highwater(1);
  rotate(db);
  rotate(db);
  int64_t peak = sqlite3_memory_highwater(0) - before;
  close_database(db);
  return peak;
}

int main(void) {
  CHECK(sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1) == SQLITE_OK);
  a_call_reads_one_row(0);
  a_call_reads_one_row(6);
  space_comes_back();
  a_renewed_key_is_stored_once();
  int64_t small = memory_of_rotation("small.db", 10000);
  CHECK(small > 0 && memory_of_rotation("large.db", 100000) <= small + 16384);
  return 0;
}
