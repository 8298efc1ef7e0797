/* An authorizer or a limit stops the statements that a skip table runs. The user's statement is
 * then right or an error, and once the obstacle is gone the table is valid and no row is lost. A
 * write to the base table never fails for an obstacle that only upkeep meets. */
#include "common/skip_sample.h"
#include "faults/sweep.h"

static const char *const statements[] = {
    "SELECT id FROM x('{}', 'line <12', 'LOG') WHERE k IN ('late', 8, 'Key 122') AND id > 3",
    "SELECT id FROM x WHERE k IN ('late', 8, 'Key 122') ORDER BY ts DESC",
    /* The last pattern is looked for in the cache of the tail's hashes. */
    "SELECT x.id FROM t CROSS JOIN x(t.doc) WHERE t.id IN (20, 70, 122)",
    "SELECT sum(x.id) FROM t, t u CROSS JOIN x ON x.name = t.name WHERE u.id < 9",
    SKIP_COMMAND("refresh"),
    SKIP_COMMAND("rebuild"),
    "CREATE VIRTUAL TABLE y USING bloom_skip(t, " SKIP_SAMPLE_LISTED ", rows=16)",
    "DROP TABLE x",
};

/* The first is one row, whose writes SQLite does not undo after every error, and makes a zone. */
static const char *const base_writes[] = {
    "INSERT INTO t VALUES (200, 'new', 'New', 'A new line', 200)",
    "UPDATE t SET k = 'changed', message = 'Changed' WHERE id IN (4, 12, 70) OR k = 6",
};

/* What SQLite asks an authorizer. */
struct question {
  int action;
  char table[40], column[40];
  bool is_from_trigger;
};

struct obstacle {
  char what[160];
  int limit, value; /* a value of 0 is no limit */
  struct question question;
  int answer; /* each time that it is asked */
  bool is_in_place;
};

/* The different questions that a statement asks when nothing stops it. */
static struct question asked[400];
static size_t asked_count;

static bool is_same_question(const struct question *a, const struct question *b) {
  return a->action == b->action && strcmp(a->table, b->table) == 0 &&
         strcmp(a->column, b->column) == 0;
}

static void note_question(const struct question *question) {
  size_t i = 0;
  while (i < asked_count && !is_same_question(&asked[i], question))
    i++;
  CHECK(i < COUNT(asked));
  if (i == asked_count)
    asked[asked_count++] = *question;
  asked[i].is_from_trigger |= question->is_from_trigger;
}

static int authorize(void *data, int action, const char *table, const char *column,
                     const char *schema, const char *trigger) {
  (void)schema;
  const struct obstacle *obstacle = data;
  struct question question = {action, .is_from_trigger = trigger != NULL};
  sqlite3_snprintf(sizeof question.table, question.table, "%s", table);
  sqlite3_snprintf(sizeof question.column, question.column, "%s", column);
  if (!obstacle->is_in_place)
    return SQLITE_OK;
  if (obstacle->answer == SQLITE_OK && obstacle->value == 0)
    note_question(&question);
  return is_same_question(&question, &obstacle->question) ? obstacle->answer : SQLITE_OK;
}

/* What a statement gave, and the rows of t after it. */
struct outcome {
  int rc;
  char *answer, *rows;
  int64_t stamp; /* of x's state, which shows whether upkeep was done */
};

static void free_outcome(struct outcome *outcome) {
  sqlite3_free(outcome->answer);
  sqlite3_free(outcome->rows);
}

struct trial {
  sqlite3 *sample;
  const char *sql;
  bool is_first_use; /* if not, the skip table has prepared its statements with no obstacle */
  bool
      hinders_only_upkeep; /* the obstacle comes once the statement and its triggers are compiled */
  char *rows_before;
  struct outcome right;
};

static void expect_all_valid(sqlite3 *db, const char *after) {
  if (query_integer(db, "SELECT count(*) FROM sqlite_master WHERE name = 'x'"))
    expect_valid_skip_table(db, after);
  if (query_integer(db, "SELECT count(*) FROM sqlite_master WHERE name = 'y'") &&
      compare_with_base(db, "y", after) != SQLITE_OK)
    die("after %s\ny cannot be searched", after);
}

/* To ignore anything else, such as a read of sqlite_master, makes the schema look changed. */
static bool is_about_rows(const struct question *question) {
  int action = question->action;
  return (action == SQLITE_READ || action == SQLITE_INSERT || action == SQLITE_UPDATE ||
          action == SQLITE_DELETE) &&
         strncmp(question->table, "sqlite_", 7) != 0;
}

static void place_obstacle(sqlite3 *db, struct obstacle *obstacle) {
  obstacle->is_in_place = true;
  sqlite3_limit(db, obstacle->limit, obstacle->value ? obstacle->value : -1);
}

