/* Adding the SQL functions to a connection, and taking them away again. */
#ifndef BLOOM_REGISTER_H
#define BLOOM_REGISTER_H

#include "host/api.h"

BLOOM_LOCAL int bloom_register_functions(sqlite3 *db);
BLOOM_LOCAL void bloom_unregister_functions(sqlite3 *db);

#endif
