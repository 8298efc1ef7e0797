/* Which way a search goes, by the filters or by an index of the base table, and that its work stays
 * near that of the better way. Work is counted in virtual machine steps. */
#include "common/skip_tools.h"

enum { ROWS = 40000 };

/* A row's time, from its number. */
static const struct time_column {
  const char *type, *of_row;
} time_columns[] = {{"INTEGER", "%s * 10"},
                    {"REAL", "%s + 0.5"},
                    {"", "%s * 10"},
                    {"TEXT", "datetime(%s * 60, 'unixepoch')"},
                    {"DATETIME", "datetime(%s * 60, 'unixepoch')"}};

enum form { LITERAL, PARAMETER, EXPRESSION, SUBQUERY, FORMS };

/* `terms` has two bounds, as %s. A search that has `text` is a call. */
static const struct search {
  const char *text, *terms;
  int first, last;
  const char *way;
} searches[] = {
    {NULL, "ts BETWEEN %s AND %s", 500, 600, "index"},
    {NULL, "ts >= %s AND ts < %s", 500, 600, "index"},
    {NULL, "ts = %s", 500, 0, "index"},
    {NULL, "ts IN (%s, %s)", 500, 600, "index"},
    {NULL, "ts > %s", ROWS - 100, 0, "index"},
    {NULL, "ts <= %s", 100, 0, "index"},
    {NULL, "1 ORDER BY ts DESC LIMIT 50", 0, 0, "index"},
    {NULL, "ts < %s ORDER BY ts DESC LIMIT 50", 9000, 0, "index"},
    {NULL, "tenant = 'common' AND ts = %s", 500, 0, "index"},
    {NULL, "tenant = 'common' AND ts BETWEEN %s AND %s", 500, 600, "index"},
    {NULL, "tenant = 'common' AND ts >= %s AND ts < %s", 20000, 20100, "index"},
    {NULL, "tenant = 'common' AND ts BETWEEN %s AND %s ORDER BY id DESC", 500, 600, "index"},
    {NULL, "tenant = 'common' ORDER BY ts DESC LIMIT 50", 0, 0, "index"},
    {NULL, "tenant = 'rare7001' AND ts BETWEEN %s AND %s", 1, ROWS, "filters"},
    {NULL, "tenant = 'rare7001' AND ts > %s ORDER BY ts DESC LIMIT 50", 1, 0, "filters"},
    {NULL, "tenant = 'rare7001' ORDER BY ts DESC LIMIT 50", 0, 0, "filters"},
    {NULL, "tenant IN ('rare7001', 'rare9') AND ts > %s", 1, 0, "filters"},
    {NULL, "(tenant = 'rare7001' OR tenant = 'rare9') ORDER BY ts DESC LIMIT 50", 0, 0, "filters"},
    {NULL, "1 ORDER BY ts DESC, id LIMIT 50", 0, 0, "index"},
    {NULL, "tenant = 'common' ORDER BY ts DESC, line LIMIT 50", 0, 0, "index"},
    {NULL, "tenant = 'rare7001' ORDER BY ts DESC, line LIMIT 50", 0, 0, "filters"},
    {NULL, "(ts < %s OR ts > %s)", 100, ROWS - 100, "index"},
    {"served", "ts BETWEEN %s AND %s", 500, 600, "index"},
    {"served", "1 ORDER BY ts DESC LIMIT 50", 0, 0, "index"},
    {"request 7001 ", "ts BETWEEN %s AND %s", 1, ROWS, "filters"},
    {"request 7001 ", "1 ORDER BY ts DESC LIMIT 50", 0, 0, "filters"},
};

/* One row in 97 is late. */
static sqlite3 *open_log(const struct time_column *column) {
  sqlite3 *db = open_database(":memory:");
  char *time = sqlite3_mprintf(column->of_row, "(i - 50 * (i % 97 = 0) * 2)");
  run_sql(db,
          "CREATE TABLE t(id INTEGER PRIMARY KEY, tenant TEXT, ts %s, line TEXT);" UP_TO
          "INSERT INTO t SELECT i, iif(i %% 2, 'rare' || i, 'common'), %s, 'request ' || i || ' "
          "served' FROM up;"
          "CREATE INDEX by_time ON t(ts); CREATE VIRTUAL TABLE x USING bloom_skip(t, tenant, "
          "substrings(line), rows=256)",
          column->type, 1, ROWS, time);
  sqlite3_free(time);
  return db;
}

static char *time_of_row(const struct time_column *column, int row) {
  char number[16];
  snprintf(number, sizeof number, "%d", row);
  return sqlite3_mprintf(column->of_row, number);
}

