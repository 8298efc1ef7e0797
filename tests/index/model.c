/* Seeded writes, rollbacks and lookups give the same results on an index and on a plain table. */
#include "support.h"

#define KEYS 400
#define SMALL_FILTERS 300
#define LARGE_FILTERS 12

static sqlite3 *db;
static uint64_t seed;
static int savepoints;

static int pick(int bound) {
  return (int)random_below(&seed, (uint64_t)bound);
}

static void run_file(const char *path) {
  static char sql[1 << 16];
  FILE *file = fopen(path, "r");
  CHECK(file && fread(sql, 1, sizeof sql - 1, file) > 0 && fclose(file) == 0);
  run_sql(db, "%s", sql);
}

/* keys(id, v) has every kind of key. pool(id, f) has small filters, then large ones. */
static void make_pools(void) {
  run_file("tests/support/equal_keys.sql");
  run_sql(db,
          "ALTER TABLE equal_keys RENAME TO keys; CREATE TABLE pool(id INTEGER PRIMARY KEY, f)");
  for (int64_t id = query_integer(db, "SELECT count(*) FROM keys") + 1; id <= KEYS; id++) {
    run_sql(db,
            "INSERT INTO keys(v) SELECT CASE %d WHEN 0 THEN bloom_key(v, 'Ab') ELSE 'Key %d' END "
            "FROM keys WHERE id = %d",
            pick(2), pick(1000), 1 + pick(200));
  }
  static const char *const collations[] = {"nocase", "nocase", "binary", "exact"};
  static const char *const rates[] = {"0.9", "0.3", "0.01", "0.01", "1e-4", "1e-12"};
  for (int id = 1; id <= SMALL_FILTERS + LARGE_FILTERS; id++) {
    int n = id <= SMALL_FILTERS ? 1 + pick(1 << pick(13)) : (id - SMALL_FILTERS) * 600000;
    int first = 1 + pick(KEYS);
    run_sql(db,
            "INSERT INTO pool SELECT %d, CASE WHEN %d THEN bloom_build(v, %d, %s, %Q) END "
            "FROM keys WHERE id >= %d AND id < %d",
            id, pick(20) > 0, n, id <= SMALL_FILTERS ? rates[pick(COUNT(rates))] : "0.01",
            collations[pick(COUNT(collations))], first, first + pick(20));
  }
}

/* Runs SQL in which @ stands for the table, on both tables, and compares what happens. */
static void on_both(bool is_query, char *sql) {
  char *outcome[2];
  for (int side = 0; side < 2; side++) {
    char *text = sqlite3_mprintf("%s", sql);
    for (char *at = text; (at = strchr(at, '@')) != NULL;)
      *at = "px"[side];
    if (is_query) {
      outcome[side] = query_text(db, "%s", text);
    } else {
      sqlite3_set_last_insert_rowid(db, -77);
      int rc = try_sql(db, "%s", text);
      outcome[side] = sqlite3_mprintf("rc %d, %d changes, last rowid %lld", rc, sqlite3_changes(db),
                                      sqlite3_last_insert_rowid(db));
    }
    sqlite3_free(text);
  }
  if (strcmp(outcome[0], outcome[1]) != 0)
    die("%s\nplain: %.300s\nindex: %.300s", sql, outcome[0], outcome[1]);
  sqlite3_free(outcome[0]);
  sqlite3_free(outcome[1]);
  sqlite3_free(sql);
}

#define WRITE(...) on_both(false, sqlite3_mprintf(__VA_ARGS__))
#define QUERY(...) on_both(true, sqlite3_mprintf(__VA_ARGS__))
#define FILTER "(SELECT f FROM pool WHERE id = %d)"
#define KEY "(SELECT v FROM keys WHERE id = %d)"

struct phase {
  int steps, rowids, first_filter, filters;
  int delete_percent;
};

