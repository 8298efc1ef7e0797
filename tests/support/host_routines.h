/* Loading the extension through a copy of SQLite's routines, which a test can change to play
 * another host. Include this first. */
#ifndef BLOOM_TESTS_HOST_ROUTINES_H
#define BLOOM_TESTS_HOST_ROUTINES_H

#define SQLITE_CORE /* for the table of routines, without the macros that call through it */
#include "support.h"

#include <sqlite3ext.h>

typedef int extension_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

extern sqlite3_api_routines host_routines;
extern int static_results; /* counts the BLOBs returned as SQLITE_STATIC, which are the pinned */

/* Fills host_routines, and gives the extension's entry point. */
extension_init *open_library(void);

#endif
