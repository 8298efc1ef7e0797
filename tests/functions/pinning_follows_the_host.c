/* Results are pinned on a host that keeps auxiliary data as long as we need, within bounds, and
 * are ordinary results on a host that does not. */
#include "host_routines.h"

static extension_init *init;

/* Three hosts that the documentation allows. The first drops the data at once. */
static void drop_at_once(sqlite3_context *context, int index, void *data, void (*destroy)(void *)) {
  (void)context, (void)index;
  destroy(data);
}

/* The others file it under an argument, so that it is dropped after a call or kept for one. */
static int argument;

static void set_on_argument(sqlite3_context *context, int index, void *data,
                            void (*destroy)(void *)) {
  (void)index;
  sqlite3_set_auxdata(context, argument, data, destroy);
}

static void *get_on_argument(sqlite3_context *context, int index) {
  (void)index;
  return sqlite3_get_auxdata(context, argument);
}

static sqlite3 *open_through_routines(void) {
  sqlite3 *db;
  CHECK(sqlite3_open(":memory:", &db) == SQLITE_OK);
  CHECK(init(db, NULL, &host_routines) == SQLITE_OK);
  run_sql(db, "CREATE TABLE t AS WITH RECURSIVE up(i) AS "
              "(SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 1000) SELECT i FROM up;"
              "CREATE TABLE stored AS SELECT bloom_build(i) AS f FROM t");
  return db;
}

/* Runs a query whose answer is 1000, and counts the results that were pinned. */
static int pins_in(sqlite3 *db, const char *sql) {
  static_results = 0;
  CHECK(query_integer(db, "%s", sql) == 1000);
  return static_results;
}

static int pins_in_every_maker(sqlite3 *db) {
  return pins_in(db, "SELECT sum(bloom_check((SELECT bloom_build(i) FROM t), i) AND"
                     " bloom_check((SELECT bloom_pin(f) FROM stored), i) AND"
                     " bloom_check((SELECT bloom_add(f, 0) FROM stored), i) AND"
                     " bloom_check((SELECT bloom_union(f) FROM stored), i) AND"
                     " bloom_check((SELECT bloom_union(f, f) FROM stored), i) AND"
                     " bloom_check((SELECT bloom_intersect(f) FROM stored), i) AND"
                     " bloom_check((SELECT bloom_intersect(f, f) FROM stored), i) AND"
                     " NOT bloom_check(bloom_new(9, 0.1), i) AND"
                     " NOT bloom_check(bloom_new_bits(64, 1), i)) FROM t");
}

static void on_this_host(void) {
  sqlite3 *db = open_through_routines();
  CHECK(pins_in_every_maker(db) == 9);
  const char *groups = "SELECT sum(length(f) > 0) FROM "
                       "(SELECT bloom_build(i, %d, 0.01) AS f FROM t GROUP BY i)";
  char sql[200];
  snprintf(sql, sizeof sql, groups, 10);
  CHECK(pins_in(db, sql) == 1 + 16);
  snprintf(sql, sizeof sql, groups, 1000000);
  CHECK(pins_in(db, sql) == 1 + 3);

  /* A statement that is abandoned or interrupted gives its memory back. */
  sqlite3_stmt *statement = prepare(db, "%s", "SELECT bloom_build(i, 1e6, 0.01) FROM t GROUP BY i");
  int64_t before = sqlite3_memory_used();
  CHECK(sqlite3_step(statement) == SQLITE_ROW && sqlite3_step(statement) == SQLITE_ROW);
  CHECK(sqlite3_memory_used() > before + 2000000);
  sqlite3_interrupt(db);
  CHECK(sqlite3_step(statement) == SQLITE_INTERRUPT);
  sqlite3_reset(statement);
  CHECK(sqlite3_memory_used() < before + 100000);
  sqlite3_finalize(statement);
  close_database(db);
}

static void on_a_forgetful_host(void) {
  sqlite3 *db = open_through_routines();
  CHECK(pins_in_every_maker(db) == 0);
  close_database(db);
}

int main(void) {
  CHECK(sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1) == SQLITE_OK);
  init = open_library();
  on_this_host();

  host_routines.set_auxdata = drop_at_once;
  on_a_forgetful_host();
  host_routines.set_auxdata = set_on_argument;
  host_routines.get_auxdata = get_on_argument;
  for (argument = 0; argument <= 40; argument += 40)
    on_a_forgetful_host();
  return 0;
}
