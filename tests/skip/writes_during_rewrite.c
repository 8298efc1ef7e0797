/* Writes that come while a rewrite is under way, on either side of where it has got to. */
#include "common/seal_skip.h"
#include "common/skip_sample.h"

#define PATH "rewrites.db"

/* The rewrite's first step passes over emptied zones, which leaves ids that no zone has. */
static sqlite3 *open_rewriting_table(void) {
  remove(PATH);
  sqlite3 *db = open_database(PATH);
  run_sql(db,
          "PRAGMA synchronous = OFF; CREATE TABLE t(" SKIP_SAMPLE_COLUMNS "); %s;"
          "CREATE VIRTUAL TABLE x USING bloom_skip(t, " SKIP_SAMPLE_LISTED ", rows=4);"
          "DELETE FROM t WHERE id BETWEEN 4 AND 520",
          APPEND_TO_SKIP_SAMPLE(340));
  for (int write = 0; !is_rewriting(db, "x"); write++) {
    CHECK(write < 1000);
    run_sql(db, "UPDATE t SET k = %d WHERE id = %d", write, 600 + write % 40 * 2);
  }
  return db;
}

/* Most come from a program without bloom, so that several rows wait for the next step. */
static void write_during_rewrite(uint64_t seed) {
  sqlite3 *db = open_rewriting_table(), *plain;
  CHECK(sqlite3_open(PATH, &plain) == SQLITE_OK);
  run_sql(plain, "PRAGMA synchronous = OFF");
  char after[32];
  snprintf(after, sizeof after, "the writes of seed %d", (int)seed);
  for (int write = 0; is_rewriting(db, "x"); write++) {
    CHECK(write < 1000);
    int id = 480 + (int)random_below(&seed, 40 + (uint64_t)write * 4);
    sqlite3 *writer = write % 4 == 3 ? db : plain;
    if (random_below(&seed, 5) == 0)
      run_sql(writer, "DELETE FROM t WHERE id BETWEEN %d AND %d", id, id + 9);
    else
      run_sql(writer, "REPLACE INTO t VALUES (%d, 'new', 'New', 'Write <%d>', %d)", id, write, -id);
    expect_text(db, "ok", "SELECT bloom_index_check('x') -- after %s", after);
  }
  expect_valid_skip_table(db, after);
  close_database(plain);
  close_database(db);
}

int main(void) {
  for (uint64_t seed = 1; seed <= 12; seed++)
    write_during_rewrite(seed);
  return 0;
}
