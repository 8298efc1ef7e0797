/* Damaging the shadow tables of an index named x, and sealing the damage in. */
#ifndef BLOOM_TESTS_FUZZ_FORGE_INDEX_H
#define BLOOM_TESTS_FUZZ_FORGE_INDEX_H

#include "fuzz/input.h"

/* Makes one change, and then repairs the checksums over it: usually all of them. The connection
 * needs add_sealing_functions. */
void forge_index(struct input *input, sqlite3 *db);

#endif
