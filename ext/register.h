/* Adding the SQL functions to a connection, and taking them away again. */
#ifndef BLOOM_REGISTER_H
#define BLOOM_REGISTER_H

#include "host/api.h"

/* What the functions share on one connection. It lasts until it is released and SQLite has dropped
 * them all. NULL if memory ran out. */
BLOOM_LOCAL struct bloom_registry *bloom_registry_new(void);
BLOOM_LOCAL void bloom_registry_release(struct bloom_registry *registry);

BLOOM_LOCAL int bloom_register_functions(sqlite3 *db, struct bloom_registry *registry);

/* Runs the pinning trial. Call it last: from SQLite 3.52 it reads the schema, and SQLite then marks
 * the shadow tables of only those modules that it already has. */
BLOOM_LOCAL void bloom_registry_try_host(sqlite3 *db, struct bloom_registry *registry);

/* False if SQLite keeps any, as it does while a statement runs. */
BLOOM_LOCAL bool bloom_unregister_functions(sqlite3 *db, struct bloom_registry *registry);

#endif
