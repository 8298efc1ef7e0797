/* A write to a base table waits for other writers as it would with no skip table. */
#include "common/skip_tools.h"

#include <sys/wait.h>
#include <unistd.h>

#define PATH "busy.db"

enum { PROCESSES = 4, REQUESTS = 100, FIRST_ROWS = 300, TIMEOUT_MS = 60000 };

static void create_table(const char *journal_mode) {
  remove(PATH);
  sqlite3 *db = without_syncs(open_database(PATH));
  run_sql(db,
          "PRAGMA journal_mode = %s; CREATE TABLE t(id INTEGER PRIMARY KEY, k, line);" UP_TO
          "INSERT INTO t SELECT i, i, i FROM up;"
          "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, substrings(line), rows=16)",
          journal_mode, 1, FIRST_ROWS);
  close_database(db);
}

/* The rival gives up its lock only when the busy handler is called. */
static int commit_rival(void *rival, int times_called) {
  return times_called == 0 && try_sql(rival, "COMMIT") == SQLITE_OK;
}

static void test_first_write_waits(const char *sql) {
  sqlite3 *rival = without_syncs(open_database(PATH)), *db = open_database(PATH);
  run_sql(rival, "BEGIN IMMEDIATE; INSERT INTO t(k) VALUES ('rival')");
  sqlite3_busy_handler(db, commit_rival, rival);
  run_sql(db, "PRAGMA synchronous = OFF; BEGIN; %s; COMMIT", sql);
  CHECK(sqlite3_get_autocommit(rival) && sqlite3_changes(db) == 1);
  close_database(rival);
  close_database(db);
}

/* Connects for each request, as a web application does. The first process has no bloom. */
static void serve_requests(int process) {
  for (int i = 0; i < REQUESTS; i++) {
    sqlite3 *db;
    if (process == 0)
      CHECK(sqlite3_open(PATH, &db) == SQLITE_OK);
    else
      db = open_database(PATH);
    sqlite3_busy_timeout(db, TIMEOUT_MS);
    run_sql(without_syncs(db),
            "BEGIN; INSERT INTO t(k, line) VALUES ('new', 'request %d of %d');"
            "UPDATE t SET k = 'changed' WHERE id = %d; COMMIT",
            i, process, 1 + i * 3);
    if (process > 0)
      expect_text(db, "1", "SELECT count(*) FROM x('request %d of %d')", i, process);
    close_database(db);
  }
}

static void test_processes(void) {
  for (int process = 0; process < PROCESSES; process++) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
      serve_requests(process);
      _exit(0);
    }
  }
  int failures = 0;
  for (int status; wait(&status) > 0;)
    failures += status != 0;
  CHECK(failures == 0);
  sqlite3 *db = open_database(PATH);
  CHECK(query_integer(db, "SELECT count(*) FROM x WHERE k = 'new'") ==
        (int64_t)PROCESSES * REQUESTS);
  CHECK(query_integer(db, "SELECT count(*) FROM x WHERE k = 'changed'") == REQUESTS);
  expect_text(db, "ok", "SELECT bloom_index_check('x')");
  CHECK(info(db, "x", "tail_rows") <= REQUESTS + 32);
  close_database(db);
}

int main(void) {
  static const char *const journal_modes[] = {"DELETE", "WAL"};
  for (size_t i = 0; i < COUNT(journal_modes); i++) {
    create_table(journal_modes[i]);
    test_first_write_waits("INSERT INTO t(k) VALUES ('mine')");
    test_first_write_waits("UPDATE t SET k = 'mine' WHERE id = 2");
    test_first_write_waits(
        "INSERT INTO t(id) VALUES (3) ON CONFLICT (id) DO UPDATE SET k = 'mine'");
    test_first_write_waits("DELETE FROM t WHERE id = 5");
    test_processes();
  }
  return 0;
}
