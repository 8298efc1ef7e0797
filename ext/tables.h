/* Adding the virtual tables to a connection. */
#ifndef BLOOM_TABLES_H
#define BLOOM_TABLES_H

#include "host/api.h"

BLOOM_LOCAL int bloom_register_tables(sqlite3 *db);

#endif
