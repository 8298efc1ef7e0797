/* Loading the extension, and each SQL function, under every fault. */
#include "faults/sample.h"
#include "faults/sweep.h"

#define FEW " FROM t WHERE i <= 12"
#define LONG_TEXT "printf('%.300c', 'Z')"

static const char *const calls[] = {
    "SELECT bloom_version()",
    "SELECT bloom_build(k) FROM t",
    "SELECT bloom_build(k) FROM t WHERE 0",
    "SELECT bloom_build(k, '12')" FEW,
    "SELECT bloom_build(k, '12', '0.01', 'BINARY')" FEW,
    "SELECT bloom_build(k, 11.5 + i % 2 / 2.0, 0.01, substr('nocase rtrim', 1 + i % 2 * 7, 6))" FEW,
    "SELECT bloom_build(k, 1, 0.01) FROM t WHERE i <= 40 GROUP BY i / 2",
    "SELECT (SELECT bloom_build(u.k) FROM t u WHERE u.i <= t.i) FROM t WHERE i <= 3",
    "SELECT bloom_check((SELECT bloom_pin(f) FROM parts), k)" FEW,
    "SELECT bloom_check(bloom_add(bloom_new(9, 1e-6), ?1, ?2), ?1), bloom_check(NULL, ?2)",
    "SELECT bloom_check(bloom_add(bloom_new(9, 1e-6), zeroblob(90)), zeroblob(length(?1) * 10))",
    "SELECT bloom_check(f, k) FROM parts, t WHERE i <= 4",
    "SELECT bloom_check(bloom_build(k, 12, 0.01, 'exact'), ?1)" FEW,
    "SELECT bloom_new('100', '0.01', 'rtrim'), bloom_new_bits('128', '3', 'binary')",
    "SELECT bloom_add(f, 'one', 2.5, NULL, ?1, ?2, " LONG_TEXT ") FROM parts",
    "SELECT bloom_union(f), bloom_intersect(f) FROM parts",
    "SELECT bloom_union(f), bloom_intersect(f) FROM parts WHERE 0",
    "SELECT bloom_union(f, f, f), bloom_intersect(f, NULL, f) FROM parts",
    "SELECT bloom_key(k, 'part', ?1, ?2)" FEW,
    "SELECT bloom_key(?1, " LONG_TEXT ", ?2)",
    "SELECT bloom_plan('1000', '0.01')",
    "SELECT bloom_plan_bits('1000', '9600'), bloom_plan_bits(9, 64, '2')",
    "SELECT bloom_info(f), bloom_probes(f, ?1), bloom_draw(f, ?1) FROM parts LIMIT 1",
    "SELECT bloom_draw(bloom_new_bits(64, 3))",

    /* These are errors without a fault, too. */
    "SELECT bloom_check(?1, f) FROM parts",
    "SELECT bloom_check(?2, 1)",
    "SELECT bloom_info(?2)",
    "SELECT bloom_new(?1, 0.5)",
    "SELECT bloom_new(9, 0.5, " LONG_TEXT ")",
    "SELECT bloom_build(k, i / 3, 0.01)" FEW,
    "SELECT bloom_union(bloom_new(i * 100, 0.01))" FEW,
};

/* A load that fails leaves no function behind, since its code may be gone, and can be repeated.
 * SQLite reports any failure of an entry point as SQLITE_ERROR. */
static bool try_load(const struct fault *fault, int point) {
  sqlite3 *db;
  CHECK(sqlite3_open(":memory:", &db) == SQLITE_OK);
  CHECK(sqlite3_enable_load_extension(db, 1) == SQLITE_OK);
  fault->arm(db, point);
  int rc = sqlite3_load_extension(db, bloom_library, NULL, NULL);
  bool struck = fault->disarm(db, rc);
  CHECK(rc == SQLITE_OK || (struck && (rc == SQLITE_ERROR || rc == SQLITE_NOMEM)));
  if (rc == SQLITE_ERROR) {
    CHECK(try_sql(db, "SELECT bloom_build(1)") == SQLITE_ERROR);
    CHECK(try_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index") == SQLITE_ERROR);
  }
  CHECK(rc == SQLITE_OK || sqlite3_load_extension(db, bloom_library, NULL, NULL) == SQLITE_OK);
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index; INSERT INTO x SELECT bloom_build('a')");
  expect_text(db, "1", "SELECT rowid FROM x WHERE bloom_check(filter, 'a') AND bloom_version()");
  close_database(db);
  return struck;
}

static void sweep_calls(const struct fault *fault, const char *encoding) {
  sqlite3 *db = open_sample(encoding, "", 10);
  int failures = 0;
  for (size_t i = 0; i < COUNT(calls); i++)
    failures += sweep_call(fault, db, calls[i]);
  CHECK(failures > 100);
  close_database(db);
}

/* A group large enough to split its hashes into runs. It has too many points to try them all. */
static void sample_large_build(const struct fault *fault) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "CREATE TABLE many AS WITH RECURSIVE up(i) AS"
              " (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 40000) SELECT i FROM up");
  sqlite3_stmt *build =
      prepare(db, "SELECT bloom_build(i) = bloom_build(i, 40000, 0.01) FROM many");
  int point = 0;
  for (bool struck = true; struck; point += point < 40 ? 1 : 29) {
    fault->arm(db, point);
    int rc = sqlite3_step(build);
    struck = fault->disarm(db, rc);
    CHECK(rc == SQLITE_ROW ? sqlite3_column_int(build, 0) == 1 : struck && rc == SQLITE_NOMEM);
    sqlite3_reset(build);
  }
  CHECK(point > 256);
  sqlite3_finalize(build);
  close_database(db);
}

static void sweep_interrupted(const struct fault *fault) {
  sweep_calls(fault, "UTF-8");
}

static void sweep_out_of_memory(const struct fault *fault) {
  int point = 0;
  while (try_load(fault, point))
    point++;
  CHECK(point > 50);
  sample_large_build(fault);
  sweep_calls(fault, "UTF-8");
  sweep_calls(fault, "UTF-16le");
  sweep_calls(fault, "UTF-16be");
}

int main(void) {
  with_interrupts(sweep_interrupted);
  with_failing_allocations(sweep_out_of_memory);
  return 0;
}
