/* Damage to any table of a skip table is found by the integrity check. Meanwhile a search is right
 * or SQLITE_CORRUPT_VTAB, and the base table can be written. 'rebuild' repairs it, and so does
 * 'refresh' once the damage has been met. DROP always works. */
#include "common/seal_skip.h"
#include "common/skip_sample.h"
#include "faults/sweep.h"
#include "up_to.h"

static sqlite3 *sample, *db;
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
  HARMLESS,  /* no row depends on it, so the check need not report it */
  NOTICED,   /* by any search that it would mislead */
  UNNOTICED, /* what is left could have been stored, so only the check can tell */
};

static void expect_done(const char *damage, const char *sql) {
  if (try_sql(db, "%s", sql) != SQLITE_OK)
    die("after %s\n%s said: %s", damage, sql, sqlite3_errmsg(db));
}

static void expect_right_or_corrupt(const char *damage) {
  int rc = compare_with_base(db, "x", damage);
  if (rc != SQLITE_OK && rc != SQLITE_CORRUPT_VTAB)
    die("after %s\na search gave %d", damage, rc);
}

static void expect_refreshed(const char *damage) {
  expect_done(damage, SKIP_COMMAND("refresh"));
  expect_valid_skip_table(db, damage);
}

static void expect_found(const char *damage) {
  char *report = query_text(db, "SELECT bloom_index_check('x')");
  if (strncmp(report, "x is damaged: ", 14) != 0 && strncmp(report, "x scans until", 13) != 0)
    die("after %s\nthe check said: %s", damage, report);
  sqlite3_free(report);
  if (sqlite3_libversion_number() >= 3044000 &&
      query_integer(db, "SELECT count(*) FROM pragma_integrity_check "
                        "WHERE integrity_check LIKE 'bloom_skip: x %%'") != 1)
    die("after %s\nPRAGMA integrity_check found nothing", damage);
  expect_refreshed(damage);
}

/* Upkeep must not fail the write, end its transaction, or cover the damage up. Like any trigger,
 * ours need the tables that they name. */
static void write_over(const char *damage) {
  if (strstr(damage, "DROP TABLE x_boundary") || strstr(damage, "DROP TABLE x_waiting"))
    return;
  int64_t rows = query_integer(db, "SELECT count(*) FROM t");
  expect_done(damage, "BEGIN; UPDATE t SET k = 'changed' WHERE id IN (2, 4, 118, 120)");
  expect_done(damage, APPEND_TO_SKIP_SAMPLE(33));
  CHECK(sqlite3_changes(db) == 33);
  expect_done(damage, "UPDATE t SET k = 'new' WHERE id = 50; COMMIT");
  CHECK(query_integer(db, "SELECT count(*) FROM t") == rows + 33);
  expect_right_or_corrupt(damage);
}

/* A 'refresh' that does not come across the damage may leave it. */
static void expect_noticed(const char *damage) {
  expect_right_or_corrupt(damage);
  write_over(damage);
  expect_done(damage, SKIP_COMMAND("refresh"));
  expect_right_or_corrupt(damage);
}

static void expect_dropped(const char *damage) {
  expect_done(damage, "DROP TABLE x");
  char *left = query_text(db, "SELECT name FROM sqlite_master WHERE name LIKE 'x%%' AND "
                              "sql NOT LIKE '%%(other)'");
  if (*left)
    die("after %s\nDROP left %s", damage, left);
  sqlite3_free(left);
}

static void expect_rebuilt(const char *damage) {
  expect_done(damage, SKIP_COMMAND("rebuild"));
  expect_valid_skip_table(db, damage);
}

static bool are_triggers_on = true;

/* A warm connection has used x before the damage, and may hold parts of it in memory. */
static void after_damage(const char *damage, bool is_warm, void (*step)(const char *)) {
  db = copy_database(sample, ":memory:");
  sqlite3_extended_result_codes(db, 1);
  sqlite3_create_function(db, "flip", 2, SQLITE_UTF8, NULL, flip, NULL, NULL);
  if (is_warm)
    run_sql(db, "SELECT id FROM x('{\"k\": [\"late\"]}', 'came') WHERE k = 'late'");
  sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, are_triggers_on, NULL);
  run_sql(db, "%s", damage);
  sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 1, NULL);
  step(damage);
  close_database(db);
}

static void try_damage(enum harm harm, char *sql) {
  bool is_warm = damages++ % 2;
  if (harm != UNNOTICED) {
    after_damage(sql, is_warm, expect_noticed);
    after_damage(sql, !is_warm, write_over);
  }
  if (harm != HARMLESS)
    after_damage(sql, !is_warm, expect_found);
  after_damage(sql, is_warm, expect_rebuilt);
  after_damage(sql, is_warm, expect_dropped);
  sqlite3_free(sql);
}

