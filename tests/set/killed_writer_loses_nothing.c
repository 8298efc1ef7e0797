/* A writer that is killed between any two writes leaves a valid set, with every committed key and
 * no other. In a window each commit starts with a rotation, and the expired keys are gone. */
#include "faults/killed.h"
#include "up_to.h"

#define KEYS_A_COMMIT 150

static int committed_keys;
static int keep; /* 0 for no window */

static void count_down(void *writes_left, int operation, const char *schema, const char *table,
                       sqlite3_int64 rowid) {
  (void)operation;
  (void)schema;
  (void)table;
  (void)rowid;
  if (--*(int *)writes_left == 0)
    kill_writer();
}

/* The cache is small, so a transaction reaches the file before it commits. */
static void write_until_killed(int writes) {
  sqlite3 *db = open_database("killed.db");
  run_sql(db, "PRAGMA cache_size = 4; PRAGMA synchronous = OFF");
  sqlite3_update_hook(db, count_down, &writes);
  for (int keys = committed_keys; keys < 100000; keys += KEYS_A_COMMIT) {
    run_sql(db, "BEGIN; %s;" UP_TO "INSERT INTO seen SELECT i FROM up; COMMIT",
            keep > 0 ? "INSERT INTO seen(bloom_command) VALUES ('rotate')" : "", keys + 1,
            keys + KEYS_A_COMMIT);
    report_commit();
  }
}

static void kill_writers(const char *journal_mode, int generations) {
  char window[24] = "";
  keep = generations;
  if (keep > 0)
    snprintf(window, sizeof window, ", keep=%d", keep);
  remove("killed.db");
  sqlite3 *db = open_database("killed.db");
  run_sql(db,
          "PRAGMA page_size = 1024; PRAGMA journal_mode = %s;"
          "CREATE VIRTUAL TABLE seen USING bloom_set(n=10, fp=1e-9, seed=1%s)",
          journal_mode, window);
  close_database(db);
  committed_keys = 0;
  for (int round = 0; committed_keys < 6000; round++) {
    /* Every other kill in a window comes during the first rotation. */
    int writes = keep > 0 && round % 2 ? 1 + round / 2 % 6 : 1 + 37 * round;
    committed_keys += KEYS_A_COMMIT * commits_before_kill(write_until_killed, writes);
    db = open_database("killed.db");
    expect_text(db, "ok,ok", "SELECT bloom_index_check('seen'), * FROM pragma_integrity_check");
    int expired = keep > 0 ? committed_keys - keep * KEYS_A_COMMIT : 0;
    CHECK(query_integer(
              db,
              UP_TO "SELECT sum(EXISTS (SELECT 1 FROM seen(i)) <> (i > %d AND i <= %d)) FROM up", 1,
              committed_keys + KEYS_A_COMMIT, expired, committed_keys) == 0);
    close_database(db);
  }
}

int main(void) {
  kill_writers("DELETE", 0);
  kill_writers("WAL", 0);
  kill_writers("DELETE", 12);
  kill_writers("WAL", 12);
  return 0;
}
