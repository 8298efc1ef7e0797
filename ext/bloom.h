/* bloom: Bloom filters for SQLite.
 *
 * To link it into a program, compile it with -DSQLITE_CORE and, before opening a database, call
 *
 *     sqlite3_auto_extension((void (*)(void))sqlite3_bloom_init);
 */
#ifndef BLOOM_H
#define BLOOM_H

#include <sqlite3.h>

#define BLOOM_VERSION "1.3.0"

#ifdef __cplusplus
extern "C" {
#endif

/* Adds bloom to one connection. With SQLITE_CORE, `error` and `api` may be NULL. */
int sqlite3_bloom_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

#ifdef __cplusplus
}
#endif

#endif
