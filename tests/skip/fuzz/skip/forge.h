/* Damaging the tables of a skip table named s, and sealing the damage in. */
#ifndef BLOOM_TESTS_FUZZ_SKIP_FORGE_H
#define BLOOM_TESTS_FUZZ_SKIP_FORGE_H

#include "fuzz/input.h"

/* Adds SQL functions, and a bloom_index named x and a table named forged, in which stores are
 * forged. */
void set_up_forging(sqlite3 *db);

/* Makes one change, and usually repairs the checksums over it. */
void forge_skip_table(struct input *input, sqlite3 *db);

#endif
