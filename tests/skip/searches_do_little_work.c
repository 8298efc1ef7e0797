/* Each case needs one of the heuristics that make a search or a join quick, and names it. Work is
 * counted in virtual machine steps, or where those do not show it, in pages or allocations. */
#include "common/skip_tools.h"

enum { ROWS = 40000 };
enum unit { STEPS, PAGES, ALLOCATIONS };

#define LISTED "k, tenant, substrings(line)"

/* `$` stands for the table, and `$(text)` for its rows that contain the text. */
struct search {
  const char *heuristic;
  int most;
  enum unit unit;
  const char *from;
};

static const struct search joins[] = {
    {"a scan is priced above many searches", 5000, STEPS, "$ p JOIN few USING (k)"},
    {"an id is cheap", 5000, STEPS, "$ p JOIN few ON p.id = few.n"},
    {"a range of ids is cheap", 5000, STEPS, "$ p JOIN few ON p.id BETWEEN few.n AND few.n + 5"},
    {"a range of an index is cheap", 5000, STEPS,
     "$ p JOIN few ON p.ts BETWEEN few.ts AND few.ts + 5"},
    {"a text costs more than a key", 5000, STEPS,
     "$(served) p JOIN $ q ON p.id = q.id WHERE q.k IN ('k7', 'k9')"},
    {"a bound leaves fewer rows", 5000, STEPS,
     "$ p JOIN $ q ON p.id = q.id WHERE p.tenant = 'odd' AND q.tenant = 'odd' AND q.ts BETWEEN 5 "
     "AND 9"},
    {"a second key leaves fewer rows", 5000, STEPS,
     "$ p JOIN $ q ON p.id = q.id WHERE p.tenant = 'odd' AND q.k = 'k7' AND q.tenant = 'odd'"},
    {"any other term leaves fewer rows", 250000, STEPS,
     "$ p JOIN $ q ON p.id = q.id WHERE q.n < 1"},
    {"a short join builds no hash table", 80000, STEPS,
     "many CROSS JOIN $ p ON p.k = many.k WHERE many.n < 1000"},
    {"the terms of a hash table are not passed down", 2600000, STEPS,
     "t o CROSS JOIN $ p USING (k, tenant, n, line)"},
    {"one id needs no filters", 400000, STEPS, "many CROSS JOIN $(served) p ON p.id = many.n"},
};

/* Before SQLite 3.38, each value of an IN that we take is a search of its own. */
static const struct search lists[] = {
    {"one id needs no other term", 50000, STEPS, "$ p WHERE id = 7 AND k IN (SELECT k FROM many)"},
    {"an equality that nothing serves costs more", 70000, STEPS,
     "$ p WHERE ts BETWEEN 1 AND 3000 AND n IN (1, 2, 3, 4, 5, 6, 7, 8)"},
    {"beside a key, an equality that nothing serves is not taken", 3000, STEPS,
     "$(served) p WHERE k = 'k7' AND n IN (SELECT n FROM t WHERE id < 100)"},
};

static const struct search whole_lists[] = {
    {"a list leaves more rows than a key", 5000, STEPS,
     "$ p JOIN $ q ON p.id = q.id WHERE p.tenant IN ('odd', 'even') AND q.k = 'k7'"},
    {"an index with an equality beats one with a list", 5000, STEPS,
     "$ p WHERE tenant = 'odd' AND ts = 1 AND level IN ('info', 'other')"},
    {"an index seeks an equality rather than a list", 40000, STEPS,
     "$ p WHERE tenant = 'odd' AND ts IN (SELECT ts + 1 FROM many) AND ts = 11"},
    {"the first window has room for each key of a list", 3650, PAGES,
     "$ p WHERE k IN (SELECT k FROM many WHERE n % 70 = 0)"},
    {"a list that cannot be passed down is not copied", 2000, ALLOCATIONS,
     "$ p WHERE k = 'k7' AND untyped IN (SELECT n - 3 FROM many)"},
};

