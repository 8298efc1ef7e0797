/* Every allocation fails in turn, once and from then on. */
#include "fault.h"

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
  CHECK(sqlite3_shutdown() == SQLITE_OK);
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

void with_failing_allocations(void (*sweep)(const struct fault *)) {
  if (!system_methods.xMalloc)
    install_allocator();
  close_database(open_database(":memory:"));
  const long blocks_at_rest = live_blocks;
  for (int persists = 0; persists < 2; persists++) {
    failure.persists = persists;
    sweep(&(struct fault){SQLITE_NOMEM, arm, disarm, false, persists ? "UTF-8" : "UTF-16le"});
    CHECK(live_blocks == blocks_at_rest);
  }
}
