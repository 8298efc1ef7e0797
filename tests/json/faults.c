/* bloom_json_contains, and the hashing of documents, under every fault. */
#include "common/hash_functions.h"
#include "faults/sweep.h"

#define PATTERN "'{\"a\": [1.50, {\"\\u0062\": null}]}'"

static const char *const calls[] = {
    "SELECT bloom_json_contains(doc, " PATTERN ") FROM t",
    "SELECT may_contain(doc, " PATTERN ") FROM t",
    "SELECT bloom_json_contains(column1, column1) FROM (VALUES (7), (2.5), ('[1]' || char(0)))",
    "SELECT bloom_json_contains(?1, '{}'), bloom_json_contains(?2, '{}')",
    "SELECT bloom_json_contains(doc, pattern) FROM long",
    "SELECT bloom_json_contains(doc, '[200]'), may_contain(doc, '[201]') FROM long",
    /* These are errors without a fault, too. */
    "SELECT bloom_json_contains('{}', ?1)",
    "SELECT bloom_json_contains('{}', '[01]')",
};

static void sweep_calls(const struct fault *fault) {
  sqlite3 *db = open_database(":memory:");
  add_hash_functions(db);
  run_sql(db,
          "PRAGMA encoding = %Q; CREATE TABLE t(doc);"
          "INSERT INTO t VALUES (" PATTERN "), (" PATTERN
          " || char(0)), ('{}'), (NULL), (7), (2.5),"
          " ('{a: [1.5, {b: null},]}'), ('{\"a\": [1.5, {\"b\": null}, 01]}'), ('{\"a\"'),"
          " (x'BC17618B35312E353C176200');"
          "CREATE TABLE long AS WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up"
          " WHERE i < 200) SELECT json_group_array(i) AS doc, json_group_array(201 - i) AS pattern "
          "FROM up",
          fault->encoding);
  int failures = 0;
  for (size_t i = 0; i < COUNT(calls); i++)
    failures += sweep_call(fault, db, calls[i]);
  CHECK(failures > 100);
  close_database(db);
}

int main(void) {
  with_interrupts(sweep_calls);
  with_failing_allocations(sweep_calls);
  return 0;
}
