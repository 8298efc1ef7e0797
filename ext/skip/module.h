/* Adding bloom_skip to a connection. */
#ifndef BLOOM_SKIP_MODULE_H
#define BLOOM_SKIP_MODULE_H

#include "../vtab/value_table.h"

BLOOM_LOCAL int bloom_register_skip(sqlite3 *db);

/* Overloads char(), through which the triggers ask for upkeep. Do this last of all: if the overload
 * were removed again, SQLite would not go back to its own function. */
BLOOM_LOCAL int bloom_register_upkeep(sqlite3 *db);

#endif
