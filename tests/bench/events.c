/* Making the table of events, and timing lookups and writes on it. */
#include "events.h"

#include <time.h>

#define MAX_ROUNDS 15
#define WRITE_ROUNDS 5

/* One row in this many has no trace id, which makes NULL a key that every zone holds. */
#define UNTRACED 500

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

const struct sample events = {
    "CREATE TABLE t(id INTEGER PRIMARY KEY, at INTEGER, status INTEGER, trace TEXT)",
    "at, status, trace", "1700000000 + %s / 8, %s * 7919 %% 1000, trace_id(%s)", add_functions};

struct event_tables make_event_tables(int rows, const char *id, const char *key) {
  struct event_tables tables = {
      .rows = scaled(rows), .has_targets = rows >= TARGET_ROWS, .seed = 1};
  struct contender *sides = tables.sides;
  sides[BARE] = open_contender(&events, "bare");
  run_sql(
      sides[BARE].db,
      NUMBERS
      "INSERT INTO t SELECT %s, 1700000000 + i / 8, i * 7919 %% 1000, trace_id(%s) FROM numbers",
      tables.rows, id, key);
  tables.keys =
      query_integer(sides[BARE].db, NUMBERS "SELECT max(%s) FROM numbers", tables.rows, key);
  sides[RIVAL] = copy_and_index(&events, &sides[BARE], "b-tree",
                                "CREATE INDEX by_trace ON t(trace)", &tables.create_seconds[RIVAL]);
  sides[SKIP] =
      copy_and_index(&events, &sides[BARE], "skip", CREATE_BY_TRACE, &tables.create_seconds[SKIP]);
  for (int side = 0; side < SIDES; side++)
    set_up_for_writing(sides[side].db);
  return tables;
}

void close_event_tables(struct event_tables *tables) {
  expect_text(tables->sides[SKIP].db, "ok", "SELECT bloom_index_check('x')");
  for (int side = 0; side < SIDES; side++)
    close_contender(&tables->sides[side]);
}

void report_target(const struct event_tables *tables, const char *what, double ours, double base,
                   const char *unit, enum goal goal, double target) {
  report(what, ours, base, unit, goal, tables->has_targets ? target : 0);
}

void report_size(const struct event_tables *tables, const char *what, double target) {
  double bare = megabytes(tables->sides[BARE].db);
  report_target(tables, what, megabytes(tables->sides[SKIP].db) - bare,
                megabytes(tables->sides[RIVAL].db) - bare, "MB", AT_LEAST, target);
}

/* A file that was written a while ago may have left the system's cache. */
static void read_whole_file(const char *path) {
  static char buffer[1 << 20];
  FILE *file = fopen(path, "rb");
  CHECK(file != NULL);
  while (fread(buffer, 1, sizeof buffer, file) == sizeof buffer)
    continue;
  fclose(file);
}

void time_lookups(struct event_tables *tables, int count, int rounds, double *microseconds) {
  double times[SIDES][MAX_ROUNDS];
  CHECK(rounds <= MAX_ROUNDS);
  for (int side = RIVAL; side <= SKIP; side++)
    read_whole_file(tables->sides[side].path);
  for (int round = 0; round < rounds; round++) {
    struct answer totals[SIDES] = {{0}};
    uint64_t seed = 0;
    for (int side = RIVAL; side <= SKIP; side++) {
      sqlite3_stmt *lookup = prepare(tables->sides[side].db,
                                     "SELECT * FROM %s WHERE trace = trace_id(?)", table_of(side));
      seed = tables->seed;
      for (int i = 0; i < count; i++) {
        sqlite3_bind_int64(lookup, 1, (int64_t)random_below(&seed, (uint64_t)tables->keys) | 1);
        struct answer answer = time_answer(lookup);
        totals[side] =
            (struct answer){totals[side].rows + answer.rows, totals[side].digest + answer.digest,
                            totals[side].seconds + answer.seconds};
      }
      sqlite3_finalize(lookup);
      times[side][round] = totals[side].seconds * 1e6 / count;
    }
    tables->seed = seed;
    expect_same_answer(totals[RIVAL], totals[SKIP]);
    CHECK(totals[SKIP].rows > count / 8);
  }
  for (int side = RIVAL; side <= SKIP; side++)
    microseconds[side] = median(times[side], (size_t)rounds);
}

static double run_writes(const struct event_tables *tables, sqlite3 *db, const char *sql, int first,
                         int count, bool prepares_each) {
  uint64_t seed = tables->seed + (uint64_t)first;
  sqlite3_stmt *write = NULL;
  double start = seconds_now();
  run_sql(db, "BEGIN");
  for (int i = first; i < first + count; i++) {
    if (!write || prepares_each) {
      sqlite3_finalize(write);
      CHECK(sqlite3_prepare_v2(db, sql, -1, &write, NULL) == SQLITE_OK);
    }
    sqlite3_bind_int64(write, 1, 1 + (int64_t)random_below(&seed, (uint64_t)tables->rows));
    sqlite3_bind_int64(write, 2, i);
    run_statement(write);
    if (i % ROWS_A_COMMIT == 0)
      run_sql(db, "COMMIT; BEGIN");
  }
  run_sql(db, "COMMIT");
  sqlite3_finalize(write);
  return seconds_now() - start;
}

/* A mean, as checkpoints and merges fall in a few of the rounds and are part of the cost. */
void time_writes(struct event_tables *tables, const char *sql, int count, bool prepares_each,
                 double *microseconds) {
  const int count_a_round = count / WRITE_ROUNDS + 1;
  double seconds[SIDES] = {0};
  for (int side = 0; side < SIDES; side++)
    time_checkpoint(tables->sides[side].db);
  for (int round = 0; round < WRITE_ROUNDS; round++) {
    for (int side = 0; side < SIDES; side++)
      seconds[side] += run_writes(tables, tables->sides[side].db, sql, 1 + round * count_a_round,
                                  count_a_round, prepares_each);
  }
  for (int side = 0; side < SIDES; side++)
    microseconds[side] = (seconds[side] + time_checkpoint(tables->sides[side].db)) * 1e6 /
                         (WRITE_ROUNDS * count_a_round);
  tables->seed = scatter(tables->seed);
}

double processor_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}
