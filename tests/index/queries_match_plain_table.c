/* Seeded queries give the same rows on an index x and on a plain table p of the same filters. They
 * mix calls and bloom_check with every kind of join, with OR, with nested searches, and with bound
 * values that make SQLite plan again. The arguments are a seed and a number of queries. */
#include "support.h"

#include <stdarg.h>

#define MAX_TABLES 4
#define MAX_ORS 5

enum { PLAIN, INDEX, SIDES };

static sqlite3 *db;
static uint64_t seed;

static int pick(int bound) {
  return (int)random_below(&seed, (uint64_t)bound);
}

#define PICK(array) ((array)[pick(COUNT(array))])

/* Tables are known as t0, t1 and so on. */
struct query {
  sqlite3_str *sql[SIDES];
  bool has_filters[MAX_TABLES];
  int tables, ors;
};

static void say(struct query *query, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  for (int side = 0; side < SIDES; side++)
    sqlite3_str_appendall(query->sql[side], text);
  sqlite3_free(text);
}

static void say_each(struct query *query, const char *plain, const char *index) {
  sqlite3_str_appendall(query->sql[PLAIN], plain);
  sqlite3_str_appendall(query->sql[INDEX], index);
}

/* One of the first `tables` that has filters, or one that has none; otherwise -1. */
static int pick_table(const struct query *query, int tables, bool has_filters) {
  for (int i = 0, first = tables ? pick(tables) : 0; i < tables; i++) {
    if (query->has_filters[(first + i) % tables] == has_filters)
      return (first + i) % tables;
  }
  return -1;
}

/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive. */
static void say_search(struct query *query, int tables);

/* A key, which may come from the first `tables`. */
static void say_key(struct query *query, int tables) {
  static const char *const constants[] = {"'n3'", "'N4'", "'all'", "'none'", "5",    "'5'",
                                          "5.0",  "NULL", ":key",  ":key",   ":null"};
  int table = pick_table(query, tables, false);
  int choice = pick(10);
  if (choice < 5 && table >= 0) {
    say(query, pick(2) ? "t%d.k" : "t%d.name", table);
  } else if (choice == 9) {
    say(query, "(SELECT 'n' || max(s.rowid) %% 9 FROM ");
    say_search(query, pick(2) ? tables : 0);
    say(query, ")");
  } else {
    say(query, "%s", PICK(constants));
  }
}

/* The FROM of a subquery. */
static void say_search(struct query *query, int tables) {
  bool is_call = pick(3);
  say_each(query, "p s WHERE bloom_check(filter, ",
           is_call ? "x(" : "x s WHERE bloom_check(filter, ");
  say_key(query, tables);
  say_each(query, ")", is_call ? ") s" : ")");
}

static void say_term(struct query *query) {
  static const char *const comparisons[] = {"=", "=", "IS", "<", ">=", "<>"};
  int any = pick(query->tables);
  int filters = pick_table(query, query->tables, true);
  int names = pick_table(query, query->tables, false);
  int choice = pick(12);
  if (choice < 3 && filters >= 0) {
    say(query, "%sbloom_check(t%d.filter, ", pick(8) ? "" : "NOT ", filters);
    say_key(query, query->tables);
    say(query, ")");
  } else if (choice < 5 && names >= 0) {
    say(query, pick(2) ? "t%d.name LIKE :like" : "t%d.status = :status", names);
  } else if (choice < 8 && query->ors++ < MAX_ORS) {
    say(query, "(");
    say_term(query);
    say(query, " OR ");
    say_term(query);
    say(query, ")");
  } else if (choice < 9) {
    say(query, "t%d.rowid IN (SELECT s.rowid FROM ", any);
    say_search(query, 0);
    say(query, ")");
  } else if (choice < 10) {
    say(query, "t%d.rowid IN (%d, %d, '%d')", any, pick(14), pick(14), pick(14));
  } else {
    say(query, "t%d.rowid %s %d", any, PICK(comparisons), pick(14));
  }
}

