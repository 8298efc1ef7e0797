/* A small cache of prepared statements, found by their text. */
#include "statements.h"

#include <stdarg.h>

static int prepare_text(struct bloom_shadow *shadow, const char *sql, unsigned flags,
                        sqlite3_stmt **statement) {
  int rc = sqlite3_prepare_v3(shadow->db, sql, -1, flags, statement, NULL);
  return rc == SQLITE_OK ? rc : bloom_shadow_refused(shadow, rc);
}

static int take_statement(struct bloom_statements *statements, sqlite3_str *text, unsigned flags,
                          sqlite3_stmt **statement) {
  sqlite3_stmt **kept = statements->kept;
  char *sql = sqlite3_str_finish(text);
  *statement = NULL;
  if (!sql)
    return SQLITE_NOMEM;
  if (statements->shadow->was_refused) {
    bloom_statements_free(statements);
    memset(kept, 0, sizeof statements->kept);
    statements->shadow->was_refused = false;
  }
  for (int i = 0; i < BLOOM_KEPT_STATEMENTS && !*statement; i++) {
    if (kept[i] && strcmp(sqlite3_sql(kept[i]), sql) == 0) {
      *statement = kept[i];
      kept[i] = NULL;
    }
  }
  int rc = *statement ? SQLITE_OK
                      : prepare_text(statements->shadow, sql, SQLITE_PREPARE_PERSISTENT | flags,
                                     statement);
  sqlite3_free(sql);
  return rc;
}

/* NO_VTAB: a view in the base table's place must not call back into us. */
int bloom_statement_take(struct bloom_statements *statements, sqlite3_str *text,
                         sqlite3_stmt **statement) {
  return take_statement(statements, text, SQLITE_PREPARE_NO_VTAB, statement);
}

int bloom_statement_take_virtual(struct bloom_statements *statements, sqlite3_str *text,
                                 sqlite3_stmt **statement) {
  return take_statement(statements, text, 0, statement);
}

int bloom_statement_take_indexed(struct bloom_statements *statements, sqlite3_str *text,
                                 bool reads_virtual, sqlite3_stmt **statement) {
  int rc = take_statement(statements, text, reads_virtual ? 0 : SQLITE_PREPARE_NO_VTAB, statement);
  if (rc == SQLITE_ERROR)
    statements->shadow->why.text[0] = '\0';
  return rc == SQLITE_ERROR ? SQLITE_OK : rc;
}

int bloom_statement_first_hidden(sqlite3_stmt *statement) {
  for (int i = 0, count = sqlite3_column_count(statement); i < count; i++) {
    const char *name = sqlite3_column_name(statement, i);
    if (name && strncmp(name, "t.\"", 3) == 0)
      return i;
  }
  return -1;
}

/* Taking an authorizer away does not make SQLite prepare a statement again. */
void bloom_statement_give_back(struct bloom_statements *statements, sqlite3_stmt *statement) {
  if (!statement)
    return;
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  bool is_kept = bloom_statement_first_hidden(statement) < 0;
  for (int i = 0; is_kept && i < BLOOM_KEPT_STATEMENTS && statement; i++) {
    sqlite3_stmt *older = statements->kept[i];
    statements->kept[i] = statement;
    statement = older;
  }
  sqlite3_finalize(statement);
}

void bloom_statements_free(struct bloom_statements *statements) {
  for (int i = 0; i < BLOOM_KEPT_STATEMENTS; i++)
    sqlite3_finalize(statements->kept[i]);
}

/* An authorizer that ignores a SELECT leaves it without parameters. */
int bloom_prepare_with_pointer(sqlite3 *db, char *sql, void *pointer, const char *type,
                               sqlite3_stmt **statement) {
  *statement = NULL;
  int rc = sql ? sqlite3_prepare_v2(db, sql, -1, statement, NULL) : SQLITE_NOMEM;
  sqlite3_free(sql);
  if (rc == SQLITE_OK && sqlite3_bind_parameter_count(*statement) > 0)
    rc = sqlite3_bind_pointer(*statement, 1, pointer, type, NULL);
  return rc;
}

int bloom_run_with_pointer(sqlite3 *db, char *sql, void *pointer, const char *type) {
  sqlite3_stmt *statement;
  int rc = bloom_prepare_with_pointer(db, sql, pointer, type, &statement);
  while (rc == SQLITE_OK || rc == SQLITE_ROW)
    rc = sqlite3_step(statement);
  sqlite3_finalize(statement);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static int read_fields(sqlite3_stmt *statement, bloom_schema_reader *reader, void *data) {
  const char *fields[BLOOM_SCHEMA_FIELDS];
  for (int i = 0; i < BLOOM_SCHEMA_FIELDS; i++) {
    bool is_null =
        i >= sqlite3_column_count(statement) || sqlite3_column_type(statement, i) == SQLITE_NULL;
    fields[i] = is_null ? "" : (const char *)sqlite3_column_text(statement, i);
    if (!fields[i])
      return SQLITE_NOMEM;
  }
  return reader(data, fields);
}

int bloom_ask_schema(struct bloom_shadow *shadow, bloom_schema_reader *reader, void *data,
                     const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  sqlite3_stmt *statement = NULL;
  int rc = sql ? prepare_text(shadow, sql, 0, &statement) : SQLITE_NOMEM;
  while (rc == SQLITE_OK && (rc = bloom_statement_step(shadow, statement)) == SQLITE_ROW)
    rc = read_fields(statement, reader, data);
  if (rc == SQLITE_AUTH)
    bloom_shadow_fail(shadow, rc, "the authorizer must allow %!.120s", sql);
  sqlite3_finalize(statement);
  sqlite3_free(sql);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

int bloom_note_row(void *data, const char *const *fields) {
  (void)fields;
  *(bool *)data = true;
  return SQLITE_OK;
}

int bloom_copy_field(void *data, const char *const *fields) {
  char **copy = data;
  sqlite3_free(*copy);
  *copy = sqlite3_mprintf("%s", fields[0]);
  return *copy ? SQLITE_OK : SQLITE_NOMEM;
}