#define DAMAGE(harm, ...) try_damage(harm, sqlite3_mprintf(__VA_ARGS__))

static void damage_value(enum harm harm, const char *table, int64_t row, const char *column) {
  static const char *const integers[] = {"%s + 1", "%s - 1000", "NULL", "%s || 'x'",
                                         "9223372036854775807"};
  static const char *const blobs[] = {
      "NULL",        "CAST(%s AS TEXT)", "substr(%s, 2)",           "zeroblob(length(%s))",
      "flip(%s, 0)", "flip(%s, 17)",     "flip(%s, length(%s) - 1)"};
  bool is_blob = strcmp(column, "data") == 0 || strcmp(column, "directory") == 0;
  for (size_t i = 0; i < (is_blob ? COUNT(blobs) : COUNT(integers)); i++) {
    bool is_higher = i == 0 || i == COUNT(integers) - 1;
    if (strcmp(column, "version") == 0 && is_higher)
      continue; /* a newer format */
    /* The token only names a budget, and fault 1 is one that a write can record. */
    /* Only the first two rows of the state have their version read. */
    bool is_harmless = (strcmp(column, "version") == 0 && row >= LATE_LIST_ROW) ||
                       strcmp(column, "bloom_token") == 0 ||
                       (strcmp(column, "bloom_fault") == 0 && i == 0);
    DAMAGE(is_harmless ? HARMLESS : harm, "UPDATE x_%s SET %s = %z WHERE rowid = %lld", table,
           column, sqlite3_mprintf(is_blob ? blobs[i] : integers[i], column, column), row);
  }
}

static char *columns_of(const char *table) {
  return query_text(sample, "SELECT name FROM pragma_table_info('x_%q') WHERE NOT pk", table);
}

static void damage_row(enum harm harm, const char *table, int64_t row) {
  DAMAGE(harm, "DELETE FROM x_%s WHERE rowid = %lld", table, row);
  DAMAGE(strcmp(table, "boundary") == 0 ? HARMLESS : harm,
         "UPDATE x_%s SET rowid = rowid + (1 << 50) WHERE rowid = %lld", table, row);
  char *columns = columns_of(table);
  for (char *column = strtok(columns, ","); column; column = strtok(NULL, ","))
    damage_value(harm, table, row, column);
  sqlite3_free(columns);
}

/* The state's second row has names, which matter only while the base table is gone. The rows after
 * it hold the text of late rows. */
static void damage_table(const char *table) {
  bool is_state = strcmp(table, "state") == 0;
  enum harm of_later_rows = is_state ? HARMLESS : NOTICED;
  int64_t first = query_integer(sample, "SELECT min(rowid) FROM x_%s", table);
  int64_t last = query_integer(sample, "SELECT max(rowid) FROM x_%s", table);
  damage_row(NOTICED, table, first);
  CHECK(!is_state || last >= FIRST_LATE_BATCH);
  for (int64_t row = 2; is_state && row < last; row++)
    damage_row(row == 2 ? HARMLESS : NOTICED, table, row);
  if (last != first)
    damage_row(NOTICED, table, last);
  DAMAGE(of_later_rows, "INSERT INTO x_%s(rowid, %z) SELECT 1 << 50, %z FROM x_%s LIMIT 1", table,
         columns_of(table), columns_of(table), table);
  DAMAGE(NOTICED, "DELETE FROM x_%s", table);
}

/* A table of the user's has taken the name, and must be left alone. */
static void expect_name_taken(const char *damage) {
  expect_right_or_corrupt(damage);
  write_over(damage);
  if (try_sql(db, SKIP_COMMAND("rebuild")) == SQLITE_OK ||
      !strstr(sqlite3_errmsg(db), "which another table has"))
    die("after %s\n'rebuild' said: %s", damage, sqlite3_errmsg(db));
  run_sql(db, "DROP TABLE %z",
          query_text(db, "SELECT name FROM sqlite_master WHERE sql LIKE '%%(other)'"));
  expect_refreshed(damage);
}

static void replace_table(const char *table) {
  DAMAGE(NOTICED, "DROP TABLE x_%s", table);
  char *sql = sqlite3_mprintf("DROP TABLE x_%s; CREATE TABLE x_%s(other)", table, table);
  after_damage(sql, true, expect_name_taken);
  after_damage(sql, false, expect_dropped);
  sqlite3_free(sql);
}

/* For each role of segment and kind of block: a block in the middle is lost, changed or in
 * another's place, or all are lost. */
