/* bloom_index against a plain table of the same filters. Each is a database file with SQLite's
 * default settings, loaded from filters that are already built. */
#include "bench.h"

#define LOADS 3
#define LOOKUP_ROUNDS 15
#define LOOKUPS_A_ROUND 10

enum { PLAIN, INDEX, SIDES };

struct side {
  char *path;
  sqlite3 *db;
};

enum loading { ONE_STATEMENT, ONE_TRANSACTION, TRANSACTION_EACH };

struct workload {
  const char *heading;
  int filters, keys;
  enum loading loading;
  double lookup_target;
};

/* Sizes run from half to one and a half times `keys`, and every filter is full. */
static void make_source(const char *path, const struct workload *load) {
  sqlite3 *db = open_database(path);
  run_sql(db,
          "CREATE TEMP TABLE keys(i INTEGER PRIMARY KEY);" NUMBERS
          "INSERT INTO keys SELECT i FROM numbers;"
          "CREATE TABLE built(id INTEGER PRIMARY KEY, f BLOB); BEGIN",
          load->keys * 3 / 2);
  uint64_t seed = 1;
  for (int id = 1; id <= load->filters; id++) {
    int keys = load->keys / 2 + (int)random_below(&seed, (uint64_t)load->keys);
    run_sql(db,
            "INSERT INTO built SELECT %d, bloom_build(%d * 1000000 + i, %d, 0.01) "
            "FROM keys WHERE i <= %d",
            id, id, keys, keys);
  }
  run_sql(db, "COMMIT");
  close_database(db);
}

static void open_side(struct side *side, int which, const char *source) {
  side->path = scratch_path(which == INDEX ? "index" : "plain");
  side->db = open_database(side->path);
  run_sql(side->db, which == INDEX ? "CREATE VIRTUAL TABLE parts USING bloom_index"
                                   : "CREATE TABLE parts(filter BLOB)");
  run_sql(side->db, "ATTACH 'file:%q?mode=ro' AS source", source);
}

static void close_side(struct side *side) {
  close_database(side->db);
  remove_database(side->path);
}

static double time_load(sqlite3 *db, const struct workload *load, int64_t *peak) {
  sqlite3_stmt *insert = prepare(
      db, "INSERT INTO parts(rowid, filter) SELECT id, f FROM built WHERE id BETWEEN ? AND ?");
  int step = load->loading == ONE_STATEMENT ? load->filters : 1;
  int64_t before = sqlite3_memory_used();
  sqlite3_memory_highwater(1);
  double start = seconds_now();
  run_sql(db, load->loading == ONE_TRANSACTION ? "BEGIN" : "");
  for (int id = 1; id <= load->filters; id += step) {
    sqlite3_bind_int(insert, 1, id);
    sqlite3_bind_int(insert, 2, id + step - 1);
    run_statement(insert);
  }
  run_sql(db, load->loading == ONE_TRANSACTION ? "COMMIT" : "");
  double seconds = seconds_now() - start;
  *peak = sqlite3_memory_highwater(0) - before;
  sqlite3_finalize(insert);
  return seconds;
}

/* Each lookup has a new key, so that the index finds its stripes no more cached than usual. */
static void time_lookups(const struct side *sides, const struct workload *load) {
  double times[SIDES][LOOKUP_ROUNDS];
  sqlite3_stmt *lookups[SIDES];
  for (int which = 0; which < SIDES; which++)
    lookups[which] = prepare(sides[which].db, "SELECT sum(rowid) FROM %s",
                             which == INDEX ? "parts(?)" : "parts WHERE bloom_check(filter, ?)");
  for (int round = 0; round < LOOKUP_ROUNDS; round++) {
    int64_t found[SIDES] = {0, 0};
    for (int which = 0; which < SIDES; which++) {
      double start = seconds_now();
      for (int i = 0; i < LOOKUPS_A_ROUND; i++) {
        sqlite3_bind_int64(lookups[which], 1, (int64_t)(round * 50 + i + 1) * 1000000 + i + 1);
        found[which] += run_statement(lookups[which]);
      }
      times[which][round] = (seconds_now() - start) / LOOKUPS_A_ROUND;
    }
    CHECK(found[PLAIN] > 0 && found[PLAIN] == found[INDEX]);
  }
  report("one key", median(times[INDEX], LOOKUP_ROUNDS) * 1e3,
         median(times[PLAIN], LOOKUP_ROUNDS) * 1e3, "ms", AT_LEAST, load->lookup_target);
  report("peak memory of a lookup, against its bound", (double)peak_memory(lookups[INDEX]) / 1e6, 4,
         "MB", AT_MOST, 1);
  for (int which = 0; which < SIDES; which++)
    sqlite3_finalize(lookups[which]);
}

