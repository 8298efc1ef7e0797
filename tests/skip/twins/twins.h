/* What the comparisons of twin databases share. */
#ifndef BLOOM_TESTS_SKIP_TWINS_H
#define BLOOM_TESTS_SKIP_TWINS_H

#include "../common/skip_tools.h"

#define PICK(seed, choices) ((choices)[random_below(seed, COUNT(choices))])

/* Each has a table t. In the second, x is a skip table on it that lists the column k. */
#define PLAIN_FILE "plain.db"
#define SKIPPED_FILE "skipped.db"

/* twins.c */
sqlite3 *open_twin(const char *path, bool has_bloom);
void expect_every_row_found(sqlite3 *db);
/* Prints a line of the trace, from a format for sqlite3_mprintf. */
void note(const char *format, ...);

/* writes.c and backups.c: each makes a pair of twins, and ends the program at a difference. */
void compare_writes(uint64_t seed);
void compare_backups(uint64_t seed);

/* generate.c: each result is SQL from sqlite3_mprintf. The schema has the tables t, parents,
 * children and log. */
char *random_schema(uint64_t *seed);
char *random_skip_table(uint64_t *seed, const char *name);
char *random_temp_triggers(uint64_t *seed);
/* Where the write reads t in a subquery, it may name `source` in its place. */
char *random_write(uint64_t *seed, const char *source);

#endif