/* NOLINTEND(misc-no-recursion) */

static void say_terms(struct query *query) {
  for (int i = pick(3); i > 0; i--) {
    say(query, " AND ");
    say_term(query);
  }
}

/* Gives a table with a call's rows. With `is_in_on`, the plain side's key ends up in its ON. */
static void say_call(struct query *query, int table, bool is_in_on) {
  char *plain = sqlite3_mprintf("p t%d ON bloom_check(t%d.filter, ", table, table);
  char *index = sqlite3_mprintf(") t%d ON 1", table);
  say_each(query, is_in_on ? plain : "(SELECT * FROM p WHERE bloom_check(filter, ", "x(");
  say_key(query, is_in_on ? table : 0);
  if (is_in_on) {
    say_each(query, ")", index);
  } else {
    say_each(query, ") LIMIT -1", "");
    say(query, table > 0 ? ") t%d ON 1" : ") t%d", table);
  }
  sqlite3_free(plain);
  sqlite3_free(index);
}

static void say_table(struct query *query) {
  static const char *const joins[] = {"JOIN",      "CROSS JOIN", "LEFT JOIN", "JOIN",
                                      "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"};
  const int left_joins = 5;
  int table = query->tables;
  int join = pick(sqlite3_libversion_number() >= 3039000 ? (int)COUNT(joins) : left_joins);
  int choice = pick(5);
  say(query, " %s ", table > 0 ? joins[join] : "FROM");
  query->has_filters[table] = choice < 3;
  if (choice < 2) {
    say_call(query, table, table > 0 && join < left_joins);
  } else {
    say_each(query, choice < 3 ? "p" : "names", choice < 3 ? "x" : "names");
    say(query, table > 0 ? " t%d ON 1" : " t%d", table);
  }
  query->tables++;
  if (table == 0)
    return;
  if (pick(4) || table > 2)
    say(query, " AND t%d.rowid = t%d.rowid + %d", table, pick(table), pick(2));
  say_terms(query);
}

static void say_query(struct query *query) {
  int tables = 1 + pick(MAX_TABLES);
  int form = pick(6);
  int first = pick(tables);
  if (form == 0) {
    /* Before 3.39, SQLite can skip rows of a plain table under LEFT JOIN, ORDER BY rowid and LIMIT.
     */
    say_each(query, "SELECT +", "SELECT ");
    say(query, "t%d.rowid", first);
  } else if (form == 1) {
    say(query, "SELECT %s(t%d.rowid)", pick(2) ? "min" : "max", first);
  } else {
    say(query, "SELECT count(*), total((1");
    for (int table = 0; table < tables; table++)
      say(query, " * (ifnull(t%d.rowid, -1) * 31 + %d) %% 10007", table, table);
    say(query, "))");
  }
  while (query->tables < tables)
    say_table(query);
  say(query, " WHERE 1");
  say_terms(query);
  if (form == 0)
    say(query, " ORDER BY 1 %s LIMIT %d", pick(2) ? "DESC" : "", 1 + pick(20));
}

static void bind_named(sqlite3_stmt *statement, const char *name, const char *text) {
  int at = sqlite3_bind_parameter_index(statement, name);
  CHECK(at == 0 || sqlite3_bind_text(statement, at, text, -1, SQLITE_STATIC) == SQLITE_OK);
}

/* The rows as text, or the error. */
static char *run_query(const char *sql, int values) {
  sqlite3_stmt *statement;
  if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
    return sqlite3_mprintf("%s", sqlite3_errmsg(db));
  bind_named(statement, ":like", values & 1 ? "n1%" : "%3");
  bind_named(statement, ":status", values & 2 ? "open" : "done");
  bind_named(statement, ":key", values & 4 ? "n2" : "all");
  char *rows = sqlite3_mprintf("rows");
  while (sqlite3_step(statement) == SQLITE_ROW) {
    for (int i = 0; i < sqlite3_column_count(statement); i++)
      rows = sqlite3_mprintf("%z %s", rows, sqlite3_column_text(statement, i));
  }
  if (sqlite3_finalize(statement) != SQLITE_OK)
    rows = sqlite3_mprintf("%z, %s", rows, sqlite3_errmsg(db));
  return rows;
}

