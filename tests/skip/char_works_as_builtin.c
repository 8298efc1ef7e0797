/* bloom overloads char() with seven arguments, through which its triggers ask for upkeep. For any
 * other caller that must still be SQLite's own function. */
#include "common/skip_tools.h"

#define MARK "0x626C6F6F6D736B70"

static const char *const arguments[] = {"0",
                                        "1",
                                        "65",
                                        "127",
                                        "128",
                                        "2047",
                                        "2048",
                                        "55295",
                                        "55296",
                                        "57343",
                                        "65279",
                                        "65533",
                                        "65534",
                                        "65535",
                                        "65536",
                                        "1114111",
                                        "1114112",
                                        "2097152",
                                        "4294967361",
                                        "-1",
                                        "9223372036854775807",
                                        "-9223372036854775808",
                                        "NULL",
                                        "65.9",
                                        "1e300",
                                        "'66'",
                                        "' 67x'",
                                        "'text'",
                                        "x'3638'",
                                        "x''",
                                        "0x626C6F6F6D736B71"};

static void test_results(const char *encoding) {
  sqlite3 *ours = open_database(":memory:"), *own = open_without_bloom(":memory:");
  run_sql(ours, "PRAGMA encoding = %Q; CREATE TABLE t(a)", encoding);
  run_sql(own, "PRAGMA encoding = %Q; CREATE TABLE t(a)", encoding);
  uint64_t seed = 1;
  for (size_t i = 0; i < 50 * COUNT(arguments); i++) {
    char *list = sqlite3_mprintf("%s", arguments[i % COUNT(arguments)]);
    for (int more = 0; more < 6; more++)
      list = sqlite3_mprintf("%z, %s", list, arguments[random_below(&seed, COUNT(arguments))]);
    const char *query = "SELECT typeof(c), length(c), hex(c), hex(c || 'a'), unicode(c) FROM "
                        "(SELECT char(%s) AS c)";
    char *expected = query_text(own, query, list);
    expect_text(ours, expected, query, list);
    sqlite3_free(expected);
    sqlite3_free(list);
  }
  close_database(ours);
  close_database(own);
}

/* A schema may use only functions that are deterministic, and with trusted_schema off, innocuous.
 */
static void test_in_schema(void) {
#define CALL "char(n, 233, 8364, 128512, n, 0, 65)"
  sqlite3 *own = open_without_bloom("schema.db");
  run_sql(own, "CREATE TABLE t(n CHECK (" CALL " <> ''), stored AS (" CALL
               ") STORED, virtual AS (" CALL "));"
               "CREATE INDEX by_call ON t(" CALL ") WHERE " CALL
               " > 'A'; CREATE VIEW v AS SELECT " CALL " AS c FROM t;"
               "INSERT INTO t VALUES (66), (20000)");
  sqlite3 *ours = without_syncs(open_database("schema.db"));
  run_sql(
      ours,
      "PRAGMA trusted_schema = OFF; INSERT INTO t VALUES (67), (70000); DELETE FROM t WHERE n = 66;"
      "CREATE INDEX by_call_again ON t(" CALL
      "); CREATE VIRTUAL TABLE x USING bloom_skip(t, virtual, rows=1);"
      "INSERT INTO t VALUES (68)");
  expect_text(ours, "4,ok", "SELECT count(*), bloom_index_check('x') FROM v JOIN x ON virtual = c");
  expect_text(ours, "ok", "PRAGMA integrity_check");
  expect_text(own, "4,ok",
              "SELECT sum(stored = virtual), (SELECT * FROM pragma_integrity_check('t')) FROM t");
  close_database(own);
  close_database(ours);
}

/* A query that copies the triggers' call stays a query, though upkeep is due. */
static void test_mark_in_query(void) {
  sqlite3 *db = without_syncs(open_database("mark.db")), *other = open_without_bloom("mark.db");
  run_sql(db, "CREATE TABLE t(id INTEGER PRIMARY KEY, k); CREATE VIRTUAL TABLE x USING "
              "bloom_skip(t, k, rows=4)");
  run_sql(other, UP_TO "INSERT INTO t(k) SELECT i FROM up", 1, 100);
  run_sql(db, "BEGIN IMMEDIATE; SELECT char(" MARK
              ", 'x', bloom_token, bloom_start, 100, 0, 1) FROM x_boundary; COMMIT");
  CHECK(info(db, "x", "tail_rows") == 100);
  close_database(db);
  close_database(other);
}

int main(void) {
  test_results("UTF-8");
  test_results("UTF-16le");
  test_results("UTF-16be");
  test_in_schema();
  test_mark_in_query();
  return 0;
}