static const struct search plans[] = {
    {"terms that do not prune are passed down", 310000, STEPS,
     "$ p WHERE tenant = 'odd' AND n < 3"},
    {"terms that prune are the last to be left out", 5000, STEPS,
     "$ p WHERE n > -1 AND n > -2 AND n > -3 AND n > -4 AND n > -5 AND n > -6 AND n > -7 AND n > "
     "-8 "
     "AND n > -9 AND n > -10 AND n > -11 AND n > -12 AND n > -13 AND n > -14 AND n > -15 AND n > "
     "-16 AND k = 'k7'"},
    {"a narrow index beats one that gives the order", 5000, STEPS,
     "$ p WHERE tenant = 'odd' AND ts BETWEEN 5 AND 50 ORDER BY rank"},
    {"a unique index beats one with more equalities", 5000, STEPS,
     "$ p WHERE tenant = 'odd' AND parity = 1 AND tenth = 3 AND serial = 12001"},
    {"an index that gives all of the order beats one that gives its start", 5000, STEPS,
     "$ p WHERE tenant = 'odd' ORDER BY tenth, rank LIMIT 5"},
};

static const struct search races[] = {
    {"rows that lie far apart cost the index more", 20000, PAGES,
     "$ p WHERE tenant = 'some' AND rank > 0"},
    {"near rows that match cost the index nothing", 250, PAGES,
     "$(request 1) p WHERE ts >= 10000 ORDER BY ts LIMIT 7000"},
    {"near rows cost the index nothing if most rows are candidates", 3000, PAGES,
     "$ p WHERE tenant = 'even' ORDER BY ts LIMIT 20000"},
    {"the index has a head start", 1500, STEPS,
     "$(served) p WHERE ts BETWEEN 100 AND 110 ORDER BY id"},
    {"candidates that lead are read in pieces", 42000, STEPS,
     "$(served) p WHERE ts BETWEEN 30000 AND 31000 ORDER BY id"},
    {"an index that will race gets no first look", 1500, STEPS,
     "$ p WHERE tenant = 'odd' AND ts > 5 ORDER BY ts LIMIT 5"},
    {"a bound with no race gets no first look", 1500, STEPS,
     "$ p WHERE ts > 5 ORDER BY ts LIMIT 5"},
};

static const struct search clauses[] = {
    {"every clause narrows the candidates", 5000, STEPS,
     "$ p WHERE tenant = 'some' AND k = 'k39951'"},
    {"the clause that passes fewer rows goes first", 47, PAGES,
     "$ p WHERE tenant = 'some' AND k = 'k39951'"},
    {"a later clause is sought only between the spans that are left", 40, PAGES,
     "$ p WHERE k = 'k39951' AND tenant = 'some'"},
    {"keys are sought before texts", 52, PAGES, "$(served) p WHERE k = 'k777'"},
};

static const struct search with_statistics[] = {
    {"an index with few values does not give an order", 250000, STEPS,
     "$ p WHERE tenant = 'some' ORDER BY level, line LIMIT 5"},
    {"of two indexes with few values, the one with more terms is taken", 5000, STEPS,
     "$ p WHERE tenant = 'odd' AND parity = 2 AND tenth = 3"},
};

static const struct search with_small_zones[] = {
    {"windows grow", 5500, PAGES, "$(request 3) p"},
};

static const struct search with_long_tail[] = {
    {"the tail counts against the candidates", 20000, STEPS,
     "$(latest) p WHERE ts BETWEEN 1000 AND 1300"},
};

static const struct search with_waiting_rows[] = {
    {"a window takes in a bounded number of waiting rows", 30000, STEPS,
     "$ p WHERE k = 'changed' ORDER BY id LIMIT 5"},
};

static char *query_of(const char *from, bool is_on_skip_table) {
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendall(sql, "SELECT count(*), sum(id) FROM (SELECT p.id FROM ");
  for (const char *at = from; *at; at++) {
    if (*at != '$') {
      sqlite3_str_appendchar(sql, 1, *at);
    } else if (at[1] != '(') {
      sqlite3_str_appendall(sql, is_on_skip_table ? "x" : "t");
    } else {
      int length = (int)strcspn(at + 2, ")");
      sqlite3_str_appendf(
          sql, is_on_skip_table ? "x('%.*s')" : "(SELECT * FROM t WHERE instr(line, '%.*s'))",
          length, at + 2);
      at += length + 2;
    }
  }
  /* With a LIMIT, SQLite keeps the subquery's order. */
  sqlite3_str_appendall(sql, strstr(from, "LIMIT") ? ")" : " LIMIT -1)");
  return sqlite3_str_finish(sql);
}

