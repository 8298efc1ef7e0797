/* Finding keys through bloom_skip, against a scan and against a B-tree. */
#include "events.h"

#include <math.h>

#define LOOKUPS 1000
#define LOOKUP_ROUNDS 7
#define SCAN_ROUNDS 3
#define LARGE_ROWS 50000000
#define GROWN_ROWS 3000000
#define TAIL_LENGTHS 8
#define ZONE_ROWS 1024

static void report_lookups(struct event_tables *tables, const char *what, int count,
                           double target) {
  double us[SIDES];
  time_lookups(tables, count, LOOKUP_ROUNDS, us);
  report_target(tables, what, us[SKIP], us[RIVAL], "us", AT_MOST, target);
}

static double scan_microseconds(const struct event_tables *tables) {
  double seconds;
  sqlite3_stmt *scan =
      prepare(tables->sides[BARE].db, "SELECT id FROM t WHERE trace = trace_id(1)");
  race_for(SCAN_ROUNDS, &scan, &seconds, 1);
  sqlite3_finalize(scan);
  return seconds * 1e6;
}

static void time_unpruned_queries(const struct event_tables *tables) {
  static const struct {
    const char *what, *sql;
  } queries[] = {
      {"unpruned: = on another column", "SELECT * FROM %s WHERE status = 503"},
      {"unpruned: a range of another column",
       "SELECT * FROM %s WHERE at BETWEEN 1700000100 AND 1700000200"},
      {"unpruned: a key that every zone holds", "SELECT * FROM %s WHERE trace IS NULL"},
      {"unpruned: LIKE", "SELECT * FROM %s WHERE trace LIKE '%%abc%%'"},
      {"unpruned: an expression", "SELECT * FROM %s WHERE (at + status) %% 1000 = 0"},
      {"unpruned: a sum of one column", "SELECT sum(status) FROM %s"},
      {"unpruned: every row and column", "SELECT * FROM %s"},
      {"unpruned: count(*)", "SELECT count(*) FROM %s"},
  };
  for (size_t i = 0; i < COUNT(queries); i++) {
    sqlite3_stmt *plain = prepare(tables->sides[SKIP].db, queries[i].sql, "t");
    sqlite3_stmt *skip = prepare(tables->sides[SKIP].db, queries[i].sql, "x");
    double plain_times[SCAN_ROUNDS], skip_times[SCAN_ROUNDS];
    for (int round = 0; round < SCAN_ROUNDS; round++) {
      struct answer expected = time_answer(plain), got = time_answer(skip);
      expect_same_answer(expected, got);
      CHECK(got.rows > 0);
      plain_times[round] = expected.seconds * 1e3;
      skip_times[round] = got.seconds * 1e3;
    }
    report(queries[i].what, median(skip_times, SCAN_ROUNDS), median(plain_times, SCAN_ROUNDS), "ms",
           NO_GOAL, 0);
    sqlite3_finalize(plain);
    sqlite3_finalize(skip);
  }
}

static double peak_megabytes(sqlite3 *db, const char *sql) {
  run_sql(db, "PRAGMA shrink_memory");
  sqlite3_stmt *statement = prepare(db, "%s", sql);
  double peak = (double)peak_memory(statement) / 1e6;
  sqlite3_finalize(statement);
  return peak;
}

static void measure_memory(const struct event_tables *tables) {
  sqlite3 *db = tables->sides[SKIP].db;
  report_figure("peak memory of a lookup",
                peak_megabytes(db, "SELECT id FROM x WHERE trace = trace_id(1)"), "MB");
  report_figure("peak memory of a key that every zone holds",
                peak_megabytes(db, "SELECT id FROM x WHERE trace IS NULL"), "MB");
  run_sql(db, "DROP TABLE x");
  report_figure("peak memory of creating it", peak_megabytes(db, CREATE_BY_TRACE), "MB");
}

/* The median over new connections, from opening one to the end of its first lookup. */
static double time_first_lookup(const struct event_tables *tables, int side, double *pages) {
  double times[31];
  int misses = 0, unused;
  for (size_t i = 0; i < COUNT(times); i++) {
    double start = seconds_now();
    sqlite3 *db = open_database(tables->sides[side].path);
    events.add_functions(db);
    CHECK(query_integer(db, "SELECT count(*) FROM %s WHERE trace = trace_id(%d) AND status >= 0",
                        table_of(side), (int)(scatter(i) % (uint64_t)tables->keys) | 1) == 1);
    times[i] = (seconds_now() - start) * 1e6;
    sqlite3_db_status(db, SQLITE_DBSTATUS_CACHE_MISS, &misses, &unused, 0);
    close_database(db);
  }
  *pages = misses;
  return median(times, COUNT(times));
}

static double report_first_lookup(const struct event_tables *tables) {
  double pages[SIDES];
  double ours = time_first_lookup(tables, SKIP, &pages[SKIP]);
  report("opening and a first lookup, against the B-tree", ours,
         time_first_lookup(tables, RIVAL, &pages[RIVAL]), "us", NO_GOAL, 0);
  report("  pages that reads", pages[SKIP], pages[RIVAL], "", NO_GOAL, 0);
  return ours;
}

static void append_to_every_side(struct event_tables *tables, int count) {
  for (int side = 0; side < SIDES; side++)
    run_sql(tables->sides[side].db,
            NUMBERS "INSERT INTO t(at, status, trace) SELECT 0, 0, trace_id(%d + i) FROM numbers",
            count, tables->rows);
  tables->rows += count;
}

