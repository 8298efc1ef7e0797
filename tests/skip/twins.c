/* A database with skip tables behaves like its twin that has none: in seeded writes, also those
 * that fail or that read their own table, and in backups.
 *
 * `twins FIRST COUNT` tries other seeds. With TWINS_TRACE set, it prints the SQL that the twin with
 * skip tables runs. */
#include "twins/twins.h"

#include <stdarg.h>

enum { SEEDS = 15 };

static int current_seed;
static bool is_tracing;

static void name_failed_seed(void) {
  if (current_seed)
    fprintf(stderr, "with seed %d\n", current_seed);
}

void note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  if (is_tracing)
    fprintf(stderr, "%s\n", text);
  sqlite3_free(text);
}

sqlite3 *open_twin(const char *path, bool has_bloom) {
  if (has_bloom)
    return without_syncs(open_database(path));
  sqlite3 *db;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI;
  CHECK(sqlite3_open_v2(path, &db, flags, NULL) == SQLITE_OK);
  return without_syncs(db);
}

void expect_every_row_found(sqlite3 *db) {
  expect_text(db, "",
              "SELECT rowid FROM t WHERE rowid NOT IN (SELECT rowid FROM x WHERE k IS t.k)");
}

int main(int argc, char **argv) {
  int first = argc > 2 ? (int)strtol(argv[1], NULL, 10) : 1;
  int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : SEEDS;
  is_tracing = getenv("TWINS_TRACE") != NULL;
  CHECK(atexit(name_failed_seed) == 0);
  for (current_seed = first; current_seed < first + count; current_seed++) {
    compare_writes((uint64_t)current_seed);
    compare_backups((uint64_t)current_seed);
  }
  current_seed = 0;
  return 0;
}
