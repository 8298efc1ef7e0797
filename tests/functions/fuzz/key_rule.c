/* The key rule, with SQLite as the oracle: when it calls two values equal, in columns of any type
 * and under any built-in collation, a filter of one passes the other. */
#include "fuzz/target.h"

static const char *const encodings[] = {"UTF-8", "UTF-16le", "UTF-16be"};
static sqlite3 *databases[COUNT(encodings)];

/* Each column is named for its type. */
static const char *const columns[] = {"b", "i", "r", "n", "t"};
static char *comparisons[COUNT(columns)];

/* Random pairs are seldom equal, so the second value is usually made from the first. */
#define SECOND(value)                                                                              \
  "REPLACE INTO two SELECT 1, v, v, v, v, v FROM (SELECT " value " AS v FROM one)"
static const char *const seconds[] = {
    SECOND("b"),
    SECOND("?"),
    SECOND("upper(b)"),
    SECOND("b || ' '"),
    SECOND("b || ?"),
    SECOND("? || b"),
    SECOND("b + ?"),
    SECOND("b + 0.0"),
    SECOND("CAST(b AS INTEGER)"),
    SECOND("CAST(b AS NUMERIC)"),
    SECOND("CAST(b AS TEXT) || char(0) || ?"),
    SECOND("printf('%!.*e', abs(? % 30), b)"),
    SECOND("printf('%!.*f', abs(? % 30), b)"),
    SECOND("substr(b, 1, ?)"),
};

#define PASSES(held, sought, collation)                                                            \
  "bloom_check(bloom_add(bloom_new_bits(512, 8, '" collation "'), " held "), " sought ")"
#define BOTH_PASS(collation) PASSES("$a", "$b", collation) " AND " PASSES("$b", "$a", collation)
#define EQUAL "$a IS $b OR $a IN (SELECT $b FROM two) OR $b IN (SELECT $a FROM one)"
#define COLLATED EQUAL " OR $a = $b COLLATE NOCASE OR $a = $b COLLATE RTRIM"
#define IMPLIES(condition, collation)                                                              \
  "CASE WHEN " condition " THEN " BOTH_PASS(collation) " ELSE 1 END AS \"$a, $b, " collation "\""

/* Under 'exact' the rule holds both ways. A unary + takes a column's affinity away. Ill-formed
 * UTF-16 can differ and still be read as the same UTF-8, which bloom_key shows. */
#define EXACTLY_EQUAL "(+$a IS +$b OR bloom_key($a) = bloom_key($b))"
#define EXACT_AGREES                                                                               \
  PASSES("$a", "$b", "exact")                                                                      \
  " = " EXACTLY_EQUAL " OR substr($a, 1, 4) IS x'8A424C4D'"                                        \
  " OR substr($b, 1, 4) IS x'8A424C4D' AS \"$a, $b, exact\""

/* One column of the first value against every column of the second. */
static char *comparison_of(sqlite3 *db, const char *left) {
  static const char tests[] =
      IMPLIES(EQUAL, "binary") ", " IMPLIES(COLLATED, "nocase") ", " EXACT_AGREES;
  char *list = NULL;
  for (size_t i = 0; i < COUNT(columns); i++)
    list = sqlite3_mprintf("%z%s%z", list, list ? ", " : "",
                           query_text(db,
                                      "SELECT replace(replace(%Q, '$a', 'one.%s'), '$b', 'two.%s')",
                                      tests, left, columns[i]));
  return sqlite3_mprintf("SELECT %z FROM one, two", list);
}

void set_up(void) {
  for (size_t i = 0; i < COUNT(encodings); i++) {
    databases[i] = open_target_database(encodings[i]);
    run_sql(databases[i],
            "CREATE TABLE one(id INTEGER PRIMARY KEY, b, i INTEGER, r REAL, n NUMERIC, t TEXT);"
            "CREATE TABLE two(id INTEGER PRIMARY KEY, b, i INTEGER, r REAL, n NUMERIC, t TEXT);"
            "BEGIN");
  }
  for (size_t i = 0; i < COUNT(columns); i++)
    comparisons[i] = comparison_of(databases[0], columns[i]);
}

static void store_value(struct input *input, sqlite3 *db, const char *sql) {
  sqlite3_stmt *insert = statement_for(db, sql);
  if (sqlite3_bind_parameter_count(insert) > 0)
    bind_value(input, insert, 1);
  expect_true(insert);
}

void run_input(struct input *input) {
  sqlite3 *db = TAKE_FROM(input, databases);
  const char *second = TAKE_FROM(input, seconds);
  const char *comparison = TAKE_FROM(input, comparisons);
  store_value(input, db, "REPLACE INTO one VALUES (1, ?1, ?1, ?1, ?1, ?1)");
  store_value(input, db, second);
  expect_true(statement_for(db, comparison));
}
