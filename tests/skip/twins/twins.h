/* The seeded schemas and writes that twins.c gives to both databases. */
#ifndef BLOOM_TESTS_SKIP_TWINS_H
#define BLOOM_TESTS_SKIP_TWINS_H

#include "../common/skip_tools.h"

#define PICK(seed, choices) ((choices)[random_below(seed, COUNT(choices))])

/* Each result is SQL from sqlite3_mprintf. The schema has the tables t, parents, children and log.
 */
char *random_schema(uint64_t *seed);
char *random_skip_table(uint64_t *seed, const char *name);
char *random_write(uint64_t *seed);

#endif
