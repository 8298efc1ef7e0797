/* A writer that is killed between any two writes leaves a valid set, with every committed key and
 * no other. */
#include "faults/killed.h"
#include "up_to.h"

#define KEYS_A_COMMIT 150

static int committed_keys;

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
    run_sql(db, UP_TO "INSERT INTO seen SELECT i FROM up", keys + 1, keys + KEYS_A_COMMIT);
    report_commit();
  }
}

static void kill_writers(const char *journal_mode) {
  remove("killed.db");
  sqlite3 *db = open_database("killed.db");
  run_sql(db,
          "PRAGMA page_size = 1024; PRAGMA journal_mode = %s;"
          "CREATE VIRTUAL TABLE seen USING bloom_set(n=10, fp=1e-9)",
          journal_mode);
  close_database(db);
  committed_keys = 0;
  for (int writes = 1; committed_keys < 6000; writes += 37) {
    committed_keys += KEYS_A_COMMIT * commits_before_kill(write_until_killed, writes);
    db = open_database("killed.db");
    expect_text(db, "ok,ok", "SELECT bloom_index_check('seen'), * FROM pragma_integrity_check");
    CHECK(query_integer(db, UP_TO "SELECT sum(EXISTS (SELECT 1 FROM seen(i)) <> (i <= %d)) FROM up",
                        1, committed_keys + KEYS_A_COMMIT, committed_keys) == 0);
    close_database(db);
  }
}

int main(void) {
  kill_writers("DELETE");
  kill_writers("WAL");
  return 0;
}
