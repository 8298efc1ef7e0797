/* Damage to any table of a skip table is found by the integrity check. Meanwhile a search is right
 * or SQLITE_CORRUPT_VTAB, before and after writes. 'rebuild' repairs it, and DROP always works. */
#include "common/skip_sample.h"

static sqlite3 *db;
static int damages;

/* flip(blob, i): the BLOB with a bit of byte i changed, counting around its end. */
static void flip(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  int size = sqlite3_value_bytes(argv[0]), at = sqlite3_value_int(argv[1]);
  unsigned char *bytes = sqlite3_malloc(size);
  CHECK(bytes);
  memcpy(bytes, sqlite3_value_blob(argv[0]), (size_t)size);
  bytes[at % size] ^= (unsigned char)(1 << at % 7);
  sqlite3_result_blob(context, bytes, size, sqlite3_free);
}

enum harm {
  NOTICED,   /* by any search that it would mislead */
  UNNOTICED, /* what is left could have been stored, so only the check can tell */
  RESHAPED,  /* another table has taken the name, and a running statement cannot drop it */
};

static void expect_found(const char *damage) {
  char *report = query_text(db, "SELECT bloom_index_check('x')");
  if (strncmp(report, "x is damaged: ", 14) != 0)
    die("after %s\nthe check said: %s", damage, report);
  sqlite3_free(report);
  if (sqlite3_libversion_number() >= 3044000)
    CHECK(query_integer(db, "SELECT count(*) FROM pragma_integrity_check "
                            "WHERE integrity_check LIKE 'bloom_skip: x is damaged%%'") == 1);
}

static void expect_right_or_corrupt(const char *damage) {
  int rc = compare_with_base(db, "x", damage);
  if (rc != SQLITE_OK && rc != SQLITE_CORRUPT_VTAB)
    die("after %s\na search gave %d", damage, rc);
}

/* A write must not cover the damage up. One that fails may roll the damage back with it. */
static void write_over(const char *damage) {
  static const char *const writes[] = {
      APPEND_TO_SKIP_SAMPLE(3),
      "UPDATE t SET k = 'changed' WHERE id IN (2, 4, 118, 120)",
      "INSERT INTO x(bloom_command) VALUES ('refresh')",
  };
  for (size_t i = 0; i < COUNT(writes) && !sqlite3_get_autocommit(db); i++) {
    int rc = try_sql(db, "%s", writes[i]);
    const char *message = sqlite3_errmsg(db);
    if (rc != SQLITE_OK && !strstr(message, "x is damaged") && !strstr(damage, "DROP TABLE"))
      die("after %s\n%s gave %d: %s", damage, writes[i], rc, message);
  }
  expect_right_or_corrupt(damage);
}

static void expect_dropped(const char *damage) {
  if (try_sql(db, "DROP TABLE x") != SQLITE_OK)
    die("after %s\nDROP said: %s", damage, sqlite3_errmsg(db));
  char *left = query_text(db, "SELECT name FROM sqlite_master WHERE name LIKE 'x%%'");
  if (*left)
    die("after %s\nDROP left %s", damage, left);
  sqlite3_free(left);
}

static void expect_repaired(const char *damage) {
  if (try_sql(db, "INSERT INTO x(bloom_command) VALUES ('rebuild')") != SQLITE_OK)
    die("after %s\n'rebuild' said: %s", damage, sqlite3_errmsg(db));
  expect_valid_skip_table(db, damage);
}

static void after_damage(const char *damage, void (*step)(const char *)) {
  run_sql(db, "BEGIN; %s", damage);
  step(damage);
  run_sql(db, "%s", sqlite3_get_autocommit(db) ? "" : "ROLLBACK");
}

static void expect_noticed(const char *damage) {
  expect_found(damage);
  expect_right_or_corrupt(damage);
  write_over(damage);
}

static void try_damage(enum harm harm, char *sql) {
  after_damage(sql, harm == UNNOTICED ? expect_found : expect_noticed);
  if (harm != RESHAPED)
    after_damage(sql, expect_repaired);
  after_damage(sql, expect_dropped);
  sqlite3_free(sql);
  damages++;
}

