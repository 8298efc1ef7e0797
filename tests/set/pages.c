/* A call of a set visits one page at each level of the B-tree. bloom_table_info reads no block. */
#include "support.h"
#include "up_to.h"

static int pages_visited(sqlite3 *db) {
  int hits, misses, unused;
  sqlite3_db_status(db, SQLITE_DBSTATUS_CACHE_HIT, &hits, &unused, 1);
  sqlite3_db_status(db, SQLITE_DBSTATUS_CACHE_MISS, &misses, &unused, 1);
  return hits + misses;
}

int main(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "PRAGMA page_size = 4096; CREATE VIRTUAL TABLE seen USING bloom_set; BEGIN");
  run_sql(db, UP_TO "INSERT INTO seen SELECT i FROM up", 1, 20000);
  for (int key = 19900; key < 20100; key++) {
    pages_visited(db);
    query_integer(db, "SELECT count(*) FROM seen(%d)", key);
    CHECK(pages_visited(db) == 2);
  }
  query_integer(db, "SELECT length(bloom_table_info('seen'))");
  CHECK(pages_visited(db) <= 3);
  close_database(db);
  return 0;
}
