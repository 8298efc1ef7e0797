/* A set whose rows are forged between reads and writes. Nothing crashes, and the only errors are
 * those for damage. Whatever the integrity check accepts keeps every key from then on. */
#include "../common/seal_set.h"
#include "fuzz/target.h"

#define MAX_STEPS 12

static sqlite3 *databases[3];

/* Each is a few keys short of splitting a block. */
void set_up(void) {
  static const char *const options[] = {"n=1, fp=0.5", "n=100", "n=1e8, fp=1e-9, collation=nocase"};
  for (size_t i = 0; i < COUNT(databases); i++) {
    sqlite3 *db = databases[i] = open_target_database(i == 1 ? "UTF-16le" : "UTF-8");
    add_set_forger(db);
    run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_set(%s); CREATE TABLE added(key)", options[i]);
    for (int key = 0, stored = 0; stored < (i == 1 ? 750 : 380); stored += sqlite3_changes(db))
      run_sql(db, "INSERT OR IGNORE INTO x VALUES (%d)", key++);
  }
}

#define A_BLOCK "(SELECT id FROM x_blocks LIMIT 1 OFFSET ?1 % 2)"

/* ?1 is a small number, ?2 a few bytes and ?3 any integer. */
static const char *const forgeries[] = {
    "UPDATE x_blocks SET data = forged(data, id, ?1, ?2) WHERE id = " A_BLOCK,
    "UPDATE x_blocks SET data = forged(data, id, ?1 % 8, ?2) WHERE id = " A_BLOCK,
    "UPDATE x_blocks SET data = forged(substr(data, 1, ?1), id, 0, x'') WHERE id = " A_BLOCK,
    "UPDATE x_blocks SET data = forged(substr(data, 1, 3), id, 3, ?2) WHERE id = " A_BLOCK,
    "REPLACE INTO x_blocks SELECT ?3, forged(substr(data, 1, 2), ?3, 2, ?2) FROM x_blocks LIMIT 1",
    "DELETE FROM x_blocks WHERE id = " A_BLOCK,
    "UPDATE x_state SET data = forged(data, 0, ?1 % 40, ?2)",
};

/* Forgeries get past the state's two sums too. */
static void repair_sums(sqlite3 *db) {
  sqlite3_stmt *checksums = statement_for(db, "SELECT substr(data, -8) FROM x_blocks");
  uint8_t sums[16] = {0};
  while (sqlite3_step(checksums) == SQLITE_ROW) {
    const uint8_t *checksum = sqlite3_column_blob(checksums, 0);
    for (unsigned i = 0, sum = 0; i < 8; i++, sum >>= 8) {
      sum += sums[i] + checksum[i];
      sums[i] = (uint8_t)sum;
    }
  }
  sqlite3_reset(checksums);
  int64_t bytes = query_integer(db, "SELECT ifnull(sum(length(data)), 0) FROM x_blocks");
  for (unsigned i = 0; i < 8; i++)
    sums[8 + i] = (uint8_t)(bytes >> 8 * i);
  sqlite3_stmt *write = statement_for(db, "UPDATE x_state SET data = forged(data, 0, 24, ?)");
  sqlite3_bind_blob(write, 1, sums, sizeof sums, SQLITE_TRANSIENT);
  expect_true(write);
}

/* Returns whether the set passes its check. */
static bool forge(struct input *input, sqlite3 *db) {
  sqlite3_stmt *statement = statement_for(db, TAKE_FROM(input, forgeries));
  uint8_t bytes[24];
  sqlite3_bind_int(statement, 1, (int)take_below(input, 1200));
  sqlite3_bind_blob(statement, 2, bytes, (int)take_bytes(input, bytes, sizeof bytes),
                    SQLITE_TRANSIENT);
  sqlite3_bind_int64(statement, 3, take_integer(input));
  expect_true(statement);
  repair_sums(db);
  expect_true(statement_for(db, "DELETE FROM added"));
  return query_integer(db, "SELECT bloom_index_check('x') = 'ok'") == 1;
}

static void add(struct input *input, sqlite3 *db, bool is_valid) {
  sqlite3_stmt *offer = statement_for(db, "INSERT INTO added VALUES (?1), (?1 || 1), (?1 || 2)");
  bind_value(input, offer, 1);
  expect_true(offer);
  sqlite3_stmt *insert = statement_for(db, "INSERT OR IGNORE INTO x SELECT key FROM added");
  int rc = finish(insert);
  if (rc != SQLITE_OK && (is_valid || ((rc & 0xFF) != SQLITE_CORRUPT && rc != SQLITE_TOOBIG)))
    fail(insert, "the insert failed");
  if (is_valid)
    expect_true(statement_for(db, "SELECT added.key IS NULL OR EXISTS (SELECT 1 FROM x(added.key)) "
                                  "FROM added"));
}

void run_input(struct input *input) {
  sqlite3 *db = TAKE_FROM(input, databases);
  bool is_valid = true;
  expect_true(statement_for(db, "BEGIN"));
  for (int i = 0; i < MAX_STEPS && has_more(input); i++) {
    if (take_below(input, 3) == 0)
      is_valid = forge(input, db);
    else
      add(input, db, is_valid);
  }
  if (is_valid)
    expect_true(statement_for(db, "SELECT bloom_index_check('x') = 'ok'"));
  expect_true(statement_for(db, "ROLLBACK"));
}
