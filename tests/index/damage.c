/* Damage to any part of the shadow tables is found by the integrity check. Meanwhile a search is
 * either right or SQLITE_CORRUPT_VTAB, and so is a write. */
#include "support.h"

static sqlite3 *db;
static int damages;

/* flip(blob, i): the BLOB with a bit of byte i changed, counting around its end. */
static void flip(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  static unsigned char bytes[1 << 16];
  int size = sqlite3_value_bytes(argv[0]);
  int at = sqlite3_value_int(argv[1]);
  memcpy(bytes, sqlite3_value_blob(argv[0]), (size_t)size);
  bytes[at % size] ^= (unsigned char)(1 << at % 7);
  sqlite3_result_blob(context, bytes, size, SQLITE_TRANSIENT);
}

static const char *const searches[] = {
    "SELECT sum(rowid) FROM x('all')",
    "SELECT sum(rowid) FROM x(70)",
    "SELECT sum(rowid) FROM (SELECT rowid FROM x ORDER BY rowid DESC LIMIT 100)",
    "SELECT max(rowid) FROM x",
    "SELECT min(rowid) FROM x",
    "SELECT count(*) FROM x('all') WHERE rowid IN (1, 5, 77)",
    "SELECT sum(filter = bloom_add(bloom_new(rowid * 3, 0.01), rowid, 'all')) FROM x",
};
static int64_t answers[COUNT(searches)];

static void expect_right_or_corrupt(const char *damage, size_t i) {
  sqlite3_stmt *search = prepare(db, "%s", searches[i]);
  int rc = sqlite3_step(search);
  if (rc == SQLITE_ROW ? sqlite3_column_int64(search, 0) != answers[i] : rc != SQLITE_CORRUPT_VTAB)
    die("after %s\n%s gave %d: %s", damage, searches[i], rc, sqlite3_errmsg(db));
  sqlite3_finalize(search);
}

static void try_damage(char *sql) {
  run_sql(db, "BEGIN; %s", sql);
  char *report = query_text(db, "SELECT bloom_index_check('x')");
  if (strncmp(report, "x is damaged: ", 14) != 0)
    die("after %s\nthe check said: %s", sql, report);
  sqlite3_free(report);
  if (sqlite3_libversion_number() >= 3044000)
    CHECK(query_integer(db, "SELECT count(*) FROM pragma_integrity_check "
                            "WHERE integrity_check LIKE 'bloom_index: x is damaged%%'") == 1);
  for (size_t i = 0; i < COUNT(searches); i++)
    expect_right_or_corrupt(sql, i);

  int rc = try_sql(db, "INSERT INTO x(filter) VALUES (NULL), (NULL), (NULL), (NULL), (NULL);"
                       "DELETE FROM x WHERE rowid < 20 OR rowid = 70");
  /* A missing table shows only once a write is under way, which forces a rollback. */
  if (rc != SQLITE_OK && rc != SQLITE_CORRUPT_VTAB && !(rc == SQLITE_IOERR && strstr(sql, "TABLE")))
    die("after %s\nwriting gave %d: %s", sql, rc, sqlite3_errmsg(db));
  run_sql(db, "%s", sqlite3_get_autocommit(db) ? "" : "ROLLBACK");
  sqlite3_free(sql);
  damages++;
}

#define DAMAGE(...) try_damage(sqlite3_mprintf(__VA_ARGS__))

static void damage_column(const char *table, const char *row, const char *column, bool is_blob) {
  static const char *const integers[] = {"%s + 1",    "%s - 1000", "0 * %s - 1",         "NULL",
                                         "%s || 'x'", "%s + 0.5",  "9223372036854775807"};
  static const char *const blobs[] = {"NULL",
                                      "x''",
                                      "CAST(%s AS TEXT)",
                                      "substr(%s, 2)",
                                      "7",
                                      "zeroblob(length(%s))",
                                      "zeroblob(100000)"};
  for (size_t i = 0; i < COUNT(integers); i++) {
    if (strcmp(column, "version") == 0 && (i == 0 || i == COUNT(integers) - 1))
      continue; /* a newer format, which is not damage */
    DAMAGE("UPDATE x_%s SET %s = %z WHERE id = %s", table, column,
           sqlite3_mprintf(is_blob ? blobs[i] : integers[i], column), row);
  }
  for (int at = 0; is_blob && at < 4200; at += at < 120 ? 3 : 211)
    DAMAGE("UPDATE x_%s SET %s = flip(%s, %d) WHERE id = %s", table, column, column, at, row);
}

