/* bloom_skip on a column of random trace ids, against a scan and against a B-tree. */
#include "rivals.h"

#include <math.h>
#include <time.h>

#define TARGET_ROWS 5000000
#define LOOKUP_ROUNDS 7
#define LOOKUPS_A_ROUND 30
#define SCAN_ROUNDS 3

/* One row in this many has no trace id, which makes NULL a key that every zone holds. */
#define UNTRACED 500

#define CREATE_SKIP "CREATE VIRTUAL TABLE x USING bloom_skip(t, trace)"

static void trace_id(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  char digits[32];
  uint64_t i = (uint64_t)sqlite3_value_int64(argv[0]);
  write_trace_id(digits, i);
  sqlite3_result_text(context, i % UNTRACED ? digits : NULL, sizeof digits, SQLITE_TRANSIENT);
}

static void add_functions(sqlite3 *db) {
  CHECK(sqlite3_create_function(db, "trace_id", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                trace_id, NULL, NULL) == SQLITE_OK);
}

static const struct sample events = {
    "CREATE TABLE t(id INTEGER PRIMARY KEY, at INTEGER, status INTEGER, trace TEXT)",
    "at, status, trace", "1700000000 + %s / 8, %s * 7919 %% 1000, trace_id(%s)", add_functions};

struct run {
  struct contender sides[SIDES];
  int rows;
  bool has_targets;
  uint64_t seed;
};

static void report_target(const struct run *run, const char *what, double ours, double base,
                          const char *unit, enum goal goal, double target) {
  report(what, ours, base, unit, goal, run->has_targets ? target : 0);
}

static const char *table_of(int side) {
  return side == SKIP ? "x" : "t";
}

/* Each lookup has a new key, which one row was given. A scan gets only the first of each round. */
static void time_lookups(struct run *run, double *milliseconds) {
  double times[SIDES][LOOKUP_ROUNDS] = {{0}};
  sqlite3_stmt *lookups[SIDES];
  for (int side = 0; side < SIDES; side++)
    lookups[side] =
        prepare(run->sides[side].db, "SELECT * FROM %s WHERE trace = trace_id(?)", table_of(side));
  for (int round = 0; round < LOOKUP_ROUNDS; round++) {
    int64_t keys[LOOKUPS_A_ROUND];
    struct answer answers[SIDES][LOOKUPS_A_ROUND];
    for (int i = 0; i < LOOKUPS_A_ROUND; i++)
      keys[i] = (int64_t)random_below(&run->seed, (uint64_t)run->rows) | 1;
    for (int side = 0; side < SIDES; side++) {
      int count = side == BARE ? 1 : LOOKUPS_A_ROUND;
      for (int i = 0; i < count; i++) {
        sqlite3_bind_int64(lookups[side], 1, keys[i]);
        answers[side][i] = time_answer(lookups[side]);
        times[side][round] += answers[side][i].seconds * 1e3 / count;
      }
    }
    expect_same_answer(answers[BARE][0], answers[SKIP][0]);
    int64_t found = 0;
    for (int i = 0; i < LOOKUPS_A_ROUND; i++) {
      expect_same_answer(answers[RIVAL][i], answers[SKIP][i]);
      found += answers[SKIP][i].rows;
    }
    CHECK(found > LOOKUPS_A_ROUND / 2);
  }
  for (int side = 0; side < SIDES; side++) {
    milliseconds[side] = median(times[side], LOOKUP_ROUNDS);
    sqlite3_finalize(lookups[side]);
  }
}

static void time_unpruned_queries(const struct run *run) {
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
    sqlite3_stmt *plain = prepare(run->sides[SKIP].db, queries[i].sql, "t");
    sqlite3_stmt *skip = prepare(run->sides[SKIP].db, queries[i].sql, "x");
    double plain_times[SCAN_ROUNDS], skip_times[SCAN_ROUNDS];
    for (int round = 0; round < SCAN_ROUNDS; round++) {
      struct answer expected = time_answer(plain), got = time_answer(skip);
      expect_same_answer(expected, got);
      CHECK(got.rows > 0);
      plain_times[round] = expected.seconds * 1e3;
      skip_times[round] = got.seconds * 1e3;
    }
    report_target(run, queries[i].what, median(skip_times, SCAN_ROUNDS),
                  median(plain_times, SCAN_ROUNDS), "ms", AT_MOST, 2);
    sqlite3_finalize(plain);
    sqlite3_finalize(skip);
  }
}

