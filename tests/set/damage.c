/* Damage to a set's shadow tables is an error, and never a wrong "no" or a key that is called new.
 */
#include "common/seal_set.h"
#include "up_to.h"

#define KEYS 2000
#define FIRST "0x0FFFFFFFFFFFFFFF"
#define MIDDLE "0x4FFFFFFFFFFFFFFF"
#define LAST "0x7FFFFFFFFFFFFFFF"
#define FORGE_BLOCK(offset, bytes)                                                                 \
  "UPDATE x_blocks SET data = forged(data, id, " offset ", " bytes ") WHERE id = " MIDDLE
/* The bytes follow the block's version. */
#define REPLACE_BLOCK(bytes)                                                                       \
  "UPDATE x_blocks SET data = forged(substr(data, 1, 1), id, 1, " bytes ") WHERE id = " MIDDLE
#define FORGE_STATE(offset, bytes)                                                                 \
  "UPDATE x_state SET data = forged(data, 0, " offset ", " bytes ")"

/* What meets the damage. Each kind includes those after it. */
enum finder { CALL, INSERT, CHECK_ONLY };

enum kind { UNSEEDED, SEEDED, WINDOW, KINDS };
static const uint64_t seed = 1;

struct damage {
  const char *sql;
  enum finder finder;
  const char *report;
};

static const struct damage damages[] = {
    {"DELETE FROM x_blocks WHERE id = " FIRST, CALL, "a block is missing"},
    {"DELETE FROM x_blocks WHERE id = " MIDDLE, CALL, "a block is missing"},
    {"DELETE FROM x_blocks WHERE id = " LAST, CALL, "a block is missing"},
    {"DELETE FROM x_blocks", CALL, "a block is missing"},
    {"UPDATE x_blocks SET data = zeroblob(length(data)) WHERE id = " MIDDLE, CALL, "has changed"},
    {"UPDATE x_blocks SET data = substr(data, 1, 100) WHERE id = " MIDDLE, CALL, "has changed"},
    {"UPDATE x_blocks SET data = x'' WHERE id = " MIDDLE, CALL, "has changed"},
    {"UPDATE x_blocks SET data = NULL WHERE id = " MIDDLE, CALL, "wrong type"},
    {"UPDATE x_blocks SET data = CAST(data AS TEXT) WHERE id = " MIDDLE, CALL, "wrong type"},
    {"ALTER TABLE x_blocks RENAME TO gone", CALL, "no such table"},
    /* Whole blocks in the wrong place. */
    {"UPDATE x_blocks SET id = id + 1 WHERE id = " MIDDLE, CALL, "has changed"},
    {"UPDATE x_blocks SET id = -1 WHERE id = " FIRST, CALL, "has changed"},
    {"REPLACE INTO x_blocks SELECT " MIDDLE ", data FROM x_blocks WHERE id = " FIRST, CALL,
     "changed"},
    {"REPLACE INTO x_blocks SELECT * FROM folded_blocks", CALL, "another collation"},
    /* Whole rows from an earlier time. */
    {"REPLACE INTO x_blocks SELECT * FROM old_blocks", CHECK_ONLY, "overlaps"},
    {"REPLACE INTO x_blocks SELECT * FROM recent_blocks", CHECK_ONLY, "not those that it last"},
    {"REPLACE INTO x_state SELECT * FROM old_state", INSERT, "not those that it last"},

    {"DELETE FROM x_state", INSERT, "its state"},
    {"UPDATE x_state SET data = zeroblob(48)", INSERT, "its state"},
    {"UPDATE x_state SET data = substr(data, 2)", INSERT, "its state"},
    /* Right checksums over wrong contents. */
    {FORGE_STATE("0", "x'00000000'"), INSERT, "its state"},
    {FORGE_STATE("4", "x'12'"), INSERT, "its state"},
    {FORGE_STATE("8", "x'00'"), INSERT, "its state"},
    {FORGE_STATE("15", "x'01'"), INSERT, "its state"},
    {FORGE_STATE("16", "x'FFFFFFFFFFFFFFFF'"), INSERT, "its state"},
    {FORGE_STATE("23", "x'7F'"), INSERT, "its state"},
    {FORGE_STATE("16", "x'00'"), CHECK_ONLY, "not those that it last"},
    {FORGE_STATE("length(data) - 8", "x'00'"), INSERT, "its state"},
    {"UPDATE x_state SET version = 3 - version, data = forged(substr(data, 1, 52), 0, 0, x'')",
     INSERT, "its state"},
    {FORGE_STATE("24", "x'0000'"), CHECK_ONLY, "not those that it last"},
    {FORGE_STATE("39", "x'FF'"), CHECK_ONLY, "not those that it last"},
    {FORGE_BLOCK("0", "x'03'"), CALL, "has changed"},
    {FORGE_BLOCK("2", "x'40'"), CALL, "has changed"},
    {FORGE_BLOCK("3", "x'41'"), CALL, "has changed"},
    {FORGE_BLOCK("4", "x'FFFF'"), CALL, "has changed"},
    {REPLACE_BLOCK("x'020305010601'"), CALL, "has changed"}, /* an age of 3 */
    {FORGE_BLOCK("length(data) - 8", "x'00'"), CALL, "has changed"},
    {REPLACE_BLOCK("x'0200'"), CALL, "has changed"},                   /* too wide for its id */
    {REPLACE_BLOCK("x'020302010001'"), CALL, "has changed"},           /* fewer bits than depth */
    {REPLACE_BLOCK("x'0203040300FF'"), CALL, "has changed"},           /* 3 keys of 1 bit */
    {REPLACE_BLOCK("x'02030500000000'"), CALL, "has changed"},         /* no keys */
    {REPLACE_BLOCK("x'02030501000105010001'"), CALL, "has changed"},   /* a layer twice */
    {REPLACE_BLOCK("x'020305010000'"), CHECK_ONLY, "is out of order"}, /* no mark */
    {REPLACE_BLOCK("x'020305020013'"), CHECK_ONLY, "is out of order"}, /* 1 before 0 */
};

