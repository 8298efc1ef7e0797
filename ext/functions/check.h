/* Declares bloom_check. It has a header of its own because bloom_index overloads it. */
#ifndef BLOOM_FUNCTIONS_CHECK_H
#define BLOOM_FUNCTIONS_CHECK_H

#include "../host/function.h"

BLOOM_LOCAL bloom_call bloom_sql_check;

#endif