static char *bound_as(sqlite3 *db, enum form form, const struct time_column *column, int row) {
  char *time = time_of_row(column, row);
  char *bound = form == LITERAL ? query_text(db, "SELECT quote(%s)", time)
                                : sqlite3_mprintf(form == PARAMETER  ? "?"
                                                  : form == SUBQUERY ? "(SELECT %s)"
                                                                     : "%s",
                                                  time);
  sqlite3_free(time);
  return bound;
}

struct result {
  int64_t rows, sum_of_ids, steps;
  uint64_t order; /* a hash of the sort keys as they came */
};

static struct result run_search(sqlite3 *db, const char *sql, const struct time_column *column,
                                const struct search *search) {
  struct result result = {0};
  sqlite3_stmt *query = prepare(db, "%s", sql);
  for (int i = 1; i <= sqlite3_bind_parameter_count(query); i++) {
    sqlite3_stmt *time =
        prepare(db, "SELECT %z", time_of_row(column, i == 1 ? search->first : search->last));
    CHECK(sqlite3_step(time) == SQLITE_ROW &&
          sqlite3_bind_value(query, i, sqlite3_column_value(time, 0)) == SQLITE_OK);
    sqlite3_finalize(time);
  }
  sqlite3_progress_handler(db, 1, count_step, &result.steps);
  for (; sqlite3_step(query) == SQLITE_ROW; result.rows++) {
    result.sum_of_ids += sqlite3_column_int64(query, 0);
    result.order = result.order * 1000003 + (uint64_t)sqlite3_column_int64(query, 1);
  }
  sqlite3_progress_handler(db, 0, NULL, NULL);
  CHECK(sqlite3_finalize(query) == SQLITE_OK);
  return result;
}

static void try_search(sqlite3 *db, const struct time_column *column, const struct search *search,
                       enum form form) {
  char *first = bound_as(db, form, column, search->first),
       *last = bound_as(db, form, column, search->last);
  char *terms = sqlite3_mprintf(search->terms, first, last);
  const char *key = strstr(terms, "ORDER BY id") ? "id"
                    : strstr(terms, "ORDER BY ts")
                        ? "(SELECT id FROM t o WHERE o.ts = s.ts ORDER BY id)"
                        : "0";
  char *plain = sqlite3_mprintf("SELECT id, %s FROM t s WHERE instr(line, %Q) AND %s", key,
                                search->text ? search->text : "r", terms);
  char *sql = search->text ? sqlite3_mprintf("SELECT id, %s FROM x(%Q) s WHERE %s -- %s", key,
                                             search->text, terms, column->type)
                           : sqlite3_mprintf("SELECT id, %s FROM x s WHERE %s -- %s", key, terms,
                                             column->type);
  struct result expected = run_search(db, plain, column, search),
                actual = run_search(db, sql, column, search);
  if (expected.rows == 0 || actual.rows != expected.rows ||
      actual.sum_of_ids != expected.sum_of_ids || actual.order != expected.order)
    die("%s\nexpected %d rows, got %d, or others, or in another order", sql, (int)expected.rows,
        (int)actual.rows);
  expect_last_search(db, "x", search->way, sql);
  /* A scan takes at least three steps for each row. */
  if (actual.steps > ROWS / 2)
    die("%s\ntook %d steps", sql, (int)actual.steps);
  char *texts[] = {first, last, terms, plain, sql};
  for (size_t i = 0; i < COUNT(texts); i++)
    sqlite3_free(texts[i]);
}

/* The planner needs real row counts to choose a good order for these. */
static void test_join_of_small_tables(void) {
  static const char join[] =
      "SELECT count(*) FROM a$ a, b$ b, c$ c, d$ d, e$ e, f$ f WHERE a.k IN (1, 2, 3, 4, 5, 6) AND "
      "b.k IN (1, 2, 3, 4, 5, 6) AND c.k IN (1, 2, 3, 4, 5, 6) AND d.k = 9 AND e.j = f.k AND e.k = "
      "f.j";
  sqlite3 *db = open_database(":memory:");
  for (const char *name = "abcdef"; *name; name++)
    run_sql(db,
            "CREATE TABLE %c1(id INTEGER PRIMARY KEY, k INTEGER, j INTEGER);" UP_TO
            "INSERT INTO %c1 SELECT i, i, i * 7 %% 120 FROM up; CREATE VIRTUAL TABLE %c2 USING "
            "bloom_skip(%c1, k, j)",
            *name, 1, 120, *name, *name, *name);
  char *plain = query_text(db, "SELECT replace(%Q, '$', '1')", join),
       *sql = query_text(db, "SELECT replace(%Q, '$', '2')", join);
  CHECK(query_integer(db, "%s", sql) == query_integer(db, "%s", plain));
  int64_t expected = steps_of(db, plain), actual = steps_of(db, sql);
  if (actual > 3 * expected)
    die("the join took %d steps, against %d on the base tables", (int)actual, (int)expected);
  sqlite3_free(plain);
  sqlite3_free(sql);
  close_database(db);
}

