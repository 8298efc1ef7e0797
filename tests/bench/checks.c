/* What verifying a filter's bits costs bloom_check, and the ways to check one key at a time. */
#include "../../ext/core/format.h"
#include "filters.h"

#define STEP_ROUNDS 9

/* bloom_check for integer keys, validating the header on each call but trusting the bits. */
__attribute__((flatten)) static void unverified_check(sqlite3_context *context, int argc,
                                                      sqlite3_value **argv) {
  (void)argc;
  CHECK(sqlite3_value_type(argv[0]) == SQLITE_BLOB);
  const uint8_t *blob = sqlite3_value_blob(argv[0]);
  struct bloom_header header;
  CHECK(bloom_parse(blob, (size_t)sqlite3_value_bytes(argv[0]), &header) == BLOOM_VALID);
  CHECK(sqlite3_value_type(argv[1]) == SQLITE_INTEGER);
  struct bloom_key key = bloom_integer_key(sqlite3_value_int64(argv[1]), header.collation);
  sqlite3_result_int(context, bloom_may_hold(blob, &header, key));
}

static sqlite3 *open_with_unverified(const char *path) {
  sqlite3 *db = open_database(path);
  sqlite3_create_function(db, "unverified_check", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                          unverified_check, NULL, NULL);
  return db;
}

static void store_filter(sqlite3 *db, int keys) {
  run_sql(db,
          "DROP TABLE IF EXISTS stored;"
          "CREATE TABLE stored AS " NUMBERS "SELECT bloom_build(i, %d, 0.01) AS f FROM numbers",
          keys, keys);
}

/* `sql` has a %s for the function's name, and checks `rows` times. */
static void race_unverified(sqlite3 *db, const char *label, const char *sql, int rows,
                            double target) {
  sqlite3_stmt *runs[] = {prepare(db, sql, "unverified_check"), prepare(db, sql, "bloom_check")};
  for (size_t i = 0; i < COUNT(runs) && strchr(sql, '?'); i++)
    bind_filter(db, runs[i], "SELECT f FROM stored");
  CHECK(run_statement(runs[0]) == run_statement(runs[1]));
  double seconds[COUNT(runs)];
  race(runs, seconds, COUNT(runs));
  report(label, seconds[1] / rows * 1e9, seconds[0] / rows * 1e9, "ns", AT_MOST, target);
  finalize_all(runs, COUNT(runs));
}

static void time_rows(void) {
  static const struct {
    const char *name, *sql;
    int fast_from;
  } forms[] = {
      {"bound", "SELECT count(*) FROM absent WHERE %s(?, k)", 0},
      {"pinned", "SELECT count(*) FROM absent WHERE %s((SELECT bloom_pin(f) FROM stored), k)", 0},
      {"(SELECT f ...)", "SELECT count(*) FROM absent WHERE %s((SELECT f FROM stored), k)",
       3043000},
  };
  report_heading("bloom_check against a check that trusts the bits, per row");
  sqlite3 *db = open_with_unverified(":memory:");
  run_sql(db, "CREATE TABLE absent AS " NUMBERS "SELECT -i AS k FROM numbers", MILLION);
  for (int keys = MILLION / 10; keys <= 10 * MILLION; keys *= 100) {
    store_filter(db, keys);
    for (size_t i = 0; i < COUNT(forms); i++) {
      char label[80];
      snprintf(label, sizeof label, "%d keys, %s", keys, forms[i].name);
      if (sqlite3_libversion_number() >= forms[i].fast_from)
        race_unverified(db, label, forms[i].sql, MILLION, 1.1);
    }
  }
  close_database(db);
}

static void time_scans(const char *path, const char *where) {
  static const struct {
    int filters, keys;
  } tables[] = {{100000, 100}, {10000, 1000}, {1000, 100000}};
  sqlite3 *db = open_with_unverified(path);
  for (size_t i = 0; i < COUNT(tables); i++) {
    char label[80];
    snprintf(label, sizeof label, "%d filters of %d keys, %s", tables[i].filters, tables[i].keys,
             where);
    run_sql(db,
            "DROP TABLE IF EXISTS parts;"
            "CREATE TABLE parts AS " NUMBERS
            "SELECT bloom_add(bloom_new(%d, 0.01), i) AS f FROM numbers",
            tables[i].filters, tables[i].keys);
    race_unverified(db, label, "SELECT count(*) FROM parts WHERE %s(f, 7)", tables[i].filters, 1.5);
  }
  close_database(db);
}

