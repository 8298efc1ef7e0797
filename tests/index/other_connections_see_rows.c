/* An index while something else is going on: open reads, other connections, backups, and
 * connections that are restricted. */
#include "support.h"

#define FILTER(key) "bloom_add(bloom_new(50, 1e-6), " key ")"

/* Rows `first` to `last`; each holds its rowid and the key 'all'. */
static void add_rows(sqlite3 *db, int first, int last) {
  run_sql(db,
          "WITH RECURSIVE up(i) AS (SELECT %d UNION ALL SELECT i + 1 FROM up WHERE i < %d) "
          "INSERT INTO x(rowid, filter) SELECT i, " FILTER("i, 'all'") " FROM up",
          first, last);
}

static sqlite3 *new_index(const char *path, int rows) {
  sqlite3 *db = open_database(path);
  run_sql(db, "PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE x USING bloom_index");
  add_rows(db, 1, rows);
  return db;
}

static void expect_row(sqlite3_stmt *read, int rowid) {
  CHECK(sqlite3_step(read) == SQLITE_ROW);
  CHECK(sqlite3_column_int(read, 0) == rowid);
  CHECK(sqlite3_column_int(read, 1) == 1);
}

#define READ_ALL "SELECT rowid, bloom_check(filter, rowid) FROM x('all')"

/* Merges move the rows that are still to come. None is lost, and none is seen that has gone. */
static void writes_during_a_read(void) {
  sqlite3 *db = new_index(":memory:", 100);
  run_sql(db, "BEGIN; SAVEPOINT before");
  add_rows(db, 101, 110);
  sqlite3_stmt *read = prepare(db, READ_ALL);
  for (int rowid = 1; rowid <= 100; rowid += 3) {
    expect_row(read, rowid);
    run_sql(db, "DELETE FROM x WHERE rowid IN (%d, %d)", rowid, rowid + 1);
    run_sql(db, "UPDATE x SET filter = " FILTER("0") " WHERE rowid = %d", rowid + 2);
    add_rows(db, -20 * rowid - 19, -20 * rowid);
  }
  run_sql(db, "ROLLBACK TO before");
  CHECK(sqlite3_step(read) == SQLITE_DONE);
  sqlite3_finalize(read);
  expect_text(db, "ok,100", "SELECT bloom_index_check('x'), count(*) FROM x");
  close_database(db);
}

static void another_connection_writes(void) {
  sqlite3 *reader = new_index("shared.db", 100);
  sqlite3 *writer = open_database("shared.db");
  sqlite3_stmt *read = prepare(reader, READ_ALL);
  expect_row(read, 1);
  add_rows(writer, 101, 500);
  run_sql(writer, "DELETE FROM x WHERE rowid <= 50");
  for (int rowid = 2; rowid <= 100; rowid++)
    expect_row(read, rowid);
  CHECK(sqlite3_step(read) == SQLITE_DONE);
  sqlite3_reset(read);
  expect_row(read, 51);
  sqlite3_finalize(read);

  run_sql(writer, "BEGIN IMMEDIATE");
  CHECK(try_sql(reader, "DELETE FROM x") == SQLITE_BUSY);
  run_sql(writer, "COMMIT");
  add_rows(reader, 501, 600);
  expect_text(writer, "ok,550", "SELECT bloom_index_check('x'), count(*) FROM x");
  close_database(writer);
  close_database(reader);
}

static void backup_and_read_only(void) {
  sqlite3 *db = new_index(":memory:", 100);
  sqlite3 *copy = open_database("copy.db");
  sqlite3_backup *backup = sqlite3_backup_init(copy, "main", db, "main");
  CHECK(sqlite3_backup_step(backup, -1) == SQLITE_DONE);
  CHECK(sqlite3_backup_finish(backup) == SQLITE_OK);
  close_database(copy);
  close_database(db);

  copy = open_database("file:copy.db?mode=ro");
  CHECK(try_sql(copy, "DELETE FROM x") == SQLITE_READONLY);
  expect_text(copy, "ok,77", "SELECT bloom_index_check('x'), rowid FROM x(77)");
  close_database(copy);
}

/* The write fails as on a table, and its transaction goes on. */
static void locked_in_a_shared_cache(void) {
  const char *path = "file:cache.db?cache=shared";
  sqlite3 *writer = new_index(path, 3);
  sqlite3 *reader = open_database(path);
  run_sql(writer, "CREATE TABLE other(n)");
  run_sql(reader, "BEGIN; SELECT count(*) FROM x");
  run_sql(writer, "BEGIN; INSERT INTO other VALUES (1)");
  CHECK(try_sql(writer, "INSERT INTO x(filter) VALUES (NULL)") == SQLITE_LOCKED);
  close_database(reader);
  run_sql(writer, "INSERT INTO x(filter) VALUES (NULL); COMMIT");
  expect_text(writer, "4,1", "SELECT count(*), (SELECT n FROM other) FROM x");
  close_database(writer);
}

static void defensive_mode(void) {
  sqlite3 *db = open_database(":memory:");
  CHECK(sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL) == SQLITE_OK);
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index");
  add_rows(db, 1, 100);
  static const char *const shadows[] = {"state", "rows", "groups", "stripes"};
  for (size_t i = 0; i < COUNT(shadows); i++)
    CHECK(try_sql(db, "DELETE FROM x_%s", shadows[i]) == SQLITE_ERROR);
  run_sql(db, "CREATE TABLE x_notes(note); INSERT INTO x_notes VALUES (1); DROP TABLE x_notes");
  run_sql(db, "DELETE FROM x WHERE rowid > 60; ALTER TABLE x RENAME TO y; VACUUM");
  expect_text(db, "ok,60", "SELECT bloom_index_check('y'), count(*) FROM y");
  run_sql(db, "DROP TABLE y");
  expect_text(db, "0", "SELECT count(*) FROM sqlite_master");
  close_database(db);
}

static int deny_stripe_deletes(void *data, int action, const char *table, const char *column,
                               const char *schema, const char *trigger) {
  (void)data, (void)column, (void)schema, (void)trigger;
  return action == SQLITE_DELETE && strcmp(table, "x_stripes") == 0 ? SQLITE_DENY : SQLITE_OK;
}

/* An error that SQLite would not roll back for must not leave half a merge to be committed. */
static void refused_midway(void) {
  sqlite3 *db = new_index(":memory:", 7);
  sqlite3_set_authorizer(db, deny_stripe_deletes, NULL);
  CHECK(try_sql(db, "BEGIN; INSERT INTO x(filter) VALUES (NULL)") == SQLITE_IOERR);
  CHECK(strstr(sqlite3_errmsg(db), "not authorized") && sqlite3_get_autocommit(db));
  sqlite3_set_authorizer(db, NULL, NULL);

  int limit = sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 1000);
  CHECK(try_sql(db, "INSERT INTO x(filter) VALUES (NULL)") == SQLITE_TOOBIG);
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, limit);
  expect_text(db, "ok,7", "SELECT bloom_index_check('x'), count(*) FROM x");
  close_database(db);
}

int main(void) {
  writes_during_a_read();
  another_connection_writes();
  backup_and_read_only();
  locked_in_a_shared_cache();
  defensive_mode();
  refused_midway();
  return 0;
}
