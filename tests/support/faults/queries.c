#include "sweep.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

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

int sweep_call(const struct fault *fault, sqlite3 *db, const char *sql) {
  struct outcome right = run_query(db, sql);
  CHECK(right.rc == SQLITE_OK ? right.count > 0 : !strncmp(sqlite3_errmsg(db), "bloom_", 6));
  int failures = 0;
  bool struck = true;
  for (int point = 0; struck; point++) {
    sqlite3_stmt *statement = prepare(db, "%s", sql);
    fault->arm(db, point);
    struct outcome got = run_statement(statement);
    struck = fault->disarm(db, got.rc);
    failures += got.rc == fault->code;
    expect_outcome(&right, &got, struck ? fault->code : SQLITE_OK, sql, point);
    got = run_statement(statement);
    expect_outcome(&right, &got, SQLITE_OK, sql, point);
    sqlite3_finalize(statement);
  }
  return failures;
}

void sweep_query(const struct fault *fault, sqlite3 *sample, const char *sql) {
  struct outcome right = run_query(sample, sql);
  CHECK(right.rc == SQLITE_OK && right.count > 0);
  int failures = 0;
  bool struck = true;
  for (int point = 0; struck; point++) {
    sqlite3 *db = copy_database(sample, ":memory:");
    fault->arm(db, point);
    struct outcome got = run_query(db, sql);
    struck = fault->disarm(db, got.rc);
    failures += got.rc == fault->code;
    expect_outcome(&right, &got, struck ? fault->code : SQLITE_OK, sql, point);
    got = run_query(db, sql);
    expect_outcome(&right, &got, SQLITE_OK, sql, point);
    close_database(db);
  }
  CHECK(failures > 0);
}