/* The databases are in memory, so every page is a hit. */
static int64_t pages_of(sqlite3 *db, const char *sql) {
  int pages, unused;
  sqlite3_db_status(db, SQLITE_DBSTATUS_CACHE_HIT, &pages, &unused, 1);
  run_sql(db, "%s", sql);
  sqlite3_db_status(db, SQLITE_DBSTATUS_CACHE_HIT, &pages, &unused, 1);
  return pages;
}

/* The most that were held at once. */
static int64_t allocations_of(sqlite3 *db, const char *sql) {
  int before, after, most;
  sqlite3_status(SQLITE_STATUS_MALLOC_COUNT, &before, &most, 1);
  run_sql(db, "%s", sql);
  sqlite3_status(SQLITE_STATUS_MALLOC_COUNT, &after, &most, 1);
  return most - before;
}

static const struct {
  const char *name;
  int64_t (*count)(sqlite3 *db, const char *sql);
} units[] = {[STEPS] = {"steps", steps_of},
             [PAGES] = {"pages", pages_of},
             [ALLOCATIONS] = {"allocations", allocations_of}};

static void try_searches(sqlite3 *db, const struct search *searches, size_t count) {
  for (const struct search *search = searches; search < searches + count; search++) {
    char *plain = query_of(search->from, false), *sql = query_of(search->from, true);
    char *expected = query_text(db, "%s", plain);
    expect_text(db, expected, "%s", sql);
    int64_t work = units[search->unit].count(db, sql);
    if (work > search->most)
      die("%s:\n%s\ntook %d %s, and may take %d", search->heuristic, sql, (int)work,
          units[search->unit].name, search->most);
    sqlite3_free(expected);
    sqlite3_free(plain);
    sqlite3_free(sql);
  }
}

/* One row in 50 has the tenant 'some'. `rank` is in no order, and the other numbers follow the id.
 * Of two indexes with the same first column, the worse is the newer, which SQLite lists first. */
static sqlite3 *open_log(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "PRAGMA page_size = 4096; CREATE TABLE t(id INTEGER PRIMARY KEY, k TEXT, tenant TEXT,"
          " line TEXT, ts INTEGER, rank INTEGER, serial INTEGER, parity INTEGER, tenth INTEGER,"
          " level TEXT, n INTEGER, untyped);" UP_TO
          "INSERT INTO t SELECT i, 'k' || i, iif(i %% 2, iif(i %% 50 = 1, 'some', 'odd'), 'even'),"
          " 'request ' || i || ' served', i, i * 7919 %% 40009, i, i %% 2, i / 4000,"
          " iif(i %% 9000, 'info', 'fatal'), i %% 100, i FROM up;"
          "CREATE INDEX by_time ON t(ts); CREATE INDEX by_rank ON t(rank);"
          "CREATE UNIQUE INDEX by_serial ON t(serial); CREATE INDEX by_level ON t(level);"
          "CREATE INDEX by_both ON t(parity, tenth); CREATE INDEX by_parity ON t(parity);"
          "CREATE INDEX by_tenth_and_rank ON t(tenth, rank); CREATE INDEX by_tenth ON t(tenth);"
          "CREATE TABLE few AS SELECT id AS n, k, ts FROM t WHERE id %% 8000 = 77;"
          "CREATE TABLE many AS SELECT id AS n, k, ts FROM t WHERE id %% 10 = 0;"
          "CREATE VIRTUAL TABLE x USING bloom_skip(t, " LISTED ", rows=256)",
          1, ROWS);
  return db;
}

static void test_join_by_index_builds_no_hash_table(sqlite3 *db) {
  expect_text(db, "40000", "SELECT count(*) FROM t CROSS JOIN x ON x.ts = t.ts");
  expect_last_search(db, "x", "index", "a long join that an index serves");
}

