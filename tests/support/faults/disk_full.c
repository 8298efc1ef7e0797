/* The database file fills up at each page that a write adds. */
#include "fault.h"

static void limit_pages(sqlite3 *db, int point) {
  run_sql(db, "PRAGMA max_page_count = %lld", query_integer(db, "PRAGMA page_count") + point);
}

static bool lift_limit(sqlite3 *db, int rc) {
  run_sql(db, "PRAGMA max_page_count = 1000000");
  return rc != SQLITE_OK;
}

const struct fault disk_full = {SQLITE_FULL, limit_pages, lift_limit, false, "UTF-8"};

char *ballast_triggers(const char *table, const char *const *suffixes, size_t count) {
  static const char *const events[] = {"INSERT", "UPDATE", "DELETE"};
  char *sql = sqlite3_mprintf("CREATE TABLE ballast(bytes);");
  for (size_t i = 0; i < count * COUNT(events); i++)
    sql =
        sqlite3_mprintf("%z CREATE TRIGGER ballast_%d AFTER %s ON %s_%s"
                        " BEGIN INSERT INTO ballast VALUES (zeroblob(2100)); END;",
                        sql, (int)i, events[i % COUNT(events)], table, suffixes[i / COUNT(events)]);
  return sql;
}
