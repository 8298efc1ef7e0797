/* A search for cliffs: seeded queries that name a listed key or a text, and that take far longer on
 * the skip table than on its base table. It prints the worst as input for the sqlite3 shell.
 *
 *   BENCH_SEED=n    draws other tables and queries
 *   BENCH_WORST=n   prints that many of the slow queries */
#include "events.h"
#include "random_queries.h"

#include <math.h>

enum { ROWS = 200000, TABLES = 40, QUERIES_A_TABLE = 40, QUERIES = TABLES * QUERIES_A_TABLE };

/* A query that misses its target is timed again, so that noise does not make a cliff. */
#define MAX_RUNS 3

struct timed_query {
  double milliseconds[QUERY_SIDES];
  char *script; /* NULL unless it missed */
};

/* 1 is the target: three times the base table's time, plus a millisecond. */
static double share_of_target(const struct timed_query *timed) {
  return timed->milliseconds[ON_SKIP_TABLE] / (3 * timed->milliseconds[ON_BASE_TABLE] + 1);
}

static int worst_first(const void *a, const void *b) {
  return (share_of_target(a) < share_of_target(b)) - (share_of_target(a) > share_of_target(b));
}

static char *script_of(const struct random_table *table, const struct random_query *query) {
  sqlite3_str *script = sqlite3_str_new(NULL);
  sqlite3_str_appendf(script, ".open\n.load ./bloom\n%s", table->sql);
  for (int i = 0; i < query->parameter_count; i++)
    sqlite3_str_appendf(script, ".parameter set ?%d \"%s\"\n", i + 1, query->parameters[i]);
  sqlite3_str_appendf(script, ".timer on\n%s;\n%s;\n.timer off\n", query->sql[ON_BASE_TABLE],
                      query->sql[ON_SKIP_TABLE]);
  return sqlite3_str_finish(script);
}

static sqlite3_stmt *prepare_side(sqlite3 *db, const struct random_query *query, int side) {
  sqlite3_stmt *statement = prepare(db, "%s", query->sql[side]);
  for (int i = 0; i < query->parameter_count; i++) {
    sqlite3_stmt *literal = prepare(db, "SELECT %s", query->parameters[i]);
    CHECK(sqlite3_step(literal) == SQLITE_ROW);
    CHECK(sqlite3_bind_value(statement, i + 1, sqlite3_column_value(literal, 0)) == SQLITE_OK);
    sqlite3_finalize(literal);
  }
  return statement;
}

static uint64_t hash_of_column(sqlite3_stmt *statement, int column) {
  uint64_t hash = 0;
  for (const unsigned char *at = sqlite3_column_text(statement, column); at && *at; at++)
    hash = hash * 257 + *at;
  return scatter(hash);
}

/* Runs a query, and hashes the part of its result that both tables must share. */
static uint64_t hash_of_result(sqlite3_stmt *statement, enum same_results same) {
  uint64_t hash = 0;
  while (sqlite3_step(statement) == SQLITE_ROW) {
    uint64_t row = same == SAME_COUNT ? 1 : hash_of_column(statement, same == SAME_VALUES_OF_A);
    hash = (same == SAME_ROWS ? hash : scatter(hash)) + row;
  }
  if (sqlite3_reset(statement) != SQLITE_OK)
    die("%s: %s", sqlite3_sql(statement), sqlite3_errmsg(sqlite3_db_handle(statement)));
  return hash;
}

static struct timed_query time_query(const struct random_table *table,
                                     const struct random_query *query) {
  struct timed_query timed = {.milliseconds = {INFINITY, INFINITY}};
  sqlite3_stmt *statements[QUERY_SIDES];
  for (int side = 0; side < QUERY_SIDES; side++)
    statements[side] = prepare_side(table->db, query, side);
  for (int run = 0; run == 0 || (run < MAX_RUNS && share_of_target(&timed) > 1); run++) {
    uint64_t hashes[QUERY_SIDES];
    for (int side = 0; side < QUERY_SIDES; side++) {
      double start = processor_milliseconds();
      hashes[side] = hash_of_result(statements[side], query->same);
      timed.milliseconds[side] = fmin(timed.milliseconds[side], processor_milliseconds() - start);
    }
    if (hashes[ON_BASE_TABLE] != hashes[ON_SKIP_TABLE])
      die("These two queries give different rows:\n%s", script_of(table, query));
  }
  for (int side = 0; side < QUERY_SIDES; side++)
    sqlite3_finalize(statements[side]);
  timed.script = share_of_target(&timed) > 1 ? script_of(table, query) : NULL;
  return timed;
}

static int number_from_environment(const char *name, int otherwise) {
  const char *setting = getenv(name);
  char *end = NULL;
  long number = setting ? strtol(setting, &end, 10) : otherwise;
  if ((end && (*end || end == setting)) || number < 0 || number > INT32_MAX)
    die("%s must be a whole number, got '%s'", name, setting);
  return (int)number;
}

/* Takes the queries worst first. */
static void report_cliffs(const struct timed_query *timed, int printed) {
  int missed = 0, missed_tenfold = 0, faster = 0;
  for (int i = 0; i < QUERIES; i++) {
    missed += share_of_target(&timed[i]) > 1;
    missed_tenfold += share_of_target(&timed[i]) > 10;
    faster += timed[i].milliseconds[ON_SKIP_TABLE] < timed[i].milliseconds[ON_BASE_TABLE];
  }
  report_heading("Seeded queries that name a listed key or a text, against the base table");
  report("queries within 3x plus 1 ms, of all", QUERIES - missed, QUERIES, "", NO_GOAL, 0);
  report("queries over ten times that, of all", missed_tenfold, QUERIES, "", NO_GOAL, 0);
  report("queries faster than on the base table, of all", faster, QUERIES, "", NO_GOAL, 0);
  report("the worst query, against 3x plus 1 ms", timed->milliseconds[ON_SKIP_TABLE],
         3 * timed->milliseconds[ON_BASE_TABLE] + 1, "ms", AT_MOST, 1);
  for (int i = 0; i < missed && i < printed; i++)
    printf("\n-- %.3f ms on the base table, and %.3f ms on the skip table\n%s",
           timed[i].milliseconds[ON_BASE_TABLE], timed[i].milliseconds[ON_SKIP_TABLE],
           timed[i].script);
}

BENCH_PART(skip_cliffs) {
  static struct timed_query timed[QUERIES];
  uint64_t seed = scatter((uint64_t)number_from_environment("BENCH_SEED", 1));
  int printed = number_from_environment("BENCH_WORST", 5);
  for (int done = 0; done < QUERIES;) {
    struct random_table table = open_random_table(&seed, scaled(ROWS));
    for (int i = 0; i < QUERIES_A_TABLE; i++) {
      struct random_query query = draw_query(&table, &seed);
      timed[done++] = time_query(&table, &query);
      free_query(&query);
    }
    close_random_table(&table);
  }
  qsort(timed, QUERIES, sizeof *timed, worst_first);
  report_cliffs(timed, printed);
  for (int i = 0; i < QUERIES; i++)
    sqlite3_free(timed[i].script);
}
