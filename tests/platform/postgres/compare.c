/* Each way to search JSON finds the rows that PostgreSQL's @> finds, for every seeded pattern among
 * all seeded documents. The argument is a seed. */
#include "../../json/common/random_json.h"
#include "postgres.h"

#define CASES 1200

static const char schema[] =
    "CREATE TABLE docs(id INTEGER PRIMARY KEY, doc TEXT);"
    "CREATE TABLE patterns(id INTEGER PRIMARY KEY, pattern TEXT);"
    "CREATE VIRTUAL TABLE docs_fast USING bloom_skip(docs, json(doc), rows=7);";

/* Each gives the ids of the documents that contain the pattern ?1. */
static const char *const searches[] = {
    "SELECT id FROM docs WHERE bloom_json_contains(doc, ?1)",
    "SELECT id FROM docs_fast(?1)",
    "SELECT id FROM docs_fast WHERE bloom_json_contains(doc, ?1)",
};

static void add_cases(sqlite3 *db, uint64_t seed) {
  for (int i = 0; i < CASES; i++) {
    struct json_case it = random_json_case(&seed, PORTABLE_JSON);
    run_sql(db, "INSERT INTO docs(doc) VALUES (%Q); INSERT INTO patterns(pattern) VALUES (%Q)",
            it.document, it.pattern);
    free_json_case(&it);
  }
}

/* Fills the table `expected` with PostgreSQL's matches. */
static void ask_postgres(sqlite3 *db) {
  FILE *script = new_postgres_script();
  fputs("CREATE TABLE docs(id int, doc jsonb); CREATE TABLE patterns(id int, pattern jsonb);\n",
        script);
  copy_to_postgres(script, "docs", prepare(db, "SELECT id, doc FROM docs"));
  copy_to_postgres(script, "patterns", prepare(db, "SELECT id, pattern FROM patterns"));
  fputs(
      "SELECT format('(%s, %s)', patterns.id, docs.id) FROM patterns, docs WHERE doc @> pattern;\n",
      script);
  FILE *rows = run_postgres_script(script);
  run_sql(db, "CREATE TABLE expected(pattern INT, doc INT, PRIMARY KEY (pattern, doc)) WITHOUT "
              "ROWID; BEGIN");
  for (char row[64]; fgets(row, sizeof row, rows);)
    run_sql(db, "INSERT INTO expected VALUES %s", row);
  run_sql(db, "COMMIT");
  fclose(rows);
}

static void compare_search(sqlite3 *db, const char *search) {
  sqlite3_stmt *patterns = prepare(db, "SELECT pattern, id FROM patterns");
  sqlite3_stmt *differences =
      prepare(db,
              "SELECT doc, sum(side) FROM (SELECT id, 1 AS side FROM (%s) UNION ALL"
              " SELECT doc, -1 FROM expected WHERE pattern = ?2) LEFT JOIN docs USING (id)"
              " GROUP BY id HAVING sum(side) <> 0",
              search);
  while (sqlite3_step(patterns) == SQLITE_ROW) {
    sqlite3_bind_value(differences, 1, sqlite3_column_value(patterns, 0));
    sqlite3_bind_value(differences, 2, sqlite3_column_value(patterns, 1));
    if (sqlite3_step(differences) == SQLITE_ROW)
      die("%s\nwith the pattern %s\n%s the document %s", search, sqlite3_column_text(patterns, 0),
          sqlite3_column_int(differences, 1) > 0 ? "wrongly finds" : "misses",
          sqlite3_column_text(differences, 0));
    if (sqlite3_reset(differences) != SQLITE_OK)
      die("%s: %s", search, sqlite3_errmsg(db));
  }
  CHECK(sqlite3_finalize(patterns) == SQLITE_OK && sqlite3_finalize(differences) == SQLITE_OK);
}

int main(int argc, char **argv) {
  bloom_library = getenv("LIBRARY");
  CHECK(bloom_library);
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "%s", schema);
  add_cases(db, argc > 1 ? strtoull(argv[1], NULL, 10) : 1);
  ask_postgres(db);
  int64_t own_matches = query_integer(db, "SELECT count(*) FROM expected WHERE pattern = doc");
  CHECK(own_matches > CASES / 4 && own_matches < CASES * 3 / 4);
  for (size_t i = 0; i < COUNT(searches); i++)
    compare_search(db, searches[i]);
  close_database(db);
  return 0;
}