static const struct damage seed_damages[] = {
    {"REPLACE INTO x_blocks SELECT * FROM reseeded_blocks", CALL, "has changed"},
    {"REPLACE INTO x_state SELECT * FROM reseeded_state", CALL, "has changed"},
    {FORGE_STATE("40", "x'02'"), CALL, "has changed"},
    {FORGE_STATE("47", "x'80'"), CALL, "has changed"},
    {FORGE_BLOCK("0", "x'01'"), CALL, "has changed"},
    {"UPDATE x_state SET version = 1, data = forged(substr(data, 1, 48), 0, 0, x'')", CALL,
     "has changed"},
};

static const struct damage window_damages[] = {
    {FORGE_STATE("48", "x'01'"), CHECK_ONLY, "not those that it last"},
    /* A window of 1 for blocks that have an older generation, and a window of 101. */
    {"UPDATE x_state SET data = forged(substr(data, 1, 64), 0, 0, x'')", CALL, "has changed"},
    {FORGE_STATE("848", "zeroblob(8)"), INSERT, "its state"},
    {REPLACE_BLOCK("x'02030501000105010201'"), CALL, "has changed"}, /* the newer run first */
    /* A lower fp, which the generations exceed. */
    {FORGE_STATE("4", "x'0F'"), CHECK_ONLY, "not those that it last"},
};

static void add_keys(sqlite3 *db, int first, int last) {
  run_sql(db, UP_TO "INSERT INTO x SELECT i FROM up", first, last);
}

static sqlite3 *open_damage_sample(enum kind kind) {
  sqlite3 *db = open_database(":memory:");
  sqlite3_extended_result_codes(db, 1);
  const char *options = kind == UNSEEDED ? "" : kind == SEEDED ? ", seed=1" : ", seed=1, keep=3";
  run_sql(db,
          "CREATE VIRTUAL TABLE x USING bloom_set(n=10, fp=1e-6 %s);"
          "CREATE VIRTUAL TABLE folded USING bloom_set(collation=nocase %s);"
          "CREATE VIRTUAL TABLE reseeded USING bloom_set(n=10, fp=1e-6, seed=2)",
          options, options);
  if (kind == UNSEEDED) {
    make_set_unseeded(db, "x");
    make_set_unseeded(db, "folded");
  }
  add_set_forger(db, kind == UNSEEDED ? NULL : &seed);
  if (kind == WINDOW) {
    add_keys(db, 1001, 1010);
    run_sql(db, "INSERT INTO x(bloom_command) VALUES ('rotate')");
    add_keys(db, KEYS + 1, KEYS + 10);
    run_sql(db, "INSERT INTO x(bloom_command) VALUES ('rotate')");
  }
  add_keys(db, 1, 10);
  run_sql(db, "CREATE TABLE old_blocks AS SELECT * FROM x_blocks;"
              "CREATE TABLE old_state AS SELECT * FROM x_state");
  add_keys(db, 11, KEYS - 1);
  run_sql(db, "CREATE TABLE recent_blocks AS SELECT * FROM x_blocks");
  add_keys(db, KEYS, KEYS);
  CHECK(query_integer(db, "SELECT count(*) FROM x_blocks") == 8);
  return db;
}

