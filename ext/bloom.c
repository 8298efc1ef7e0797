/* The entry point. */
#include "register.h"
#include "tables.h"

#if defined(SQLITE_CORE)
#define BLOOM_EXPORT
#elif defined(_WIN32)
#define BLOOM_EXPORT __declspec(dllexport)
#else
#define BLOOM_EXPORT __attribute__((visibility("default")))
#endif

BLOOM_EXPORT int sqlite3_bloom_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

#if !defined(SQLITE_CORE) && !defined(BLOOM_SINGLE_FILE)
const sqlite3_api_routines *_Atomic sqlite3_api;
#endif

int sqlite3_bloom_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  SQLITE_EXTENSION_INIT2(api)
  if (sqlite3_libversion_number() < BLOOM_OLDEST_HOST) {
    if (error)
      *error = sqlite3_mprintf("bloom needs SQLite 3.31 or later, and this is SQLite %s",
                               sqlite3_libversion());
    return SQLITE_ERROR;
  }
  int rc = bloom_register_functions(db);
  if (rc == SQLITE_OK)
    rc = bloom_register_tables(db);
  if (rc != SQLITE_OK) {
    if (error)
      *error = sqlite3_mprintf("bloom: %s",
                               rc == SQLITE_NOMEM ? sqlite3_errstr(rc) : sqlite3_errmsg(db));
    bloom_unregister_functions(db); /* SQLite is about to unload their code */
  }
  return rc;
}
