/* What the functions cost, in time and memory, beside the least that SQLite could do. */
#include "filters.h"

static const struct key_kind {
  const char *name, *expression;
  double target;
} key_kinds[] = {{"integers", INTEGER_KEY("i"), 1.5}, {"25-byte text", TEXT_KEY("i"), 2}};

/* A table t(k) of `rows` keys, after skipping `skip` of them. */
static void make_keys(sqlite3 *db, const char *table, const struct key_kind *kind, int skip,
                      int rows) {
  char *expression = sqlite3_mprintf(kind->expression);
  run_sql(db, "CREATE TABLE %s AS " NUMBERS "SELECT %z AS k FROM numbers WHERE i > %d", table,
          skip + rows, expression, skip);
}

static void report_per_row(const char *what, const char *detail, double ours, double base, int rows,
                           double target) {
  char label[80];
  snprintf(label, sizeof label, "%s, %s", what, detail);
  report(label, ours / rows * 1e9, base / rows * 1e9, "ns", AT_MOST, target);
}

static void time_build(const struct key_kind *kind, int rows) {
  sqlite3 *db = open_database(":memory:");
  make_keys(db, "t", kind, 0, rows);
  sqlite3_stmt *runs[] = {prepare(db, "SELECT count(k) FROM t"),
                          prepare(db, "SELECT length(bloom_build(k, %d, 0.01)) FROM t", rows),
                          prepare(db, "SELECT length(bloom_build(k)) FROM t")};
  double seconds[COUNT(runs)];
  race(runs, seconds, COUNT(runs));
  bool small = rows == MILLION;
  report_per_row(kind->name, small ? "1M keys" : "10M keys", seconds[1], seconds[0], rows,
                 small ? kind->target : 0);
  report_per_row("  n NULL", "against n given", seconds[2], seconds[1], rows, small ? 1.25 : 1.7);
  finalize_all(runs, COUNT(runs));
  close_database(db);
}

BENCH_PART(build) {
  report_heading("bloom_build against count(key), per row");
  for (int rows = MILLION; rows <= 10 * MILLION; rows *= 10) {
    for (size_t i = 0; i < COUNT(key_kinds); i++)
      time_build(&key_kinds[i], rows);
  }
}

static void do_nothing(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  (void)argv;
  sqlite3_result_int(context, 0);
}

static void time_check(const struct key_kind *kind, int keys) {
  sqlite3 *db = open_database(":memory:");
  sqlite3_create_function(db, "do_nothing", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, do_nothing,
                          NULL, NULL);
  make_keys(db, "present", kind, MILLION, keys);
  make_keys(db, "absent", kind, 0, MILLION);
  sqlite3_stmt *runs[] = {prepare(db, "SELECT count(*) FROM absent WHERE do_nothing(?, k)"),
                          prepare(db, "SELECT count(*) FROM absent WHERE bloom_check(?, k)")};
  for (size_t i = 0; i < COUNT(runs); i++)
    bind_filter(db, runs[i], "SELECT bloom_build(k) FROM present");
  double seconds[COUNT(runs)];
  race(runs, seconds, COUNT(runs));
  bool small = keys < MILLION;
  report_per_row(kind->name, small ? "100k-key filter" : "10M-key filter", seconds[1], seconds[0],
                 MILLION, small ? kind->target : 0);
  finalize_all(runs, COUNT(runs));
  close_database(db);
}

BENCH_PART(check) {
  report_heading("bloom_check of absent keys against a function that does nothing, per row");
  for (int keys = MILLION / 10; keys <= 10 * MILLION; keys *= 100) {
    for (size_t i = 0; i < COUNT(key_kinds); i++)
      time_check(&key_kinds[i], keys);
  }
}

static double peak_of(sqlite3_stmt *statement) {
  int64_t peak = peak_memory(statement);
  sqlite3_finalize(statement);
  return (double)peak;
}

BENCH_PART(memory) {
  report_heading("Peak memory");
  sqlite3 *db = open_database(":memory:");
  make_keys(db, "t", &key_kinds[0], 0, MILLION);
  const char *build = "SELECT length(bloom_build(k, %s, 0.01)) FROM t WHERE rowid <= %d";
  double filter = (double)query_integer(db, build, "1000000", 1);
  report("build of 1M keys, against its filter",
         peak_of(prepare(db, build, "1000000", MILLION)) / 1e3, filter / 1e3, "KB", AT_MOST, 1.01);

  report("n NULL, 1M keys, against 40 bytes a key",
         peak_of(prepare(db, build, "NULL", MILLION)) / MILLION, 40, "B", AT_MOST, 1);
  /* The hashes take most room when repeats fill runs that are just over half distinct. */
  const int worst = 140000;
  report("n NULL at its worst, against 40 bytes a key",
         peak_of(prepare(db, "SELECT length(bloom_build(rowid %% %d)) FROM t", worst)) / worst, 40,
         "B", AT_MOST, 1);

  const char *groups =
      "SELECT length(bloom_build(k, 100000, 0.01)) FROM t WHERE rowid <= %d GROUP BY rowid";
  report("10,000 groups against 100", peak_of(prepare(db, groups, 10000)) / 1e3,
         peak_of(prepare(db, groups, 100)) / 1e3, "KB", AT_MOST, 1.01);
  close_database(db);
}

BENCH_PART(union) {
  report_heading("bloom_union of 1,000 filters of 120 KB");
  char *path = scratch_path("union");
  sqlite3 *db = open_database(path);
  sqlite3_create_function(db, "do_nothing", 1, SQLITE_UTF8, NULL, do_nothing, NULL, NULL);
  run_sql(db,
          "CREATE TABLE parts AS " NUMBERS
          "SELECT bloom_build(i, 100000, 0.01) AS f FROM numbers GROUP BY i %% 1000",
          100000);
  sqlite3_stmt *runs[] = {prepare(db, "SELECT count(do_nothing(f)) FROM parts"),
                          prepare(db, "SELECT length(bloom_union(f)) FROM parts")};
  double seconds[COUNT(runs)];
  race(runs, seconds, COUNT(runs));
  report("time, against only reading them", seconds[1] * 1e3, seconds[0] * 1e3, "ms", AT_MOST, 2);
  report("peak memory, against one filter", (double)peak_memory(runs[1]) / 1e3,
         (double)run_statement(runs[1]) / 1e3, "KB", AT_MOST, 4);
  finalize_all(runs, COUNT(runs));
  close_database(db);
  remove_database(path);
}
