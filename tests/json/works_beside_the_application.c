/* bloom_json_contains runs statements of its own. What an application does to the connection gives
 * a clear error or the right answer, and those statements never outlive the user's. */
#include "common/hash_functions.h"

#define SEARCH "SELECT bloom_json_contains(doc, '[1]') FROM t"
#define ANSWERS "1,0,0,0,1"
#define CANNOT_RUN "bloom_json_contains: cannot run SQLite's JSON functions: "
#define REPLACED CANNOT_RUN "the application has replaced or disabled them"

static sqlite3 *open_documents(void) {
  sqlite3 *db = open_database(":memory:");
  add_hash_functions(db);
  run_sql(db, "CREATE TABLE t(doc);"
              "INSERT INTO t VALUES ('[1]'), ('[2]'), ('[1, 01]'), ('[1'), ('[1]' || char(0))");
  return db;
}

/* Hashing runs no SQL, so it works even then. */
static void expect_refusal(sqlite3 *db, const char *message) {
  CHECK(try_sql(db, SEARCH) != SQLITE_OK);
  if (strncmp(sqlite3_errmsg(db), message, strlen(message)) != 0)
    die("expected: %s\n     got: %s", message, sqlite3_errmsg(db));
  expect_text(db, "ED3D67C045865A52", "SELECT document_hashes('7')");
}

static int judge_json_functions(void *verdict, int action, const char *unused, const char *name,
                                const char *schema, const char *trigger) {
  (void)unused, (void)schema, (void)trigger;
  return action == SQLITE_FUNCTION && strncmp(name, "json", 4) == 0 ? *(int *)verdict : SQLITE_OK;
}

static void test_authorizer(int verdict, const char *message) {
  sqlite3 *db = open_documents();
  sqlite3_set_authorizer(db, judge_json_functions, &verdict);
  expect_refusal(db, message);
  sqlite3_set_authorizer(db, NULL, NULL);
  expect_text(db, ANSWERS, SEARCH);
  close_database(db);
}

static void give_zero(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  sqlite3_result_int(context, 0);
}

static void give_error(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  sqlite3_result_error(context, "no JSON here", -1);
}

static void replace_function(sqlite3 *db, const char *name, int argc,
                             void (*call)(sqlite3_context *, int, sqlite3_value **)) {
  CHECK(sqlite3_create_function(db, name, argc, SQLITE_UTF8, NULL, call, NULL, NULL) == SQLITE_OK);
}

static void test_replaced_functions(void) {
  sqlite3 *db = open_documents();
  run_sql(db, "CREATE TABLE json_tree(a); CREATE TABLE json_each(a)");
  expect_text(db, ANSWERS, SEARCH);
  replace_function(db, "json", 1, give_zero);
  expect_refusal(db, REPLACED);
  replace_function(db, "json_type", 1, give_error);
  replace_function(db, "json_valid", 2, give_error);
  expect_refusal(db, CANNOT_RUN "no JSON here");
  close_database(db);
}

static void test_limit(void) {
  sqlite3 *db = open_documents();
  sqlite3_limit(db, SQLITE_LIMIT_VARIABLE_NUMBER, 0);
  expect_refusal(db, CANNOT_RUN "too many SQL variables");
  close_database(db);
}

static sqlite3_stmt *start_search(sqlite3 *db) {
  sqlite3_stmt *search = prepare(db, SEARCH);
  CHECK(sqlite3_step(search) == SQLITE_ROW && sqlite3_column_int(search, 0) == 1);
  return search;
}

static void test_closing(void) {
  sqlite3 *db = open_documents();
  sqlite3_stmt *search = start_search(db);
  sqlite3_reset(search);
  CHECK(sqlite3_next_stmt(db, NULL) == search && !sqlite3_next_stmt(db, search));
  sqlite3_finalize(search);

  /* Some drivers finalize every statement of a connection before they close it. */
  start_search(db);
  while ((search = sqlite3_next_stmt(db, NULL)) != NULL)
    CHECK(sqlite3_finalize(search) == SQLITE_OK);

  search = start_search(db);
  CHECK(sqlite3_close_v2(db) == SQLITE_OK);
  sqlite3_finalize(search);
  CHECK(sqlite3_memory_used() == 0);
}

int main(void) {
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1);
  test_authorizer(SQLITE_DENY, CANNOT_RUN "not authorized to use function");
  test_authorizer(SQLITE_IGNORE, REPLACED);
  test_replaced_functions();
  test_limit();
  test_closing();
  return 0;
}
