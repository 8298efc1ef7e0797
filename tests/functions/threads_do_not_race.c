/* Threads with a connection each load the extension at once, build and check filters, and read
 * and write an index, a skip table and a set. `make test-threads` runs this under ThreadSanitizer.
 */
#include "support.h"

#include <pthread.h>

#define THREADS 4
#define ROUNDS 6
#define ROWS_A_ROUND 12

#define EMPTY "bloom_new(100, 1e-9)"

/* Held until every thread exists. */
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static sqlite3 *open_shared(void) {
  sqlite3 *db = open_database("shared.db");
  sqlite3_busy_timeout(db, 60000);
  run_sql(db, "PRAGMA synchronous = OFF");
  return db;
}

static void use_functions(sqlite3 *db) {
  expect_text(db, "500,1",
              "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 500),"
              " parts(f) AS (SELECT bloom_build('Key ' || i, 500, 0.01) FROM up GROUP BY i %% 5) "
              "SELECT sum(bloom_check((SELECT bloom_union(f) FROM parts), 'key ' || i)),"
              " bloom_info(bloom_build(bloom_key(i, 'part'))) LIKE '{\"n\":500,%%' FROM up");
}

/* Rows come in pairs, so a reader that saw part of a transaction would count an odd number. */
static void use_index(sqlite3 *db, int row) {
  run_sql(db,
          "BEGIN IMMEDIATE;"
          "INSERT INTO x(rowid, filter) VALUES (%d, bloom_add(" EMPTY ", %d, 'all')), (-%d, NULL);"
          "UPDATE x SET filter = bloom_add(" EMPTY ", rowid, 'all') WHERE rowid = -%d; COMMIT",
          row, row, row, row);
  CHECK(query_integer(db, "SELECT rowid FROM x WHERE bloom_check(filter, %d)", row) == row);
  expect_text(db, "0,0",
              "SELECT count(*) %% 2, sum(rowid) FROM x WHERE bloom_check(filter, 'all')");
}

static void use_skip_table_and_set(sqlite3 *db, int row) {
  run_sql(db,
          "BEGIN IMMEDIATE; INSERT INTO log(line) VALUES ('row %d.'); INSERT INTO seen VALUES (%d);"
          "COMMIT",
          row, row);
  expect_text(db, "1,1",
              "SELECT count(*), (SELECT count(*) FROM seen(%d)) FROM log_fast('row %d.')", row,
              row);
}

static void *work(void *data) {
  int row = 1 + *(const int *)data * ROUNDS * ROWS_A_ROUND;
  pthread_mutex_lock(&gate);
  pthread_mutex_unlock(&gate);
  /* In the first round all threads load together. Later ones load while others are running. */
  for (int round = 0; round < ROUNDS; round++) {
    sqlite3 *db = open_shared();
    use_functions(db);
    for (int i = 0; i < ROWS_A_ROUND; i++, row++) {
      use_index(db, row);
      use_skip_table_and_set(db, row);
    }
    expect_text(db, "ok", "SELECT bloom_index_check('x')");
    close_database(db);
  }
  return NULL;
}

int main(void) {
  CHECK(sqlite3_threadsafe());
  /* SQLite's locks around its statistics would order the threads, and so hide races. */
  CHECK(sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0) == SQLITE_OK);
  sqlite3 *db = open_shared();
  run_sql(
      db,
      "PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE x USING bloom_index;"
      "CREATE VIRTUAL TABLE seen USING bloom_set; CREATE TABLE log(id INTEGER PRIMARY KEY, line);"
      "CREATE VIRTUAL TABLE log_fast USING bloom_skip(log, substrings(line), rows=8)");

  pthread_t threads[THREADS];
  int numbers[THREADS];
  pthread_mutex_lock(&gate);
  for (int i = 0; i < THREADS; i++) {
    numbers[i] = i;
    CHECK(pthread_create(&threads[i], NULL, work, &numbers[i]) == 0);
  }
  pthread_mutex_unlock(&gate);
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_join(threads[i], NULL) == 0);

  int64_t rows =
      query_integer(db, "SELECT count(*) FROM x WHERE filter = bloom_add(" EMPTY ", rowid, 'all')");
  CHECK(rows == INT64_C(2) * THREADS * ROUNDS * ROWS_A_ROUND);
  expect_text(db, "ok,ok,ok",
              "SELECT bloom_index_check(column1) FROM (VALUES ('x'), ('seen'), ('log_fast'))");
  close_database(db);
  return 0;
}
