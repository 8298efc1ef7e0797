/* The write statements that a connection is running. SQLite tells a virtual table nothing about the
 * statement that uses it, so the table that a statement writes is read from its grammar: it is the
 * name after INTO or UPDATE. */
#ifndef BLOOM_VTAB_RUNNING_H
#define BLOOM_VTAB_RUNNING_H

#include "../host/api.h"

enum bloom_write_form {
  BLOOM_INSERT_OR_UPDATE,
  BLOOM_INSERT_OF_SEVERAL /* an INSERT with a FROM, a UNION or several rows of VALUES, and no
                             RETURNING */
};

/* True if a statement, or one in a trigger's body, may write this table. */
BLOOM_LOCAL bool bloom_sql_writes(const char *sql, const char *schema, const char *table,
                                  enum bloom_write_form form);

BLOOM_LOCAL int bloom_count_running_statements(sqlite3 *db);
BLOOM_LOCAL int bloom_count_running_writes(sqlite3 *db);
BLOOM_LOCAL int bloom_count_running_writes_to(sqlite3 *db, const char *schema, const char *table,
                                              enum bloom_write_form form);

/* True if the only running write is an INSERT that replaces no row, and cannot give its first row
 * before it has searched this table, since the table is in an inner join of its one SELECT.
 * `replaces` says what the INSERT does if it has no conflict clause. */
BLOOM_LOCAL bool bloom_running_insert_starts_from(sqlite3 *db, const char *table, bool replaces);

#endif
