/* Includes SQLite's API. The "host" is the SQLite that bloom runs in. A loadable build calls it
 * through a table of routines, which the host passes in when it loads bloom. */
#ifndef BLOOM_HOST_API_H
#define BLOOM_HOST_API_H

#include "../core/base.h"

#include <sqlite3ext.h>

#define BLOOM_OLDEST_HOST 3031000

#if SQLITE_VERSION_NUMBER < BLOOM_OLDEST_HOST
#error "bloom needs the headers of SQLite 3.31 or later"
#endif

/* The pointer to that table. SQLITE_EXTENSION_INIT1 would declare it too, but this one is atomic:
 * each load stores it again, possibly while other threads are calling through it. */
#if defined(SQLITE_CORE)
/* A static build calls SQLite directly. */
#elif defined(BLOOM_SINGLE_FILE)
static const sqlite3_api_routines *_Atomic sqlite3_api;
#elif defined(_WIN32)
extern const sqlite3_api_routines *_Atomic sqlite3_api;
#else
__attribute__((visibility("hidden"))) extern const sqlite3_api_routines *_Atomic sqlite3_api;
#endif

/* A SQLite without virtual tables lacks these routines. bloom never calls them then, and weak
 * symbols let it link. */
#if defined(SQLITE_CORE) && defined(SQLITE_OMIT_VIRTUALTABLE)
#pragma weak sqlite3_create_module
#pragma weak sqlite3_create_module_v2
#pragma weak sqlite3_declare_vtab
#pragma weak sqlite3_vtab_collation
#pragma weak sqlite3_vtab_config
#pragma weak sqlite3_vtab_distinct
#pragma weak sqlite3_vtab_in
#pragma weak sqlite3_vtab_in_first
#pragma weak sqlite3_vtab_in_next
#pragma weak sqlite3_vtab_nochange
#pragma weak sqlite3_vtab_on_conflict
#pragma weak sqlite3_vtab_rhs_value
#endif

#endif