#define DAMAGE(harm, ...) try_damage(harm, sqlite3_mprintf(__VA_ARGS__))

static void damage_value(const char *table, int64_t row, const char *column, bool is_blob) {
  static const char *const integers[] = {"%s + 1", "%s - 1000", "NULL", "%s || 'x'",
                                         "9223372036854775807"};
  static const char *const blobs[] = {
      "NULL",        "CAST(%s AS TEXT)", "substr(%s, 2)",           "zeroblob(length(%s))",
      "flip(%s, 0)", "flip(%s, 17)",     "flip(%s, length(%s) - 1)"};
  for (size_t i = 0; i < (is_blob ? COUNT(blobs) : COUNT(integers)); i++) {
    bool is_higher = i == 0 || i == COUNT(integers) - 1;
    if (strcmp(column, "version") == 0 && is_higher)
      continue; /* a newer format */
    if (strcmp(column, "start") == 0 && i == 1)
      continue; /* a longer tail */
    DAMAGE(NOTICED, "UPDATE x_%s SET %s = %z WHERE rowid = %lld", table, column,
           sqlite3_mprintf(is_blob ? blobs[i] : integers[i], column, column), row);
  }
}

static void damage_row(const char *table, int64_t row) {
  DAMAGE(NOTICED, "DELETE FROM x_%s WHERE rowid = %lld", table, row);
  if (strcmp(table, "tail") != 0)
    DAMAGE(NOTICED, "UPDATE x_%s SET rowid = rowid + (1 << 50) WHERE rowid = %lld", table, row);
  /* A statement that is still running would keep tables from being dropped. */
  char *columns = query_text(db, "SELECT name FROM pragma_table_info('x_%q') WHERE NOT pk", table);
  for (char *column = strtok(columns, ","); column; column = strtok(NULL, ","))
    damage_value(table, row, column,
                 strcmp(column, "data") == 0 || strcmp(column, "directory") == 0);
  sqlite3_free(columns);
}

static void damage_table(const char *table) {
  int64_t first = query_integer(db, "SELECT min(rowid) FROM x_%s", table);
  int64_t last = query_integer(db, "SELECT max(rowid) FROM x_%s", table);
  damage_row(table, first);
  if (last != first)
    damage_row(table, last);
  if (strcmp(table, "state") != 0) /* where other rows are never read */
    DAMAGE(NOTICED, "INSERT INTO x_%s SELECT 1 << 50, %z FROM x_%s LIMIT 1", table,
           query_text(db, "SELECT name FROM pragma_table_info('x_%q') WHERE NOT pk", table), table);
  DAMAGE(NOTICED, "DELETE FROM x_%s", table);
}

static void replace_table(const char *table) {
  DAMAGE(NOTICED, "DROP TABLE x_%s", table);
  DAMAGE(RESHAPED, "DROP TABLE x_%s; CREATE TABLE x_%s(other)", table, table);
}

static char *copy_store(const char *from, const char *to) {
  static const char *const tables[] = {"state", "rows", "groups", "stripes"};
  char *sql = NULL;
  for (size_t i = 0; i < COUNT(tables); i++)
    sql = sqlite3_mprintf("%z DELETE FROM %s%s; INSERT INTO %s%s SELECT * FROM %s%s;", sql, to,
                          tables[i], to, tables[i], from, tables[i]);
  return sql;
}

/* A bloom_index has the same tables as a store, so it can change one and leave it valid. */
static void forge_store(const char *store) {
  static const struct {
    enum harm harm;
    const char *sql;
  } forgeries[] = {
      {NOTICED, "DELETE FROM forge"},
      {NOTICED, "DELETE FROM forge WHERE rowid = 8"},
      {NOTICED, "DELETE FROM forge WHERE rowid = 64"},
      {NOTICED, "DELETE FROM forge WHERE rowid = 120"},
      {NOTICED, "UPDATE forge SET rowid = 63 WHERE rowid = 64"},
      {NOTICED, "INSERT INTO forge(rowid, filter) SELECT 61, filter FROM forge WHERE rowid = 64"},
      {NOTICED, "INSERT INTO forge(rowid, filter) SELECT 124, filter FROM forge WHERE rowid = 120"},
      {UNNOTICED, "UPDATE forge SET filter = NULL WHERE rowid = 64"},
      {UNNOTICED, "UPDATE forge SET filter = bloom_new(9, 0.01) WHERE rowid = 64"},
      {UNNOTICED,
       "UPDATE forge SET filter = (SELECT filter FROM forge WHERE rowid = 8) WHERE rowid = 64"},
  };
  for (size_t i = 0; i < COUNT(forgeries); i++)
    DAMAGE(forgeries[i].harm, "%z %s; %z", copy_store(store, "forge_"), forgeries[i].sql,
           copy_store("forge_", store));
}

