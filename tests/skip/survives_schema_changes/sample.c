/* The sample database, the writes that scenarios make to it, and what they expect of it. */
#include "scenarios.h"

const struct names first_names = {"fast", "events", "id", "user", "message"};
const char *refresh_mode;

bool is_manual(void) {
  return strcmp(refresh_mode, "manual") == 0;
}

sqlite3 *open_sample_after(const char *sql) {
  remove(PATH);
  sqlite3 *db = without_syncs(open_database(PATH));
  run_sql(db, "%s; CREATE TABLE events" EVENTS_COLUMNS, sql);
  add_events(db, &first_names, 1, SAMPLE_ROWS);
  run_sql(db,
          "CREATE VIRTUAL TABLE fast USING bloom_skip(events, user, substrings(message), rows=%d, "
          "refresh=%s)",
          SAMPLE_ZONE_ROWS, refresh_mode);
  return db;
}

sqlite3 *open_sample(void) {
  return open_sample_after("");
}

sqlite3 *reopen(sqlite3 *db) {
  close_database(db);
  return without_syncs(open_database(PATH));
}

void add_events(sqlite3 *db, const struct names *names, int first, int last) {
  run_sql(
      db,
      UP_TO
      "INSERT INTO \"%w\"(\"%w\", \"%w\") SELECT 'user' || i, 'saw trace-' || i || '-end' FROM up",
      first, last, names->table, names->user, names->message);
}

void churn(sqlite3 *db, const struct names *names) {
  static int fresh = 1000000;
  const char *table = names->table;
  fresh += 100;
  run_sql(db, "UPDATE \"%w\" SET \"%w\" = 'moved%d' || rowid WHERE rowid %% 150 = 7", table,
          names->user, fresh);
  run_sql(db, "UPDATE \"%w\" SET \"%w\" = 'now says %d' WHERE rowid = 40", table, names->message,
          fresh);
  run_sql(db,
          "UPDATE OR REPLACE \"%w\" SET rowid = 100 WHERE rowid = (SELECT max(rowid) FROM \"%w\")",
          table, table);
  run_sql(db, "DELETE FROM \"%w\" WHERE rowid > (SELECT max(rowid) - 5 FROM \"%w\")", table, table);
  add_events(db, names, fresh, fresh + 20);
}

void expect_right_answers(sqlite3 *db, const struct names *names) {
  char *rows = query_text(db, "SELECT * FROM \"%w\" ORDER BY \"%w\"", names->table, names->id);
  expect_text(db, rows, "SELECT * FROM \"%w\" ORDER BY \"%w\"", names->skip, names->id);
  sqlite3_free(rows);
  /* Those that churn touches, and a few more. */
  char *some = sqlite3_mprintf(
      "SELECT count(*) FROM \"%w\" AS t WHERE (rowid %% 150 = 7 OR rowid %% 60 = 40 OR rowid > %d)",
      names->table, SAMPLE_ROWS - 10);
  CHECK(query_integer(db, "%s", some) > 0);
  expect_text(db, "0",
              "%s AND t.rowid NOT IN (SELECT s.rowid FROM \"%w\" AS s WHERE s.\"%w\" = t.\"%w\")",
              some, names->skip, names->user, names->user);
  expect_text(db, "0", "%s AND t.rowid NOT IN (SELECT s.rowid FROM \"%w\"(t.\"%w\") AS s)", some,
              names->skip, names->message);
  sqlite3_free(some);
}

void expect_healthy(sqlite3 *db, const struct names *names) {
  expect_right_answers(db, names);
  expect_text(db, "1,(null)",
              "SELECT json_extract(j, '$.intact'), ifnull(json_extract(j, '$.problem'), '(null)') "
              "FROM (SELECT bloom_table_info(%Q) AS j)",
              names->skip);
  expect_text(db, "ok,ok", "SELECT bloom_index_check(%Q), * FROM pragma_integrity_check",
              names->skip);
  CHECK(info(db, names->skip, "zones") >= SAMPLE_ROWS / SAMPLE_ZONE_ROWS / 2);
  expect_text(db, "0", "SELECT count(*) FROM \"%w\" WHERE \"%w\" = 'nobody'", names->skip,
              names->user);
  CHECK(info(db, names->skip, "zones_read") <= 2);
  expect_text(db, "0", "SELECT count(*) FROM \"%w\"('written nowhere')", names->skip);
  CHECK(info(db, names->skip, "zones_read") <= 2);
}

void expect_clean_drop(sqlite3 *db, const char *skip, const char *rest) {
  run_sql(db, "DROP TABLE \"%w\"", skip);
  expect_text(
      db, rest,
      "SELECT name FROM sqlite_master UNION ALL SELECT name FROM sqlite_temp_master ORDER BY 1");
  expect_text(db, "ok", "PRAGMA integrity_check");
}
