/* Repairing the checksums in the shadow tables of an index named x, whatever they hold. */
#ifndef BLOOM_TESTS_FUZZ_SEAL_INDEX_H
#define BLOOM_TESTS_FUZZ_SEAL_INDEX_H

#include "support.h"

/* Adds the SQL functions that the repairs need, and these two for doing damage:
 *
 *   patch(blob, at, w, value)   writes an integer of 2^w bytes; `at` counts around the end
 *   resize(blob, size)          cuts the BLOB, or repeats it */
void add_sealing_functions(sqlite3 *db);

/* Statements to run in order, as each checksum covers those before it. */
#define INDEX_REPAIRS 8
extern const char *const index_repairs[INDEX_REPAIRS];

#endif