static int run_hindered(sqlite3 *db, const struct trial *trial, struct obstacle *obstacle,
                        sqlite3_str *answer) {
  sqlite3_stmt *statement;
  sqlite3_set_authorizer(db, authorize, obstacle);
  if (!trial->hinders_only_upkeep)
    place_obstacle(db, obstacle);
  int rc = sqlite3_prepare_v2(db, trial->sql, -1, &statement, NULL);
  place_obstacle(db, obstacle);
  while (rc == SQLITE_OK && sqlite3_step(statement) == SQLITE_ROW)
    sqlite3_str_appendf(answer, "%s ", sqlite3_column_text(statement, 0));
  return rc == SQLITE_OK ? sqlite3_finalize(statement) : rc;
}

static struct outcome try_statement(const struct trial *trial, struct obstacle *obstacle) {
  sqlite3 *db = copy_database(trial->sample, ":memory:");
  sqlite3_str *answer = sqlite3_str_new(NULL);
  if (!trial->is_first_use)
    run_sql(db, "BEGIN; %s; ROLLBACK; %s", trial->sql, FORGET_UPKEEP_BUDGET);
  run_sql(db, "BEGIN");
  int usual = sqlite3_limit(db, obstacle->limit, -1);
  int rc = run_hindered(db, trial, obstacle, answer);
  char *after = sqlite3_mprintf("%s\nwith %s%s, which said: %s", trial->sql, obstacle->what,
                                trial->is_first_use ? " at first use" : "", sqlite3_errmsg(db));
  sqlite3_set_authorizer(db, NULL, NULL);
  sqlite3_limit(db, obstacle->limit, usual);
  /* Old hosts say that of any CREATE TRIGGER that fits the limit, if their INSERT of it does not.
   */
  bool may_say_corrupt =
      obstacle->limit == SQLITE_LIMIT_SQL_LENGTH && sqlite3_libversion_number() < 3040000;
  if ((rc == SQLITE_CORRUPT && !may_say_corrupt) || strstr(after, "damaged") ||
      (trial->hinders_only_upkeep && (rc != SQLITE_OK || sqlite3_get_autocommit(db))))
    die("%s", after);
  run_sql(db, "%s", sqlite3_get_autocommit(db) ? "" : "COMMIT");
  /* A limit can keep a skip table from declaring its columns, for the life of the connection. */
  if (obstacle->value) {
    sqlite3 *reopened = copy_database(db, ":memory:");
    close_database(db);
    db = reopened;
  }
  if (obstacle->answer == SQLITE_IGNORE && !is_about_rows(&obstacle->question)) {
    int searched = compare_with_base(db, "x", after);
    if (searched != SQLITE_OK || try_sql(db, SKIP_COMMAND("refresh")) != SQLITE_OK)
      die("after %s\na search gave %d, and 'refresh' said: %s", after, searched,
          sqlite3_errmsg(db));
  }
  expect_all_valid(db, after);
  struct outcome outcome = {rc, sqlite3_mprintf("%z", sqlite3_str_finish(answer)),
                            query_text(db, "SELECT * FROM t"), 0};
  if (trial->hinders_only_upkeep)
    outcome.stamp = query_integer(db, "SELECT bloom_stamp FROM x_boundary");
  sqlite3_free(after);
  close_database(db);
  return outcome;
}

/* Ignoring something of t, or the statement's own part, rightly changes what the statement does. */
static bool changes_meaning(const struct obstacle *obstacle) {
  const char *table = obstacle->question.table;
  return obstacle->answer == SQLITE_IGNORE && (strcmp(table, "t") == 0 || strcmp(table, "x") == 0);
}

static bool is_stopped(const struct trial *trial, struct obstacle *obstacle) {
  struct outcome got = try_statement(trial, obstacle);
  CHECK(got.answer && trial->right.answer);
  bool is_right = got.rc == SQLITE_OK ? strcmp(got.answer, trial->right.answer) == 0 &&
                                            strcmp(got.rows, trial->right.rows) == 0
                                      : strcmp(got.rows, trial->rows_before) == 0;
  if (!is_right && (trial->hinders_only_upkeep || !changes_meaning(obstacle)))
    die("%s\nwith %s: result %d, and the wrong rows", trial->sql, obstacle->what, got.rc);
  free_outcome(&got);
  return got.rc != SQLITE_OK || got.stamp != trial->right.stamp;
}

/* To ignore what a trigger reads or writes is to switch the trigger off. A DELETE that is ignored
 * still deletes, and a DROP TABLE asks that too. */
static bool may_be_ignored(const struct question *question) {
  if (question->is_from_trigger || !is_about_rows(question) || question->action == SQLITE_DELETE)
    return false;
  return strcmp(question->table, "t") != 0 || question->action == SQLITE_READ;
}

