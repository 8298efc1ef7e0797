/* Joins in which 1% of the orders match: plain, with IN (SELECT ...), and with a prefilter. The
 * filter is built with no n given, and the time to build it is included. */
#include "bench.h"

/* `key` and `part` give a customer's columns k and part from a number, i. */
struct shape {
  const char *name, *type, *key, *part;
  int customers, orders;
  bool has_no_where; /* every customer is selected, and most orders have no customer */
  enum { AFTER_ANALYZE, BOTH } when; /* BOTH is before ANALYZE and after */
  double plain_target, in_target;    /* before ANALYZE */
};

#define SCATTERED INTEGER_KEY("i")
enum { CUSTOMERS = 500000, ORDERS = 1000000 };

static const struct shape shapes[] = {
    {"a text key", "TEXT", TEXT_KEY("i"), NULL, 2 * CUSTOMERS, 2 * ORDERS, false, BOTH, 10, 1.5},
    {"an integer key", "INTEGER", SCATTERED, NULL, CUSTOMERS, ORDERS, false, BOTH, 0, 0},
    {"an INTEGER PRIMARY KEY", "INTEGER PRIMARY KEY", "i", NULL, CUSTOMERS, ORDERS, false, BOTH, 0,
     0},
    {"an integer key, from the smaller table", "INTEGER", SCATTERED, NULL, CUSTOMERS, CUSTOMERS / 2,
     false, AFTER_ANALYZE, 0, 0},
    {"an integer key, with no WHERE", "INTEGER", SCATTERED, NULL, CUSTOMERS, ORDERS, true,
     AFTER_ANALYZE, 0, 0},
    {"two integer columns", "INTEGER", "i / 1000", "i %% 1000", CUSTOMERS, ORDERS, false,
     AFTER_ANALYZE, 0, 0},
    {"ids that are multiples of 2^22", "INTEGER", "i << 22", NULL, CUSTOMERS, ORDERS, false,
     AFTER_ANALYZE, 0, 0},
};

static sqlite3 *make_tables(const struct shape *shape) {
  sqlite3 *db = open_database(":memory:");
  bool is_rowid = strstr(shape->type, "PRIMARY KEY");
  run_sql(db,
          "CREATE TABLE customers(k %s, part INTEGER, tier INTEGER);"
          "CREATE TABLE orders(k %s, part INTEGER)",
          shape->type, is_rowid ? "INTEGER" : shape->type);
  char *columns = sqlite3_mprintf("%z, %z", sqlite3_mprintf(shape->key),
                                  sqlite3_mprintf(shape->part ? shape->part : "NULL"));
  run_sql(db, NUMBERS "INSERT INTO customers SELECT %s, i %% 100 FROM numbers", shape->customers,
          columns);
  /* Orders name their customers in a scattered order. */
  run_sql(db,
          NUMBERS "INSERT INTO orders SELECT %s FROM (SELECT i * 7919 %% %d + 1 AS i FROM numbers)",
          shape->orders, columns, shape->customers * (shape->has_no_where ? 100 : 1));
  sqlite3_free(columns);
  if (!is_rowid)
    run_sql(db, "CREATE UNIQUE INDEX customers_by_key ON customers(k%s)",
            shape->part ? ", part" : "");
  return db;
}

static bool uses_own_filter(sqlite3 *db, const char *sql) {
  char *plan = query_text(db, "EXPLAIN QUERY PLAN %s", sql);
  bool found = strstr(plan, "BLOOM FILTER");
  sqlite3_free(plan);
  return found;
}

static void time_joins(sqlite3 *db, const struct shape *shape, bool is_analyzed) {
  const char *columns = shape->part ? "k, part" : "k";
  const char *of_orders = shape->part ? "orders.k, orders.part" : "orders.k";
  const char *wrap = shape->part ? "bloom_key" : "";
  const char *selected = shape->has_no_where ? "1" : "tier = 7";
  char *join = sqlite3_mprintf("SELECT count(*) FROM orders JOIN customers USING (%s) WHERE %s",
                               columns, selected);
  enum { PLAIN, IN_SELECT, PREFILTERED, RUNS };
  sqlite3_stmt *runs[RUNS] = {
      [PLAIN] = prepare(db, "%s", join),
      [IN_SELECT] = prepare(db, "%s AND (%s) IN (SELECT %s FROM customers WHERE %s)", join,
                            of_orders, columns, selected),
      [PREFILTERED] = prepare(
          db, "%s AND bloom_check((SELECT bloom_build(%s(%s)) FROM customers WHERE %s), %s(%s))",
          join, wrap, columns, selected, wrap, of_orders),
  };
  int64_t rows = run_statement(runs[PLAIN]);
  CHECK(rows > shape->orders / 110 && rows < shape->orders / 90);
  CHECK(run_statement(runs[IN_SELECT]) == rows && run_statement(runs[PREFILTERED]) == rows);
  double seconds[RUNS];
  race_for(3, runs, seconds, RUNS);

  char *heading =
      sqlite3_mprintf("%,d rows joined to %,d on %s%s%s", shape->orders, shape->customers,
                      shape->name, is_analyzed ? ", after ANALYZE" : "",
                      uses_own_filter(db, join) ? " (SQLite adds its own filter)" : "");
  report_heading(heading);
  report("bloom against the plain join", seconds[PREFILTERED] * 1e3, seconds[PLAIN] * 1e3, "ms",
         AT_LEAST, is_analyzed ? 0 : shape->plain_target);
  report("bloom against IN (SELECT ...)", seconds[PREFILTERED] * 1e3, seconds[IN_SELECT] * 1e3,
         "ms", AT_LEAST, is_analyzed ? 0 : shape->in_target);
  for (int i = 0; i < RUNS; i++)
    sqlite3_finalize(runs[i]);
  sqlite3_free(heading);
  sqlite3_free(join);
}

BENCH_PART(joins) {
  for (const struct shape *shape = shapes; shape < shapes + COUNT(shapes); shape++) {
    sqlite3 *db = make_tables(shape);
    if (shape->when == BOTH)
      time_joins(db, shape, false);
    run_sql(db, "ANALYZE");
    time_joins(db, shape, true);
    close_database(db);
  }
}
