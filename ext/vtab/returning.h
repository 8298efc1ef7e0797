/* Refuses INSERT OR IGNORE ... RETURNING on a virtual table. SQLite computes the RETURNING row
 * before it calls xUpdate, so it would also return the rows that the table ignores. */
#ifndef BLOOM_VTAB_RETURNING_H
#define BLOOM_VTAB_RETURNING_H

#include "table.h"

/* The xSavepoint of a table that calls the function below. */
BLOOM_LOCAL int bloom_table_note_statement(sqlite3_vtab *base, int savepoint);

/* For xUpdate, before it writes. An error if the running statement is such an INSERT. `instead` is
 * the SQL that the message recommends, as a format in which each %w is the table's name: two at
 * most. */
BLOOM_LOCAL int bloom_refuse_ignore_with_returning(struct bloom_table *table, const char *instead);

#endif
