#include "sample.h"

sqlite3 *open_sample(const char *encoding, const char *setup, int keys) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "PRAGMA encoding = %Q; PRAGMA page_size = 1024;"
          "CREATE TABLE t(i INTEGER PRIMARY KEY, k);"
          "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 200) "
          "INSERT INTO t SELECT i, CASE i %% 8 WHEN 1 THEN 'Key ' || i WHEN 2 THEN i / 4.0"
          " WHEN 3 THEN i || '.50' WHEN 4 THEN bloom_key(i, 'Part') WHEN 5 THEN NULL ELSE i END "
          "FROM up;"
          "CREATE TABLE parts AS SELECT bloom_build(k, 200, 0.01) AS f FROM t GROUP BY i %% 4;"
          "BEGIN; CREATE VIRTUAL TABLE x USING bloom_index;"
          "INSERT INTO x(rowid, filter) "
          "SELECT i, bloom_add(bloom_new(%d + i, 0.001), i, 'all') FROM t WHERE i <= 15; %s;"
          "COMMIT",
          encoding, keys, setup);
  return db;
}
