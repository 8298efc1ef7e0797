/* What can be done to a set. Each operation leaves the shadow tables consistent, and returns a
 * SQLite result code with its reason in the shadow. */
#ifndef BLOOM_SET_SET_H
#define BLOOM_SET_SET_H

#include "store.h"

/* set.c */

/* Writes an empty set into tables that have no rows. */
BLOOM_LOCAL int bloom_set_start(struct bloom_key_set *set,
                                const struct bloom_set_settings *settings);

/* As in a table, NULL equals nothing: it is never found, and adding it stores nothing. */
BLOOM_LOCAL int bloom_set_find(struct bloom_key_set *set, const struct bloom_value *key,
                               bool *found, uint64_t *hash);
/* Makes the current generation pass the key. `found` says whether any generation did before. */
BLOOM_LOCAL int bloom_set_add(struct bloom_key_set *set, const struct bloom_value *key,
                              bool *found);

/* rotate.c: starts a new generation and forgets the oldest. An error for a set with no window. */
BLOOM_LOCAL int bloom_set_rotate(struct bloom_key_set *set);

/* integrity.c: reads every row. SQLITE_CORRUPT_VTAB gives the first damage found. Without
 * `decodes_runs` it is faster, and misses only a run that is out of order under a right checksum.
 */
BLOOM_LOCAL int bloom_set_check_integrity(struct bloom_key_set *set, bool decodes_runs);

#endif
