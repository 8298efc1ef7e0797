/* bloom_skip on tables whose keys repeat, whose ids are uneven, or whose old rows are deleted. */
#include "events.h"

#define LOOKUP_ROUNDS 5
#define RETENTION_ROWS 1000000
#define RETENTION_TURNS 3
#define RETENTION_STEPS 20

static void measure_shape(const char *what, const char *id, const char *key, int lookups,
                          double target) {
  struct event_tables tables = make_event_tables(TARGET_ROWS, id, key);
  double us[SIDES];
  time_lookups(&tables, lookups, LOOKUP_ROUNDS, us);
  report(what, us[SKIP], us[RIVAL], "us", target > 0 ? AT_MOST : NO_GOAL, target);
  report_size(&tables, "  size", 0);
  close_event_tables(&tables);
}

static void measure_scattered_keys(int rows_of_key, int lookups) {
  char *what = sqlite3_mprintf("keys in %d scattered rows", rows_of_key);
  char *key =
      sqlite3_mprintf("1 + i * 2654435761 %% 4294967311 %% %d", scaled(TARGET_ROWS) / rows_of_key);
  measure_shape(what, "i", key, lookups, 5);
  sqlite3_free(what);
  sqlite3_free(key);
}

/* The window moves on by a twentieth at a time, with no 'refresh'. */
static void measure_retention(void) {
  struct event_tables tables = make_event_tables(RETENTION_ROWS, "i", "i");
  const int step = tables.rows / RETENTION_STEPS;
  double seconds[SIDES] = {0}, largest = 0, us[SIDES];
  for (int i = 0; i < RETENTION_TURNS * RETENTION_STEPS; i++) {
    for (int side = 0; side < SIDES; side++) {
      double start = seconds_now();
      run_sql(tables.sides[side].db,
              "DELETE FROM t WHERE id <= %d;" NUMBERS
              "INSERT INTO t(at, status, trace) SELECT 0, 0, trace_id(%lld + i) FROM numbers",
              (i + 1) * step, step, (long long)tables.keys);
      seconds[side] += seconds_now() - start;
    }
    tables.keys += step;
    double size = megabytes(tables.sides[SKIP].db) - megabytes(tables.sides[BARE].db);
    largest = size > largest ? size : largest;
  }
  time_lookups(&tables, 1000, LOOKUP_ROUNDS, us);
  report("a rolling window of 1M rows: one rare key", us[SKIP], us[RIVAL], "us", NO_GOAL, 0);
  report("  deleting and appending", seconds[SKIP], seconds[RIVAL], "s", AT_LEAST, 0);
  report("  size at its largest", largest,
         megabytes(tables.sides[RIVAL].db) - megabytes(tables.sides[BARE].db), "MB", AT_LEAST, 0);
  close_event_tables(&tables);
}

BENCH_PART(skip_shapes) {
  report_heading("bloom_skip on other shapes of table, against the B-tree");
  measure_scattered_keys(20, 1000);
  measure_scattered_keys(400, 100);
  measure_shape("keys in 400 rows in a row", "i", "1 + i / 400", 100, 5);
  measure_shape("a column with five values", "i", "1 + i * 2654435761 % 4294967311 % 5", 1, 0);
  measure_shape("sparse ids", "i * 1000000 + i * 2654435761 % 999983", "i", 1000, 0);
  measure_shape("ids in bursts of 100", "i + i / 100 * 1000000000", "i", 1000, 0);
  measure_retention();
}