static void write_something(const struct phase *phase) {
  static const char *const conflicts[] = {"", "OR REPLACE", "OR IGNORE", "OR FAIL"};
  const char *conflict = conflicts[pick(COUNT(conflicts))];
  int rowid = pick(phase->rowids) - 20;
  int filter = phase->first_filter + pick(phase->filters);
  if (pick(100) < phase->delete_percent) {
    if (pick(10))
      WRITE("DELETE FROM @ WHERE rowid BETWEEN %d AND %d", rowid, rowid + pick(12));
    else
      WRITE("DELETE FROM @ WHERE rowid > %d AND bloom_check(filter, " KEY ") AND rowid %% 4 = 0",
            rowid, 1 + pick(KEYS));
    return;
  }
  switch (pick(8)) {
  case 0:
    WRITE("INSERT INTO @(filter) VALUES (" FILTER ")", filter);
    break;
  case 1:
    WRITE("UPDATE %s @ SET rowid = %d %s WHERE rowid = %d", conflict, rowid + pick(9),
          pick(2) ? "|| ''" : "* 1.0", rowid + pick(3));
    break;
  case 2:
    WRITE("UPDATE @ SET filter = bloom_add(filter, " KEY ") "
          "WHERE rowid BETWEEN %d AND %d AND length(filter) > 48",
          1 + pick(KEYS), rowid, rowid + 2);
    break;
  case 3:
    WRITE("INSERT %s INTO @(rowid, filter) SELECT %d + id, f FROM pool WHERE id BETWEEN %d AND %d",
          conflict, rowid - filter, filter, filter + pick(phase->filters > LARGE_FILTERS ? 10 : 2));
    break;
  default:
    WRITE("INSERT %s INTO @(rowid, filter) VALUES (%d, " FILTER ")", conflict, rowid, filter);
  }
}

/* A call has no counterpart of the same text. */
static void call_with(int key, const char *rest) {
  char *rows =
      query_text(db, "SELECT rowid FROM p WHERE bloom_check(filter, " KEY ") AND %s", key, rest);
  expect_text(db, rows, "SELECT rowid FROM x(" KEY ") WHERE %s", key, rest);
  sqlite3_free(rows);
}

static void look_something_up(const struct phase *phase) {
  static const char *const operators[] = {"=", "IS", "<", "<=", ">", ">=", "<>"};
  static const char *const bounds[] = {
      "%d",   "%d.0",  "%d.5", "'%d'",   "' %d.5'", "'x%d'", "'%d' || char(0)",
      "NULL", "x'31'", "1e30", "-9e999", "-%d"};
  int key = 1 + pick(KEYS);
  int rowid = pick(phase->rowids);
  char *bound = sqlite3_mprintf(bounds[pick(COUNT(bounds))], rowid);
  switch (pick(10)) {
  case 0:
    QUERY("SELECT rowid FROM @ WHERE rowid %s %s", operators[pick(COUNT(operators))], bound);
    break;
  case 1:
    QUERY("SELECT rowid FROM @ WHERE bloom_check(filter, " KEY ") AND bloom_check(filter, " KEY
          ") AND rowid BETWEEN %s AND %d",
          key, key + 1, bound, rowid + pick(300));
    break;
  case 2:
    QUERY("SELECT id, @.rowid FROM keys, @ WHERE id BETWEEN %d AND %d AND bloom_check(filter, v) "
          "ORDER BY 1, 2",
          key, key + 3);
    break;
  case 3:
    QUERY("SELECT id, @.rowid FROM keys LEFT JOIN @ ON @.rowid = id AND bloom_check(filter, v) "
          "WHERE id BETWEEN %d AND %d ORDER BY 1, 2",
          key, key + 5);
    QUERY("SELECT id, @.rowid FROM keys LEFT JOIN @ ON @.rowid = id "
          "WHERE id BETWEEN %d AND %d AND bloom_check(filter, v) ORDER BY 1, 2",
          key, key + 5);
    QUERY("SELECT @.rowid, id FROM @ LEFT JOIN keys ON id = @.rowid AND bloom_check(filter, " KEY
          ") WHERE @.rowid BETWEEN %d AND %d ORDER BY 1, 2",
          key, rowid, rowid + 20);
    break;
  case 4:
    QUERY("SELECT rowid, bloom_check(filter, " KEY ") FROM @ WHERE rowid BETWEEN %d AND %d AND "
          "(NOT bloom_check(filter, 42) OR bloom_check(filter, 'abc')) ORDER BY rowid DESC",
          key, rowid, rowid + 20);
    break;
  case 5:
    QUERY("SELECT rowid FROM @ WHERE rowid IN (%d, %s, '%d', 3) AND bloom_check(filter, " KEY
          ") OR rowid = 7 ORDER BY rowid",
          rowid, bound, rowid, key);
    break;
  case 6:
    QUERY("SELECT rowid FROM @ WHERE rowid %s %s ORDER BY rowid %s LIMIT %d",
          operators[pick(COUNT(operators))], bound, pick(2) ? "DESC" : "", 1 << pick(9));
    QUERY("SELECT (SELECT min(rowid) FROM @), max(rowid) FROM @");
    break;
  default:
    call_with(key, pick(2) ? "1" : "rowid % 3 AND rowid < 2000 ORDER BY rowid DESC");
  }
  sqlite3_free(bound);
}

