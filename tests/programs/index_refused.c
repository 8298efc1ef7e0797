/* An authorizer refuses each thing in turn that a write to an index asks of it. SQLite does not
 * undo a one-row write after such an error, so the index must see that nothing of it is left. */
#include "faults/sample.h"
#include "faults/sweep.h"

static int refuse_one(void *countdown, int action, const char *table, const char *column,
                      const char *schema, const char *trigger) {
  (void)action, (void)column, (void)schema, (void)trigger;
  bool is_shadow = table && strncmp(table, "x_", 2) == 0;
  return is_shadow && (*(int *)countdown)-- == 0 ? SQLITE_DENY : SQLITE_OK;
}

int main(void) {
  sqlite3 *sample = open_sample("UTF-8", "", 10);
  int rc = SQLITE_AUTH;
  for (int point = 0; rc != SQLITE_OK; point++) {
    sqlite3 *db = copy_database(sample, ":memory:");
    int countdown = point;
    sqlite3_set_authorizer(db, refuse_one, &countdown);
    rc = try_sql(db, "BEGIN; INSERT INTO x(filter) VALUES (NULL)");
    CHECK(countdown < 0 ? rc == SQLITE_AUTH || rc == SQLITE_IOERR : rc == SQLITE_OK && point > 10);
    sqlite3_set_authorizer(db, NULL, NULL);
    expect_text(db, rc == SQLITE_OK ? "ok,16" : "ok,15",
                "SELECT bloom_index_check('x'), count(*) FROM x");
    close_database(db);
  }
  close_database(sample);
  return 0;
}
