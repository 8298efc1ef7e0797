/* On seeded documents and patterns, in each encoding and each stored form, bloom_json_contains
 * agrees with a plain model, and a document that contains a pattern has all of its hashes. The
 * argument is a seed. */
#include "common/hash_functions.h"
#include "common/random_json.h"

#define CASES 3000

/* ?1 is the document as text, ?2 the same bytes as a BLOB, and ?3 the pattern. */
static const struct form {
  const char *document, *pattern;
  int first_host;
  bool is_hashed;
} forms[] = {
    {"?1", "?3", 0, true},
    {"?2", "json(?3)", 0, true},
    {"'/* JSON5 */' || ?1", "?3", 3042000, false},
    {"?1", "'/* JSON5 */' || ?3", 3042000, true},
    {"jsonb(?1)", "?3", 3045000, true},
    {"?1", "jsonb(?3)", 3045000, true},
};

static void test_form(sqlite3 *db, const struct form *form, uint64_t *seed) {
  sqlite3_stmt *query =
      prepare(db,
              "SELECT bloom_json_contains(%s, %s), may_contain(%s, %s),"
              " document_hashes(%s) = document_hashes(?1)",
              form->document, form->pattern, form->document, form->pattern, form->document);
  int matches = 0, ruled_out = 0;
  for (int i = 0; i < CASES; i++) {
    struct json_case it = random_json_case(seed, SQLITE_JSON);
    sqlite3_bind_text(query, 1, it.document, -1, SQLITE_TRANSIENT);
    sqlite3_bind_blob(query, 2, it.document, (int)strlen(it.document), SQLITE_TRANSIENT);
    sqlite3_bind_text(query, 3, it.pattern, -1, SQLITE_TRANSIENT);
    if (sqlite3_step(query) != SQLITE_ROW || sqlite3_column_int(query, 0) != it.contains ||
        sqlite3_column_int(query, 1) < it.contains ||
        sqlite3_column_int(query, 2) != form->is_hashed)
      die("expected %d, got %d, %d, %d: %s", it.contains, sqlite3_column_int(query, 0),
          sqlite3_column_int(query, 1), sqlite3_column_int(query, 2), sqlite3_expanded_sql(query));
    matches += it.contains;
    ruled_out += !sqlite3_column_int(query, 1);
    sqlite3_reset(query);
    free_json_case(&it);
  }
  CHECK(matches > CASES / 4 && matches < CASES * 3 / 4);
  CHECK(form->is_hashed ? ruled_out > (CASES - matches) / 2 : ruled_out == 0);
  sqlite3_finalize(query);
}

int main(int argc, char **argv) {
  static const char *const encodings[] = {"UTF-8", "UTF-16le", "UTF-16be"};
  uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
  for (size_t i = 0; i < COUNT(encodings); i++) {
    sqlite3 *db = open_database(":memory:");
    run_sql(db, "PRAGMA encoding = %Q; CREATE TABLE fixes_the_encoding(a)", encodings[i]);
    add_hash_functions(db);
    for (size_t form = 0; form < COUNT(forms); form++) {
      if (sqlite3_libversion_number() >= forms[form].first_host)
        test_form(db, &forms[form], &seed);
    }
    close_database(db);
  }
  return 0;
}
