/* Copies a database as the shell's .dump does, which gives new rowids to a table that has no
 * INTEGER PRIMARY KEY, and puts the copy in its place. */
#include "model.h"

/* Text is written as its bytes, because binding it would drop a byte order mark at its start. */
static const char *value_or_parameter(sqlite3_stmt *row, int column) {
  if (sqlite3_column_type(row, column) != SQLITE_TEXT)
    return text("?%d", column + 1);
  const void *bytes = sqlite3_column_blob(row, column);
  return text_literal(bytes, sqlite3_column_bytes(row, column));
}

static void copy_rows(sqlite3 *from, sqlite3 *to, const char *table) {
  char *columns =
      query_text(from, "SELECT printf('\"%%w\"', name) FROM pragma_table_info(%Q)", table);
  sqlite3_stmt *row = prepare(from, "SELECT %s FROM \"%w\" ORDER BY _rowid_", columns, table);
  while (sqlite3_step(row) == SQLITE_ROW) {
    sqlite3_str *values = sqlite3_str_new(NULL);
    for (int i = 0; i < sqlite3_column_count(row); i++)
      sqlite3_str_appendf(values, "%s%s", i > 0 ? ", " : "", value_or_parameter(row, i));
    sqlite3_stmt *insert = prepare(to, "INSERT INTO \"%w\"(%s) VALUES (%z)", table, columns,
                                   sqlite3_str_finish(values));
    for (int i = 0; i < sqlite3_bind_parameter_count(insert); i++)
      sqlite3_bind_value(insert, i + 1, sqlite3_column_value(row, i));
    CHECK(sqlite3_step(insert) == SQLITE_DONE && sqlite3_finalize(insert) == SQLITE_OK);
  }
  CHECK(sqlite3_finalize(row) == SQLITE_OK);
  sqlite3_free(columns);
}

void copy_database_by_dump(sqlite3 *db) {
  sqlite3 *copy = open_plain_database();
  sqlite3_db_config(copy, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
  run_sql(copy, "PRAGMA foreign_keys = OFF; PRAGMA writable_schema = ON");
  sqlite3_stmt *objects = prepare(
      db, "SELECT name, sql, type = 'table', rootpage FROM sqlite_master WHERE sql NOT NULL "
          "AND name <> 'sqlite_sequence' ORDER BY type <> 'table', rowid");
  while (sqlite3_step(objects) == SQLITE_ROW) {
    const char *name = (const char *)sqlite3_column_text(objects, 0);
    const char *sql = (const char *)sqlite3_column_text(objects, 1);
    bool is_table = sqlite3_column_int(objects, 2), is_stored = sqlite3_column_int(objects, 3);
    if (is_table && !is_stored)
      run_sql(copy, "INSERT INTO sqlite_master VALUES ('table', %Q, %Q, 0, %Q)", name, name, sql);
    else
      run_sql(copy, "%s", sql);
    if (is_table && is_stored)
      copy_rows(db, copy, name);
  }
  CHECK(sqlite3_finalize(objects) == SQLITE_OK);
  sqlite3_backup *backup = sqlite3_backup_init(db, "main", copy, "main");
  CHECK(backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE);
  CHECK(sqlite3_backup_finish(backup) == SQLITE_OK);
  close_database(copy);
}
