/* Spill buffers in a temporary file, while memory or the file fails. A search needs megabytes of
 * results before it uses one, which is too slow to sweep, so this calls them directly. */
#define SQLITE_CORE
#include "faults/fault.h"

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "../../ext/stripes/spill_buffer.c"
#include "../../ext/vtab/shadow.c"
#include "../../ext/vtab/spill.c"
/* NOLINTEND(bugprone-suspicious-include) */

#define SPILL_BUFFERS 2
#define READ_EARLY 5

/* Reads within a block, across one, past one, and of several chunks of the file. */
static const size_t pieces[] = {8, 16, 240, 8, 255, 256, 8, 150000, 100, 300, 8, 8};

static uint8_t byte_at(int spill_buffer, size_t at) {
  return (uint8_t)(at % 251 + (size_t)spill_buffer);
}

static int read_piece(struct bloom_buffer_budget *buffer_budget,
                      struct bloom_spill_buffer *spill_buffers, int which, size_t from, size_t size,
                      bool skips) {
  static uint8_t bytes[150000];
  int rc =
      bloom_spill_buffer_read(buffer_budget, &spill_buffers[which], skips ? NULL : bytes, size);
  for (size_t i = 0; i < size && rc == SQLITE_OK && !skips; i++)
    CHECK(bytes[i] == byte_at(which, from + i));
  return rc;
}

static int write_spill_buffers(struct bloom_buffer_budget *buffer_budget,
                               struct bloom_spill_buffer *spill_buffers) {
  size_t size = READ_EARLY;
  for (size_t i = 0; i < COUNT(pieces); i++)
    size += pieces[i];
  int rc = SQLITE_OK;
  for (int which = 0; which < SPILL_BUFFERS && rc == SQLITE_OK; which++) {
    rc = bloom_spill_buffer_make(buffer_budget, &spill_buffers[which], size);
    for (size_t at = 0; at < size && rc == SQLITE_OK; at++)
      spill_buffers[which].bytes[at] = byte_at(which, at);
    if (rc == SQLITE_OK)
      rc = read_piece(buffer_budget, spill_buffers, which, 0, READ_EARLY, false);
    if (rc == SQLITE_OK)
      rc = bloom_spill_buffer_spill(buffer_budget, &spill_buffers[which]);
  }
  return rc;
}

/* The spill buffers take turns, and the second skips every third piece. */
static int use_spill_buffers(sqlite3 *db) {
  struct bloom_shadow shadow = {.db = db};
  struct bloom_spill spill = {.shadow = &shadow};
  struct bloom_buffer_budget buffer_budget = {.spill = &spill};
  struct bloom_spill_buffer spill_buffers[SPILL_BUFFERS] = {{0}};
  int rc = write_spill_buffers(&buffer_budget, spill_buffers);
  CHECK(rc != SQLITE_OK || buffer_budget.held == 0);
  for (size_t i = 0, at = READ_EARLY; i < COUNT(pieces); at += pieces[i++]) {
    for (int which = 0; which < SPILL_BUFFERS && rc == SQLITE_OK; which++)
      rc =
          read_piece(&buffer_budget, spill_buffers, which, at, pieces[i], which == 1 && i % 3 == 0);
  }
  for (int which = 0; which < SPILL_BUFFERS; which++) {
    CHECK(rc != SQLITE_OK || bloom_spill_buffer_is_empty(&spill_buffers[which]));
    bloom_spill_buffer_free(&buffer_budget, &spill_buffers[which]);
  }
  bloom_spill_close(&spill);
  CHECK(buffer_budget.held == 0 && (rc == SQLITE_OK || rc == SQLITE_NOMEM || shadow.why.text[0]));
  return rc;
}

static void sweep_spill_buffers(const struct fault *fault) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "PRAGMA temp_store = FILE");
  int failures = 0;
  bool struck = true;
  for (int point = 0; struck; point++) {
    fault->arm(db, point);
    int rc = use_spill_buffers(db);
    struck = fault->disarm(db, rc);
    if (rc != SQLITE_OK && !(struck && rc == fault->code))
      die("a fault at point %d gave %d", point, rc);
    failures += rc != SQLITE_OK;
  }
  CHECK(failures > 0);
  close_database(db);
}

/* A VFS whose temporary file fails at one call. */
static sqlite3_vfs *usual_vfs;
static const sqlite3_io_methods *usual_methods;
static int calls_left = -1, open_files;

static bool call_fails(void) {
  return calls_left >= 0 && calls_left-- == 0;
}

static int read_file(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset) {
  return call_fails() ? SQLITE_IOERR : usual_methods->xRead(file, bytes, size, offset);
}

static int write_file(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
  return call_fails() ? SQLITE_IOERR : usual_methods->xWrite(file, bytes, size, offset);
}

static int close_file(sqlite3_file *file) {
  open_files--;
  return usual_methods->xClose(file);
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *opened) {
  static sqlite3_io_methods methods;
  (void)vfs;
  int rc = usual_vfs->xOpen(usual_vfs, name, file, flags, opened);
  CHECK(rc == SQLITE_OK && !name);
  usual_methods = file->pMethods;
  methods = (sqlite3_io_methods){1, close_file, read_file, .xWrite = write_file};
  file->pMethods = &methods;
  open_files++;
  return call_fails() ? SQLITE_IOERR : rc;
}

static void arm_file(sqlite3 *db, int point) {
  (void)db;
  calls_left = point;
}

static bool disarm_file(sqlite3 *db, int rc) {
  (void)db;
  CHECK(open_files == 0 && (calls_left < 0) == (rc != SQLITE_OK));
  return calls_left < 0;
}

int main(void) {
  with_failing_allocations(sweep_spill_buffers);

  static sqlite3_vfs vfs;
  usual_vfs = sqlite3_vfs_find(NULL);
  vfs = *usual_vfs;
  vfs.zName = "failing";
  vfs.xOpen = open_file;
  CHECK(sqlite3_vfs_register(&vfs, 1) == SQLITE_OK);
  sweep_spill_buffers(
      &(struct fault){.code = SQLITE_IOERR, .arm = arm_file, .disarm = disarm_file});
  return 0;
}
