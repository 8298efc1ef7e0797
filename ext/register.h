/* Adding the SQL functions to a connection, and taking them away again. */
#ifndef BLOOM_REGISTER_H
#define BLOOM_REGISTER_H

#include "host/api.h"

/* Creates the state that the functions share on one connection, or returns NULL if memory ran out.
 * It is freed once the caller has released it and SQLite has dropped every function. */
BLOOM_LOCAL struct bloom_registry *bloom_registry_new(void);
BLOOM_LOCAL void bloom_registry_release(struct bloom_registry *registry);

BLOOM_LOCAL int bloom_register_functions(sqlite3 *db, struct bloom_registry *registry);

/* Tests whether this SQLite supports pinning (see functions/pin.h). Call it after registering the
 * modules: from SQLite 3.52 the test's query loads the schema, and SQLite recognises shadow tables
 * only for the modules that it has by then. */
BLOOM_LOCAL void bloom_registry_try_host(sqlite3 *db, struct bloom_registry *registry);

/* Removes the functions. Returns false if any is left, which happens while a statement runs. */
BLOOM_LOCAL bool bloom_unregister_functions(sqlite3 *db, struct bloom_registry *registry);

#endif