static void damage_segments(const char *blocks, int roles) {
  add_skip_sealing_functions(sample);
  sqlite3_stmt *kinds =
      prepare(sample,
              "SELECT role, low, high, (SELECT min(id) FROM %s WHERE id >= low + (high - low) / 8)"
              " FROM (SELECT role_of((SELECT data FROM %s WHERE id = 0), id) AS role,"
              " min(id) AS low, max(id) AS high FROM %s WHERE id > 0 GROUP BY id >> %d)"
              " WHERE %d >> role & 1 GROUP BY role, low >> %d & 1 HAVING max(high - low) NOTNULL",
              blocks, blocks, blocks, BLOCK_KEY_BITS, roles, BLOCK_KEY_BITS);
  int roles_seen = 0;
  while (sqlite3_step(kinds) == SQLITE_ROW) {
    int role = sqlite3_column_int(kinds, 0);
    enum harm harm = role == ROLE_GARBAGE ? HARMLESS : NOTICED;
    int64_t middle = sqlite3_column_int64(kinds, 3);
    DAMAGE(harm, "DELETE FROM %s WHERE id = %lld", blocks, middle);
    DAMAGE(harm, "UPDATE %s SET data = flip(data, 40) WHERE id = %lld", blocks, middle);
    DAMAGE(harm,
           "UPDATE %s SET data = (SELECT data FROM %s WHERE id < %lld"
           " ORDER BY id DESC) WHERE id = %lld",
           blocks, blocks, middle, middle);
    DAMAGE(harm, "DELETE FROM %s WHERE id BETWEEN %lld AND %lld", blocks,
           sqlite3_column_int64(kinds, 1), sqlite3_column_int64(kinds, 2));
    roles_seen |= 1 << role;
  }
  CHECK(sqlite3_finalize(kinds) == SQLITE_OK && roles_seen == roles);
}

/* One table is put back as it was before some writes, as by a partial restore. */
static void restore_old_table(const char *table) {
  DAMAGE(NOTICED,
         "CREATE TEMP TABLE old AS SELECT * FROM x_%s; UPDATE t SET k = 'new', message = 'New' "
         "WHERE id < 40; %s; %s; DELETE FROM x_%s; INSERT INTO x_%s SELECT * FROM old",
         table, APPEND_TO_SKIP_SAMPLE(40), SKIP_COMMAND("refresh"), table, table);
}

static char *copy_store(const char *from, const char *to) {
  static const char *const tables[] = {"state", "rows", "groups", "stripes"};
  char *sql = NULL;
  for (size_t i = 0; i < COUNT(tables); i++)
    sql = sqlite3_mprintf("%z DELETE FROM %s%s; INSERT INTO %s%s SELECT * FROM %s%s;", sql, to,
                          tables[i], to, tables[i], from, tables[i]);
  return sql;
}

/* A bloom_index has the same tables as the store of texts, so it can change that and leave it
 * valid. */
static void forge_text_store(void) {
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
    DAMAGE(forgeries[i].harm, "CREATE VIRTUAL TABLE forge USING bloom_index; %z %s; %z",
           copy_store("x_text", "forge_"), forgeries[i].sql, copy_store("forge_", "x_text"));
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
      "DELETE FROM x_waiting",
  };
  are_triggers_on = false;
  for (size_t i = 0; i < COUNT(writes); i++)
    DAMAGE(UNNOTICED, "%s", writes[i]);
  are_triggers_on = true;
  DAMAGE(NOTICED, "DELETE FROM x_waiting");
  DAMAGE(UNNOTICED, "UPDATE x_waiting SET id = id + 2");
}

static void expect_scanning(const char *damage) {
  expect_text(db, "1", "SELECT bloom_index_check('x') LIKE 'x scans until%%'");
  expect_text(db, "ok", "PRAGMA integrity_check");
  write_over(damage);
  CHECK(compare_with_base(db, "x", damage) == SQLITE_OK);
  expect_refreshed(damage);
}

/* Each index and trigger that was created with x. */
static void drop_other_objects(void) {
  char *drops = query_text(sample, "SELECT 'DROP ' || type || ' ' || name FROM sqlite_master "
                                   "WHERE type <> 'table' AND name LIKE 'x%%'");
  for (char *drop = strtok(drops, ","); drop; drop = strtok(NULL, ",")) {
    after_damage(drop, true, expect_scanning);
    after_damage(drop, false, expect_dropped);
  }
  sqlite3_free(drops);
}

/* A user's trigger on one of our tables stops upkeep. Only a rollback may stop the write, which
 * must then say so. */
