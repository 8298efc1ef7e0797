#include "host_routines.h"

#include <dlfcn.h>
#include <stddef.h>

sqlite3_api_routines host_routines;
int static_results;

static int copy_routines(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  (void)db, (void)error;
  /* An old host's table is shorter than the header's. This is the last routine of SQLite 3.31. */
  memcpy(&host_routines, api,
         offsetof(sqlite3_api_routines, filename_wal) + sizeof api->filename_wal);
  return SQLITE_OK;
}

static void count_result(sqlite3_context *context, const void *blob, sqlite3_uint64 size,
                         void (*destroy)(void *)) {
  static_results += destroy == SQLITE_STATIC;
  sqlite3_result_blob64(context, blob, size, destroy);
}

extension_init *open_library(void) {
  sqlite3_auto_extension((void (*)(void))copy_routines);
  close_database(open_database(":memory:"));
  sqlite3_reset_auto_extension();
  host_routines.result_blob64 = count_result;

  void *library = dlopen("./bloom.so", RTLD_NOW);
  library = library ? library : dlopen("./bloom.dylib", RTLD_NOW);
  CHECK(library);
  extension_init *init;
  *(void **)&init = dlsym(library, "sqlite3_bloom_init");
  CHECK(init);
  return init;
}
