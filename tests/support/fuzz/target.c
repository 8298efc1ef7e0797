#include "target.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The extension has to be loaded by now, for libFuzzer to count its coverage. */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  CHECK(sqlite3_config(SQLITE_CONFIG_SINGLETHREAD) == SQLITE_OK);
  CHECK(sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0) == SQLITE_OK);
  set_up();
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  run_input(&(struct input){data, data + size});
  return 0;
}

sqlite3 *open_target_database(const char *encoding) {
  sqlite3 *db = open_database(":memory:");
  sqlite3_extended_result_codes(db, 1);
  run_sql(db, "PRAGMA encoding = %Q; PRAGMA temp_store = MEMORY", encoding);
  return db;
}

sqlite3_stmt *statement_for(sqlite3 *db, const char *sql) {
  static struct prepared {
    sqlite3 *db;
    const char *sql;
    sqlite3_stmt *statement;
  } known[1024];
  struct prepared *it = known;
  while (it->db && (it->db != db || it->sql != sql))
    CHECK(++it < known + COUNT(known));
  if (!it->db)
    *it = (struct prepared){db, sql, prepare(db, "%s", sql)};
  return it->statement;
}

int finish(sqlite3_stmt *statement) {
  while (sqlite3_step(statement) == SQLITE_ROW)
    continue;
  return sqlite3_reset(statement);
}

void expect_true(sqlite3_stmt *statement) {
  while (sqlite3_step(statement) == SQLITE_ROW) {
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
      if (sqlite3_column_int(statement, i) != 1)
        fail(statement, sqlite3_column_name(statement, i));
    }
  }
  if (sqlite3_reset(statement) != SQLITE_OK)
    fail(statement, sqlite3_errmsg(sqlite3_db_handle(statement)));
}

void fail(sqlite3_stmt *statement, const char *why) {
  die("failed: %s\nin: %s", why, sqlite3_expanded_sql(statement));
}
