/* Searches of a log that has an index on its time, and joins. Each is measured against the better
 * of two other ways. */
#include "rivals.h"

#include <math.h>

#define LOG_ROWS 1000000
#define ROUNDS 5
#define ROUNDS_OF_SLOW_QUERY 3
#define SLOW_QUERY_MS 100
#define ALLOWANCE_MS 0.5
#define CREATE_LOG_SKIP                                                                            \
  "CREATE VIRTUAL TABLE x USING bloom_skip(t, trace, tenant, level, substrings(message))"

/* Ten rows a second. One in a hundred is up to a day late. */
#define SECOND_OF_ROW "(i / 10 - iif(i %% 100 = 7, i * 2654435761 %% 86400, 0))"

struct log_shape {
  const char *type;
  const char *time; /* SQL for the time of second %s */
};

static void log_trace_id(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  char digits[32];
  write_trace_id(digits, (uint64_t)sqlite3_value_int64(argv[0]));
  sqlite3_result_text(context, digits, sizeof digits, SQLITE_TRANSIENT);
}

/* The second file has no index on the time, so its skip table can only prune. */
static sqlite3 *open_log(const char *path, const struct log_shape *shape, bool has_index) {
  sqlite3 *db = open_database(path);
  CHECK(sqlite3_create_function(db, "trace_id", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                log_trace_id, NULL, NULL) == SQLITE_OK);
  char *second = sqlite3_mprintf(SECOND_OF_ROW);
  run_sql(
      db,
      "PRAGMA synchronous = OFF;"
      "CREATE TABLE t(id INTEGER PRIMARY KEY, ts %s, trace TEXT, tenant TEXT, level TEXT, message "
      "TEXT);" NUMBERS
      "INSERT INTO t SELECT i, %z, trace_id(i), 'tenant' || (i * 2654435761 %% 4294967311 %% 200), "
      "iif(i %% 10 = 3, 'warn', 'info'), iif(i %% 70, 'GET /orders/', 'got exception in order ') "
      "|| "
      "(i * 7919 %% 1000003) || ' took ' || (i %% 97) || ' ms' FROM numbers; %s; " CREATE_LOG_SKIP,
      shape->type, scaled(LOG_ROWS), sqlite3_mprintf(shape->time, second),
      has_index ? "CREATE INDEX by_time ON t(ts)" : "");
  sqlite3_free(second);
  return db;
}

static double time_query(sqlite3 *db, char *sql, struct answer *answer) {
  sqlite3_stmt *query = prepare(db, "%z", sql);
  double ms[ROUNDS];
  size_t rounds = ROUNDS;
  for (size_t round = 0; round < rounds; round++) {
    ms[round] = (*answer = time_answer(query)).seconds * 1e3;
    rounds = ms[0] > SLOW_QUERY_MS ? ROUNDS_OF_SLOW_QUERY : ROUNDS;
  }
  sqlite3_finalize(query);
  return median(ms, rounds);
}

struct filter {
  const char *what, *on_base, *on_skip;
};

/* Returns the time as a share of what is allowed. */
static double time_log_search(sqlite3 *const *databases, const struct filter *filter,
                              const char *range_name, const char *range, const char *order) {
  struct answer expected, pruned, got;
  static const char format[] = "SELECT id, message FROM %s AND %s %s";
  double base =
      time_query(databases[0], sqlite3_mprintf(format, filter->on_base, range, order), &expected);
  double pruning =
      time_query(databases[1], sqlite3_mprintf(format, filter->on_skip, range, order), &pruned);
  double ours =
      time_query(databases[0], sqlite3_mprintf(format, filter->on_skip, range, order), &got);
  expect_same_answer(expected, pruned);
  expect_same_answer(expected, got);
  char *what = sqlite3_mprintf("%s, %s%s", filter->what, range_name, *order ? ", newest 50" : "");
  double better = fmin(base, pruning);
  report(what, ours, better, "ms", AT_MOST, 3 + ALLOWANCE_MS / better);
  sqlite3_free(what);
  return ours / (3 * better + ALLOWANCE_MS);
}

static char *time_range(const struct log_shape *shape, sqlite3 *db, double from, double to) {
  char *ends[2];
  for (int i = 0; i < 2; i++) {
    char *second = sqlite3_mprintf("%d", (int)((i ? to : from) * scaled(LOG_ROWS) / 10));
    ends[i] = query_text(db, "SELECT quote(%z)", sqlite3_mprintf(shape->time, second));
    sqlite3_free(second);
  }
  return sqlite3_mprintf("ts >= %z AND ts < %z", ends[0], ends[1]);
}

