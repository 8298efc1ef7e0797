/* Any text or BLOB as a document and as a pattern, with SQLite as the oracle: a value contains
 * itself exactly when SQLite reads it, its standard text means the same, and its hashes lose no
 * match. */
#include "../common/hash_functions.h"
#include "fuzz/target.h"

#define LONGEST 400

static sqlite3 *db;

void set_up(void) {
  db = open_target_database("UTF-8");
  add_hash_functions(db);
}

/* Mostly pieces of JSON text, or mostly JSONB headers, with other bytes among them. */
static void bind_json(struct input *input, sqlite3_stmt *statement, int parameter) {
  static const char *const pieces[] = {
      "[",       "]",  "{\"a\":", "}",     ",",    ",\"b\":",  "1",        "0",       "-",
      ".5",      "e1", "\"",      "\"a\"", "null", "true",     " ",        "\\u0061", "\\ud83c",
      "\\udf38", "\\", "'",       "0x",    "/**/", "\x17\x61", "\x13\x31", "\x2B",    "\x4C"};
  char bytes[LONGEST + 16];
  size_t size = 0, type = take_below(input, 8);
  for (size_t left = take_below(input, 24); left > 0 && size < LONGEST; left--) {
    if (take_below(input, 8) == 0)
      bytes[size++] = (char)take_byte(input);
    else
      size += (size_t)snprintf(bytes + size, 16, "%s", TAKE_FROM(input, pieces));
  }
  if (type < 5)
    sqlite3_bind_text(statement, parameter, bytes, (int)size, SQLITE_TRANSIENT);
  else if (type < 7)
    sqlite3_bind_blob(statement, parameter, bytes, (int)size, SQLITE_TRANSIENT);
  else
    bind_value(input, statement, parameter);
}

/* Gives the statement for the SQL, with the same document and pattern each time. */
static sqlite3_stmt *with_values(struct input input, const char *sql) {
  sqlite3_stmt *statement = statement_for(db, sql);
  for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++)
    bind_json(&input, statement, i);
  return statement;
}

static bool is_true(sqlite3_stmt *statement) {
  bool answer = sqlite3_step(statement) == SQLITE_ROW && sqlite3_column_int(statement, 0) == 1;
  int rc = sqlite3_reset(statement);
  CHECK(rc == SQLITE_OK || rc == SQLITE_ERROR);
  return answer;
}

void run_input(struct input *input) {
  /* No document is an error. */
  expect_true(with_values(
      *input, "SELECT coalesce(bloom_json_contains(?1, '[1]'), 0) <= may_contain(?1, '[1]')"));
  if (is_true(with_values(*input, "SELECT bloom_json_contains(?1, ?2)")))
    expect_true(with_values(*input, "SELECT may_contain(?1, ?2)"));

  /* SQLite also takes some damaged JSONB, and old versions take an array of a string as a key. */
  if (is_true(with_values(*input,
                          "SELECT typeof(?1) = 'text' AND json_type(?1) <> '' AND NOT EXISTS"
                          " (SELECT 1 WHERE json(?1) GLOB '*[]}]:*')")))
    expect_true(with_values(
        *input, "SELECT bloom_json_contains(?1, json(?1)), bloom_json_contains(json(?1), ?1)"));
  if (is_true(with_values(*input, "SELECT bloom_json_contains(?1, ?1)")))
    expect_true(with_values(
        *input, "SELECT may_contain(?1, ?1), typeof(?1) = 'blob' OR json_type(?1) <> ''"));
}
