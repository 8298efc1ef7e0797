/* A write to a base table does what it would do with no skip table. The same seeded writes go to
 * both twins, from connections with and without bloom. They must give the same rows, errors,
 * changes() and last_insert_rowid(). */
#include "twins.h"

enum { WRITES = 150, WRITERS = 3 };

/* A connection to each database. The plain one never has bloom. */
struct writer {
  sqlite3 *plain, *skipped;
  bool has_bloom;
};

/* Looks after the skip tables between transactions. */
struct keeper {
  sqlite3 *db;
  bool x_needs_refresh; /* since a migration has copied its base table */
};

/* An automatic index would give a subquery the rows from before its statement's first change. */
static void configure(sqlite3 *db, uint64_t settings) {
  run_sql(db,
          "PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = %d; PRAGMA recursive_triggers = %d;"
          "PRAGMA trusted_schema = %d; PRAGMA automatic_index = OFF",
          (settings & 3) > 0, (settings & 4) > 0, (settings & 8) > 0);
  CHECK(sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, (settings & 16) > 0, NULL) == SQLITE_OK);
}

/* The limits come first, so that the schema is read under them. */
static struct writer open_writer(uint64_t *seed, bool has_bloom) {
  struct writer writer = {.has_bloom = has_bloom};
  CHECK(sqlite3_open(PLAIN_FILE, &writer.plain) == SQLITE_OK);
  if (has_bloom)
    writer.skipped = open_database(SKIPPED_FILE);
  else
    CHECK(sqlite3_open(SKIPPED_FILE, &writer.skipped) == SQLITE_OK);
  uint64_t settings = random_below(seed, 64);
  if (settings & 32) {
    set_recommended_limits(writer.plain);
    set_recommended_limits(writer.skipped);
  }
  configure(without_syncs(writer.plain), settings);
  configure(without_syncs(writer.skipped), settings);
  char *triggers = random_temp_triggers(seed);
  note("-- opened with bloom %d, settings %d: %s", has_bloom, (int)settings, triggers);
  run_sql(writer.plain, "%s", triggers);
  run_sql(writer.skipped, "%s", triggers);
  sqlite3_free(triggers);
  return writer;
}

static void close_writer(struct writer writer) {
  close_database(writer.plain);
  close_database(writer.skipped);
}

static int append_row(void *text, int count, char **values, char **names) {
  (void)names;
  for (int i = 0; i < count; i++)
    sqlite3_str_appendf(text, "%Q%c", values[i], i + 1 < count ? ' ' : '\n');
  return 0;
}

static char *rows_of(sqlite3 *db) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text, "autocommit %d\n", sqlite3_get_autocommit(db));
  const char *all_rows = "SELECT rowid, typeof(k), * FROM t ORDER BY 1; SELECT * FROM parents;"
                         "SELECT * FROM children; SELECT * FROM log";
  if (sqlite3_exec(db, all_rows, append_row, text, NULL) != SQLITE_OK)
    die("reading all rows: %s", sqlite3_errmsg(db));
  return sqlite3_str_finish(text);
}

/* What a write tells its program. */
static char *outcome_of(sqlite3 *db, const char *sql) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_exec(db, sql, append_row, text, NULL);
  int error = sqlite3_extended_errcode(db);
  /* With any trigger on the table, a foreign key is checked only after the rowid has been set. */
  if (error == SQLITE_CONSTRAINT_FOREIGNKEY)
    sqlite3_set_last_insert_rowid(db, 0);
  sqlite3_str_appendf(text, "%s (%d), changes %d, last rowid %lld\n", sqlite3_errmsg(db), error,
                      sqlite3_changes(db), sqlite3_last_insert_rowid(db));
  return sqlite3_str_finish(text);
}

/* Frees both texts. */
static void expect_same(const char *sql, char *expected, char *actual) {
  size_t same = 0;
  while (expected[same] && expected[same] == actual[same])
    same++;
  size_t from = same > 100 ? same - 100 : 0;
  if (expected[same] != actual[same])
    die("%s\nexpected: %.200s\n     got: %.200s", sql, expected + from, actual + from);
  sqlite3_free(expected);
  sqlite3_free(actual);
}

/* SQLite undoes a failed statement inside a transaction only if it foresaw the failure. It does not
 * foresee a wrong type, nor before 3.39 a function's error. With a skip table it always undoes it.
 */
static bool may_keep_failed_rows(sqlite3 *plain) {
  int error = sqlite3_extended_errcode(plain);
  return error == SQLITE_MISMATCH || error == SQLITE_CONSTRAINT_DATATYPE ||
         (sqlite3_libversion_number() < 3039000 &&
          strcmp(sqlite3_errmsg(plain), "integer overflow") == 0);
}

/* Gives both connections the same changes() and last_insert_rowid() again. */
static void reset_counts(struct writer writer) {
  sqlite3 *both[] = {writer.plain, writer.skipped};
  for (size_t i = 0; i < COUNT(both); i++) {
    run_sql(both[i], "DELETE FROM log WHERE 0");
    sqlite3_set_last_insert_rowid(both[i], 0);
  }
}

