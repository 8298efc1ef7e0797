/* A writer killed while it makes, rebuilds or merges zones leaves a valid skip table, which finds
 * every committed row. */
#include "faults/killed.h"
#include "common/skip_sample.h"

#define PATH "killed.db"

static void count_down(void *writes_left, int operation, const char *schema, const char *table,
                       sqlite3_int64 rowid) {
  (void)operation, (void)schema, (void)rowid;
  if (strncmp(table, "x_", 2) == 0 && --*(int *)writes_left == 0)
    kill_writer();
}

/* Each commit adds three rows and changes one. The cache is small, so that writes reach the file
 * before their commit. */
static void write_until_killed(int writes) {
  sqlite3 *db = open_database(PATH);
  run_sql(db, "PRAGMA cache_size = 4; PRAGMA synchronous = OFF");
  sqlite3_update_hook(db, count_down, &writes);
  for (int commit = 1; commit < 1000; commit++) {
    run_sql(db,
            "BEGIN; %s; UPDATE t SET k = 'changed ' || (SELECT count(*) FROM t) "
            "WHERE id = (SELECT count(*) * 7919 %% (count(*) - 1) * 2 + 2 FROM t)",
            APPEND_TO_SKIP_SAMPLE(3));
    if (commit % 4 == 0)
      run_sql(db, "INSERT INTO x(bloom_command) VALUES (%Q)", commit % 8 ? "refresh" : "rebuild");
    run_sql(db, "COMMIT");
    report_commit();
  }
}

static void kill_writers(const char *journal_mode, const char *refresh) {
  remove(PATH);
  sqlite3 *db = open_database(PATH);
  run_sql(db,
          "PRAGMA page_size = 1024; PRAGMA journal_mode = %s; PRAGMA synchronous = OFF; CREATE "
          "TABLE t" SKIP_SAMPLE_COLUMNS
          "; CREATE VIRTUAL TABLE x USING bloom_skip(t, k, name, substrings(message), rows=4,"
          " refresh=%s)",
          journal_mode, refresh);
  close_database(db);
  int committed = 0;
  for (int writes = 1; committed < 100; writes += writes / 4 + 1) {
    committed += commits_before_kill(write_until_killed, writes);
    db = open_database(PATH);
    expect_text(db, "ok", "PRAGMA integrity_check");
    CHECK(query_integer(db, "SELECT count(*) FROM t") == 3 * (int64_t)committed);
    expect_valid_skip_table(db, "a kill");
    close_database(db);
  }
}

int main(void) {
  kill_writers("DELETE", "auto");
  kill_writers("WAL", "auto");
  kill_writers("WAL", "manual");
  return 0;
}
