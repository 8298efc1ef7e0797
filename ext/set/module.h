/* The bloom_set virtual table. */
#ifndef BLOOM_SET_MODULE_H
#define BLOOM_SET_MODULE_H

#include "../host/api.h"

BLOOM_LOCAL int bloom_register_set(sqlite3 *db);

#endif
