/* Copies of a database, by VACUUM, VACUUM INTO and the backup API.
 *
 * VACUUM keeps a table's rowids only where it can copy the table's records as they are. The shapes
 * and settings here are what xferOptimization in SQLite's insert.c looks at to decide that. SQLite
 * may number the two twins differently, so their rows are compared without rowids. */
#include "twins.h"

enum { COPIES = 3 };

static const char *const twin_files[] = {PLAIN_FILE, SKIPPED_FILE};

enum copy_method { BY_BACKUP_API, BY_VACUUM, BY_VACUUM_INTO, BY_VACUUM_OF_ATTACHED, COPY_METHODS };

struct copy_plan {
  enum copy_method method;
  const char *mode; /* a URI's parameter */
  const char *setting;
  bool has_bloom;
};

static char *random_table(uint64_t *seed, bool *has_fixed_rowids) {
  static const char *const ids[] = {"INTEGER PRIMARY KEY",
                                    "INTEGER PRIMARY KEY AUTOINCREMENT",
                                    "INTEGER PRIMARY KEY DESC",
                                    "INT PRIMARY KEY",
                                    "INTEGER UNIQUE",
                                    "INTEGER",
                                    "INTEGER",
                                    "INTEGER"};
  static const char *const keys[] = {"", "COLLATE NOCASE", "NOT NULL DEFAULT 'none'",
                                     "CHECK (k <> '')", "DEFAULT (lower('NONE'))"};
  static const char *const extras[] = {"",
                                       "",
                                       "",
                                       ", g TEXT AS (upper(k))",
                                       ", g TEXT AS (k || id) STORED",
                                       ", g INT AS (id IN (1, 2) OR k LIKE 'a%' COLLATE NOCASE)",
                                       ", parent INT REFERENCES parents",
                                       ", CHECK (1)",
                                       ", CHECK (length(line) < 99 AND id NOT IN (-1, -2))",
                                       ", UNIQUE (line, id) ON CONFLICT REPLACE"};
  uint64_t id = random_below(seed, COUNT(ids));
  *has_fixed_rowids = id < 2;
  const char *key = PICK(seed, keys), *extra = PICK(seed, extras);
  bool is_strict = random_below(seed, 4) == 0 && sqlite3_libversion_number() >= 3037000;
  return sqlite3_mprintf("CREATE TABLE parents(id INTEGER PRIMARY KEY);"
                         "CREATE TABLE t(id %s, k TEXT %s, line TEXT %s) %s",
                         ids[id], key, extra, is_strict ? "STRICT" : "");
}

static void run_on_twins(const char *sql, bool has_bloom) {
  note("%s; -- bloom %d", sql, has_bloom);
  for (size_t i = 0; i < COUNT(twin_files); i++) {
    sqlite3 *db = open_twin(twin_files[i], has_bloom && i > 0);
    run_sql(db, "%s", sql);
    close_database(db);
  }
}

/* Each step has a number, from which it makes new ids and names. In a format, that is each %d. */
static void change_twins(uint64_t *seed, int step) {
  static const char *const changes[] = {
      "DELETE FROM t WHERE id %% 100 < 10",
      "DELETE FROM t WHERE id %% 3 = %d %% 3",
      "DELETE FROM t WHERE id > (SELECT max(id) - 5 FROM t)",
      "UPDATE t SET k = 'changed %d', line = 'other text ' || id WHERE id %% 7 = 0",
      "INSERT INTO t(id, k, line) VALUES (-10 - %d, 'low', 'a low id')",
      "UPDATE t SET rowid = -100 - %d WHERE id = (SELECT max(id) FROM t)",
      "UPDATE t SET rowid = 100 * %d WHERE id = (SELECT min(id) FROM t) AND rowid < 0 AND id < 0",
      "CREATE INDEX plain%d ON t(line)",
      "CREATE INDEX covering%d ON t(k DESC, line COLLATE NOCASE, id)",
      "CREATE INDEX partial%d ON t(id) WHERE k > 'key 5' AND id IN (1, 2, 3)",
      "CREATE UNIQUE INDEX expression%d ON t(id + 1, lower(k))",
      "ALTER TABLE t ADD COLUMN added%d INT DEFAULT 1 CHECK (id <> -1)",
      "ALTER TABLE t ADD COLUMN added%d INT AS (id + 1)",
  };
  const char *change = PICK(seed, changes);
  char *sql =
      random_below(seed, 3) > 0
          ? sqlite3_mprintf(change, step)
          : sqlite3_mprintf(UP_TO "INSERT INTO t(id, k, line) "
                                  "SELECT i, 'key ' || (i * 7 %% 101), 'line ' || i FROM up",
                            100 * step + 1, 100 * step + 30);
  run_on_twins(sql, random_below(seed, 2));
  sqlite3_free(sql);
}