/* Replaces the skip table with one that has been there from the first row. The slowest insert is in
 * the processor's time, as the slowest of millions by the clock is only the longest wait for a
 * turn. */
static void grow_skip_table(struct event_tables *tables) {
  close_contender(&tables->sides[SKIP]);
  tables->sides[SKIP] = open_contender(&events, "grown");
  sqlite3 *db = tables->sides[SKIP].db;
  run_sql(db, CREATE_BY_TRACE);
  set_up_for_writing(db);
  sqlite3_stmt *insert = prepare_insert(&events, db);
  double slowest = 0;
  int64_t before = sqlite3_memory_used();
  sqlite3_memory_highwater(1);
  for (int i = 1; i <= tables->rows;) {
    run_sql(db, "BEGIN");
    double last = processor_milliseconds();
    for (int end = i + ROWS_A_COMMIT; i < end && i <= tables->rows; i++) {
      sqlite3_bind_int(insert, 1, i);
      run_statement(insert);
      double now = processor_milliseconds();
      slowest = fmax(slowest, now - last);
      last = now;
    }
    run_sql(db, "COMMIT");
  }
  sqlite3_finalize(insert);
  report_target(tables, "grown row by row: slowest insert, against 25 ms", slowest, 25, "ms",
                AT_MOST, 1);
  report_figure("  peak memory of inserting", (double)(sqlite3_memory_highwater(0) - before) / 1e6,
                "MB");
}

static void measure_grown_table(struct event_tables *tables, double target) {
  double mean[SIDES] = {0}, us[SIDES];
  grow_skip_table(tables);
  report_size(tables, "  size, against the B-tree", 15);
  for (int i = 0; i < TAIL_LENGTHS; i++) {
    append_to_every_side(tables, ZONE_ROWS / TAIL_LENGTHS);
    time_lookups(tables, LOOKUPS, 3, us);
    for (int side = RIVAL; side <= SKIP; side++)
      mean[side] += us[side] / TAIL_LENGTHS;
  }
  report_target(tables, "  one rare key, over the lengths of the tail", mean[SKIP], mean[RIVAL],
                "us", AT_MOST, target);
  report("  the same, against a scan", mean[SKIP], scan_microseconds(tables), "us", AT_LEAST, 0);
}

static struct event_tables make_with_heading(int rows) {
  char *heading = sqlite3_mprintf("bloom_skip on %,d rows with random trace ids", scaled(rows));
  report_heading(heading);
  sqlite3_free(heading);
  struct event_tables tables = make_event_tables(rows, "i", "i");
  report_target(&tables, "creating it, against CREATE INDEX", tables.create_seconds[SKIP],
                tables.create_seconds[RIVAL], "s", AT_LEAST, 3);
  report_size(&tables, "size, against the B-tree", 15);
  return tables;
}

static void measure_changed_keys(struct event_tables *tables) {
  double before[SIDES], after[SIDES], us[SIDES];
  time_lookups(tables, LOOKUPS, LOOKUP_ROUNDS, before);
  time_writes(tables, "UPDATE t SET trace = trace_id(-?2) WHERE id = ?1", tables->rows / 100, false,
              us);
  report_target(tables, "changing a random row's key, against the B-tree", us[SKIP], us[RIVAL],
                "us", AT_MOST, 3);
  time_lookups(tables, LOOKUPS, LOOKUP_ROUNDS, after);
  report_target(tables, "one rare key after 1% changed, against before", after[SKIP], before[SKIP],
                "us", AT_MOST, 2);
}

BENCH_PART(skip) {
  static const int sizes[] = {TARGET_ROWS, TARGET_ROWS / 10};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    struct event_tables tables = make_with_heading(sizes[i]);
    report_lookups(&tables, "one rare key, against the B-tree", LOOKUPS, 5);
    report_first_lookup(&tables);
    time_unpruned_queries(&tables);
    measure_memory(&tables);
    measure_grown_table(&tables, 8);
    measure_changed_keys(&tables);
    close_event_tables(&tables);
  }
}

/* In a write transaction a lookup cannot use the cached hashes of the tail. */
BENCH_PART(skip_grown) {
  struct event_tables tables = make_with_heading(GROWN_ROWS);
  grow_skip_table(&tables);
  int64_t tail = query_integer(tables.sides[SKIP].db,
                               "SELECT json_extract(bloom_table_info('x'), '$.tail_rows')");
  append_to_every_side(&tables, (int)(ZONE_ROWS * 3 / 2 - tail));
  report_size(&tables, "  size, against the B-tree", 15);
  report_lookups(&tables, "  one rare key, with the tail half full", LOOKUPS, 5);
  for (int side = 0; side < SIDES; side++)
    run_sql(tables.sides[side].db, "SAVEPOINT writing; DELETE FROM t WHERE 0");
  report_lookups(&tables, "  the same, in a write transaction", LOOKUPS, 0);
  close_event_tables(&tables);
}

BENCH_PART_ON_REQUEST(skip_large) {
  struct event_tables tables = make_with_heading(TARGET_ROWS);
  double small = report_first_lookup(&tables);
  close_event_tables(&tables);
  tables = make_with_heading(LARGE_ROWS);
  report_lookups(&tables, "one rare key, against the B-tree", LOOKUPS, 6);
  report("  against a tenth of the rows", report_first_lookup(&tables), small, "us", AT_MOST, 3);
  measure_memory(&tables);
  measure_grown_table(&tables, 0);
  close_event_tables(&tables);
}