/* Some versions keep the argument from a call that is on the right of a RIGHT JOIN, or that has an
 * OR of rowids and takes its key from a table. */
static bool is_excused(const char *sql, const char *rows) {
  int version = sqlite3_libversion_number();
  bool is_on_right = strstr(sql, "RIGHT JOIN x(") || strstr(sql, "FULL JOIN x(");
  bool may_take_column = strstr(sql, "x(t") || strstr(sql, "x((");
  return strstr(rows, "cannot pass the key") &&
         ((version >= 3040000 && version < 3041002 && is_on_right) ||
          (version < 3038000 && may_take_column && strstr(sql, " OR ")));
}

/* Says whether the query found anything. */
static bool compare_one(void) {
  struct query query = {.sql = {sqlite3_str_new(NULL), sqlite3_str_new(NULL)}};
  say_query(&query);
  int values = pick(8);
  char *sql[SIDES];
  char *rows[SIDES];
  for (int side = 0; side < SIDES; side++) {
    sql[side] = sqlite3_str_finish(query.sql[side]);
    rows[side] = run_query(sql[side], values);
  }
  if ((strcmp(rows[PLAIN], rows[INDEX]) != 0 && !is_excused(sql[INDEX], rows[INDEX])) ||
      strncmp(rows[PLAIN], "rows", 4) != 0)
    die("%s\n%.200s\n%s\n%.200s\nwith values %d", sql[PLAIN], rows[PLAIN], sql[INDEX], rows[INDEX],
        values);
  bool found = strpbrk(rows[PLAIN], "123456789") != NULL;
  for (int side = 0; side < SIDES; side++) {
    sqlite3_free(sql[side]);
    sqlite3_free(rows[side]);
  }
  return found;
}

/* The index gets its rows out of order, in several groups. */
static void make_tables(void) {
  run_sql(db,
          "CREATE TABLE names(id INTEGER PRIMARY KEY, k, name TEXT COLLATE NOCASE, status TEXT);"
          "CREATE INDEX by_name ON names(name);"
          "CREATE INDEX open_names ON names(k) WHERE status = 'open';"
          "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 14) "
          "INSERT INTO names SELECT i,"
          " CASE i %% 4 WHEN 0 THEN NULL WHEN 1 THEN i WHEN 2 THEN i || '' ELSE 'N' || i END,"
          " 'n' || i, CASE WHEN i %% 6 = 2 THEN 'open' ELSE 'done' END FROM up;"
          "CREATE TABLE p(rowid INTEGER PRIMARY KEY, filter BLOB);"
          "INSERT INTO p SELECT a.id - 2, CASE WHEN a.id <> 7 THEN bloom_add(bloom_add("
          "  bloom_build(b.k, 9, 1e-9, CASE a.id %% 3 WHEN 0 THEN 'nocase' WHEN 1 THEN 'binary'"
          "   ELSE 'exact' END), a.name, 'n' || a.id %% 4), CASE WHEN a.id %% 5 THEN 'all' END) END"
          " FROM names a JOIN names b ON b.id %% 7 = a.id %% 7 GROUP BY a.id;"
          "CREATE VIRTUAL TABLE x USING bloom_index; BEGIN;"
          "INSERT INTO x(rowid, filter) SELECT * FROM p ORDER BY rowid * 5 %% 13; COMMIT");
}

int main(int argc, char **argv) {
  seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
  long queries = argc > 2 ? strtol(argv[2], NULL, 10) : 2000;
  long found = 0;
  db = open_database(":memory:");
  make_tables();
  for (long i = 0; i < queries; i++) {
    if (i == queries / 2)
      run_sql(db, "ANALYZE");
    found += compare_one();
  }
  CHECK(found > queries / 3);
  close_database(db);
  return 0;
}
