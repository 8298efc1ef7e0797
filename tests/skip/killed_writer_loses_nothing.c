/* A writer killed during upkeep, a command or an upgrade leaves a valid skip table, which finds
 * every committed row. */
#include "common/skip_sample.h"
#include "faults/killed.h"
#include "faults/sweep.h"

#define PATH "killed.db"

static void count_down(void *writes_left, int operation, const char *schema, const char *table,
                       sqlite3_int64 rowid) {
  (void)operation, (void)schema, (void)rowid;
  if (strchr(table, '_') && --*(int *)writes_left == 0)
    kill_writer();
}

/* It is killed at that many writes to a skip table's own tables. The cache is small, so that writes
 * reach the file before their commit. */
static sqlite3 *open_doomed_writer(int *writes) {
  sqlite3 *db = open_database(PATH);
  run_sql(db, "PRAGMA cache_size = 4; PRAGMA synchronous = OFF");
  sqlite3_update_hook(db, count_down, writes);
  return db;
}

static void expect_rows_found(int64_t rows) {
  sqlite3 *db = open_database(PATH);
  expect_text(db, "ok", "PRAGMA integrity_check");
  CHECK(query_integer(db, "SELECT count(*) FROM t") == rows);
  expect_valid_skip_table(db, "a kill");
  close_database(db);
}

/* Each commit adds three rows and changes one. */
static void write_until_killed(int writes) {
  sqlite3 *db = open_doomed_writer(&writes);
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
          "TABLE t(" SKIP_SAMPLE_COLUMNS ");"
          "CREATE VIRTUAL TABLE x USING bloom_skip(t, " SKIP_SAMPLE_LISTED ", rows=4, refresh=%s)",
          journal_mode, refresh);
  close_database(db);
  int committed = 0;
  for (int writes = 1; committed < 100; writes += writes / 4 + 1) {
    committed += commits_before_kill(write_until_killed, writes);
    expect_rows_found(3 * (int64_t)committed);
  }
}

static void save_sample(sqlite3 *sample) {
  remove(PATH);
  close_database(copy_database(sample, PATH));
  close_database(sample);
}

static void append_until_killed(int writes) {
  sqlite3 *db = open_doomed_writer(&writes);
  for (int commit = 1; commit < 1000; commit++) {
    run_sql(db, "%s", APPEND_TO_SKIP_SAMPLE(4));
    report_commit();
  }
}

/* Each writer takes the job up where the last commit left it, and gets a little further. */
static void kill_during_job(enum skip_job job) {
  sqlite3 *db = open_busy_skip_sample("UTF-8", job);
  int64_t rows = query_integer(db, "SELECT count(*) FROM t");
  save_sample(db);
  int kills = 0;
  for (bool is_busy = true; is_busy; kills++) {
    rows += 4 * (int64_t)commits_before_kill(append_until_killed, 1 + 3 * kills * kills);
    expect_rows_found(rows);
    db = open_database(PATH);
    is_busy = is_busy_with(db, job);
    close_database(db);
    CHECK(kills < 30);
  }
  CHECK(kills > 2);
}

static void upgrade_until_killed(int writes) {
  sqlite3 *db = open_doomed_writer(&writes);
  run_sql(db, "INSERT INTO by_itself(bloom_command) VALUES ('refresh')");
  report_commit();
  kill_writer();
}

static void kill_during_upgrade(void) {
  save_sample(open_format1_sample());
  int kills = 0;
  for (int is_upgraded = 0; !is_upgraded; kills++) {
    is_upgraded = commits_before_kill(upgrade_until_killed, 1 + 3 * kills * kills);
    sqlite3 *db = open_database(PATH);
    expect_text(db, "ok", "PRAGMA integrity_check");
    expect_text(db, is_upgraded ? "3,1,130,400" : "1,0,130,400",
                "SELECT json_extract(bloom_table_info('by_itself'), '$.format'),"
                " bloom_index_check('by_itself') = 'ok',"
                " (SELECT group_concat(id) FROM by_itself WHERE name = 'changed')");
    close_database(db);
  }
  CHECK(kills > 3);
}

int main(void) {
  kill_writers("DELETE", "auto");
  kill_writers("WAL", "auto");
  kill_writers("WAL", "manual");
  for (enum skip_job job = 0; job < SKIP_JOBS; job++)
    kill_during_job(job);
  kill_during_upgrade();
  return 0;
}
