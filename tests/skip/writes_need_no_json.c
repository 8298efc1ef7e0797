/* A connection that cannot run SQLite's JSON functions gets a clear error at CREATE and at a JSON
 * search. It can do all else, and the filters that it writes serve other connections. */
#include "common/skip_tools.h"

#define PATH "no_json.db"
#define CREATE(name) "CREATE VIRTUAL TABLE " name " USING bloom_skip(t, k, json(doc), rows=16)"

static int answer_json_calls(void *answer, int action, const char *unused, const char *function,
                             const char *schema, const char *trigger) {
  (void)unused, (void)schema, (void)trigger;
  return action == SQLITE_FUNCTION && strncmp(function, "json", 4) == 0 ? *(int *)answer
                                                                        : SQLITE_OK;
}

static void deny_json(sqlite3 *db) {
  static int answer = SQLITE_DENY;
  sqlite3_set_authorizer(db, answer_json_calls, &answer);
}

static void ignore_json(sqlite3 *db) {
  static int answer = SQLITE_IGNORE;
  sqlite3_set_authorizer(db, answer_json_calls, &answer);
}

static void fail_call(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  sqlite3_result_error(context, "not in this build", -1);
}

static void replace_json(sqlite3 *db) {
  static const char *const names[] = {"json", "json_valid", "json_type"};
  for (size_t i = 0; i < 2 * COUNT(names); i++)
    CHECK(sqlite3_create_function(db, names[i / 2], 1 + (int)i % 2, SQLITE_UTF8, NULL, fail_call,
                                  NULL, NULL) == SQLITE_OK);
}

/* With `is_warm` the connection has searched before it loses the functions. */
static void test_without_json(void (*take_json_away)(sqlite3 *), bool is_warm) {
  remove(PATH);
  sqlite3 *other = without_syncs(open_database(PATH));
  run_sql(other, "CREATE TABLE t(id INTEGER PRIMARY KEY, k, doc);" CREATE(
                     "x") ";"
                          "INSERT INTO t VALUES (1, 1, '{\"n\": 1}')");
  sqlite3 *db = without_syncs(open_database(PATH));
  if (is_warm)
    expect_text(db, "1", "SELECT id FROM x('{\"n\": 1}')");
  take_json_away(db);
  expect_error(db, "JSON functions", CREATE("y"));
  expect_text(db, "", "SELECT name FROM sqlite_master WHERE name LIKE 'y%%'");
  run_sql(db,
          UP_TO "INSERT INTO t SELECT i, i, '{\"n\": ' || i || '}' FROM up;"
                "UPDATE t SET doc = '{\"late\": ' || id || '}' WHERE id %% 50 = 0",
          2, 500);
  for (int round = 0; round < 3; round++) {
    expect_error(db, "JSON functions", "SELECT id FROM x('{\"n\": 77}')");
    expect_error(db, "JSON functions", "SELECT id FROM x('{\"absent\": 1}')");
    expect_text(db, "77,ok", "SELECT id, bloom_index_check('x') FROM x WHERE k = 77");
    CHECK(info(other, "x", "tail_rows") <= 16 && info(other, "x", "waiting_rows") <= 2);
    expect_text(other, "100", "SELECT id FROM x('{\"late\": 100}')");
    CHECK(info(other, "x", "zones_read") <= 2);
    command(db, "x", round == 0 ? "refresh" : "rebuild");
  }
  run_sql(db, "DROP TABLE x");
  close_database(db);
  close_database(other);
}

int main(void) {
  for (int is_warm = 0; is_warm < 2; is_warm++) {
    test_without_json(deny_json, is_warm);
    test_without_json(ignore_json, is_warm);
    test_without_json(replace_json, is_warm);
  }
  return 0;
}
