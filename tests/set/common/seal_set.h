/* Forging a set's rows, for the damage test and the fuzzer. */
#ifndef BLOOM_TESTS_FUZZ_SEAL_SET_H
#define BLOOM_TESTS_FUZZ_SEAL_SET_H

#include "support.h"

/* Adds the SQL function forged(data, id, offset, bytes). It writes the bytes over a row's data,
 * which grows if need be, and repairs the checksum. The id is the block's, or 0 for the state. */
void add_set_forger(sqlite3 *db);

#endif
