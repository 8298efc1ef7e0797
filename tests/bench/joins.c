/* A join of 2M rows to 1M, of which 1% are selected, with and without a prefilter. The time to
 * build the filter is included. */
#include "bench.h"

#define JOIN "SELECT count(*) FROM orders JOIN customers USING (k) WHERE tier = 7"
#define SELECTED "FROM customers WHERE tier = 7"
#define PREFILTER "bloom_check((SELECT bloom_build(k) " SELECTED "), orders.k)"

enum { PLAIN, IN_SELECT, PREFILTERED, RUNS };

static sqlite3 *make_tables(const char *type, const char *customer_key, const char *order_key) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "CREATE TABLE customers(k %s, tier INTEGER); CREATE TABLE orders(k %s, total REAL)",
          type, type);
  run_sql(db, NUMBERS "INSERT INTO customers SELECT %z, i %% 100 FROM numbers", 1000000,
          sqlite3_mprintf(customer_key));
  run_sql(db, NUMBERS "INSERT INTO orders SELECT %z, i FROM numbers", 2000000,
          sqlite3_mprintf(order_key));
  run_sql(db, "CREATE UNIQUE INDEX customers_by_key ON customers(k)");
  return db;
}

static void time_joins(sqlite3 *db, const char *heading, double plain_target, double in_target) {
  sqlite3_stmt *runs[RUNS] = {
      [PLAIN] = prepare(db, JOIN),
      [IN_SELECT] = prepare(db, JOIN " AND orders.k IN (SELECT k " SELECTED ")"),
      [PREFILTERED] = prepare(db, JOIN " AND " PREFILTER),
  };
  int64_t rows = run_statement(runs[PLAIN]);
  CHECK(rows > 0 && run_statement(runs[IN_SELECT]) == rows);
  CHECK(run_statement(runs[PREFILTERED]) == rows);
  double seconds[RUNS];
  race(runs, seconds, RUNS);
  report_heading(heading);
  report("against the plain join", seconds[PREFILTERED] * 1e3, seconds[PLAIN] * 1e3, "ms", AT_LEAST,
         plain_target);
  report("against IN (SELECT ...)", seconds[PREFILTERED] * 1e3, seconds[IN_SELECT] * 1e3, "ms",
         AT_LEAST, in_target);
  for (int i = 0; i < RUNS; i++)
    sqlite3_finalize(runs[i]);
}

/* Each customer has two orders, far apart. */
#define CUSTOMER "i * 7919 %% 1000000 + 1"

BENCH_PART(joins) {
  sqlite3 *db = make_tables("TEXT", TEXT_KEY("i"), TEXT_KEY(CUSTOMER));
  time_joins(db, "A prefiltered join on a text key", 10, 1.5);
  run_sql(db, "ANALYZE");
  time_joins(db, "The same after ANALYZE, which turns on SQLite's own join filter", 0, 0);
  close_database(db);

  db = make_tables("INTEGER", INTEGER_KEY("i"), INTEGER_KEY(CUSTOMER));
  run_sql(db, "ANALYZE");
  time_joins(db, "A prefiltered join on an integer key, after ANALYZE", 1, 0);
  close_database(db);
}