static void time_log_searches(sqlite3 *const *databases, const struct log_shape *shape) {
  char *rare_key = sqlite3_mprintf("trace = trace_id(%d)", scaled(LOG_ROWS) / 2 + 11);
  char *on_base = sqlite3_mprintf("t WHERE %s", rare_key),
       *on_skip = sqlite3_mprintf("x WHERE %z", rare_key);
  const struct filter filters[] = {
      {"rare key", on_base, on_skip},
      {"key of 0.5%", "t WHERE tenant = 'tenant1'", "x WHERE tenant = 'tenant1'"},
      {"two keys of 0.5%", "t WHERE tenant IN ('tenant1', 'tenant2')",
       "x WHERE tenant IN ('tenant1', 'tenant2')"},
      {"key of 90%", "t WHERE level = 'info'", "x WHERE level = 'info'"},
      {"rare text", "t WHERE message LIKE '%orders/561234 took%'",
       "x('orders/561234 took') WHERE 1"},
      {"text of 1%", "t WHERE message LIKE '%exception%'", "x('exception') WHERE 1"},
      {"text of 99%", "t WHERE message LIKE '%orders%'", "x('orders') WHERE 1"}};
  char *ranges[] = {time_range(shape, databases[0], 0.5, 0.502),
                    time_range(shape, databases[0], 0.1, 0.9)};
  double worst = 0;
  for (size_t i = 0; i < 4 * COUNT(filters); i++)
    worst = fmax(worst, time_log_search(databases, &filters[i / 4], i / 2 % 2 ? "wide" : "narrow",
                                        ranges[i / 2 % 2],
                                        i % 2 ? "ORDER BY ts DESC, id DESC LIMIT 50" : ""));
  report("the worst, as a share of 3x plus 0.5 ms", worst, 1, "", AT_MOST, 1);
  sqlite3_free(ranges[0]);
  sqlite3_free(ranges[1]);
  sqlite3_free(on_base);
  sqlite3_free(on_skip);
}

/* `key` is SQL for key number i. */
static void time_join(sqlite3 *db, const char *column, const char *key, int count) {
  run_sql(db,
          "CREATE TEMP TABLE wanted(k TEXT);" NUMBERS "INSERT INTO wanted SELECT %s FROM numbers",
          count, key);
  struct answer expected, got;
  double plain = time_query(
      db, sqlite3_mprintf("SELECT id FROM t CROSS JOIN wanted ON %s = k", column), &expected);
  double listed =
      time_query(db, sqlite3_mprintf("SELECT id FROM t WHERE %s IN wanted", column), &got);
  char *what = sqlite3_mprintf("a join of %,d keys on %s", count, column);
  report(what,
         time_query(db, sqlite3_mprintf("SELECT id FROM wanted JOIN x ON %s = k", column), &got),
         fmin(plain, listed), "ms", AT_MOST, 3);
  expect_same_answer(expected, got);
  report("  as IN",
         time_query(db, sqlite3_mprintf("SELECT id FROM x WHERE %s IN wanted", column), &got),
         fmin(plain, listed), "ms", AT_MOST, 3);
  expect_same_answer(expected, got);
  sqlite3_free(what);
  run_sql(db, "DROP TABLE wanted");
}

/* The last rows are appended, so that the table has a tail. */
static void time_joins(sqlite3 *db) {
  run_sql(db,
          "INSERT INTO t SELECT NULL, ts, 'x' || trace, tenant, level, message FROM t LIMIT 500");
  char *key = sqlite3_mprintf("trace_id(1 + i * 7919 %% %d)", scaled(LOG_ROWS));
  for (int count = 10; count <= scaled(LOG_ROWS) / 10; count *= 10)
    time_join(db, "trace", key, count);
  time_join(db, "trace", key, 3000);
  time_join(db, "tenant", "'tenant' || i", 10);
  time_join(db, "tenant", "'tenant' || i", 200);
  sqlite3_free(key);
}

static void time_small_tables(void) {
  static const char query[] = "SELECT count(*) FROM %c0 a, %c1 b, %c2 c, %c3 d, %c4 e, %c5 f WHERE "
                              "a.k IN (1, 2, 3, 4, 5, 6) AND "
                              "b.k IN (1, 2, 3, 4, 5, 6) AND c.k IN (1, 2, 3, 4, 5, 6) AND d.k = 9 "
                              "AND e.j = f.k AND e.k = f.j";
  sqlite3 *db = open_database(":memory:");
  for (int i = 0; i < 6; i++)
    run_sql(db,
            "CREATE TABLE t%d(id INTEGER PRIMARY KEY, k INTEGER, j INTEGER);" NUMBERS
            "INSERT INTO t%d SELECT i, i, i * 7 %% 120 FROM numbers; CREATE VIRTUAL TABLE x%d "
            "USING bloom_skip(t%d, k, j)",
            i, 120, i, i, i);
  struct answer expected, got;
  double base = time_query(db, sqlite3_mprintf(query, 't', 't', 't', 't', 't', 't'), &expected);
  report("a join of six tables of 120 rows",
         time_query(db, sqlite3_mprintf(query, 'x', 'x', 'x', 'x', 'x', 'x'), &got), base, "ms",
         NO_GOAL, 0);
  expect_same_answer(expected, got);
  close_database(db);
}

BENCH_PART(skip_queries) {
  static const struct log_shape shapes[] = {{"INTEGER", "1700000000 + %s"},
                                            {"DATETIME", "datetime(1700000000 + %s, 'unixepoch')"}};
  for (size_t i = 0; i < COUNT(shapes); i++) {
    char *paths[] = {scratch_path("log"), scratch_path("log-unindexed")};
    sqlite3 *databases[] = {open_log(paths[0], &shapes[i], true),
                            open_log(paths[1], &shapes[i], false)};
    printf(
        "\nA log with an index on its %s time, against the faster of its table and pruning alone\n",
        shapes[i].type);
    time_log_searches(databases, &shapes[i]);
    if (i == 0) {
      report_heading("Joins, against the faster of the plain join and IN");
      time_joins(databases[0]);
      time_small_tables();
    }
    for (int j = 0; j < 2; j++) {
      close_database(databases[j]);
      remove_database(paths[j]);
    }
  }
}