static void expect_write_kept(const char *damage) {
  for (int in_transaction = 0; in_transaction < 2; in_transaction++) {
    int64_t rows = query_integer(db, "SELECT count(*) FROM t");
    run_sql(db, FORGET_UPKEEP_BUDGET "%s", in_transaction ? "BEGIN" : "");
    int rc = try_sql(db, "INSERT INTO t(k) VALUES ('new'), ('new')");
    try_sql(db, "COMMIT");
    if (query_integer(db, "SELECT count(*) FROM t") != rows + (rc == SQLITE_OK ? 2 : 0) ||
        (rc != SQLITE_OK && !strstr(damage, "ROLLBACK")))
      die("after %s\na write gave %d, or lost its rows", damage, rc);
    expect_valid_skip_table(db, damage);
  }
}

static void plant_triggers(const char *table) {
  static const char *const actions[] = {"IGNORE", "ABORT, 'no'", "FAIL, 'no'", "ROLLBACK, 'no'"};
  for (size_t i = 0; i < COUNT(actions); i++) {
    char *sql =
        sqlite3_mprintf("CREATE TRIGGER planted BEFORE INSERT ON x_%s BEGIN SELECT RAISE(%s); END",
                        table, actions[i]);
    after_damage(sql, true, expect_write_kept);
    sqlite3_free(sql);
  }
}

static void expect_refused(const char *damage) {
  static const char *const uses[] = {
      "SELECT * FROM x('{\"k\": [\"late\"]}', 'came') WHERE k = 'late'",
      "SELECT bloom_index_check('x')", SKIP_COMMAND("refresh"), SKIP_COMMAND("rebuild")};
  for (size_t i = 0; i < COUNT(uses); i++) {
    if (try_sql(db, "%s", uses[i]) != SQLITE_ERROR || !strstr(sqlite3_errmsg(db), "a newer bloom"))
      die("after %s\n%s said: %s", damage, uses[i], sqlite3_errmsg(db));
  }
  expect_done(damage, APPEND_TO_SKIP_SAMPLE(9));
  expect_dropped(damage);
}

static void damage_small_sample(void) {
  static const char *const tables[] = {"state",     "zones",      "boundary",
                                       "keyblocks", "jsonblocks", "textstate",
                                       "textrows",  "textgroups", "textstripes"};
  sample = open_skip_sample("UTF-8", "auto");
  after_damage("SELECT 'nothing'", false, expect_refreshed);
  for (size_t i = 0; i < COUNT(tables); i++) {
    damage_table(tables[i]);
    replace_table(tables[i]);
    restore_old_table(tables[i]);
    plant_triggers(tables[i]);
  }
  replace_table("waiting");
  damage_segments("x_keyblocks", 1 << ROLE_ORDERED | 1 << ROLE_SCATTERED);
  damage_segments("x_jsonblocks", 1 << ROLE_ORDERED | 1 << ROLE_SCATTERED);
  forge_text_store();
  write_unseen();
  drop_other_objects();
  CHECK(damages > 200);
  after_damage("UPDATE x_state SET version = version + 1", false, expect_refused);
  close_database(sample);
}

/* Dropping more zones than the state has counted takes its count below zero. */
static void write_over_uncounted_zone(void) {
  db = open_database(":memory:");
  run_sql(db,
          "CREATE TABLE t(id INTEGER PRIMARY KEY, k); INSERT INTO t " UP_TO "SELECT i, i FROM up;"
          "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, rows=16);"
          "CREATE TABLE old AS SELECT * FROM x_zones; DELETE FROM t WHERE id <= 16; %s;"
          "INSERT OR IGNORE INTO x_zones SELECT * FROM old; DELETE FROM t;"
          "INSERT INTO t(k) VALUES (1), (2), (3), (4), (5), (6)",
          1, 48, SKIP_COMMAND("refresh"));
  run_sql(db, "%s", SKIP_COMMAND("refresh"));
  expect_text(db, "6,ok", "SELECT count(*), bloom_index_check('x') FROM x");
  close_database(db);
}

int main(void) {
  static const int roles[SKIP_JOBS] = {[MERGING] = 1 << ROLE_ORDERED | 1 << ROLE_MERGING,
                                       [REWRITING] = 1 << ROLE_ORDERED | 1 << ROLE_SCATTERED,
                                       [DELETING_GARBAGE] = 1 << ROLE_GARBAGE};
  write_over_uncounted_zone();
  damage_small_sample();
  for (enum skip_job job = 0; job < SKIP_JOBS; job++) {
    sample = open_busy_skip_sample("UTF-8", job);
    damage_segments("x_keyblocks", roles[job]);
    close_database(sample);
  }
  return 0;
}