static void refuse_each_question(const struct trial *trial, int answer) {
  int stops = 0;
  for (size_t i = 0; i < asked_count; i++) {
    struct obstacle obstacle = {.question = asked[i], .answer = answer};
    snprintf(obstacle.what, sizeof obstacle.what, "answer %d to action %d on %s.%s", answer,
             asked[i].action, asked[i].table, asked[i].column);
    if (answer == SQLITE_DENY || trial->hinders_only_upkeep || may_be_ignored(&asked[i]))
      stops += is_stopped(trial, &obstacle);
  }
  CHECK(stops > 0 || answer == SQLITE_IGNORE);
}

/* Each limit rises until the statement gets past it. */
static void lower_each_limit(const struct trial *trial) {
  static const int limits[] = {SQLITE_LIMIT_LENGTH,          SQLITE_LIMIT_SQL_LENGTH,
                               SQLITE_LIMIT_COLUMN,          SQLITE_LIMIT_EXPR_DEPTH,
                               SQLITE_LIMIT_FUNCTION_ARG,    SQLITE_LIMIT_COMPOUND_SELECT,
                               SQLITE_LIMIT_VARIABLE_NUMBER, SQLITE_LIMIT_TRIGGER_DEPTH};
  int stops = 0;
  for (size_t i = 0; i < COUNT(limits); i++) {
    /* A lower length would stop the row itself. */
    int lowest = trial->hinders_only_upkeep && limits[i] == SQLITE_LIMIT_LENGTH ? 64 : 1;
    for (int value = lowest;; value += 1 + value / 2, stops++) {
      struct obstacle obstacle = {.limit = limits[i], .value = value};
      snprintf(obstacle.what, sizeof obstacle.what, "limit %d at %d", limits[i], value);
      if (!is_stopped(trial, &obstacle))
        break;
      CHECK(value < 100000);
    }
  }
  CHECK(stops > 10);
}

static void try_obstacles(struct trial trial) {
  trial.rows_before = query_text(trial.sample, "SELECT * FROM t");
  for (int is_first_use = 0; is_first_use < 2; is_first_use++) {
    trial.is_first_use = is_first_use;
    asked_count = 0;
    trial.right = try_statement(&trial, &(struct obstacle){.what = "no obstacle"});
    CHECK(trial.right.rc == SQLITE_OK);
    refuse_each_question(&trial, SQLITE_IGNORE);
    if (is_first_use || trial.hinders_only_upkeep)
      refuse_each_question(&trial, SQLITE_DENY);
    if (is_first_use)
      lower_each_limit(&trial);
    free_outcome(&trial.right);
  }
  sqlite3_free(trial.rows_before);
}

/* A refused upgrade leaves format 1 whole, and can be sent again. */
static void refuse_upgrade(void) {
  struct trial trial = {open_format1_sample(),
                        .sql = "INSERT INTO by_itself(bloom_command) VALUES ('refresh')"};
  run_sql(trial.sample, "DELETE FROM things WHERE id > 20");
  int stops = 0;
  asked_count = 0;
  for (size_t i = 0; i <= asked_count; i++) {
    struct obstacle obstacle = {.answer = SQLITE_OK};
    if (i > 0)
      obstacle = (struct obstacle){.question = asked[i - 1], .answer = SQLITE_DENY};
    sqlite3 *db = copy_database(trial.sample, ":memory:");
    run_sql(db, "BEGIN");
    int rc = run_hindered(db, &trial, &obstacle, NULL);
    sqlite3_set_authorizer(db, NULL, NULL);
    stops += rc != SQLITE_OK;
    expect_text(db, rc == SQLITE_OK ? "3" : "1",
                "SELECT json_extract(bloom_table_info('by_itself'), '$.format')");
    run_sql(db, "UPDATE things SET k = 'new' WHERE id = 3; %s", trial.sql);
    expect_text(db, "ok,3",
                "SELECT bloom_index_check('by_itself'), id FROM by_itself WHERE k = 'new'");
    close_database(db);
  }
  CHECK(stops > 20);
  close_database(trial.sample);
}

int main(void) {
  sqlite3 *sample = open_skip_sample("UTF-8", "auto");
  run_sql(sample, "DELETE FROM t WHERE id BETWEEN 22 AND 66 OR id BETWEEN 74 AND 116;"
                  "INSERT INTO t(id) VALUES (126)");
  for (size_t i = 0; i < COUNT(statements); i++)
    try_obstacles((struct trial){sample, .sql = statements[i]});
  for (size_t i = 0; i < 2 * COUNT(base_writes); i++)
    try_obstacles((struct trial){sample, base_writes[i / 2], .hinders_only_upkeep = i % 2});
  close_database(sample);
  refuse_upgrade();
  return 0;
}
