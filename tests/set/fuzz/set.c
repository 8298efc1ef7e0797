/* A set whose rows are forged between reads, writes and rotations. Nothing crashes, and the only
 * errors are those for damage. Whatever the integrity check accepts keeps every key from then on,
 * until its generation expires. */
#include "../common/seal_set.h"
#include "fuzz/target.h"
#include "seal.h"

#define MAX_STEPS 12

static const uint64_t seed = 1;

static struct sample {
  const char *options;
  int keys; /* a few short of splitting a block */
  int rotations;
  sqlite3 *db;
} samples[] = {
    {"n=1, fp=0.5", 380, 0, NULL}, /* made format 1 */
    {"n=100, seed=1", 750, 0, NULL},
    {"n=1e8, fp=1e-9, collation=nocase, seed=1", 380, 0, NULL},
    {"n=1, fp=0.9, keep=2, seed=1", 380, 1, NULL},
    {"n=100, keep=4, seed=1", 750, 3, NULL},
};

#define ROTATE "INSERT INTO x(bloom_command) VALUES ('rotate')"

void set_up(void) {
  for (size_t i = 0; i < COUNT(samples); i++) {
    struct sample *sample = &samples[i];
    sqlite3 *db = sample->db = open_target_database(i == 1 ? "UTF-16le" : "UTF-8");
    run_sql(db,
            "CREATE VIRTUAL TABLE x USING bloom_set(%s); CREATE TABLE added(key, age DEFAULT 0)",
            sample->options);
    if (i == 0)
      make_set_unseeded(db, "x");
    add_set_forger(db, i == 0 ? NULL : &seed);
    int key = 0, stored = 0;
    for (int generation = 0; generation <= sample->rotations; generation++) {
      run_sql(db, "%s", generation > 0 ? ROTATE : "");
      for (; stored < sample->keys * (generation + 1) / (sample->rotations + 1);
           stored += sqlite3_changes(db))
        run_sql(db, "INSERT OR IGNORE INTO x VALUES (%d)", key++);
    }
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
    "UPDATE x_state SET data = forged(substr(data, 1, ?1 % 120), 0, 0, x'')",
    "DELETE FROM x_blocks WHERE id = " A_BLOCK,
    "UPDATE x_state SET data = forged(data, 0, ?1 % 80, ?2)",
};

/* The hashes that a block's runs pass, as far as the runs lie inside it. */
static uint64_t passed_by_block(const uint8_t *bytes, size_t size) {
  uint64_t passed = 0;
  for (size_t at = 3; at + 3 + 8 <= size;) {
    unsigned bits = bytes[at], count = (unsigned)load(bytes + at + 1, 2) % 512, bucket_bits = 0;
    while (1U << bucket_bits < count)
      bucket_bits++;
    if (bits == 0 || bits > 64 || bits < bytes[2] + bucket_bits)
      break;
    passed += (uint64_t)count << (64 - bits);
    at += 3 + (count + (1U << bucket_bits) + count * (bits - bytes[2] - bucket_bits) + 7) / 8;
  }
  return passed;
}

static void forge_state_field(sqlite3 *db, int offset, uint64_t value) {
  uint8_t bytes[8];
  store(bytes, 8, value);
  sqlite3_stmt *write = statement_for(
      db, "UPDATE x_state SET data = forged(data, 0, ?1, ?2) WHERE length(data) >= ?1 + 16");
  sqlite3_bind_int(write, 1, offset);
  sqlite3_bind_blob(write, 2, bytes, sizeof bytes, SQLITE_TRANSIENT);
  expect_true(write);
}

/* Forgeries get past the state's sums too. */
static void repair_sums(sqlite3 *db) {
  sqlite3_stmt *blocks = statement_for(db, "SELECT data FROM x_blocks");
  uint64_t checksums = 0, sizes = 0, passed = 0;
  while (sqlite3_step(blocks) == SQLITE_ROW) {
    const uint8_t *bytes = sqlite3_column_blob(blocks, 0);
    size_t size = (size_t)sqlite3_column_bytes(blocks, 0);
    checksums += load(bytes + size - 8, 8);
    sizes += size;
    passed += passed_by_block(bytes, size);
  }
  sqlite3_reset(blocks);
  forge_state_field(db, 24, checksums);
  forge_state_field(db, 32, sizes);
  forge_state_field(db, 48, passed);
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
  sqlite3_stmt *offer =
      statement_for(db, "INSERT INTO added(key) VALUES (?1), (?1 || 1), (?1 || 2)");
  bind_value(input, offer, 1);
  expect_true(offer);
  sqlite3_stmt *insert =
      statement_for(db, "INSERT OR IGNORE INTO x SELECT key FROM added WHERE age = 0");
  int rc = finish(insert);
  if (rc != SQLITE_OK && (is_valid || ((rc & 0xFF) != SQLITE_CORRUPT && rc != SQLITE_TOOBIG)))
    fail(insert, "the insert failed");
}

/* A forged state may have any window, or none, so the info says which it has. */
static void rotate(sqlite3 *db, bool is_valid) {
  sqlite3_stmt *rotation = statement_for(db, ROTATE);
  int rc = finish(rotation);
  bool has_no_window = rc == SQLITE_ERROR && strstr(sqlite3_errmsg(db), "no generations");
  if (rc != SQLITE_OK && !has_no_window && (is_valid || (rc & 0xFF) != SQLITE_CORRUPT))
    fail(rotation, "the rotation failed");
  if (rc != SQLITE_OK)
    return;
  expect_true(statement_for(db, "UPDATE added SET age = age + 1"));
  expect_true(statement_for(db, "DELETE FROM added WHERE age >= "
                                "json_extract(bloom_table_info('x'), '$.keep')"));
}

void run_input(struct input *input) {
  sqlite3 *db = TAKE_FROM(input, samples).db;
  bool is_valid = true;
  expect_true(statement_for(db, "BEGIN"));
  for (int i = 0; i < MAX_STEPS && has_more(input); i++) {
    unsigned step = (unsigned)take_below(input, 6);
    if (step < 2)
      is_valid = forge(input, db);
    else if (step == 2)
      rotate(db, is_valid);
    else
      add(input, db, is_valid);
    if (is_valid)
      expect_true(statement_for(db,
                                "SELECT added.key IS NULL OR EXISTS (SELECT 1 FROM x(added.key)) "
                                "FROM added"));
  }
  if (is_valid)
    expect_true(statement_for(db, "SELECT bloom_index_check('x') = 'ok'"));
  expect_true(statement_for(db, "ROLLBACK"));
}
