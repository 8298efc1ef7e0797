#include "session.h"

static bool reports_damage(sqlite3 *db, int rc) {
  const char *message = sqlite3_errmsg(db);
  return rc == SQLITE_CORRUPT_VTAB || (rc == SQLITE_ERROR && strstr(message, "newer bloom")) ||
         (rc == SQLITE_IOERR && strstr(message, "is damaged")) ||
         (rc == SQLITE_FULL && strstr(message, "no more writes"));
}

static void check_result(const struct fuzz_session *session, sqlite3_stmt *statement, int rc) {
  bool is_bad_id =
      rc == SQLITE_CONSTRAINT_PRIMARYKEY || rc == SQLITE_CONSTRAINT_ROWID || rc == SQLITE_MISMATCH;
  if (rc != SQLITE_OK && !is_bad_id && (session->is_valid || !reports_damage(session->db, rc)))
    fail(statement, sqlite3_errmsg(session->db));
}

void check_session(struct fuzz_session *session) {
  sqlite3_stmt *check = statement_for(session->db, session->check);
  const char *report =
      sqlite3_step(check) == SQLITE_ROW ? (const char *)sqlite3_column_text(check, 0) : "";
  bool is_valid = strcmp(report, "ok") == 0;
  if (session->is_valid && !is_valid)
    fail(check, report);
  check_result(session, check, sqlite3_reset(check));
  session->is_valid = is_valid;
}

void run_in_session(const struct fuzz_session *session, sqlite3_stmt *statement) {
  if (sqlite3_step(statement) == SQLITE_ROW && session->is_valid &&
      sqlite3_column_int(statement, 0) != 1)
    fail(statement, "the table gave a wrong answer");
  check_result(session, statement, sqlite3_reset(statement));
}

/* The open read may have seen damage that is now undone, so it is never held to be valid. */
void read_on_in_session(const struct fuzz_session *session, sqlite3_stmt *read, size_t rows) {
  int rc = SQLITE_ROW;
  for (size_t i = 0; i <= rows && rc == SQLITE_ROW; i++)
    rc = sqlite3_step(read);
  if (rc != SQLITE_ROW)
    check_result(&(struct fuzz_session){.db = session->db}, read, sqlite3_reset(read));
}

sqlite3_stmt *bind_by_name(struct input *input, sqlite3 *db, const char *sql, size_t small_bound) {
  sqlite3_stmt *statement = statement_for(db, sql);
  for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
    const char *name = sqlite3_bind_parameter_name(statement, i);
    if (strncmp(name, "$value", 6) == 0)
      bind_value(input, statement, i);
    else if (strncmp(name, "$small", 6) == 0)
      sqlite3_bind_int64(statement, i, (int64_t)take_below(input, small_bound));
    else
      sqlite3_bind_int64(statement, i, take_integer(input));
  }
  return statement;
}
