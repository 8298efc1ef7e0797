/* Forging a set's rows, written from ext/FORMAT.md. */
#ifndef BLOOM_TESTS_FUZZ_SEAL_SET_H
#define BLOOM_TESTS_FUZZ_SEAL_SET_H

#include "support.h"

/* Adds the SQL function forged(data, id, offset, bytes). It writes the bytes over a row's data,
 * which grows if need be, and repairs the checksum. The id is the block's, or 0 for the state.
 * Blocks are sealed for `seed`, or for format 1 if that is NULL. */
void add_set_forger(sqlite3 *db, const uint64_t *seed);

/* Word `index` of what a seed expands to: 0 to 23 are the secret, and 24 is the fingerprint. */
uint64_t word_of_seed(uint64_t seed, uint64_t index);

/* Turns a new set with no seed= or keep= into an empty one of format 1. It replaces forged(). */
void make_set_unseeded(sqlite3 *db, const char *name);

#endif