/* `terms` must give the base table's ids, in the same order. */
static void expect_search_within(sqlite3 *db, const char *terms, int max_steps) {
  static const char format[] = "SELECT group_concat(id) FROM (SELECT id FROM %s WHERE %s)";
  char *expected = query_text(db, format, "t NOT INDEXED", terms);
  char *sql = sqlite3_mprintf(format, "x", terms);
  expect_text(db, expected, "%s", sql);
  if (steps_of(db, sql) > max_steps)
    die("%s\ntook %d steps", sql, (int)steps_of(db, sql));
  sqlite3_free(expected);
  sqlite3_free(sql);
}

static void expect_quick_search(sqlite3 *db, const char *terms) {
  expect_search_within(db, terms, ROWS / 4);
}

static void test_indexes_with_few_values(void) {
  sqlite3 *db = open_log(&time_columns[0]);
  run_sql(db, "ALTER TABLE t ADD level TEXT DEFAULT 'info'; ALTER TABLE t ADD sensor INTEGER;"
              "UPDATE t SET sensor = id %% 13, level = iif(id %% 9000, 'info', 'fatal'); CREATE "
              "INDEX by_level ON t(level);"
              "CREATE INDEX by_sensor ON t(sensor)");
  expect_quick_search(db, "sensor = 7 AND tenant = 'rare7001'");
  expect_quick_search(db, "tenant = 'rare7001' ORDER BY level, line");
  run_sql(db, "ANALYZE");
  expect_quick_search(db, "level = 'fatal' AND tenant = 'common' ORDER BY ts, line");
  expect_quick_search(db, "level = 'fatal' AND tenant = 'common' AND ts > 5");
  expect_quick_search(db, "level IN ('fatal', 'other') ORDER BY ts DESC");
  expect_quick_search(db, "level = 'info' ORDER BY ts DESC LIMIT 50");
  expect_quick_search(db, "level = 'info' AND tenant = 'common' ORDER BY ts DESC LIMIT 50");
  expect_quick_search(db, "level = 'info' AND tenant = 'common' AND ts BETWEEN 1000 AND 1500");
  close_database(db);
}

static void test_terms_that_keep_their_index(void) {
  sqlite3 *db = open_log(&time_columns[0]);
  run_sql(
      db,
      "ALTER TABLE t ADD phone TEXT; ALTER TABLE t ADD name TEXT COLLATE NOCASE;"
      "ALTER TABLE t ADD seen INTEGER; ALTER TABLE t ADD rank INTEGER; ALTER TABLE t ADD n INTEGER;"
      "UPDATE t SET phone = printf('555%%07d', id), name = printf('Name%%07d', id), "
      "seen = iif(id %% 5000, NULL, id), rank = id * 7919 %% 40009, n = id %% 100;"
      "UPDATE t SET name = '1Z' WHERE id = 2; CREATE INDEX by_phone ON t(phone);"
      "CREATE INDEX by_name ON t(name); CREATE INDEX by_seen ON t(seen);"
      "CREATE INDEX by_rank ON t(rank)");
  expect_quick_search(db, "tenant = 'common' AND phone = (SELECT '5550003000')");
  expect_quick_search(db, "tenant = 'common' AND phone > (SELECT '5550039990') ORDER BY phone");
  expect_quick_search(
      db, "tenant = 'common' AND (phone, id) > ('5550030000', 5) ORDER BY phone, id LIMIT 3");
  expect_quick_search(db, "tenant = 'common' AND name < (SELECT 'Name0000020') ORDER BY name");
  expect_quick_search(db, "tenant = 'common' AND name < (SELECT '0') ORDER BY name");
  /* One bound, beside an index that gives the order: wide, narrow, and too wide for a first look.
   */
  expect_quick_search(db, "tenant = 'common' AND ts > 200 ORDER BY rank LIMIT 10");
  expect_quick_search(db, "tenant = 'common' AND ts > 399000 ORDER BY rank");
  expect_search_within(db, "tenant = 'common' AND ts > 385000 ORDER BY rank", 2 * ROWS);
  if (sqlite3_libversion_number() >= 3038000) {
    expect_quick_search(db, "tenant = 'common' AND n = 26 ORDER BY n, id LIMIT 2");
    expect_quick_search(db, "tenant = 'common' AND seen IS NULL ORDER BY seen, id DESC LIMIT 2");
  }
  if (sqlite3_libversion_number() >= 3051000)
    expect_quick_search(db, "tenant = 'common' AND seen IS NOT NULL ORDER BY seen LIMIT 1");
  expect_text(
      db, "20000",
      "SELECT count(*) FROM x LEFT JOIN (SELECT 1) ON seen IS NOT NULL WHERE tenant = 'common'");
  expect_text(db, "4,4,2,2",
              "SELECT n FROM x WHERE (n, tenant) IN (VALUES (2, 'common'), (4, 'common')) AND id < "
              "200 ORDER BY n DESC");
  close_database(db);
}

