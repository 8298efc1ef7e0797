/* Every allocation fails in turn, once and from then on. The result is SQLITE_NOMEM or the right
 * answer, and nothing leaks. */
#include "faults/sweep.h"

static sqlite3_mem_methods system_methods;
static long live_blocks;
static struct {
  bool is_armed, persists, struck;
  int countdown;
} failure;

static bool fails_now(void) {
  bool fails = failure.is_armed && (failure.struck ? failure.persists : failure.countdown-- == 0);
  failure.struck |= fails;
  return fails;
}

static void *allocate(int size) {
  void *block = fails_now() ? NULL : system_methods.xMalloc(size);
  live_blocks += block != NULL;
  return block;
}

static void *reallocate(void *block, int size) {
  return fails_now() ? NULL : system_methods.xRealloc(block, size);
}

static void release(void *block) {
  live_blocks--;
  system_methods.xFree(block);
}

static void install_allocator(void) {
  CHECK(sqlite3_config(SQLITE_CONFIG_GETMALLOC, &system_methods) == SQLITE_OK);
  sqlite3_mem_methods methods = system_methods;
  methods.xMalloc = allocate;
  methods.xRealloc = reallocate;
  methods.xFree = release;
  CHECK(sqlite3_config(SQLITE_CONFIG_MALLOC, &methods) == SQLITE_OK);
  CHECK(sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0) == SQLITE_OK);
  CHECK(sqlite3_config(SQLITE_CONFIG_SINGLETHREAD) == SQLITE_OK);
}

static void arm(sqlite3 *db, int point) {
  (void)db;
  failure.is_armed = true;
  failure.struck = false;
  failure.countdown = point;
}

static bool disarm(sqlite3 *db, int rc) {
  (void)db, (void)rc;
  failure.is_armed = false;
  return failure.struck;
}

/* A load that fails leaves no function behind, since its code may be gone, and can be repeated.
 * SQLite reports any failure of an entry point as SQLITE_ERROR. */
static bool try_load(int point) {
  sqlite3 *db;
  CHECK(sqlite3_open(":memory:", &db) == SQLITE_OK);
  CHECK(sqlite3_enable_load_extension(db, 1) == SQLITE_OK);
  arm(db, point);
  int rc = sqlite3_load_extension(db, bloom_library, NULL, NULL);
  bool struck = disarm(db, rc);
  CHECK(rc == SQLITE_OK || (struck && (rc == SQLITE_ERROR || rc == SQLITE_NOMEM)));
  if (rc == SQLITE_ERROR) {
    CHECK(try_sql(db, "SELECT bloom_build(1)") == SQLITE_ERROR);
    CHECK(try_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index") == SQLITE_ERROR);
  }
  CHECK(rc == SQLITE_OK || sqlite3_load_extension(db, bloom_library, NULL, NULL) == SQLITE_OK);
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index; INSERT INTO x SELECT bloom_build('a')");
  expect_text(db, "1", "SELECT rowid FROM x WHERE bloom_check(filter, 'a') AND bloom_version()");
  close_database(db);
  return struck;
}

int main(void) {
  install_allocator();
  close_database(open_database(":memory:"));
  const long blocks_at_rest = live_blocks;
  const struct fault fault = {SQLITE_NOMEM, arm, disarm, false};
  for (int persists = 0; persists < 2; persists++) {
    failure.persists = persists;
    int point = 0;
    while (try_load(point))
      point++;
    CHECK(point > 50);
    sweep_functions(&fault, "UTF-8");
    sweep_functions(&fault, persists ? "UTF-16le" : "UTF-16be");
    sweep_index_reads(&fault, persists ? "UTF-8" : "UTF-16le");
    sweep_index_writes(&fault, ":memory:", "", 10);
    CHECK(live_blocks == blocks_at_rest);
  }
  return 0;
}
