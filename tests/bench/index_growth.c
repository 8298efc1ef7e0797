/* How bloom_index's work grows with its size. Each line compares two sizes of index, in files with
 * SQLite's default settings. */
#include "bench.h"

enum { SMALL, LARGE, SIZES };

struct sized {
  char *path;
  sqlite3 *db;
  int filters;
};

/* Each filter is full, and they come from a pool of 100. A stride of 1 loads them in order. */
static struct sized load_index(const char *name, int filters, int keys, int stride) {
  struct sized index = {scratch_path(name), NULL, filters};
  index.db = open_database(index.path);
  run_sql(index.db,
          "CREATE TEMP TABLE pool(id INTEGER PRIMARY KEY, f);" NUMBERS
          "INSERT INTO pool SELECT i %% 100, bloom_build(i, %d, 0.01) FROM numbers GROUP BY 1;"
          "CREATE VIRTUAL TABLE parts USING bloom_index;" NUMBERS
          "INSERT INTO parts(rowid, filter) "
          "SELECT i * %d %% %d, f FROM numbers CROSS JOIN pool ON id = i %% 100",
          keys * 100, keys, filters, stride, filters);
  return index;
}

static void drop_indexes(struct sized *pair) {
  for (int size = 0; size < SIZES; size++) {
    close_database(pair[size].db);
    remove_database(pair[size].path);
  }
}

/* Gives the time of the query at each size. */
static void race_sizes(const struct sized *pair, const char *sql, double *seconds) {
  sqlite3_stmt *runs[SIZES] = {prepare(pair[SMALL].db, "%s", sql),
                               prepare(pair[LARGE].db, "%s", sql)};
  race(runs, seconds, SIZES);
  for (int size = 0; size < SIZES; size++)
    sqlite3_finalize(runs[size]);
}

/* The subquery is run 1,000 times, as it depends on i. */
static void time_flat(const struct sized *pair, const char *what, const char *query) {
  double seconds[SIZES];
  char *sql = sqlite3_mprintf(NUMBERS "SELECT sum((%s) + i) FROM numbers", 1000, query);
  race_sizes(pair, sql, seconds);
  report(what, seconds[LARGE] * 1e3, seconds[SMALL] * 1e3, "us", AT_MOST, 1.5);
  sqlite3_free(sql);
}

static void time_per_filter(const struct sized *pair, const char *what, const char *sql,
                            double target) {
  double seconds[SIZES];
  race_sizes(pair, sql, seconds);
  report(what, seconds[LARGE] * 1e9 / pair[LARGE].filters,
         seconds[SMALL] * 1e9 / pair[SMALL].filters, "ns", AT_MOST, target);
}

static void report_memory(const struct sized *index, const char *what, const char *sql,
                          double bound) {
  sqlite3_stmt *run = prepare(index->db, "%s", sql);
  report(what, (double)peak_memory(run) / 1e6, bound, "MB", AT_MOST, 1);
  sqlite3_finalize(run);
}

#define TEN_SEARCHES                                                                               \
  "WITH keys(k) AS (VALUES (-1), (-2), (-3), (-4), (-5), (-6), (-7), (-8), (-9), (-10)) "          \
  "SELECT count(*) FROM keys CROSS JOIN parts(k)"
#define TEN_ROWS(order) "SELECT sum(r) FROM (SELECT rowid + i AS r FROM parts " order " LIMIT 10)"
#define READ_ALL "SELECT sum(bloom_check(filter, 0)) FROM parts"
#define SCATTERED 7919

static void bench_many_filters(void) {
  report_heading("bloom_index of 400,000 small filters against 40,000, loaded in random order");
  struct sized pair[SIZES] = {load_index("small", 40000, 50, SCATTERED),
                              load_index("large", 400000, 50, SCATTERED)};
  time_flat(pair, "max(rowid)", "SELECT max(rowid) FROM parts WHERE i");
  time_flat(pair, "ORDER BY rowid LIMIT 10", TEN_ROWS("ORDER BY rowid"));
  time_flat(pair, "ORDER BY rowid DESC LIMIT 10", TEN_ROWS("ORDER BY rowid DESC"));
  time_per_filter(pair, "listing every rowid, for each filter", "SELECT sum(rowid) FROM parts", 2);
  time_per_filter(pair, "ten searches, for each filter", TEN_SEARCHES, 3);
  report_memory(&pair[LARGE], "peak memory of the list, against its bound",
                "SELECT sum(rowid) FROM parts", 4);
  drop_indexes(pair);
}

static void bench_reading_back(void) {
  report_heading("bloom_index of 30,000 filters of 12 KB against 3,000, loaded in random order");
  struct sized pair[SIZES] = {load_index("small", 3000, 10000, SCATTERED),
                              load_index("large", 30000, 10000, SCATTERED)};
  time_per_filter(pair, "reading every filter back, for each filter", READ_ALL, 1.5);
  report_memory(&pair[LARGE], "its peak memory, against its bound", READ_ALL, 30);
  drop_indexes(pair);
}

/* The directories of about 135 groups fit in the connection's cache. */
static void bench_group_counts(void) {
  static const int counts[] = {64, 130, 135, 140, 640};
  const int members = 384;
  report_heading("bloom_index with a few groups more, for each filter searched");
  for (size_t i = 0; i < COUNT(counts); i++) {
    int more = counts[i] + 1 + counts[i] / 100;
    struct sized pair[SIZES] = {load_index("small", counts[i] * members, 50, 1),
                                load_index("large", more * members, 50, 1)};
    char *what = sqlite3_mprintf("ten searches, %d groups against %d", more, counts[i]);
    time_per_filter(pair, what, TEN_SEARCHES, 1.25);
    sqlite3_free(what);
    drop_indexes(pair);
  }
}

BENCH_PART(index_growth) {
  bench_many_filters();
  bench_reading_back();
  bench_group_counts();
}
