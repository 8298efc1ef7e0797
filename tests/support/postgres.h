/* Runs a script on a PostgreSQL server that lasts only for that script. The working directory must
 * be the project's root. */
#ifndef BLOOM_TESTS_POSTGRES_H
#define BLOOM_TESTS_POSTGRES_H

#include "support.h"

/* An empty temporary file, for the psql script. */
FILE *new_postgres_script(void);

/* Adds a COPY of a query's rows, an id and a text, into a PostgreSQL table. Finalizes the query. */
void copy_to_postgres(FILE *script, const char *table, sqlite3_stmt *rows);

/* Runs the script and closes it. Returns a temporary file of what it printed, a row on each line.
 */
FILE *run_postgres_script(FILE *script);

#endif
