/* The database file fills up at each page that a write to an index adds. */
#include "faults/sweep.h"

static void limit_pages(sqlite3 *db, int point) {
  run_sql(db, "PRAGMA max_page_count = %lld", query_integer(db, "PRAGMA page_count") + point);
}

static bool lift_limit(sqlite3 *db, int rc) {
  run_sql(db, "PRAGMA max_page_count = 1000000");
  return rc != SQLITE_OK;
}

/* A merge frees its pages before it takes any, so the file seldom fills during one. With these
 * triggers every write to a shadow table needs new pages. */
static char *ballast_triggers(void) {
  static const char *const tables[] = {"state", "rows", "groups", "stripes"};
  char *sql = sqlite3_mprintf("CREATE TABLE ballast(bytes);");
  for (size_t i = 0; i < 2 * COUNT(tables); i++)
    sql = sqlite3_mprintf("%z CREATE TRIGGER ballast_%d AFTER %s ON x_%s"
                          " BEGIN INSERT INTO ballast VALUES (zeroblob(2100)); END;",
                          sql, (int)i, i % 2 ? "INSERT" : "DELETE", tables[i / 2]);
  return sql;
}

int main(void) {
  const struct fault fault = {SQLITE_FULL, limit_pages, lift_limit, false};
  sweep_index_writes(&fault, "full.db", "", 5000);
  char *ballast = ballast_triggers();
  sweep_index_writes(&fault, "full.db", ballast, 10);
  sqlite3_free(ballast);

  sqlite3 *db = open_database("wal.db");
  run_sql(db, "PRAGMA page_size = 1024; PRAGMA journal_mode = WAL");
  close_database(db);
  sweep_index_writes(&fault, "wal.db", "", 5000);
  return 0;
}