static void time_query(const struct side *sides, const char *what, const char *sql) {
  sqlite3_stmt *runs[SIDES] = {prepare(sides[PLAIN].db, sql), prepare(sides[INDEX].db, sql)};
  double seconds[SIDES];
  race(runs, seconds, SIDES);
  report(what, seconds[INDEX] * 1e3, seconds[PLAIN] * 1e3, "ms", NO_GOAL, 0);
  for (int which = 0; which < SIDES; which++)
    sqlite3_finalize(runs[which]);
}

static double file_megabytes(sqlite3 *db) {
  return (double)(query_integer(db, "PRAGMA page_count") * query_integer(db, "PRAGMA page_size")) /
         1e6;
}

static void run_workload(const struct workload *load, const char *source) {
  struct side sides[SIDES];
  double times[SIDES][LOADS];
  int64_t peak[SIDES];
  for (int round = 0; round < LOADS; round++) {
    for (int which = 0; which < SIDES; which++) {
      if (round > 0)
        close_side(&sides[which]);
      open_side(&sides[which], which, source);
      times[which][round] = time_load(sides[which].db, load, &peak[which]);
    }
  }
  report_heading(load->heading);
  time_lookups(sides, load);
  report("loading", median(times[INDEX], LOADS) * 1e3, median(times[PLAIN], LOADS) * 1e3, "ms",
         AT_MOST, 5);
  report("extra memory of loading, against its bound", (double)(peak[INDEX] - peak[PLAIN]) / 1e6,
         26, "MB", AT_MOST, 1);
  report("file size", file_megabytes(sides[INDEX].db), file_megabytes(sides[PLAIN].db), "MB",
         AT_MOST, 1.3);
  if (load->loading == ONE_STATEMENT) {
    time_query(sides, "finding 10,000 rowids in a join",
               "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 10000) "
               "SELECT count(*) FROM up CROSS JOIN parts ON parts.rowid = i * 7919 %% 1000");
    time_query(sides, "reading one filter back",
               "SELECT bloom_check(filter, 0) FROM parts WHERE rowid = 100");
    time_query(sides, "reading every filter back", "SELECT sum(bloom_check(filter, 0)) FROM parts");
  }
  for (int which = 0; which < SIDES; which++)
    close_side(&sides[which]);
}

BENCH_PART(index) {
  static const struct workload loads[] = {
      {"bloom_index against a plain table: 1,000 filters of 100,000 keys", 1000, 100000,
       ONE_STATEMENT, 100},
      {"The same, loaded between BEGIN and COMMIT", 1000, 100000, ONE_TRANSACTION, 100},
      {"The same, loaded one transaction per filter", 1000, 100000, TRANSACTION_EACH, 30},
      {"10,000 filters of 10,000 keys", 10000, 10000, ONE_STATEMENT, 20},
      {"10,000 filters of 1,000 keys", 10000, 1000, ONE_STATEMENT, 4},
  };
  char *source = NULL;
  for (size_t i = 0; i < COUNT(loads); i++) {
    if (loads[i].loading == ONE_STATEMENT) {
      if (source)
        remove_database(source);
      source = scratch_path("source");
      make_source(source, &loads[i]);
    }
    run_workload(&loads[i], source);
  }
  remove_database(source);
}
