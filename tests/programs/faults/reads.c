#include "sample.h"
#include "sweep.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define FEW " FROM t WHERE i <= 12"
#define LONG_TEXT "printf('%.300c', 'Z')"

static const char *const calls[] = {
    "SELECT bloom_version()",
    "SELECT bloom_build(k) FROM t",
    "SELECT bloom_build(k) FROM t WHERE 0",
    "SELECT bloom_build(k, '12', '0.01', 'BINARY')" FEW,
    "SELECT bloom_build(k, 11.5 + i % 2 / 2.0, 0.01, substr('nocase rtrim', 1 + i % 2 * 7, 6))" FEW,
    "SELECT bloom_build(k, 1, 0.01) FROM t WHERE i <= 40 GROUP BY i / 2",
    "SELECT (SELECT bloom_build(u.k) FROM t u WHERE u.i <= t.i) FROM t WHERE i <= 3",
    "SELECT bloom_check((SELECT bloom_pin(f) FROM parts), k)" FEW,
    "SELECT bloom_check(bloom_add(bloom_new(9, 1e-6), ?1, ?2), ?1), bloom_check(NULL, ?2)",
    "SELECT bloom_check(bloom_add(bloom_new(9, 1e-6), zeroblob(90)), zeroblob(length(?1) * 10))",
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

static const char *const searches[] = {
    "SELECT rowid FROM x WHERE bloom_check(filter, 'all') AND rowid BETWEEN '6' AND '10.5'",
    "SELECT i, x.rowid FROM t CROSS JOIN x WHERE i BETWEEN 5 AND 7 AND bloom_check(filter, k)",
    "SELECT x.rowid, i FROM x LEFT JOIN t ON i = 1 AND bloom_check(filter, 3) WHERE x.rowid < 5",
    "SELECT filter FROM x WHERE rowid BETWEEN 7 AND 9",
    "SELECT bloom_check(filter, ?1) FROM x WHERE rowid = 3 AND NOT bloom_check(filter, ?2)",
    "SELECT bloom_index_check('x', 'main')",
};

/* A digest of each row, and how the statement ended. */
struct outcome {
  uint64_t rows[32];
  size_t count;
  int rc;
};

/* False when memory runs out while a value is made text. */
static bool digest_row(sqlite3_stmt *statement, uint64_t *digest) {
  for (int i = 0; i < sqlite3_column_count(statement); i++) {
    int type = sqlite3_column_type(statement, i);
    const void *bytes = type == SQLITE_BLOB ? sqlite3_column_blob(statement, i)
                                            : (const void *)sqlite3_column_text(statement, i);
    if (!bytes && type != SQLITE_NULL)
      return false;
    size_t size = bytes ? (size_t)sqlite3_column_bytes(statement, i) : 0;
    *digest = XXH3_64bits_withSeed(bytes, size, *digest + (uint64_t)type);
  }
  return true;
}

/* SQLite has to allocate before it can hand over text without a terminator, or a zeroblob. */
static int bind_awkward_values(sqlite3_stmt *statement) {
  int count = sqlite3_bind_parameter_count(statement);
  int rc = count > 0 ? sqlite3_bind_text(statement, 1, "Some text", 9, SQLITE_STATIC) : SQLITE_OK;
  return count > 1 && rc == SQLITE_OK ? sqlite3_bind_zeroblob(statement, 2, 90) : rc;
}

static struct outcome run_statement(sqlite3_stmt *statement) {
  struct outcome outcome = {.rc = bind_awkward_values(statement)};
  while (outcome.rc == SQLITE_OK && sqlite3_step(statement) == SQLITE_ROW) {
    CHECK(outcome.count < COUNT(outcome.rows));
    if (digest_row(statement, &outcome.rows[outcome.count]))
      outcome.count++;
    else
      outcome.rc = SQLITE_NOMEM;
  }
  int rc = sqlite3_reset(statement);
  outcome.rc = outcome.rc == SQLITE_OK ? rc : outcome.rc;
  return outcome;
}

static struct outcome run_query(sqlite3 *db, const char *sql) {
  sqlite3_stmt *statement;
  struct outcome outcome = {.rc = sqlite3_prepare_v2(db, sql, -1, &statement, NULL)};
  if (outcome.rc == SQLITE_OK)
    outcome = run_statement(statement);
  sqlite3_finalize(statement);
  return outcome;
}

/* `code` is an error that may cut the rows short. */
static void expect_outcome(const struct outcome *right, const struct outcome *got, int code,
                           const char *sql, int point) {
  bool is_whole = got->rc == right->rc && got->count == right->count;
  bool is_cut = code != SQLITE_OK && got->rc == code && got->count <= right->count;
  if (!(is_whole || is_cut) ||
      memcmp(got->rows, right->rows, got->count * sizeof got->rows[0]) != 0)
    die("%s\nwith a fault at point %d: result %d after %zu of %zu rows, or a wrong row", sql, point,
        got->rc, got->count, right->count);
}

void sweep_functions(const struct fault *fault, const char *encoding) {
  sqlite3 *db = open_sample(encoding, "", 10);
  int failures = 0;
  for (size_t i = 0; i < COUNT(calls); i++) {
    struct outcome right = run_query(db, calls[i]);
    CHECK(right.rc == SQLITE_OK ? right.count > 0 : !strncmp(sqlite3_errmsg(db), "bloom_", 6));
    bool struck = true;
    for (int point = 0; struck; point++) {
      sqlite3_stmt *statement = prepare(db, "%s", calls[i]);
      fault->arm(db, point);
      struct outcome got = run_statement(statement);
      struck = fault->disarm(db, got.rc);
      failures += got.rc == fault->code;
      expect_outcome(&right, &got, struck ? fault->code : SQLITE_OK, calls[i], point);
      got = run_statement(statement);
      expect_outcome(&right, &got, SQLITE_OK, calls[i], point);
      sqlite3_finalize(statement);
    }
  }
  CHECK(failures > 100);
  close_database(db);
}

void sweep_index_reads(const struct fault *fault, const char *encoding) {
  sqlite3 *sample = open_sample(encoding, "", 10);
  for (size_t i = 0; i < COUNT(searches); i++) {
    struct outcome right = run_query(sample, searches[i]);
    CHECK(right.rc == SQLITE_OK && right.count > 0);
    int failures = 0;
    bool struck = true;
    for (int point = 0; struck; point++) {
      sqlite3 *db = open_copy(sample, ":memory:");
      fault->arm(db, point);
      struct outcome got = run_query(db, searches[i]);
      struck = fault->disarm(db, got.rc);
      failures += got.rc == fault->code;
      expect_outcome(&right, &got, struck ? fault->code : SQLITE_OK, searches[i], point);
      got = run_query(db, searches[i]);
      expect_outcome(&right, &got, SQLITE_OK, searches[i], point);
      close_database(db);
    }
    CHECK(failures > 0);
  }
  close_database(sample);
}
