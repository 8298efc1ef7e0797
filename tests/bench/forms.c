/* The three forms of query that the manual teaches, and one to avoid for each. Every form is timed
 * against the same query with no filter, before and after ANALYZE. */
#include "bench.h"

enum { USERS = 100000, ORDERS = 200000, DAYS = 200, EVENTS = 1000000 };

#define JOIN_USERS "SELECT count(*) FROM orders JOIN users USING (name)"
#define JOIN_BLOCKED "SELECT count(*) FROM orders JOIN blocked USING (name)"
#define IN_ICELAND " WHERE country = 'IS'"
#define ONE_USER "user = 'user4242'"

static const struct use {
  const char *name, *plain, *taught, *avoided_name, *avoided;
} uses[] = {
    {"a filter built in the query", JOIN_USERS IN_ICELAND,
     JOIN_USERS IN_ICELAND " AND bloom_check((SELECT bloom_build(name) FROM users" IN_ICELAND
                           "), orders.name)",
     "  avoid: built in a WITH",
     "WITH b AS (SELECT bloom_build(name) AS f FROM users" IN_ICELAND ") " JOIN_USERS
     ", b" IN_ICELAND " AND bloom_check(f, orders.name)"},
    {"a stored filter", JOIN_BLOCKED,
     JOIN_BLOCKED " WHERE bloom_check((SELECT bloom_pin(filter) FROM filters WHERE id = 1), "
                  "orders.name)",
     "  avoid: without bloom_pin",
     JOIN_BLOCKED " WHERE bloom_check((SELECT filter FROM filters WHERE id = 1), orders.name)"},
    {"a filter for each partition", "SELECT count(*) FROM events WHERE " ONE_USER,
     "SELECT count(*) FROM events WHERE " ONE_USER
     " AND day IN (SELECT day FROM day_filters WHERE bloom_check(filter, 'user4242'))",
     "  avoid: a join to the filters",
     "SELECT count(*) FROM events JOIN day_filters USING (day) WHERE " ONE_USER
     " AND bloom_check(filter, 'user4242')"},
};

/* One order in a hundred is from Iceland, and one in a hundred is blocked. A user has events on
 * two days. */
static sqlite3 *make_form_tables(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "CREATE TABLE users(name TEXT PRIMARY KEY, country TEXT);"
              "CREATE TABLE blocked(name TEXT PRIMARY KEY);"
              "CREATE TABLE orders(name TEXT);"
              "CREATE TABLE filters(id INTEGER PRIMARY KEY, filter BLOB);"
              "CREATE TABLE events(day INTEGER NOT NULL, user TEXT);"
              "CREATE INDEX events_by_day ON events(day);"
              "CREATE TABLE day_filters(day INTEGER PRIMARY KEY, filter BLOB)");
  run_sql(db,
          NUMBERS "INSERT INTO users SELECT " TEXT_KEY(
              "i") ", "
                   "CASE i %% 100 WHEN 0 THEN 'IS' ELSE 'US' END FROM numbers",
          USERS);
  run_sql(db, NUMBERS "INSERT INTO blocked SELECT " TEXT_KEY("i * 100") " FROM numbers", USERS);
  run_sql(db, NUMBERS "INSERT INTO orders SELECT " TEXT_KEY("i * 7919 %% %d + 1") " FROM numbers",
          ORDERS, USERS);
  run_sql(db, NUMBERS "INSERT INTO events SELECT (i - 1) / %d, 'user' || (i %% %d) FROM numbers",
          EVENTS, EVENTS / DAYS, EVENTS / 2);
  run_sql(db, "INSERT INTO filters SELECT 1, bloom_build(name) FROM blocked;"
              "INSERT INTO day_filters SELECT day, bloom_build(user) FROM events GROUP BY day");
  return db;
}

/* The form to avoid can take seconds, so it runs only once. */
static void time_use(sqlite3 *db, const struct use *use) {
  enum { PLAIN, TAUGHT, AVOIDED, RUNS };
  sqlite3_stmt *runs[RUNS] = {prepare(db, "%s", use->plain), prepare(db, "%s", use->taught),
                              prepare(db, "%s", use->avoided)};
  int64_t rows = run_statement(runs[PLAIN]);
  CHECK(rows > 0 && run_statement(runs[TAUGHT]) == rows);
  double seconds[RUNS];
  race(runs, seconds, AVOIDED);
  double start = seconds_now();
  CHECK(run_statement(runs[AVOIDED]) == rows);
  seconds[AVOIDED] = seconds_now() - start;
  report(use->name, seconds[TAUGHT] * 1e3, seconds[PLAIN] * 1e3, "ms", AT_LEAST, 0);
  report(use->avoided_name, seconds[AVOIDED] * 1e3, seconds[PLAIN] * 1e3, "ms", AT_LEAST, 0);
  for (int i = 0; i < RUNS; i++)
    sqlite3_finalize(runs[i]);
}

BENCH_PART(forms) {
  sqlite3 *db = make_form_tables();
  for (int is_analyzed = 0; is_analyzed <= 1; is_analyzed++) {
    report_heading(is_analyzed ? "The same after ANALYZE" : "Each form against the plain query");
    if (is_analyzed)
      run_sql(db, "ANALYZE");
    for (size_t i = 0; i < COUNT(uses); i++)
      time_use(db, &uses[i]);
  }
  close_database(db);
}