static void damage_table(const char *table, const char *const *columns) {
  for (int end = 0; end < 2; end++) {
    char *row = sqlite3_mprintf("(SELECT %s(id) FROM x_%s)", end ? "max" : "min", table);
    DAMAGE("DELETE FROM x_%s WHERE id = %s", table, row);
    DAMAGE("UPDATE x_%s SET id = id + (1 << 50) WHERE id = %s", table, row);
    DAMAGE("CREATE TEMP TABLE extra AS SELECT * FROM x_%s WHERE id = %s;"
           "INSERT INTO x_%s SELECT * FROM (SELECT NULL, %s FROM extra)",
           table, row, table, columns[0]);
    for (const char *const *column = columns + 1; *column; column++)
      damage_column(table, row, *column, !strcmp(*column, "data") || !strcmp(*column, "directory"));
    sqlite3_free(row);
  }
  DAMAGE("DELETE FROM x_%s", table);
  DAMAGE("DROP TABLE x_%s", table);
  DAMAGE("DROP TABLE x_%s; CREATE TABLE x_%s(other)", table, table);
}

/* Lookups and the first rows in order go by x_rows. Rows 1 to 768 fill two groups, and each of the
 * last three has an open one. */
static void lose_listed_rows(void) {
  static const char *const cases[][2] = {
      {"id = 771", "SELECT max(rowid) FROM y"},
      {"id = 1", "SELECT min(rowid) FROM y"},
      {"id > 500", "SELECT max(rowid) FROM y WHERE rowid < 700"},
      {"id = 770", "SELECT sum(rowid) FROM (SELECT rowid FROM y ORDER BY rowid DESC LIMIT 2)"},
      {"id = 384", "SELECT 1 FROM y('any') WHERE rowid = 384"},
      {"id = 385", "SELECT 1 FROM y WHERE rowid = 385"},
      {"1", "SELECT 1 FROM y WHERE rowid = 9"},
  };
  run_sql(db, "CREATE VIRTUAL TABLE y USING bloom_index;"
              "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 771) "
              "INSERT INTO y(rowid) SELECT i FROM up");
  for (size_t i = 0; i < COUNT(cases); i++) {
    run_sql(db, "%s; BEGIN; DELETE FROM y_rows WHERE %s", cases[i][1], cases[i][0]);
    if (try_sql(db, "%s", cases[i][1]) != SQLITE_CORRUPT_VTAB)
      die("without %s\n%s gave no error", cases[i][0], cases[i][1]);
    run_sql(db, "ROLLBACK");
  }
  run_sql(db, "DROP TABLE y");
}

int main(void) {
  db = open_database(":memory:");
  sqlite3_extended_result_codes(db, 1);
  sqlite3_create_function(db, "flip", 2, SQLITE_UTF8, NULL, flip, NULL, NULL);
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index;"
              "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 77) "
              "INSERT INTO x(rowid, filter) "
              "SELECT i, bloom_add(bloom_new(i * 3, 0.01), i, 'all') FROM up;"
              "DELETE FROM x WHERE rowid = 5");
  for (size_t i = 0; i < COUNT(searches); i++)
    answers[i] = query_integer(db, "%s", searches[i]);

  /* Each list is all of the columns together, then each alone. */
  damage_table("state", (const char *[]){"version, data", "version", "data", NULL});
  damage_table("rows", (const char *[]){"group_id", "group_id", NULL});
  damage_table("stripes", (const char *[]){"data", "data", NULL});
  damage_table("groups",
               (const char *[]){"first_row, last_row, stripes, checksum, directory", "first_row",
                                "last_row", "stripes", "checksum", "directory", NULL});
  DAMAGE("UPDATE x_stripes SET data = (SELECT data FROM x_stripes s WHERE s.id = x_stripes.id + 1) "
         "WHERE id = (SELECT min(id) FROM x_stripes)");
  DAMAGE("DROP TABLE x_state; CREATE VIEW x_state AS SELECT rowid AS id, 1 AS version, "
         "filter AS data FROM x");
  CHECK(damages > 500);
  lose_listed_rows();

  expect_text(db, "ok", "SELECT bloom_index_check('x')");
  run_sql(db, "DROP TABLE x_state; DROP TABLE x");
  expect_text(db, "0", "SELECT count(*) FROM sqlite_master");
  close_database(db);
  return 0;
}