/* Each key is found, or the call fails. */
static void call_with_every_key(sqlite3 *db, bool must_fail) {
  sqlite3_stmt *call = prepare(db, "SELECT 1 FROM x(?)");
  int failures = 0;
  for (int key = 1; key <= KEYS; key += 13) {
    sqlite3_bind_int(call, 1, key);
    int rc = sqlite3_step(call);
    CHECK(rc == SQLITE_ROW || rc == SQLITE_CORRUPT_VTAB);
    failures += rc != SQLITE_ROW;
    sqlite3_reset(call);
  }
  sqlite3_finalize(call);
  CHECK((failures > 0) == must_fail);
}

static void try_damage(sqlite3 *db, enum kind kind, const struct damage *damage) {
  run_sql(db, "SELECT * FROM x(1)"); /* so that the connection knows the seed */
  run_sql(db, "BEGIN; %s", damage->sql);
  char *report = query_text(db, "SELECT bloom_index_check('x')");
  if (!strstr(report, "x is damaged: ") || !strstr(report, damage->report))
    die("after %s, the check said: %s", damage->sql, report);
  sqlite3_free(report);
  if (sqlite3_libversion_number() >= 3044000)
    expect_text(db, "1",
                "SELECT count(*) FROM pragma_integrity_check('x') "
                "WHERE integrity_check LIKE '%%x is damaged%%'");
  if (damage->finder != CHECK_ONLY) {
    call_with_every_key(db, damage->finder == CALL);
    CHECK(try_sql(db, UP_TO "INSERT OR IGNORE INTO x SELECT -i FROM up", 1, 100) ==
          SQLITE_CORRUPT_VTAB);
  }
  /* A rotation finds the damage before it writes, and so leaves the transaction open. */
  if (kind == WINDOW) {
    CHECK(try_sql(db, "INSERT INTO x(bloom_command) VALUES ('rotate')") == SQLITE_CORRUPT_VTAB ||
          strstr(sqlite3_errmsg(db), "no generations"));
    CHECK(!sqlite3_get_autocommit(db));
  }
  /* Clearing repairs any rows. */
  if (!strstr(damage->sql, "RENAME")) {
    run_sql(db, "INSERT INTO x(bloom_command) VALUES ('clear')");
    expect_text(db, "ok", "SELECT bloom_index_check('x')");
  }
  run_sql(db, "ROLLBACK");
}

static void flip_every_byte(sqlite3 *db, const char *table, int64_t id, const char *sql) {
  sqlite3_blob *blob;
  CHECK(sqlite3_blob_open(db, "main", table, "data", id, 1, &blob) == SQLITE_OK);
  for (int at = 0; at < sqlite3_blob_bytes(blob); at++) {
    uint8_t byte;
    CHECK(sqlite3_blob_read(blob, &byte, 1, at) == SQLITE_OK);
    uint8_t flipped = (uint8_t)(byte ^ 1 << at % 8);
    CHECK(sqlite3_blob_write(blob, &flipped, 1, at) == SQLITE_OK);
    CHECK(try_sql(db, sql) == SQLITE_CORRUPT_VTAB);
    CHECK(sqlite3_blob_write(blob, &byte, 1, at) == SQLITE_OK);
  }
  CHECK(sqlite3_blob_close(blob) == SQLITE_OK);
}

