/* No trigger sees sqlite3_blob_write, so the schema of sql/keep_current.sql must refuse it. */
#include "support.h"

/* Runs the recipe itself, from its first statement to its first example of a write. */
static void set_up(sqlite3 *db) {
  static char recipe[16384];
  FILE *file = fopen("sql/keep_current.sql", "r");
  CHECK(file && fread(recipe, 1, sizeof recipe - 1, file) > 0 && fclose(file) == 0);
  const char *start = strstr(recipe, "SAVEPOINT recipe");
  const char *end = strstr(recipe, "-- Write as you like");
  CHECK(start && end);
  run_sql(db, "%.*s", (int)(end - start), start);
}

int main(void) {
  sqlite3 *db = open_database(":memory:");
  set_up(db);
  sqlite3_blob *key;
  CHECK(sqlite3_blob_open(db, "temp", "events", "typed", 10, 1, &key) == SQLITE_ERROR);
  /* Newer hosts refuse any table that has a generated column. */
  const char *why = sqlite3_errmsg(db);
  CHECK(strstr(why, "indexed column") || strstr(why, "generated columns"));
  close_database(db);
  return 0;
}
