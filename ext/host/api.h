/* SQLite's API, reached through the table of routines that the host hands us at load. */
#ifndef BLOOM_HOST_API_H
#define BLOOM_HOST_API_H

#include "../core/base.h"

#include <sqlite3ext.h>

#define BLOOM_OLDEST_HOST 3031000

#if SQLITE_VERSION_NUMBER < BLOOM_OLDEST_HOST
#error "bloom needs the headers of SQLite 3.31 or later"
#endif

/* What SQLITE_EXTENSION_INIT1 would declare, but atomic: each load stores it again, possibly
 * while other threads are calling through it. */
#if defined(SQLITE_CORE)
/* Linked into the host, we call it directly. */
#elif defined(BLOOM_SINGLE_FILE)
static const sqlite3_api_routines *_Atomic sqlite3_api;
#elif defined(_WIN32)
extern const sqlite3_api_routines *_Atomic sqlite3_api;
#else
__attribute__((visibility("hidden"))) extern const sqlite3_api_routines *_Atomic sqlite3_api;
#endif

/* Linked into a host without virtual tables, ours are never registered, but must still link. */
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
