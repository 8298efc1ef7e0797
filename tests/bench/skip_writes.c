/* What a skip table adds to each kind of write. */
#include "events.h"

#define WRITES 50000
#define INSERT_AT "INSERT INTO t(id, at, status, trace) VALUES "
#define UPSERT                                                                                     \
  INSERT_AT "(?1, 0, 0, trace_id(?1)) ON CONFLICT (id) DO UPDATE SET status = status + 1, trace "  \
            "= excluded.trace"
#define SAVE "UPDATE t SET id = ?1, at = ?2, status = 1, trace = trace_id(?1) WHERE id = ?1"

static void time_appends(const struct event_tables *tables) {
  const int commits = tables->rows / 10 / ROWS_A_COMMIT + 1;
  double us[SIDES];
  race_appends(&events, tables->sides, STATEMENT_A_ROW, commits, us);
  report("appending a row, against the B-tree", us[SKIP], us[RIVAL], "us", AT_LEAST, 0);
  report("  against the bare table", us[SKIP], us[BARE], "us", AT_MOST, 2.75);
  race_appends(&events, tables->sides, STATEMENT_A_COMMIT, commits / 4 + 1, us);
  report("in one statement a commit, against the B-tree", us[SKIP], us[RIVAL], "us", AT_LEAST, 0);
  report("  against the bare table", us[SKIP], us[BARE], "us", NO_GOAL, 0);
}

struct write_case {
  const char *what, *sql;
  bool prepares_each;
  double target;
};

static void time_cases(struct event_tables *tables, const struct write_case *cases, size_t count) {
  for (size_t i = 0; i < count; i++) {
    double us[SIDES];
    time_writes(tables, cases[i].sql, scaled(WRITES), cases[i].prepares_each, us);
    report(cases[i].what, us[SKIP], us[RIVAL], "us", AT_MOST, cases[i].target);
  }
}

/* The table is small enough for the page cache, so that these are SQLite's costs and not the
 * disk's. */
static void time_writes_of_no_key(const char *key, const char *heading) {
  static const struct write_case cases[] = {
      {"an upsert that changes no key", UPSERT, false, 2},
      {"an ignored insert", "INSERT OR IGNORE INTO t(id, trace) VALUES (?1, trace_id(-?2))", false,
       2},
      {"a save of all columns", SAVE, false, 2},
      {"an UPDATE of another column", "UPDATE t SET status = ?2 WHERE id = ?1", false, 0},
      {"  prepared each time", "UPDATE t SET status = ?2 WHERE id = ?1", true, 5},
      {"an INSERT, prepared each time", INSERT_AT "(NULL, ?2, 0, trace_id(?1))", true, 5}};
  static const struct write_case null_cases[] = {
      {"an upsert",
       INSERT_AT "(?1, 0, 0, NULL) ON CONFLICT (id) DO UPDATE SET status = status + 1, trace = "
                 "excluded.trace",
       false, 2},
      {"a save of all columns",
       "UPDATE t SET id = ?1, at = ?2, status = 1, trace = NULL WHERE id = ?1", false, 2}};
  report_heading(heading);
  struct event_tables tables = make_event_tables(10000, "i", key);
  if (strcmp(key, "0") == 0)
    time_cases(&tables, null_cases, COUNT(null_cases));
  else
    time_cases(&tables, cases, COUNT(cases));
  close_event_tables(&tables);
}

/* From empty, so that every rewrite is counted. */
static void time_filling(const char *what, const char *sql) {
  struct event_tables tables = make_event_tables(100, "i", "i");
  double us[SIDES];
  time_writes(&tables, sql, scaled(TARGET_ROWS / 10), false, us);
  report(what, us[SKIP], us[RIVAL], "us", AT_MOST, 3);
  report_size(&tables, "  size", 0);
  close_event_tables(&tables);
}

BENCH_PART(skip_writes) {
  static const struct write_case large_cases[] = {
      {"an upsert that changes no key, against the B-tree", UPSERT, false, 2},
      {"a save of all columns", SAVE, false, 2}};
  report_heading("Writes under bloom_skip, on 5M rows");
  struct event_tables tables = make_event_tables(TARGET_ROWS, "i", "i");
  time_appends(&tables);
  time_cases(&tables, large_cases, COUNT(large_cases));
  close_event_tables(&tables);
  time_writes_of_no_key("i", "On 10,000 rows, against the B-tree");
  time_writes_of_no_key("0", "The same with NULL keys");
  report_heading("Filling a table with 500,000 rows, against the B-tree");
  time_filling("inserting with random ids",
               INSERT_AT "(1000 + ?2 * 2654435761 % 4294967311, ?1, 0, trace_id(?2))");
  time_filling("inserting with falling ids", INSERT_AT "(-?2, ?1, 0, trace_id(?2))");
}