static void time_appends(const struct run *run) {
  const int commits = run->rows / 50 / ROWS_A_COMMIT + 1;
  double us[SIDES];
  race_appends(&events, run->sides, STATEMENT_A_ROW, commits, us);
  report_target(run, "appending a row, against the B-tree", us[SKIP], us[RIVAL], "us", AT_LEAST, 8);
  report_target(run, "  against the bare table", us[SKIP], us[BARE], "us", AT_MOST, 3);
  race_appends(&events, run->sides, STATEMENT_A_COMMIT, commits, us);
  report("in one statement a commit, against the B-tree", us[SKIP], us[RIVAL], "us", AT_LEAST, 0);
  report("  against the bare table", us[SKIP], us[BARE], "us", NO_GOAL, 0);

  /* The B-tree is at its best when it fits in the cache. */
  for (int side = 0; side < SIDES; side++)
    run_sql(run->sides[side].db, "PRAGMA cache_size = -1000000; SELECT count(trace) FROM t");
  race_appends(&events, run->sides, STATEMENT_A_ROW, commits, us);
  report("with all in the cache, against the B-tree", us[SKIP], us[RIVAL], "us", AT_LEAST, 0);
  for (int side = 0; side < SIDES; side++)
    run_sql(run->sides[side].db, "PRAGMA cache_size = -2000; PRAGMA shrink_memory");
}

/* Changes 1% of the rows, the same ones on each side. `change` can use the row's id, ?1. */
static void time_updates(struct run *run, const char *what, const char *change) {
  const int count = run->rows / 100;
  double us[SIDES];
  uint64_t seed = 0;
  for (int side = 0; side < SIDES; side++) {
    sqlite3 *db = run->sides[side].db;
    sqlite3_stmt *update = prepare(db, "UPDATE t SET %s WHERE id = ?1", change);
    seed = run->seed;
    time_checkpoint(db);
    double start = seconds_now();
    run_sql(db, "BEGIN");
    for (int i = 1; i <= count; i++) {
      sqlite3_bind_int64(update, 1, 1 + (int64_t)random_below(&seed, (uint64_t)run->rows));
      run_statement(update);
      if (i % ROWS_A_COMMIT == 0)
        run_sql(db, "COMMIT; BEGIN");
    }
    run_sql(db, "COMMIT");
    time_checkpoint(db);
    us[side] = (seconds_now() - start) * 1e6 / count;
    sqlite3_finalize(update);
  }
  run->seed = seed;
  report(what, us[SKIP], us[RIVAL], "us", NO_GOAL, 0);
  report("  against the bare table", us[SKIP], us[BARE], "us", NO_GOAL, 0);
}

static void expect_updates_found(const struct run *run) {
  const char *const sql = "SELECT * FROM %s WHERE trace IN "
                          "(SELECT trace FROM t WHERE trace = trace_id(-id) ORDER BY at LIMIT 100)";
  sqlite3_stmt *rival = prepare(run->sides[RIVAL].db, sql, "t");
  sqlite3_stmt *skip = prepare(run->sides[SKIP].db, sql, "x");
  struct answer got = time_answer(skip);
  expect_same_answer(time_answer(rival), got);
  CHECK(got.rows > 0);
  sqlite3_finalize(rival);
  sqlite3_finalize(skip);
}

static double peak_megabytes(sqlite3 *db, const char *sql) {
  run_sql(db, "PRAGMA shrink_memory");
  sqlite3_stmt *statement = prepare(db, "%s", sql);
  double peak = (double)peak_memory(statement) / 1e6;
  sqlite3_finalize(statement);
  return peak;
}

static void measure_memory(const struct run *run) {
  sqlite3 *db = run->sides[SKIP].db;
  report_figure("peak memory of a lookup",
                peak_megabytes(db, "SELECT id FROM x WHERE trace = trace_id(1)"), "MB");
  report_figure("peak memory of a key that every zone holds",
                peak_megabytes(db, "SELECT id FROM x WHERE trace IS NULL"), "MB");
  run_sql(db, "DROP TABLE x");
  report_figure("peak memory of creating it", peak_megabytes(db, CREATE_SKIP), "MB");
}

static double processor_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

struct growth {
  double slowest_insert, slowest_commit, peak_megabytes;
};

/* Fills an empty table, so that the work done at every size is seen. The times are the
 * processor's, as the slowest of millions by the clock is only the longest wait for a turn. */