/* A refusal that names 'refresh' must change nothing, so the plain twin then gets no write. */
static void write_both(struct writer writer, const char *plain_sql, const char *sql,
                       bool may_be_refused) {
  note("%s;", sql);
  char *actual = outcome_of(writer.skipped, sql);
  bool has_failed = sqlite3_errcode(writer.skipped) != SQLITE_OK;
  bool is_refused = may_be_refused && strstr(sqlite3_errmsg(writer.skipped), "'refresh'");
  if (has_failed && writer.has_bloom)
    expect_every_row_found(writer.skipped);
  if (is_refused) {
    sqlite3_free(actual);
    reset_counts(writer);
  } else {
    expect_same(sql, outcome_of(writer.plain, plain_sql), actual);
    if (may_keep_failed_rows(writer.plain)) {
      try_sql(writer.plain, "ROLLBACK");
      try_sql(writer.skipped, "ROLLBACK");
    }
  }
  expect_same(sql, rows_of(writer.plain), rows_of(writer.skipped));
}

/* Both statements are drawn from one seed, so they differ only in the table that they read. */
static void write_at_random(struct writer writer, uint64_t *seed, bool x_needs_refresh) {
  uint64_t same_seed = *seed;
  char *plain_sql = random_write(&same_seed, "t");
  char *sql = random_write(seed, writer.has_bloom ? "x" : "t");
  write_both(writer, plain_sql, sql, x_needs_refresh && strcmp(sql, plain_sql) != 0);
  sqlite3_free(plain_sql);
  sqlite3_free(sql);
}

static void run_and_free(sqlite3 *db, char *sql) {
  note("%s;", sql);
  run_sql(db, "%s", sql);
  sqlite3_free(sql);
}

static void create_twins(uint64_t *seed) {
  remove(PLAIN_FILE);
  remove(SKIPPED_FILE);
  sqlite3 *plain = open_without_bloom(PLAIN_FILE),
          *skipped = without_syncs(open_database(SKIPPED_FILE));
  char *schema = random_schema(seed);
  run_sql(plain, "BEGIN; %s COMMIT", schema);
  run_and_free(skipped, sqlite3_mprintf("BEGIN; %z", schema));
  if (random_below(seed, 2))
    set_recommended_limits(skipped);
  run_and_free(skipped, random_skip_table(seed, "x"));
  run_and_free(skipped, random_skip_table(seed, "y"));
  run_sql(skipped, "COMMIT");
  close_database(plain);
  close_database(skipped);
}

/* After a change of schema, a statement's first try clears changes(). So if the command changes the
 * schema, the plain twin's is changed too. */
static void send_command(sqlite3 *db, const char *skip, const char *name) {
  note("-- %s %s", name, skip);
  int64_t version = query_integer(db, "PRAGMA schema_version");
  command(db, skip, name);
  if (query_integer(db, "PRAGMA schema_version") == version)
    return;
  sqlite3 *plain = open_without_bloom(PLAIN_FILE);
  run_sql(plain, "CREATE TABLE brief(a); DROP TABLE brief");
  close_database(plain);
}

/* As a migration does, this brings back the user's triggers and not the skip tables'. */
static void copy_base_table(const char *path) {
  sqlite3 *db = open_without_bloom(path);
  const char *objects = "SELECT group_concat(sql, ';') FROM sqlite_master WHERE name GLOB %Q";
  char *table = query_text(db, objects, "t"), *triggers = query_text(db, objects, "user*");
  run_sql(db,
          "BEGIN; CREATE TEMP TABLE old AS SELECT id, k, line, u, n, parent FROM t ORDER BY rowid;"
          "DROP TABLE t; %s; INSERT INTO t SELECT * FROM old; %s; COMMIT",
          table, triggers);
  sqlite3_free(table);
  sqlite3_free(triggers);
  close_database(db);
}

/* y is the one that gets damaged, so that only a migration keeps x from being intact. */
static void disturb(struct keeper *keeper, uint64_t *seed) {
  static const char *const tables[] = {"boundary", "waiting", "state", "zones", "keyblocks"};
  uint64_t choice = random_below(seed, 90);
  if (choice < 3) {
    run_and_free(keeper->db, sqlite3_mprintf("DELETE FROM y_%s", PICK(seed, tables)));
  } else if (choice < 6) {
    send_command(keeper->db, "y", "rebuild");
  } else if (choice < 10) {
    send_command(keeper->db, "x", "refresh");
    keeper->x_needs_refresh = false;
  } else if (choice < 13) {
    expect_every_row_found(keeper->db);
  } else if (choice == 13) {
    note("-- copy the base table");
    copy_base_table(PLAIN_FILE);
    copy_base_table(SKIPPED_FILE);
    keeper->x_needs_refresh = true;
  }
}

void compare_writes(uint64_t seed) {
  create_twins(&seed);
  struct keeper keeper = {.db = open_twin(SKIPPED_FILE, true)};
  struct writer writers[WRITERS];
  for (int i = 0; i < WRITERS; i++)
    writers[i] = open_writer(&seed, i > 0);
  uint64_t turn = 1;
  for (int i = 0; i < WRITES; i++) {
    if (sqlite3_get_autocommit(writers[turn].plain)) {
      disturb(&keeper, &seed);
      turn = random_below(&seed, WRITERS);
      note("-- writer %d", (int)turn);
      if (random_below(&seed, 20) == 0) {
        close_writer(writers[turn]);
        writers[turn] = open_writer(&seed, turn > 0);
      }
    }
    write_at_random(writers[turn], &seed, keeper.x_needs_refresh);
  }
  write_both(writers[turn], "COMMIT", "COMMIT", false);
  expect_every_row_found(writers[turn ? turn : 1].skipped);
  for (int i = 0; i < WRITERS; i++)
    close_writer(writers[i]);
  if (keeper.x_needs_refresh)
    command(keeper.db, "x", "refresh");
  expect_text(keeper.db, "ok", "SELECT bloom_index_check('x')");
  close_database(keeper.db);
}
