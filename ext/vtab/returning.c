/* Finds out whether the INSERT that calls xUpdate has a RETURNING clause. No routine of SQLite says
 * so, and tests/set/returning_gives_only_new_keys.c pins each step of this on every host. */
#include "returning.h"

#include "tokens.h"

/* SQLite calls xBegin or xSavepoint at the start of each statement that it may have to undo, and
 * any with RETURNING is one. So the connection's statements are searched once for such a statement,
 * not for each of its rows, and not for a one-row INSERT in the middle of a transaction. */
int bloom_table_note_statement(sqlite3_vtab *base, int savepoint) {
  (void)savepoint;
  ((struct bloom_table *)base)->has_checked_statement = false;
  return SQLITE_OK;
}

/* A write that is paused at one of its rows has done all its writing. PRAGMA count_changes gives
 * every write a column, under a name of its own. */
static bool is_running_write_with_returning(sqlite3_stmt *statement) {
  if (!sqlite3_stmt_busy(statement) || sqlite3_stmt_readonly(statement) ||
      sqlite3_column_count(statement) == 0 || sqlite3_data_count(statement) > 0)
    return false;
  const char *name = sqlite3_column_name(statement, 0);
  return !name || strcmp(name, "rows inserted") != 0;
}

/* A write to an ordinary table can reach us through a trigger, and its RETURNING is then right. To
 * tell, have SQLite list the statement's program. Its own instructions come first, and then each
 * trigger's, whose addresses start again at 0. */
static int writes_virtual_table_itself(struct bloom_shadow *shadow, const char *sql, bool *does) {
  enum { ADDRESS, OPCODE };
  while (*(sql = bloom_skip_space(sql)) == ';')
    sql++;
  char *explain = sqlite3_mprintf("EXPLAIN %s", sql);
  if (!explain)
    return SQLITE_NOMEM;
  sqlite3_stmt *program = NULL;
  int rc = sqlite3_prepare_v2(shadow->db, explain, -1, &program, NULL);
  sqlite3_free(explain);
  for (int address = 0; rc == SQLITE_OK && !*does; address++) {
    if (sqlite3_step(program) != SQLITE_ROW || sqlite3_column_int(program, ADDRESS) != address)
      break;
    const char *opcode = (const char *)sqlite3_column_text(program, OPCODE);
    rc = opcode ? SQLITE_OK : SQLITE_NOMEM;
    *does = opcode && strcmp(opcode, "VUpdate") == 0;
  }
  int ended = sqlite3_finalize(program);
  rc = rc == SQLITE_OK ? ended : rc;
  return rc == SQLITE_OK ? rc : bloom_shadow_refused(shadow, rc);
}

/* Listing a program takes longer than an insert, so the last statement that passed is remembered.
 */
static int check_returning_write(struct bloom_table *table, sqlite3_stmt *write, bool *is_refused) {
  const char *sql = sqlite3_sql(write);
  if (!sql)
    return SQLITE_NOMEM;
  if (table->allowed_returning && strcmp(sql, table->allowed_returning) == 0)
    return SQLITE_OK;
  int rc = writes_virtual_table_itself(&table->shadow, sql, is_refused);
  if (rc != SQLITE_OK || *is_refused)
    return rc;
  sqlite3_free(table->allowed_returning);
  table->allowed_returning = sqlite3_mprintf("%s", sql);
  return table->allowed_returning ? SQLITE_OK : SQLITE_NOMEM;
}

int bloom_refuse_ignore_with_returning(struct bloom_table *table, const char *instead) {
  struct bloom_shadow *shadow = &table->shadow;
  sqlite3 *db = shadow->db;
  if (table->has_checked_statement || sqlite3_vtab_on_conflict(db) != SQLITE_IGNORE)
    return SQLITE_OK;
  bool is_refused = false;
  for (sqlite3_stmt *it = sqlite3_next_stmt(db, NULL); it && !is_refused;
       it = sqlite3_next_stmt(db, it)) {
    int rc = is_running_write_with_returning(it) ? check_returning_write(table, it, &is_refused)
                                                 : SQLITE_OK;
    if (rc != SQLITE_OK)
      return rc;
  }
  table->has_checked_statement = !is_refused;
  if (!is_refused)
    return SQLITE_OK;
  struct bloom_message query;
  sqlite3_snprintf(sizeof query.text, query.text, instead, shadow->name, shadow->name);
  return bloom_shadow_fail(shadow, SQLITE_ERROR,
                           "with OR IGNORE, RETURNING would list ignored rows too; write %s",
                           query.text);
}
