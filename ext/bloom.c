/* The extension's entry point, which adds bloom's functions and virtual tables to a connection. */
#include "register.h"
#include "tables.h"

#if defined(SQLITE_CORE)
#define BLOOM_EXPORT
#elif defined(_WIN32)
#define BLOOM_EXPORT __declspec(dllexport)
#else
#define BLOOM_EXPORT __attribute__((visibility("default")))
#endif

#if !defined(SQLITE_CORE)
#define IS_LOADABLE true
#define HOST_HAS_VIRTUAL_TABLES (sqlite3_api->create_module_v2 != NULL)
#elif defined(SQLITE_OMIT_VIRTUALTABLE)
#define IS_LOADABLE false
#define HOST_HAS_VIRTUAL_TABLES false
#else
#define IS_LOADABLE false
#define HOST_HAS_VIRTUAL_TABLES true
#endif

BLOOM_EXPORT int sqlite3_bloom_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

#if !defined(SQLITE_CORE) && !defined(BLOOM_SINGLE_FILE)
const sqlite3_api_routines *_Atomic sqlite3_api;
#endif

/* Undoes a failed load and reports the error. SQLite then unloads this library, so no function may
 * stay registered. */
static int fail_to_load(sqlite3 *db, struct bloom_registry *registry, int rc, char **error) {
  const char *why = rc == SQLITE_NOMEM ? sqlite3_errstr(rc) : sqlite3_errmsg(db);
  char *message = error ? sqlite3_mprintf("bloom: %s", why) : NULL;
  bool must_stay = registry && !bloom_unregister_functions(db, registry);
  /* SQLite cannot remove functions while a statement runs. Returning an error would unload code
   * that they point to, so report success and log the partial load. */
  if (must_stay && IS_LOADABLE) {
    sqlite3_log(rc, "bloom: only part of it was loaded");
    sqlite3_free(message);
    return SQLITE_OK_LOAD_PERMANENTLY;
  }
  if (error)
    *error = message;
  return rc;
}

int sqlite3_bloom_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  SQLITE_EXTENSION_INIT2(api)
  if (sqlite3_libversion_number() < BLOOM_OLDEST_HOST) {
    if (error)
      *error = sqlite3_mprintf("bloom needs SQLite 3.31 or later, and this is SQLite %s",
                               sqlite3_libversion());
    return SQLITE_ERROR;
  }
  struct bloom_registry *registry = bloom_registry_new();
  if (!registry)
    return fail_to_load(db, NULL, SQLITE_NOMEM, error);
  int rc = bloom_register_functions(db, registry);
  if (rc == SQLITE_OK && HOST_HAS_VIRTUAL_TABLES)
    rc = bloom_register_tables(db);
  if (rc == SQLITE_OK)
    bloom_registry_try_host(db, registry);
  else
    rc = fail_to_load(db, registry, rc, error);
  bloom_registry_release(registry);
  return rc;
}
