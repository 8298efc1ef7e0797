/* The hidden columns that take a call's texts, and the forms of a call that must prune on every
 * host. */
#include "common/skip_tools.h"

enum { ROWS = 20000 };

/* A table browser selects every column of table_xinfo. */
static void test_hidden_columns(sqlite3 *db) {
  char *all = query_text(db, "SELECT name FROM pragma_table_xinfo('x')");
  expect_text(db, ",,,,,,1,key1,line 1 ends", "SELECT %s FROM x ORDER BY id LIMIT 1", all);
  expect_text(db, ",,,,,,7,key7,line 7 ends", "SELECT %s FROM x WHERE k = 'key7'", all);
  expect_last_search(db, "x", "filters", "a table browser's search");
  expect_text(db, "7,9", "SELECT id FROM (SELECT %s FROM x WHERE k = 'key7' OR id = 9) ORDER BY 1",
              all);
  sqlite3_free(all);
  expect_text(db, "null,7", "SELECT typeof(bloom_text2), id FROM x WHERE k = 'key7'");
  expect_last_search(db, "x", "filters", "a search that selects one hidden column");
  expect_text(db, "null,7", "SELECT typeof(bloom_text1), id FROM x WHERE k = 'key7'");
  expect_last_search(db, "x", "filters", "a search that selects the first text");
  expect_text(db, "7", "SELECT id FROM x WHERE bloom_text1 = 'line 7 '");
  expect_text(db, "line 7 ,null,7",
              "SELECT bloom_text1, typeof(bloom_text2), id FROM x('line 7 ')");
  expect_text(db, "0", "SELECT count(bloom_text1) + count(bloom_command) FROM x");
}

/* SQLite may plan each side of an OR apart, without the call's text. */
static void test_call_beside_or(sqlite3 *db) {
  expect_text(db, "7", "SELECT id FROM x('line 7 ') WHERE k = 'key7' OR id = 8");
  expect_text(db, "7",
              "SELECT ifnull(bloom_command, id) FROM x('line 7 ') WHERE k = 'key7' OR id = 8");
  expect_text(db, "7", "SELECT x.id FROM texts, x(text) WHERE k = 'key7' OR x.id = 8");
}

/* From 3.39 to 3.41, SQLite withholds the text of a call on the right of these joins. */
static void test_right_joins(sqlite3 *db) {
  static const char *const joins[] = {"RIGHT JOIN", "FULL JOIN", "right /* ! */ outer join"};
  int host = sqlite3_libversion_number();
  for (size_t i = 0; i < COUNT(joins) && host >= 3039000; i++) {
    char *query =
        sqlite3_mprintf("SELECT sum(n * f.id) FROM texts %s x('line 7 ') f ON n = f.id", joins[i]);
    run_sql(db, "CREATE VIEW joined AS %s", query);
    const char *forms[] = {query, "SELECT * FROM joined"};
    for (size_t j = 0; j < COUNT(forms); j++) {
      if (host < 3042000 && try_sql(db, "%s", forms[j]) != SQLITE_OK)
        expect_error(db, "put the call in a subquery with LIMIT -1", forms[j]);
      else
        expect_text(db, "49", "%s", forms[j]);
    }
    sqlite3_free(query);
    expect_text(
        db, "49",
        "SELECT sum(n * f.id) FROM texts %s (SELECT * FROM x('line 7 ') LIMIT -1) f ON n = f.id",
        joins[i]);
    expect_last_search(db, "x", "filters", "the form that the error advises");
    expect_text(db, "0", "SELECT count(bloom_text1) FROM x"); /* which that view must not stop */
    run_sql(db, "DROP VIEW joined");
  }
}

#define ANY_OF(ids) "SELECT id FROM t WHERE id IN (" ids ")"

static void test_any_of_texts(sqlite3 *db) {
  static const char *const forms[] = {
      ANY_OF("SELECT id FROM x('line 7 ') UNION ALL SELECT id FROM x('line 9000 ')"),
      ANY_OF("SELECT x.id FROM json_each('[\"line 7 \", \"line 9000 \"]') j CROSS JOIN x(j.value)"),
      ANY_OF("SELECT x.id FROM texts CROSS JOIN x(text)")};
  for (size_t i = 0; i < COUNT(forms); i++) {
    expect_text(db, "7,9000", "%s", forms[i]);
    expect_last_search(db, "x", "filters", forms[i]);
    /* A scan takes at least three steps for each row. */
    int64_t steps = steps_of(db, forms[i]);
    if (steps > ROWS)
      die("%s\ntook %d steps", forms[i], (int)steps);
  }
  sqlite3_stmt *bound = prepare(db, "SELECT group_concat(id) FROM t WHERE id IN (SELECT x.id FROM "
                                    "json_each(?) j CROSS JOIN x(j.value))");
  sqlite3_bind_text(bound, 1, "[\"line 7 \", \"line 9000 \"]", -1, SQLITE_STATIC);
  CHECK(sqlite3_step(bound) == SQLITE_ROW &&
        strcmp((const char *)sqlite3_column_text(bound, 0), "7,9000") == 0);
  sqlite3_finalize(bound);
  expect_last_search(db, "x", "filters", "texts in a parameter");
}

int main(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "CREATE TABLE t(id INTEGER PRIMARY KEY, k TEXT, line TEXT);" UP_TO
          "INSERT INTO t SELECT i, 'key' || i, 'line ' || i || ' ends' FROM up;"
          "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, substrings(line), rows=100);"
          "CREATE TABLE texts(n, text); INSERT INTO texts VALUES (7, 'line 7 '), (9, 'line 9000 ')",
          1, ROWS);
  test_hidden_columns(db);
  test_call_beside_or(db);
  test_right_joins(db);
  test_any_of_texts(db);
  close_database(db);
  return 0;
}
