/* The SQL functions that look into any of our virtual tables.
 *
 * They reach a table by calling it, as in `SELECT 1 FROM x(?)`, with a pointer to their request
 * bound to the parameter. So the work is done by the table that the name means now, inside a
 * statement, which gives it one snapshot. */
#ifndef BLOOM_VTAB_INSPECT_H
#define BLOOM_VTAB_INSPECT_H

#include "../host/function.h"

/* bloom_index_check(table [, schema]) and bloom_table_info(table [, schema]) */
BLOOM_LOCAL bloom_call bloom_sql_index_check, bloom_sql_table_info;

/* xFilter starts with this. True when it has served a request, and the cursor has no rows. */
BLOOM_LOCAL bool bloom_table_answer_request(sqlite3_vtab *base, int argc, sqlite3_value **argv);

/* SQLITE_OK only if the table itself says that it belongs to this module of ours. */
BLOOM_LOCAL int bloom_expect_table_kind(sqlite3 *db, const char *schema, const char *name,
                                        const char *kind);

#endif
