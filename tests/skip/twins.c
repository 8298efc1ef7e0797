/* A write to a base table does what it would do with no skip table. The same seeded writes go to
 * twin databases, one of which has skip tables, from connections with and without bloom. They must
 * give the same rows, errors, changes() and last_insert_rowid().
 *
 * `twins FIRST COUNT` tries other seeds. */
#include "twins/twins.h"

enum { WRITES = 150, SEEDS = 40, WRITERS = 3 };

/* A connection to each database. The plain one never has bloom. */
struct writer {
  sqlite3 *plain, *skipped;
};

static int current_seed;

static void name_failed_seed(void) {
  if (current_seed)
    fprintf(stderr, "with seed %d\n", current_seed);
}

static void configure(sqlite3 *db, uint64_t settings) {
  run_sql(db,
          "PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = %d; PRAGMA recursive_triggers = %d;"
          "PRAGMA trusted_schema = %d",
          (settings & 3) > 0, (settings & 4) > 0, (settings & 8) > 0);
  CHECK(sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, (settings & 16) > 0, NULL) == SQLITE_OK);
}

/* The limits come first, so that the schema is read under them. */
static struct writer open_writer(uint64_t *seed, bool has_bloom) {
  struct writer writer;
  CHECK(sqlite3_open("plain.db", &writer.plain) == SQLITE_OK);
  if (has_bloom)
    writer.skipped = open_database("skipped.db");
  else
    CHECK(sqlite3_open("skipped.db", &writer.skipped) == SQLITE_OK);
  uint64_t settings = random_below(seed, 64);
  if (settings & 32) {
    set_recommended_limits(writer.plain);
    set_recommended_limits(writer.skipped);
  }
  configure(without_syncs(writer.plain), settings);
  configure(without_syncs(writer.skipped), settings);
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

/* All that a program can see of a write. */
static char *outcome_of(sqlite3 *db, const char *sql) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_exec(db, sql, append_row, text, NULL);
  int error = sqlite3_extended_errcode(db);
  /* With any trigger on the table, a foreign key is checked only after the rowid has been set. */
  if (error == SQLITE_CONSTRAINT_FOREIGNKEY)
    sqlite3_set_last_insert_rowid(db, 0);
  sqlite3_str_appendf(text, "%s (%d), changes %d, last rowid %lld, autocommit %d\n",
                      sqlite3_errmsg(db), error, sqlite3_changes(db), sqlite3_last_insert_rowid(db),
                      sqlite3_get_autocommit(db));
  /* After a wrong type, a statement that calls no function may keep the rows that it had written.
   */
  if (error == SQLITE_MISMATCH || error == SQLITE_CONSTRAINT_DATATYPE)
    try_sql(db, "ROLLBACK");
  const char *all_rows = "SELECT rowid, typeof(k), * FROM t ORDER BY 1; SELECT * FROM parents;"
                         "SELECT * FROM children; SELECT * FROM log";
  if (sqlite3_exec(db, all_rows, append_row, text, NULL) != SQLITE_OK)
    die("reading after %s: %s", sql, sqlite3_errmsg(db));
  return sqlite3_str_finish(text);
}

static void write_both(struct writer writer, const char *sql) {
  char *expected = outcome_of(writer.plain, sql), *actual = outcome_of(writer.skipped, sql);
  size_t same = 0;
  while (expected[same] && expected[same] == actual[same])
    same++;
  size_t from = same > 100 ? same - 100 : 0;
  if (expected[same] != actual[same])
    die("%s\nexpected: %.200s\n     got: %.200s", sql, expected + from, actual + from);
  sqlite3_free(expected);
  sqlite3_free(actual);
}

static void expect_every_row_found(sqlite3 *db) {
  expect_text(db, "",
              "SELECT rowid FROM t WHERE rowid NOT IN (SELECT rowid FROM x WHERE k IS t.k)");
}

static void run_and_free(sqlite3 *db, char *sql) {
  run_sql(db, "%s", sql);
  sqlite3_free(sql);
}

static void create_twins(uint64_t *seed) {
  remove("plain.db");
  remove("skipped.db");
  sqlite3 *plain = open_without_bloom("plain.db"),
          *skipped = without_syncs(open_database("skipped.db"));
  char *schema = random_schema(seed);
  run_sql(plain, "BEGIN; %s COMMIT", schema);
  run_sql(skipped, "BEGIN; %s", schema);
  sqlite3_free(schema);
  if (random_below(seed, 2))
    set_recommended_limits(skipped);
  run_and_free(skipped, random_skip_table(seed, "x"));
  run_and_free(skipped, random_skip_table(seed, "y"));
  run_sql(skipped, "COMMIT");
  close_database(plain);
  close_database(skipped);
}

/* After a change of schema, a statement's first try clears changes(). So the twin gets one too. */
static void rebuild_y(sqlite3 *keeper) {
  command(keeper, "y", "rebuild");
  sqlite3 *plain = open_without_bloom("plain.db");
  run_sql(plain, "CREATE TABLE brief(a); DROP TABLE brief");
  close_database(plain);
}

/* y is the one that gets damaged, so that x must stay intact throughout. */
static void disturb(sqlite3 *keeper, uint64_t *seed) {
  static const char *const tables[] = {"boundary", "waiting", "state", "zones", "keyblocks"};
  uint64_t choice = random_below(seed, 30);
  if (choice == 0)
    run_sql(keeper, "DELETE FROM y_%s", PICK(seed, tables));
  else if (choice == 1)
    rebuild_y(keeper);
  else if (choice == 2)
    command(keeper, "x", "refresh");
  else if (choice == 3)
    expect_every_row_found(keeper);
}

static void try_seed(uint64_t seed) {
  create_twins(&seed);
  sqlite3 *keeper = without_syncs(open_database("skipped.db"));
  struct writer writers[WRITERS];
  for (int i = 0; i < WRITERS; i++)
    writers[i] = open_writer(&seed, i > 0);
  uint64_t turn = 1;
  for (int i = 0; i < WRITES; i++) {
    if (sqlite3_get_autocommit(writers[turn].plain)) {
      disturb(keeper, &seed);
      turn = random_below(&seed, WRITERS);
      if (random_below(&seed, 20) == 0) {
        close_writer(writers[turn]);
        writers[turn] = open_writer(&seed, turn > 0);
      }
    }
    char *sql = random_write(&seed);
    write_both(writers[turn], sql);
    sqlite3_free(sql);
  }
  write_both(writers[turn], "COMMIT");
  expect_every_row_found(writers[turn ? turn : 1].skipped);
  for (int i = 0; i < WRITERS; i++)
    close_writer(writers[i]);
  expect_text(keeper, "ok", "SELECT bloom_index_check('x')");
  close_database(keeper);
}

int main(int argc, char **argv) {
  int first = argc > 2 ? (int)strtol(argv[1], NULL, 10) : 1;
  int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : SEEDS;
  CHECK(atexit(name_failed_seed) == 0);
  for (current_seed = first; current_seed < first + count; current_seed++)
    try_seed((uint64_t)current_seed);
  current_seed = 0;
  return 0;
}