static void write_unseen(void) {
  static const char *const writes[] = {
      "UPDATE t SET k = 'unseen' WHERE id = 50",
      "UPDATE t SET k = NULL WHERE id = 2 OR id = 44",
      "UPDATE t SET name = 'Unseen' WHERE id = 2",
      "UPDATE t SET message = message || ', and more' WHERE id = 120",
      "INSERT INTO t(id, k) VALUES (51, 'in a zone')",
      "INSERT INTO t(id, k) VALUES (57, 'between zones')",
      "INSERT INTO t(id, k) VALUES (-5, 'before all')",
  };
  sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  for (size_t i = 0; i < COUNT(writes); i++)
    DAMAGE(UNNOTICED, "%s", writes[i]);
  sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 1, NULL);
  DAMAGE(NOTICED, "DELETE FROM x_waiting");
  DAMAGE(UNNOTICED, "UPDATE x_waiting SET id = id + 2");
}

static void expect_scanning(const char *damage) {
  expect_text(db, "1", "SELECT bloom_index_check('x') LIKE 'x scans until%%'");
  try_sql(db, "UPDATE t SET k = 'changed' WHERE id = 50"); /* may name what is gone */
  CHECK(compare_with_base(db, "x", damage) == SQLITE_OK);
  expect_repaired(damage);
}

/* Each index, view and trigger that was created with x. */
static void drop_other_objects(void) {
  char *drops = query_text(db, "SELECT 'DROP ' || type || ' ' || name FROM sqlite_master "
                               "WHERE type <> 'table'");
  for (char *drop = strtok(drops, ","); drop; drop = strtok(NULL, ","), damages++) {
    after_damage(drop, expect_scanning);
    after_damage(drop, expect_dropped);
  }
  sqlite3_free(drops);
}

static void expect_refused(const char *damage) {
  static const char *const uses[] = {"SELECT * FROM x('came') WHERE k = 'late'",
                                     "SELECT bloom_index_check('x')",
                                     "INSERT INTO x(bloom_command) VALUES ('refresh')",
                                     "INSERT INTO x(bloom_command) VALUES ('rebuild')"};
  for (size_t i = 0; i < COUNT(uses); i++) {
    if (try_sql(db, "%s", uses[i]) != SQLITE_ERROR || !strstr(sqlite3_errmsg(db), "a newer bloom"))
      die("after %s\n%s said: %s", damage, uses[i], sqlite3_errmsg(db));
  }
  expect_dropped(damage);
}

int main(void) {
  static const char *const tables[] = {"state",    "zones",      "tail",       "keystate",
                                       "keyrows",  "keygroups",  "keystripes", "textstate",
                                       "textrows", "textgroups", "textstripes"};
  db = open_skip_sample("UTF-8", "auto");
  sqlite3_extended_result_codes(db, 1);
  sqlite3_create_function(db, "flip", 2, SQLITE_UTF8, NULL, flip, NULL, NULL);
  run_sql(db, "CREATE VIRTUAL TABLE forge USING bloom_index");
  expect_valid_skip_table(db, "nothing");

  for (size_t i = 0; i < COUNT(tables); i++) {
    damage_table(tables[i]);
    replace_table(tables[i]);
  }
  replace_table("waiting");
  forge_store("x_key");
  forge_store("x_text");
  write_unseen();
  drop_other_objects();
  CHECK(damages > 200);
  after_damage("UPDATE x_state SET version = version + 1", expect_refused);

  expect_valid_skip_table(db, "all was undone");
  close_database(db);
  return 0;
}