static int compare_nothing(void *data, int size, const void *a, int other_size, const void *b) {
  (void)data, (void)size, (void)a, (void)other_size, (void)b;
  return 0;
}

static void test_index_that_sqlite_refuses(void) {
  sqlite3 *db = open_database("refused.db");
  CHECK(sqlite3_create_collation(db, "mine", SQLITE_UTF8, NULL, compare_nothing) == SQLITE_OK);
  run_sql(db,
          "CREATE TABLE t(id INTEGER PRIMARY KEY, k TEXT, ts TEXT NOT NULL, name TEXT);" UP_TO
          "INSERT INTO t SELECT i, 'k' || i, 't' || i, '' FROM up;"
          "CREATE INDEX by_time ON t(ts, name COLLATE mine);"
          "CREATE VIRTUAL TABLE x USING bloom_skip(t, k)",
          1, 100);
  expect_text(db, "0", "SELECT count(*) FROM x WHERE k = 'k5' AND ts IS NULL");
  close_database(db);
  db = open_database("refused.db");
  expect_quick_search(db, "k = 'k5' AND ts < 'u'");
  expect_quick_search(db, "k = 'k5' ORDER BY ts");
  close_database(db);
}

/* Each row's subquery must see the row before it, which the same statement has just changed. */
static void test_update_that_searches_itself(void) {
  static const char update[] =
      "UPDATE t SET v = (SELECT x.v + 1 FROM x WHERE x.v = t.id - 1) WHERE id > 1";
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "CREATE TABLE t(id INTEGER PRIMARY KEY, k TEXT, v INTEGER);" UP_TO
          "INSERT INTO t SELECT i, 'k' || i, i = 1 FROM up;"
          "CREATE VIRTUAL TABLE x USING bloom_skip(t, k); %s",
          1, 300, update);
  expect_text(db, "300", "SELECT count(v) FROM t");
  run_sql(db,
          "UPDATE t SET v = id = 1; CREATE TABLE go(now);"
          "CREATE TRIGGER on_go AFTER INSERT ON go BEGIN %s; END",
          update);
  run_sql(db, "INSERT INTO go VALUES (1)");
  expect_text(db, "300", "SELECT count(v) FROM t");
  if (sqlite3_libversion_number() >= 3035000) {
    run_sql(db, "DROP TABLE go");
    sqlite3_stmt *insert =
        prepare(db, "INSERT INTO t(v) SELECT 0 FROM t RETURNING (SELECT count(*) "
                    "FROM x WHERE x.v = t.v) = (SELECT count(*) FROM t b WHERE b.v = t.v)");
    while (sqlite3_step(insert) == SQLITE_ROW)
      CHECK(sqlite3_column_int(insert, 0) == 1);
    CHECK(sqlite3_finalize(insert) == SQLITE_OK);
  }
  close_database(db);
}

/* One cursor keeps its statements, while the types of its values change which terms go down. */
static void test_join_with_mixed_values(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "CREATE TABLE t(id INTEGER PRIMARY KEY, k, n INTEGER);"
              "INSERT INTO t VALUES (1, 1, 10), (2, 'x', 20), (3, 2, 20), (4, 'y', 10);"
              "CREATE VIRTUAL TABLE x USING bloom_skip(t, k);"
              "CREATE TABLE o(v, low); INSERT INTO o VALUES (1, 25), ('x', 5), (1, 15)");
  expect_text(db, "8", "SELECT sum(x.id) FROM o CROSS JOIN x WHERE k IN (o.v, 2) AND n > o.low");
  close_database(db);
}

int main(void) {
  for (size_t i = 0; i < COUNT(time_columns); i++) {
    sqlite3 *db = open_log(&time_columns[i]);
    for (size_t j = 0; j < COUNT(searches); j++) {
      for (enum form form = LITERAL; form < (searches[j].first ? FORMS : PARAMETER); form++)
        try_search(db, &time_columns[i], &searches[j], form);
    }
    close_database(db);
  }
  test_join_of_small_tables();
  test_join_with_mixed_values();
  test_indexes_with_few_values();
  test_terms_that_keep_their_index();
  test_index_that_sqlite_refuses();
  test_update_that_searches_itself();
  return 0;
}