/* Binds a new key to the last parameter for each step, and gives the median time of one. */
static double time_steps(sqlite3_stmt *statement, int steps) {
  static int key;
  double times[STEP_ROUNDS];
  for (size_t round = 0; round < COUNT(times); round++) {
    double start = seconds_now();
    for (int i = 0; i < steps; i++) {
      sqlite3_bind_int(statement, sqlite3_bind_parameter_count(statement), --key);
      run_statement(statement);
    }
    times[round] = (seconds_now() - start) / steps;
  }
  sqlite3_finalize(statement);
  return median(times, COUNT(times));
}

/* Enough steps that each round includes verifying the filter in full again. */
static double time_bound_steps(sqlite3 *db, const char *function) {
  sqlite3_stmt *statement = prepare(db, "SELECT %s(?, ?)", function);
  bind_filter(db, statement, "SELECT f FROM stored");
  return time_steps(statement, MILLION / 5);
}

/* A program that holds many filters, and binds the next of them for each step. */
static double time_turns(sqlite3 *db, const char *function, size_t filters) {
  sqlite3_stmt *source = prepare(db, "SELECT f FROM stored");
  CHECK(sqlite3_step(source) == SQLITE_ROW);
  size_t size = (size_t)sqlite3_column_bytes(source, 0);
  char *copies = malloc(filters * size);
  CHECK(copies);
  for (size_t i = 0; i < filters; i++)
    memcpy(copies + i * size, sqlite3_column_blob(source, 0), size);
  sqlite3_finalize(source);

  const int steps = 20000;
  sqlite3_stmt *statement = prepare(db, "SELECT %s(?, ?)", function);
  double times[STEP_ROUNDS];
  for (size_t round = 0; round < COUNT(times); round++) {
    double start = seconds_now();
    for (int i = 0; i < steps; i++) {
      sqlite3_bind_blob64(statement, 1, copies + (size_t)i % filters * size, size, SQLITE_STATIC);
      sqlite3_bind_int(statement, 2, -i);
      run_statement(statement);
    }
    times[round] = (seconds_now() - start) / steps;
  }
  sqlite3_finalize(statement);
  free(copies);
  return median(times, COUNT(times));
}

BENCH_PART(verifying) {
  time_rows();

  report_heading("The same for a scan of a plain table of filters, per filter");
  char *path = scratch_path("verifying");
  time_scans(path, "in a file");
  remove_database(path);
  time_scans(":memory:", "in memory");

  report_heading("The same for a filter that is bound once, per step");
  sqlite3 *db = open_with_unverified(":memory:");
  for (int keys = 1000; keys <= 10 * MILLION; keys *= 100) {
    char label[80];
    snprintf(label, sizeof label, "%d keys", keys);
    store_filter(db, keys);
    report(label, time_bound_steps(db, "bloom_check") * 1e9,
           time_bound_steps(db, "unverified_check") * 1e9, "ns", NO_GOAL, 0);
  }

  report_heading("The same for many filters of 100,000 keys, bound in turn without a copy");
  store_filter(db, MILLION / 10);
  for (size_t filters = 100; filters <= 1000; filters *= 10) {
    char label[80];
    snprintf(label, sizeof label, "%zu filters", filters);
    report(label, time_turns(db, "bloom_check", filters) * 1e9,
           time_turns(db, "unverified_check", filters) * 1e9, "ns", NO_GOAL, 0);
  }
  close_database(db);
}

BENCH_PART(one_key) {
  static const struct {
    const char *name, *sql;
    int steps;
  } forms[] = {
      {"a bloom_index of one row", "SELECT count(*) FROM one(?)", 1000},
      {"bloom_check(f, ?) FROM stored", "SELECT bloom_check(f, ?) FROM stored", 5},
      {"(SELECT bloom_pin(f) ...)", "SELECT bloom_check((SELECT bloom_pin(f) FROM stored), ?)", 5},
  };
  report_heading("One key for each statement, against a filter that is bound once");
  char *path = scratch_path("one-key");
  sqlite3 *db = open_database(path);
  run_sql(db, "CREATE VIRTUAL TABLE one USING bloom_index");
  for (int keys = MILLION; keys <= 10 * MILLION; keys *= 10) {
    store_filter(db, keys);
    run_sql(db, "REPLACE INTO one(rowid, filter) SELECT 1, f FROM stored");
    double bound = time_bound_steps(db, "bloom_check");
    for (size_t i = 0; i < COUNT(forms); i++) {
      char label[80];
      snprintf(label, sizeof label, "%dM keys, %s", keys / MILLION, forms[i].name);
      report(label, time_steps(prepare(db, "%s", forms[i].sql), forms[i].steps) * 1e6, bound * 1e6,
             "us", NO_GOAL, 0);
    }
  }
  close_database(db);
  remove_database(path);
}
