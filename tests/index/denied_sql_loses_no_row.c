/* An authorizer or a limit stops the index's own statements. The SQL is then right or fails, but
 * never for damage, and leaves nothing of a write behind. */
#include "faults/sample.h"
#include "faults/sweep.h"

#define CONTENTS "SELECT bloom_index_check('x'), sum(rowid), sum(length(filter)) FROM x"

static const char *const statements[] = {
    "SELECT bloom_index_check('x')",
    "SELECT rowid FROM x(3)",
    "SELECT length(filter) FROM x WHERE rowid = 9",
    "SELECT max(rowid) FROM x",
    "INSERT INTO x(filter) VALUES (NULL)",
    "REPLACE INTO x(rowid, filter) VALUES (12, NULL)",
    "DELETE FROM x WHERE rowid = 12",
};

struct obstacle {
  int answer, action;       /* of the authorizer */
  const char *table, *name; /* a column or a function; NULL stands for any */
  int countdown;            /* if not negative, only that question gets the answer */
  int limit, value;         /* if there is no answer */
};

static bool is_named(const char *wanted, const char *name) {
  return !wanted || (name && strcmp(wanted, name) == 0);
}

static int authorize(void *data, int action, const char *table, const char *name,
                     const char *schema, const char *trigger) {
  (void)schema, (void)trigger;
  struct obstacle *it = data;
  if (it->action == 0)
    return table && strncmp(table, "x_", 2) == 0 && it->countdown-- == 0 ? it->answer : SQLITE_OK;
  return action == it->action && is_named(it->table, table) && is_named(it->name, name) ? it->answer
                                                                                        : SQLITE_OK;
}

/* The first value that the SQL gives, "done", or NULL after an error. */
static char *outcome(sqlite3 *db, const char *sql) {
  sqlite3_stmt *statement;
  int rc = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
  if (rc == SQLITE_OK)
    rc = sqlite3_step(statement);
  char *text = rc == SQLITE_ROW    ? sqlite3_mprintf("%s", sqlite3_column_text(statement, 0))
               : rc == SQLITE_DONE ? sqlite3_mprintf("done")
                                   : NULL;
  if (!text && (rc == SQLITE_CORRUPT || strstr(sqlite3_errmsg(db), "damaged")))
    die("%s: %s", sql, sqlite3_errmsg(db));
  sqlite3_finalize(statement);
  return text;
}

static sqlite3 *sample;

/* Says whether the SQL failed. With `is_warm`, the index has already prepared its statements. */
static bool try_statement(const char *sql, struct obstacle obstacle, bool is_warm) {
  run_sql(sample, "BEGIN");
  char *right = outcome(sample, sql);
  char *after = query_text(sample, CONTENTS);
  run_sql(sample, "ROLLBACK");
  char *before = query_text(sample, CONTENTS);

  sqlite3 *db = copy_database(sample, ":memory:");
  run_sql(db, "BEGIN; %s; ROLLBACK; BEGIN", is_warm ? sql : "");
  int limit = sqlite3_limit(db, obstacle.limit, obstacle.answer ? -1 : obstacle.value);
  sqlite3_set_authorizer(db, obstacle.answer ? authorize : NULL, &obstacle);
  char *got = outcome(db, sql);
  sqlite3_set_authorizer(db, NULL, NULL);
  sqlite3_limit(db, obstacle.limit, limit);
  if (got && strcmp(got, right) != 0)
    die("%s gave %s, with %s.%s or limit %d", sql, got, obstacle.table, obstacle.name,
        obstacle.limit);
  expect_text(db, got ? after : before, CONTENTS);
  close_database(db);

  bool failed = got == NULL;
  char *texts[] = {right, after, before, got};
  for (size_t i = 0; i < COUNT(texts); i++)
    sqlite3_free(texts[i]);
  return failed;
}

static int try_all(struct obstacle obstacle) {
  int failures = 0;
  for (size_t i = 0; i < 2 * COUNT(statements); i++)
    failures += try_statement(statements[i / 2], obstacle, i % 2);
  return failures;
}

static void each_column_and_table(int answer) {
  static const char *const columns[][2] = {
      {"x_state", "id"},         {"x_state", "data"}, {"x_rows", "id"},
      {"x_rows", "group_id"},    {"x_groups", "id"},  {"x_groups", "checksum"},
      {"x_groups", "directory"}, {"x_stripes", "id"}, {"x_stripes", "data"}};
  for (size_t i = 0; i < COUNT(columns); i++) {
    CHECK(try_all((struct obstacle){answer, SQLITE_READ, .table = columns[i][0],
                                    .name = columns[i][1]}) > 0);
    if (strcmp(columns[i][1], "id") != 0)
      continue;
    CHECK(try_all((struct obstacle){answer, SQLITE_INSERT, .table = columns[i][0]}) > 0);
    try_all((struct obstacle){answer, SQLITE_DELETE, .table = columns[i][0]});
  }
  CHECK(try_all((struct obstacle){answer, SQLITE_FUNCTION, .name = "count"}) > 0);
}

int main(void) {
  sample = open_sample("UTF-8", "", 10);
  each_column_and_table(SQLITE_DENY);
  each_column_and_table(SQLITE_IGNORE);

  /* Each question of a write in turn. SQLite does not undo one row after such an error. */
  int point = 0;
  while (try_statement(statements[4], (struct obstacle){SQLITE_DENY, .countdown = point}, false))
    point++;
  CHECK(point > 10);

  static const int limits[][2] = {{SQLITE_LIMIT_VARIABLE_NUMBER, 1},
                                  {SQLITE_LIMIT_COLUMN, 4},
                                  {SQLITE_LIMIT_EXPR_DEPTH, 2},
                                  {SQLITE_LIMIT_SQL_LENGTH, 110},
                                  {SQLITE_LIMIT_LENGTH, 300}};
  for (size_t i = 0; i < COUNT(limits); i++)
    CHECK(try_all((struct obstacle){.limit = limits[i][0], .value = limits[i][1]}) > 0);
  close_database(sample);
  return 0;
}
