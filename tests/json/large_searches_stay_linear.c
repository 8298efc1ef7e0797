/* A large pattern against a large document takes steps in proportion to their sum, and a search
 * that cannot can be interrupted. A search runs a statement after every 100,000 steps, which we
 * count. */
#include "support.h"

#define LIST(open, item, close, count, order)                                                      \
  "(WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < " #count ")"        \
  " SELECT '" open "' || group_concat(" item ") || '" close                                        \
  "' FROM (SELECT i FROM up ORDER BY " order "))"
#define BOTH_ORDERS(open, item, close, count)                                                      \
  LIST(open, item, close, count, "i"), LIST(open, item, close, count, "-i")

static const struct {
  const char *document, *pattern;
  int contains;
} cases[] = {
    {BOTH_ORDERS("[", "i", "]", 100000), 1},
    {BOTH_ORDERS("{", "printf('\"k%d\": 1', i)", "}", 100000), 1},
    {BOTH_ORDERS("{\"a\": [", "printf('{\"same\": 1, \"id\": [%d]}', i)", "]}", 40000), 1},
    {BOTH_ORDERS("[", "printf('\"%.1000c%05d\"', 'x', i)", "]", 5000), 1},
    {LIST("[", "printf('{\"a\": %d}', i)", "]", 40000, "i"),
     LIST("[", "printf('{\"a\": %d, \"a\": 0}', i)", "]", 40000, "-i"), 1},
    {LIST("[", "i", "]", 100000, "i"), LIST("[", "i", ", 0]", 100000, "-i"), 0},
    {LIST("[", "i", ", []]", 100000, "i"), LIST("[", "'[]'", "]", 100000, "i"), 1},
    {LIST("[", "'[1]'", ", 1]", 20000, "i"), LIST("[", "1", "]", 20000, "i"), 1},
    {LIST("{", "'\"a\": 1'", ", \"b\": 1}", 100000, "i"), LIST("{", "'\"b\": 1'", "}", 100000, "i"),
     1},
};

static int statements_run, interrupt_at;

static int count_statement(unsigned event, void *db, void *statement, void *text) {
  (void)event, (void)statement, (void)text;
  if (++statements_run == interrupt_at)
    sqlite3_interrupt(db);
  return 0;
}

int main(void) {
  sqlite3 *db = open_database(":memory:");
  sqlite3_trace_v2(db, SQLITE_TRACE_STMT, count_statement, db);
  interrupt_at = 10;
  for (size_t i = 0; i < COUNT(cases); i++) {
    statements_run = 0;
    CHECK(query_integer(db, "SELECT bloom_json_contains(%s, %s)", cases[i].document,
                        cases[i].pattern) == cases[i].contains);
  }

  /* Each element of the pattern is only in the last of 50,000 that have one of its two values. */
  statements_run = 0;
  CHECK(try_sql(db, "SELECT bloom_json_contains(%s, %s)",
                LIST("[", "printf('[%d]', i % 2)", ", [0, 1]]", 50000, "i"),
                LIST("[", "'[0, 1]'", "]", 50000, "i")) == SQLITE_INTERRUPT);
  close_database(db);
  return 0;
}
