/* A writer killed in the middle of a merge leaves a valid index with every committed filter. */
#include "faults/killed.h"

#define FILTER(id) "bloom_add(bloom_new(8000, 0.01), " id ")"

struct killer {
  bool merging;
  int writes_left;
};

/* Only a merge deletes groups here, and its last write is the state. */
static void count_down(void *data, int operation, const char *schema, const char *table,
                       sqlite3_int64 rowid) {
  (void)schema;
  (void)rowid;
  struct killer *killer = data;
  killer->merging |= operation == SQLITE_DELETE && strcmp(table, "x_groups") == 0;
  if (killer->merging && --killer->writes_left == 0)
    kill_writer();
  killer->merging &= strcmp(table, "x_state") != 0;
}

/* The cache is small, so a merge reaches the file early. */
static void write_until_killed(int writes) {
  struct killer killer = {false, writes};
  sqlite3 *db = open_database("killed.db");
  run_sql(db, "PRAGMA cache_size = 4; PRAGMA synchronous = OFF");
  sqlite3_update_hook(db, count_down, &killer);
  for (int64_t id = query_integer(db, "SELECT count(*) FROM x") + 1; id < 5000; id++) {
    run_sql(db, "INSERT INTO x(rowid, filter) VALUES (%lld, " FILTER("%lld") ")", id, id);
    report_commit();
  }
}

static void kill_writers(const char *journal_mode) {
  remove("killed.db");
  sqlite3 *db = open_database("killed.db");
  run_sql(db, "PRAGMA journal_mode = %s; CREATE VIRTUAL TABLE x USING bloom_index", journal_mode);
  close_database(db);
  int committed = 0;
  /* Later kills wait longer, so that they land all through merges of every tier. */
  for (int writes = 1; committed < 420; writes += writes / 3 + 3) {
    committed += commits_before_kill(write_until_killed, writes);
    db = open_database("killed.db");
    expect_text(db, "ok,ok", "SELECT bloom_index_check('x'), * FROM pragma_integrity_check");
    CHECK(query_integer(db, "SELECT count(*) FROM x") == committed);
    CHECK(query_integer(db, "SELECT count(*) FROM x WHERE filter = " FILTER("rowid")) == committed);
    close_database(db);
  }
}

int main(void) {
  kill_writers("DELETE");
  kill_writers("WAL");
  return 0;
}
