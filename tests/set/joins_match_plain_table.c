/* A call of a set gives the rows of a plain table, wherever it stands in a query. */
#include "support.h"

/* At first SQLite passed no argument to a call on the right of a RIGHT JOIN, which is an error. */
#define RIGHT_JOINS 3045000

/* In the plain form, the + keeps a column from converting the key, which a call never does. */
static const struct form {
  const char *with_set, *with_table;
} forms[] = {
#define BOTH(before, key, after)                                                                   \
  { before " seen(" key ") AS s " after, before " exact AS s " after " AND s.key = +" key }
    BOTH("SELECT id, s.key FROM t,", "t.k", "WHERE 1"),
    BOTH("SELECT id FROM t CROSS JOIN", "t.n", "WHERE id > 2"),
    BOTH("SELECT id FROM t JOIN", "t.c", "ON 1"),
    BOTH("SELECT id, s.key FROM t LEFT JOIN", "t.k", "ON id <> 2"),
    BOTH("SELECT id, s.key FROM t LEFT JOIN", "t.k", "ON s.key <> 'a'"),
    BOTH("SELECT id FROM", "t.k", ", t WHERE 1"),
    BOTH("SELECT id, s.key FROM", "'a'", "LEFT JOIN t ON s.key = k WHERE 1"),
    BOTH("SELECT id, s.key FROM", "'a'", "LEFT JOIN t ON s.key = 'b' WHERE 1"),
    BOTH("SELECT id, s.key FROM", "'a'", "LEFT JOIN t ON s.key LIKE 'b' OR id = 1 WHERE 1"),
    BOTH("SELECT id FROM t,", "t.k", "WHERE (s.key = 'a' OR s.key > 5 AND id > 3)"),
    BOTH("SELECT id FROM t,", "(SELECT t.k)", "WHERE (s.key = 'a' OR s.key = 7 AND id > 3)"),
    BOTH("SELECT id, s.key FROM t LEFT JOIN", "t.k", "ON (s.key = 'a' OR s.key = 7 AND id > 3)"),
    BOTH("SELECT id FROM t,", "t.k", "WHERE s.key IN (7, '8', 'b')"),
    BOTH("SELECT DISTINCT s.key FROM t,", "t.k", "WHERE s.key IS NOT NULL"),
    BOTH("SELECT a.id, b.id FROM t AS a, t AS b,", "(a.k || b.k)", "WHERE 1"),
    {"SELECT id FROM t WHERE NOT EXISTS (SELECT 1 FROM seen(k))",
     "SELECT id FROM t WHERE NOT EXISTS (SELECT 1 FROM exact WHERE key = +k)"},
    {"SELECT id FROM t WHERE EXISTS (SELECT 1 FROM seen(k)) OR id = 3",
     "SELECT id FROM t WHERE EXISTS (SELECT 1 FROM exact WHERE key = +k) OR id = 3"},
    {"SELECT id FROM t LEFT JOIN seen(k) WHERE key IS NULL",
     "SELECT id FROM t LEFT JOIN exact ON key = +k WHERE key IS NULL"},
    {"SELECT id FROM t WHERE k IN (SELECT key FROM seen(k))", "SELECT id FROM t WHERE k IN exact"},
    {"SELECT id FROM t, seen(k) AS a, seen(a.key || 'b')",
     "SELECT id FROM t WHERE k IN exact AND k || 'b' IN exact"},
    {"SELECT key FROM seen WHERE bloom_sought IN (7, '7', '8', 8, 'a', 'c', NULL)",
     "SELECT key FROM exact WHERE key IN (7, '7', '8', 8, 'a', 'c', NULL)"},
    {"SELECT id FROM t, seen(k) WHERE +bloom_sought = k AND typeof(bloom_sought) = typeof(k)",
     "SELECT id FROM t WHERE k IN exact"},
};

static const struct form right_forms[] = {
    BOTH("SELECT id, s.key FROM t RIGHT JOIN", "'a'", "ON k = 'b' WHERE 1"),
    BOTH("SELECT id, s.key FROM t RIGHT JOIN", "'a'", "ON k = 'x' WHERE 1"),
    BOTH("SELECT id, s.key FROM t RIGHT JOIN", "'x'", "ON k = 'b' WHERE 1"),
    {"SELECT id, key FROM seen('a') RIGHT JOIN t ON key = k",
     "SELECT id, key FROM (SELECT 'a' AS key) RIGHT JOIN t ON key = k"},
    {"SELECT id, key FROM t FULL JOIN seen('ab') ON key = k",
     "SELECT id, key FROM t FULL JOIN (SELECT 'ab' AS key) ON key = k"},
    {"SELECT t.id, key, u.id FROM t JOIN seen(t.k) RIGHT JOIN t AS u ON u.id = t.id + 1",
     "SELECT t.id, key, u.id FROM t JOIN exact ON key = +t.k RIGHT JOIN t AS u ON u.id = t.id + 1"},
};

static void compare(sqlite3 *db, const struct form *form) {
  char *rows = query_text(db, "SELECT * FROM (%s) ORDER BY 1", form->with_table);
  expect_text(db, rows, "SELECT * FROM (%s) ORDER BY 1", form->with_set);
  sqlite3_free(rows);
}

int main(void) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "CREATE TABLE exact(key PRIMARY KEY);"
          "INSERT INTO exact VALUES ('a'), ('b'), ('ab'), (7), ('8'), (x'61');"
          "CREATE VIRTUAL TABLE seen USING bloom_set(seed=1); INSERT INTO seen SELECT * FROM exact;"
          "CREATE TABLE t(id INTEGER PRIMARY KEY, k, n INTEGER, c TEXT COLLATE NOCASE);"
          "INSERT INTO t(k) VALUES ('a'), ('b'), ('c'), (NULL), ('A'), (7), ('7'), (8), ('8'),"
          "  (x'61'), ('a');"
          "UPDATE t SET n = k, c = k");
  for (int analyzed = 0; analyzed < 2; analyzed++) {
    for (size_t i = 0; i < COUNT(forms); i++)
      compare(db, &forms[i]);
    for (size_t i = 0; i < COUNT(right_forms) && sqlite3_libversion_number() >= RIGHT_JOINS; i++)
      compare(db, &right_forms[i]);
    run_sql(db, "ANALYZE");
  }
  close_database(db);
  return 0;
}