static struct growth grow(sqlite3 *db, int rows) {
  struct growth growth = {0};
  set_up_for_writing(db);
  sqlite3_stmt *insert = prepare_insert(&events, db);
  int64_t before = sqlite3_memory_used();
  sqlite3_memory_highwater(1);
  for (int i = 1; i <= rows;) {
    run_sql(db, "BEGIN");
    double last = processor_milliseconds();
    for (int end = i + ROWS_A_COMMIT; i < end; i++) {
      sqlite3_bind_int(insert, 1, i);
      run_statement(insert);
      double now = processor_milliseconds();
      growth.slowest_insert = fmax(growth.slowest_insert, now - last);
      last = now;
    }
    run_sql(db, "COMMIT");
    growth.slowest_commit = fmax(growth.slowest_commit, processor_milliseconds() - last);
  }
  growth.peak_megabytes = (double)(sqlite3_memory_highwater(0) - before) / 1e6;
  sqlite3_finalize(insert);
  return growth;
}

/* Leaves the bare table, and a skip table that has been there from the first row. */
static void grow_tables(struct run *run) {
  run->sides[BARE] = open_contender(&events, "bare");
  run->sides[SKIP] = open_contender(&events, "grown");
  run_sql(run->sides[SKIP].db, CREATE_SKIP);
  struct growth bare = grow(run->sides[BARE].db, run->rows);
  struct growth skip = grow(run->sides[SKIP].db, run->rows);
  report("slowest insert, against the bare table", skip.slowest_insert, bare.slowest_insert, "ms",
         NO_GOAL, 0);
  report("slowest commit", skip.slowest_commit, bare.slowest_commit, "ms", NO_GOAL, 0);
  report("peak memory of inserting", skip.peak_megabytes, bare.peak_megabytes, "MB", NO_GOAL, 0);
}

static void create_indexes(struct run *run) {
  struct contender *sides = run->sides;
  double seconds[SIDES], ms[SIDES];
  sides[RIVAL] = copy_and_index(&events, &sides[BARE], "b-tree",
                                "CREATE INDEX by_trace ON t(trace)", &seconds[RIVAL]);
  set_up_for_writing(sides[RIVAL].db);
  time_lookups(run, ms);
  report_target(run, "one rare key when grown row by row", ms[SKIP], ms[BARE], "ms", AT_LEAST, 250);
  const double bare = megabytes(sides[BARE].db), b_tree = megabytes(sides[RIVAL].db) - bare;
  report_target(run, "size when grown row by row", megabytes(sides[SKIP].db) - bare, b_tree, "MB",
                AT_LEAST, 15);
  close_contender(&sides[SKIP]);

  sides[SKIP] = copy_and_index(&events, &sides[BARE], "skip", CREATE_SKIP, &seconds[SKIP]);
  set_up_for_writing(sides[SKIP].db);
  report_target(run, "creating it, against CREATE INDEX", seconds[SKIP], seconds[RIVAL], "s",
                AT_LEAST, 3);
  report_target(run, "size, against the B-tree", megabytes(sides[SKIP].db) - bare, b_tree, "MB",
                AT_LEAST, 15);
}

static void run_size(int rows) {
  struct run run = {.rows = scaled(rows), .has_targets = rows == TARGET_ROWS, .seed = 1};
  char *heading = sqlite3_mprintf("bloom_skip on %,d rows with random trace ids", run.rows);
  report_heading(heading);
  sqlite3_free(heading);
  grow_tables(&run);
  create_indexes(&run);

  double before[SIDES], after[SIDES];
  time_lookups(&run, before);
  report_target(&run, "one rare key, against a scan", before[SKIP], before[BARE], "ms", AT_LEAST,
                250);
  report("  against the B-tree", before[SKIP], before[RIVAL], "ms", NO_GOAL, 0);
  time_unpruned_queries(&run);

  time_updates(&run, "updating another column, against the B-tree", "status = status + 1");
  time_updates(&run, "updating a random key, against the B-tree", "trace = trace_id(-?1)");
  time_lookups(&run, after);
  report_target(&run, "one rare key after 1% changed, against before", after[SKIP], before[SKIP],
                "ms", AT_MOST, 3);
  expect_updates_found(&run);

  time_appends(&run);
  expect_text(run.sides[SKIP].db, "ok", "SELECT bloom_index_check('x')");
  measure_memory(&run);
  for (int side = 0; side < SIDES; side++)
    close_contender(&run.sides[side]);
}

BENCH_PART(skip) {
  run_size(TARGET_ROWS);
  run_size(TARGET_ROWS / 10);
}
