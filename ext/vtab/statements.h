/* Statements whose text is made at run time, and queries on the schema. The last few statements are
 * kept prepared. */
#ifndef BLOOM_VTAB_STATEMENTS_H
#define BLOOM_VTAB_STATEMENTS_H

#include "range.h"
#include "shadow.h"

#define BLOOM_KEPT_STATEMENTS 16

/* Starts zeroed, but for the shadow. */
struct bloom_statements {
  struct bloom_shadow *shadow;
  sqlite3_stmt *kept[BLOOM_KEPT_STATEMENTS]; /* the latest first; none is in use */
};

/* Gives a statement for the text, which it frees. Nobody else has it until it is given back. */
BLOOM_LOCAL int bloom_statement_take(struct bloom_statements *statements, sqlite3_str *text,
                                     sqlite3_stmt **statement);
/* The same for a statement that reads a virtual table, which the other refuses. */
BLOOM_LOCAL int bloom_statement_take_virtual(struct bloom_statements *statements, sqlite3_str *text,
                                             sqlite3_stmt **statement);
/* For a statement with INDEXED BY. It gives NULL and no error if SQLite refuses the index, as when
 * this program lacks one of its collations. */
BLOOM_LOCAL int bloom_statement_take_indexed(struct bloom_statements *statements, sqlite3_str *text,
                                             bool reads_virtual, sqlite3_stmt **statement);
BLOOM_LOCAL void bloom_statement_give_back(struct bloom_statements *statements,
                                           sqlite3_stmt *statement);
BLOOM_LOCAL void bloom_statements_free(struct bloom_statements *statements);

/* The first result t."column" that an authorizer has made a NULL of, or -1. SQLite names such a
 * result by its text, as it does any that is not a column. */
BLOOM_LOCAL int bloom_statement_first_hidden(sqlite3_stmt *statement);

/* SQLITE_ROW, SQLITE_DONE, or an error with its reason. */
static inline int bloom_statement_step(struct bloom_shadow *shadow, sqlite3_stmt *statement) {
  int rc = sqlite3_step(statement);
  return rc == SQLITE_ROW || rc == SQLITE_DONE ? rc : bloom_shadow_refused(shadow, rc);
}

/* Sets the first two parameters, where the statement has them. */
static inline void bloom_bind_range(sqlite3_stmt *statement, struct bloom_range ids) {
  int count = sqlite3_bind_parameter_count(statement);
  if (count > 0)
    sqlite3_bind_int64(statement, 1, ids.first);
  if (count > 1)
    sqlite3_bind_int64(statement, 2, ids.last);
}

/* Prepares SQL from sqlite3_mprintf, with a pointer as its parameter, and frees the text. Finalize
 * the statement whatever this returns. */
BLOOM_LOCAL int bloom_prepare_with_pointer(sqlite3 *db, char *sql, void *pointer, const char *type,
                                           sqlite3_stmt **statement);

/* Prepares SQL in that way, and runs it to its end. */
BLOOM_LOCAL int bloom_run_with_pointer(sqlite3 *db, char *sql, void *pointer, const char *type);

/* Runs a query on the schema once, and gives `reader` its first columns as text, with "" for NULL,
 * until that returns an error or SQLITE_DONE. */
#define BLOOM_SCHEMA_FIELDS 7
typedef int bloom_schema_reader(void *data, const char *const *fields);
BLOOM_LOCAL int bloom_ask_schema(struct bloom_shadow *shadow, bloom_schema_reader *reader,
                                 void *data, const char *format, ...);

/* Readers: the first sets a bool, and the second a copy of the first field from sqlite3_malloc. */
BLOOM_LOCAL bloom_schema_reader bloom_note_row, bloom_copy_field;

#endif
