/* The SQL functions that look into any of our virtual tables. */
#ifndef BLOOM_HOST_INSPECT_H
#define BLOOM_HOST_INSPECT_H

#include "function.h"

BLOOM_LOCAL bloom_call bloom_sql_index_check;

#endif