static void make_again(sqlite3 *db, const char *options) {
  run_sql(db, "DROP TABLE x; CREATE VIRTUAL TABLE x USING bloom_skip(t, " LISTED ", %s)", options);
}

static void append_keys(sqlite3 *db, int first, int last) {
  run_sql(db, UP_TO "INSERT INTO t SELECT i, 'k' || i FROM up", first, last);
}

static sqlite3 *open_keys(const char *path, int rows, int zone_rows) {
  sqlite3 *db = without_syncs(open_database(path));
  run_sql(db, "CREATE TABLE t(id INTEGER PRIMARY KEY, k TEXT);"
              "CREATE TABLE few(k TEXT); INSERT INTO few VALUES ('k7'), ('k77')");
  if (rows > 0)
    append_keys(db, 1, rows);
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, rows=%d)", zone_rows);
  return db;
}

#define JOIN_OF_FEW "SELECT count(*) FROM x JOIN few USING (k)"

static void test_empty_table_is_not_taken_for_small(void) {
  sqlite3 *db = open_keys(":memory:", 0, 256);
  sqlite3_stmt *join = prepare(db, JOIN_OF_FEW);
  append_keys(db, 1, ROWS);
  CHECK(sqlite3_step(join) == SQLITE_ROW && sqlite3_column_int(join, 0) == 2);
  sqlite3_finalize(join);
  expect_last_search(db, "x", "filters", "a join that was prepared on an empty table");
  close_database(db);
}

/* Before SQLite 3.39, only a search can find out that the table has grown. */
static void test_estimate_follows_growth(void) {
  sqlite3 *db = open_keys(":memory:", 100, 256);
  run_sql(db, JOIN_OF_FEW);
  append_keys(db, 101, ROWS);
  if (sqlite3_libversion_number() < 3039000)
    run_sql(db, "SELECT * FROM x WHERE k = 'k7'");
  expect_text(db, "2", JOIN_OF_FEW);
  expect_last_search(db, "x", "filters", "a join on a table that was small");
  close_database(db);
}

static void test_keys_of_tail_are_remembered(void) {
  static const char lookup[] = "SELECT * FROM x WHERE k = 'k77'";
  sqlite3 *db = open_keys(":memory:", 0, 4096);
  append_keys(db, 1, 4000);
  for (int i = 0; i < 10; i++)
    expect_text(db, "77,k77", lookup);
  CHECK(steps_of(db, lookup) < 1000);
  close_database(db);
}

static void test_one_lookup_builds_no_hash_table(void) {
  sqlite3 *db = open_keys(":memory:", 0, 256);
  append_keys(db, 1, 100);
  expect_text(db, "77", "SELECT id FROM x WHERE k = 'k77'");
  expect_last_search(db, "x", "filters", "one lookup in a table with no zones");
  close_database(db);
}

int main(void) {
  CHECK(sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1) == SQLITE_OK);
  sqlite3 *db = open_log();
  try_searches(db, joins, COUNT(joins));
  try_searches(db, lists, COUNT(lists));
  if (sqlite3_libversion_number() >= 3038000)
    try_searches(db, whole_lists, COUNT(whole_lists));
  try_searches(db, plans, COUNT(plans));
  try_searches(db, races, COUNT(races));
  try_searches(db, clauses, COUNT(clauses));
  test_join_by_index_builds_no_hash_table(db);

  make_again(db, "rows=16");
  try_searches(db, with_small_zones, COUNT(with_small_zones));

  run_sql(db, "ANALYZE");
  make_again(db, "rows=256");
  try_searches(db, with_statistics, COUNT(with_statistics));

  make_again(db, "rows=4096, refresh=manual");
  run_sql(db, "INSERT INTO t(line, ts) SELECT 'latest', 40000 + id FROM t WHERE id <= 8000");
  try_searches(db, with_long_tail, COUNT(with_long_tail));
  run_sql(db, "UPDATE t SET k = 'changed' WHERE id < 30000");
  try_searches(db, with_waiting_rows, COUNT(with_waiting_rows));
  close_database(db);

  test_empty_table_is_not_taken_for_small();
  test_estimate_follows_growth();
  test_keys_of_tail_are_remembered();
  test_one_lookup_builds_no_hash_table();
  return 0;
}
