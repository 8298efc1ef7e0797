/* The database that faults are tried on. */
#ifndef BLOOM_TESTS_FAULTS_SAMPLE_H
#define BLOOM_TESTS_FAULTS_SAMPLE_H

#include "support.h"

/* Has a table t(i, k) of 200 keys of every type, a table parts(f) of filters of one shape, and an
 * index x. That has rows 1 to 15, in a group of eight and seven groups that the next row will
 * merge, each with its rowid and 'all' in a filter for about `keys` keys. */
sqlite3 *open_sample(const char *encoding, const char *setup, int keys);

#endif