static struct copy_plan random_copy_plan(uint64_t *seed) {
  static const char *const modes[] = {"mode=rw", "mode=ro", "mode=ro", "immutable=1"};
  static const char *const settings[] = {"foreign_keys = ON",
                                         "count_changes = ON",
                                         "ignore_check_constraints = ON",
                                         "reverse_unordered_selects = ON",
                                         "trusted_schema = OFF",
                                         "page_size = 1024",
                                         "foreign_keys = OFF"};
  struct copy_plan plan = {.method = (enum copy_method)random_below(seed, COPY_METHODS)};
  plan.mode = plan.method == BY_VACUUM ? modes[0] : PICK(seed, modes);
  plan.setting = PICK(seed, settings);
  plan.has_bloom = random_below(seed, 2);
  return plan;
}

static void back_up(sqlite3 *from, const char *path) {
  sqlite3 *to = open_without_bloom(path);
  sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
  CHECK(backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE);
  CHECK(sqlite3_backup_finish(backup) == SQLITE_OK);
  close_database(to);
}

/* Returns SQLite's result. Before 3.45, a read-only connection cannot copy a table that has both a
 * CHECK and a generated column, with or without a skip table. */
static int replace_with_copy(const char *path, struct copy_plan plan) {
  char *uri = sqlite3_mprintf("file:%s?%s", path, plan.mode);
  sqlite3 *db = open_twin(plan.method == BY_VACUUM_OF_ATTACHED ? ":memory:" : uri, plan.has_bloom);
  run_sql(db, "PRAGMA %s", plan.setting);
  note("copy %s by method %d, with %s", uri, plan.method, plan.setting);
  remove("copy.db");
  int rc = SQLITE_OK;
  if (plan.method == BY_BACKUP_API)
    back_up(db, "copy.db");
  else if (plan.method == BY_VACUUM_OF_ATTACHED)
    rc = try_sql(db, "ATTACH %Q AS other; VACUUM other INTO 'copy.db'", uri);
  else
    rc = try_sql(db, plan.method == BY_VACUUM ? "VACUUM" : "VACUUM INTO 'copy.db'");
  close_database(db);
  sqlite3_free(uri);
  CHECK(rc != SQLITE_OK || plan.method == BY_VACUUM || rename("copy.db", path) == 0);
  return rc;
}

static void expect_same_rows(sqlite3 *skipped) {
  sqlite3 *plain = open_without_bloom(PLAIN_FILE);
  char *rows = query_text(plain, "SELECT * FROM t ORDER BY id");
  expect_text(skipped, rows, "SELECT * FROM t ORDER BY id");
  expect_text(skipped, rows, "SELECT * FROM x ORDER BY id");
  sqlite3_free(rows);
  close_database(plain);
  expect_every_row_found(skipped);
  expect_text(skipped, "", "SELECT id FROM t WHERE rowid NOT IN (SELECT rowid FROM x(t.line))");
}

/* A table that calls itself intact must pass its check, and 'refresh' makes any table intact. */
static void check_copy(bool must_be_intact, bool refreshes) {
  sqlite3 *db = open_twin(SKIPPED_FILE, true);
  expect_same_rows(db);
  if (must_be_intact || info(db, "x", "intact"))
    expect_text(db, "ok", "SELECT bloom_index_check('x')");
  if (refreshes) {
    note("refresh");
    command(db, "x", "refresh");
    expect_text(db, "ok", "SELECT bloom_index_check('x')");
    expect_same_rows(db);
  }
  close_database(db);
}

void compare_backups(uint64_t seed) {
  static const char *const options[] = {"rows=1", "rows=4", "rows=16", "rows=4, refresh=manual"};
  remove(PLAIN_FILE);
  remove(SKIPPED_FILE);
  bool has_fixed_rowids;
  char *table = random_table(&seed, &has_fixed_rowids);
  run_on_twins(table, false);
  sqlite3_free(table);
  int step = 1;
  for (uint64_t left = random_below(&seed, 8); left > 0; left--)
    change_twins(&seed, step++);
  sqlite3 *db = open_twin(SKIPPED_FILE, true);
  const char *option = PICK(&seed, options);
  note("create x with %s", option);
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, substrings(line), %s)", option);
  close_database(db);
  for (int copy = 0; copy < COPIES; copy++) {
    for (uint64_t left = random_below(&seed, 6); left > 0; left--)
      change_twins(&seed, step++);
    struct copy_plan plan = random_copy_plan(&seed);
    int rc = replace_with_copy(PLAIN_FILE, plan);
    CHECK(rc == SQLITE_OK || sqlite3_libversion_number() < 3045000);
    CHECK(replace_with_copy(SKIPPED_FILE, plan) == rc);
    check_copy(has_fixed_rowids, random_below(&seed, 2));
  }
  change_twins(&seed, step);
  check_copy(has_fixed_rowids, true);
}