/* A write that something stops must not pass for a repeat, nor leave half of itself. */
static void refuse_writes(sqlite3 *db) {
  static const char *const tables[] = {"blocks", "state"};
  static const char *const actions[] = {"IGNORE", "ABORT, 'no'", "FAIL, 'no'"};
  for (size_t i = 0; i < COUNT(tables) * COUNT(actions); i++) {
    run_sql(db, "CREATE TEMP TRIGGER stop BEFORE INSERT ON x_%s BEGIN SELECT RAISE(%s); END; BEGIN",
            tables[i % COUNT(tables)], actions[i / COUNT(tables)]);
    CHECK(try_sql(db, "INSERT OR IGNORE INTO x VALUES ('new')") != SQLITE_OK);
    run_sql(db, "%s DROP TRIGGER stop", sqlite3_get_autocommit(db) ? "" : "COMMIT;");
    expect_text(db, "ok,0", "SELECT bloom_index_check('x'), count(*) FROM x('new')");
  }
}

/* The lower half of a merge must not stay behind. */
static void refuse_deletes(sqlite3 *db) {
  const char *rotate = "INSERT INTO x(bloom_command) VALUES ('rotate'), ('rotate'), ('rotate')";
  run_sql(db, "CREATE TEMP TRIGGER stop BEFORE DELETE ON x_blocks BEGIN SELECT RAISE(IGNORE); END");
  CHECK(try_sql(db, "%s", rotate) != SQLITE_OK && strstr(sqlite3_errmsg(db), "ignored a delete"));
  expect_text(db, "ok,1", "SELECT bloom_index_check('x'), count(*) FROM x(1)");
  run_sql(db, "DROP TRIGGER stop; %s", rotate);
  expect_text(db, "ok,1", "SELECT bloom_index_check('x'), count(*) FROM x_blocks");
}

/* A connection that has not used the set needs its state for the seed, except in format 1. */
static void call_without_state(sqlite3 *db, enum kind kind) {
  run_sql(db, "BEGIN; DELETE FROM x_state; ALTER TABLE x RENAME TO y");
  CHECK(try_sql(db, "SELECT * FROM y(1)") == (kind == UNSEEDED ? SQLITE_OK : SQLITE_CORRUPT_VTAB));
  run_sql(db, "ROLLBACK");
}

/* At this n and fp there is room for 144,115,188 keys of 58 bits and 9,223,372,036 of 64. The
 * state is forged to count one fewer. */
static void fill_up(sqlite3 *db) {
  run_sql(db, "CREATE VIRTUAL TABLE full USING bloom_set(n=1e8, fp=1e-9, seed=1);"
              "UPDATE full_state SET data = forged(data, 0, 16, x'F782582E02');"
              "INSERT INTO full VALUES ('last')");
  CHECK(try_sql(db, "INSERT OR IGNORE INTO full VALUES ('more')") == SQLITE_TOOBIG);
  CHECK(strstr(sqlite3_errmsg(db), "full is full") && strstr(sqlite3_errmsg(db), "9367487224"));
  run_sql(db, "INSERT INTO full VALUES ('last')");

  /* A window of 1 has the same room in each generation. */
  run_sql(db, "CREATE VIRTUAL TABLE day USING bloom_set(n=1e8, fp=1e-9, keep=1);"
              "UPDATE day_state SET data = forged(data, 0, 16, x'F882582E02')");
  CHECK(try_sql(db, "INSERT INTO day VALUES ('more')") == SQLITE_TOOBIG);
  CHECK(strstr(sqlite3_errmsg(db), "9367487224 keys in a generation"));
  run_sql(db, "INSERT INTO day(key, bloom_command) VALUES (NULL, 'rotate'), ('more', NULL)");
}

int main(void) {
  for (enum kind kind = 0; kind < KINDS; kind++) {
    sqlite3 *db = open_damage_sample(kind);
    for (size_t i = 0; i < COUNT(damages); i++)
      try_damage(db, kind, &damages[i]);
    for (size_t i = 0; i < COUNT(seed_damages) && kind != UNSEEDED; i++)
      try_damage(db, kind, &seed_damages[i]);
    for (size_t i = 0; i < COUNT(window_damages) && kind == WINDOW; i++)
      try_damage(db, kind, &window_damages[i]);
    call_without_state(db, kind);
    run_sql(db, "INSERT INTO folded VALUES ('a'), ('b'), ('c')");
    flip_every_byte(db, "folded_blocks", INT64_MAX, "SELECT * FROM folded('a')");
    flip_every_byte(db, "folded_state", 1, "SELECT bloom_table_info('folded')");
    refuse_writes(db);
    if (kind == WINDOW) {
      refuse_deletes(db);
      fill_up(db);
    }
    close_database(db);
  }
  return 0;
}