static void change_transaction(void) {
  int choice = pick(10);
  if (savepoints == 0 || choice < 4) {
    run_sql(db, "SAVEPOINT s%d", savepoints++);
  } else if (choice < 8) {
    savepoints = pick(savepoints);
    run_sql(db, "RELEASE s%d", savepoints);
  } else if (choice < 9) {
    run_sql(db, "ROLLBACK TO s%d", savepoints - 1);
  } else {
    run_sql(db, "ROLLBACK");
    savepoints = 0;
  }
}

static void compare_everything(void) {
  expect_text(db, "ok", "SELECT bloom_index_check('x')");
  QUERY("SELECT rowid FROM @");
  expect_text(db, "0",
              "SELECT count(*) FROM x CROSS JOIN p ON p.rowid = x.rowid "
              "WHERE p.filter IS NOT x.filter");
}

/* Returns the most members that a group had. */
static int64_t run_phase(const struct phase *phase) {
  int64_t limit = 0;
  for (int step = 1; step <= phase->steps; step++) {
    int choice = pick(100);
    if (choice < 65)
      write_something(phase);
    else if (choice < 95)
      look_something_up(phase);
    else
      change_transaction();
    int64_t members =
        query_integer(db, "SELECT ifnull(max(length(directory)), 0) / 57 FROM x_groups");
    limit = members > limit ? members : limit;
    if (step % 500 == 0)
      compare_everything();
  }
  compare_everything();
  run_sql(db, "%s", savepoints ? "COMMIT" : "");
  savepoints = 0;
  return limit;
}

int main(int argc, char **argv) {
  seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
  db = open_database(":memory:");
  make_pools();
  run_sql(db, "CREATE TABLE p(filter BLOB); CREATE VIRTUAL TABLE x USING bloom_index");

  /* Groups fill up by their number of members, and then mostly empty again. */
  CHECK(run_phase(&(struct phase){3000, 3000, 1, SMALL_FILTERS - 10, 3}) >= 384);
  run_phase(&(struct phase){1500, 3000, 1, SMALL_FILTERS - 10, 70});

  /* Statements that are their own transaction, and so merge late. */
  WRITE("REPLACE INTO @(rowid, filter) SELECT a.id * 9 + b.id, a.f FROM pool a, pool b "
        "WHERE a.id <= %d AND b.id <= 8",
        SMALL_FILTERS - 10);
  WRITE("UPDATE @ SET filter = bloom_add(filter, rowid) WHERE rowid %% 3 AND length(filter) > 48");
  WRITE("DELETE FROM @ WHERE rowid %% 50");
  compare_everything();

  /* Then groups fill up by their bytes, and the largest filters are full alone. */
  WRITE("DELETE FROM @");
  expect_text(db, "0,0", "SELECT (SELECT count(*) FROM x_groups), count(*) FROM x_stripes");
  CHECK(run_phase(&(struct phase){60, 40, SMALL_FILTERS + 1, LARGE_FILTERS, 10}) > 1);
  close_database(db);
  return 0;
}
