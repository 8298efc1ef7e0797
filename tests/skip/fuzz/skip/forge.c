#include "forge.h"

#include "../../../index/common/forge_index.h"
#include "../../common/seal_skip.h"
#include "fuzz/session.h"

void set_up_forging(sqlite3 *db) {
  add_skip_sealing_functions(db);
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index; CREATE TABLE forged(id INTEGER PRIMARY "
              "KEY, data BLOB)");
}

static bool should_seal(struct input *input) {
  return take_below(input, 8) < 7;
}

static void forge_state(struct input *input, sqlite3 *db) {
  static const char *const changes[] = {
      "UPDATE s_state SET data = patch(data, $at, $width, $integer) WHERE id = 1 + $small % 2",
      "UPDATE s_state SET data = patch(data, $small * 8, 3, $integer) WHERE id = 1",
      "UPDATE s_state SET data = resize(data, $size) WHERE id = 1 + $small % 2",
      "UPDATE s_state SET data = $value WHERE id = 1 + $small % 2",
      "UPDATE s_state SET version = $value WHERE id = 1 + $small % 2",
  };
  expect_true(bind_by_name(input, db, TAKE_FROM(input, changes), STATE_AT_CHECKSUM / 8));
  if (should_seal(input))
    seal_skip_table(db, "s", SEAL_STATE);
  /* The names in the state are read again only when the schema changes. */
  run_sql(db, "CREATE VIEW change AS SELECT 1; DROP VIEW change");
}

#define A_ZONE " WHERE last = (SELECT min(last) FROM s_zones WHERE last >= $from)"

static void forge_zones_or_waiting_rows(struct input *input, sqlite3 *db) {
  static const char *const changes[] = {
      "UPDATE OR REPLACE s_zones SET last = $integer" A_ZONE,
      "UPDATE s_zones SET first = $value" A_ZONE,
      "UPDATE s_zones SET row_count = $value" A_ZONE,
      "UPDATE s_zones SET text_bytes = $value" A_ZONE,
      "DELETE FROM s_zones" A_ZONE,
      "REPLACE INTO s_zones VALUES ($last, $first, $rows, $bytes, 0)",
      "UPDATE s_boundary SET bloom_start = $value",
      "UPDATE s_boundary SET bloom_token = $value",
      "UPDATE s_boundary SET bloom_fault = $value",
      "INSERT INTO s_boundary VALUES ($value, $token, $stamp, 0)",
      "DELETE FROM s_boundary",
      "REPLACE INTO s_waiting VALUES ($id)",
      "DELETE FROM s_waiting WHERE id >= $id",
      "UPDATE OR REPLACE s_waiting SET id = $id",
  };
  expect_true(bind_by_name(input, db, TAKE_FROM(input, changes), 1));
  if (should_seal(input))
    seal_zones(db, "s");
}

#define MANIFEST(value) "UPDATE forged SET data = " value " WHERE id = 0"
#define IN_ENTRY(at) "24 + 48 * ($small_entry % 5) + " at
#define A_BLOCK                                                                                    \
  " WHERE id = (SELECT id FROM forged LIMIT 1 OFFSET $small_block %"                               \
  " max(1, (SELECT count(*) FROM forged)))"
#define BLOCK(value) "UPDATE forged SET data = " value A_BLOCK

static void forge_segments(struct input *input, sqlite3 *db, const char *table) {
  static const char *const changes[] = {
      MANIFEST("patch(data, $small % 6 * 4, 2 + $small_wide % 2, $integer)"),
      MANIFEST("patch(data, " IN_ENTRY("$small % 4 * 8") ", 3, $integer)"),
      MANIFEST("patch(data, " IN_ENTRY("32 + $small % 3 * 4") ", 2, $integer)"),
      MANIFEST("patch(data, " IN_ENTRY("44 + $small % 4") ", 0, $small_value)"),
      MANIFEST("resize(data, 32 + 48 * ($small % 8))"),
      MANIFEST("begin_merge(data, $small % 4, $small_count % 5)"),
      BLOCK("patch(data, $small, $width, $integer)"),
      BLOCK("patch(data, $at, $width, $integer)"),
      BLOCK("resize(data, $size)"),
      BLOCK("$value"),
      "UPDATE OR REPLACE forged SET id = id | $integer" A_BLOCK,
      "UPDATE OR REPLACE forged SET id = $small << 52" A_BLOCK,
      "REPLACE INTO forged SELECT id & ~(1 << $small), data FROM forged" A_BLOCK,
      "DELETE FROM forged" A_BLOCK,
  };
  run_sql(db, "DELETE FROM forged; INSERT INTO forged SELECT * FROM %s", table);
  expect_true(bind_by_name(input, db, TAKE_FROM(input, changes), 64));
  run_sql(db, "DELETE FROM %s; INSERT INTO %s SELECT * FROM forged", table, table);
  if (should_seal(input))
    seal_skip_table(db, "s", SEAL_BLOCKS);
}

#define A_LATE_ROW " WHERE id = 3 + $small_row % 4"

static void forge_late_texts(struct input *input, sqlite3 *db) {
  static const char *const changes[] = {
      "UPDATE s_state SET data = patch(data, $small % 3 * 8, 3, $small_value) WHERE id = 3",
      "UPDATE s_state SET data = patch(data, $small, $width, $integer)" A_LATE_ROW,
      "UPDATE s_state SET data = patch(data, $at, $width, $integer)" A_LATE_ROW,
      "UPDATE s_state SET data = resize(data, $size)" A_LATE_ROW,
      "UPDATE s_state SET data = $value" A_LATE_ROW,
      "REPLACE INTO s_state SELECT id + 1, version, data FROM s_state" A_LATE_ROW,
      "DELETE FROM s_state" A_LATE_ROW,
  };
  expect_true(bind_by_name(input, db, TAKE_FROM(input, changes), 64));
  if (!should_seal(input))
    return;
  seal_late_texts(db, "s");
  seal_skip_table(db, "s", SEAL_STATE);
}

#define COPY_TABLE(from, to) "DELETE FROM " to, "INSERT INTO " to " SELECT * FROM " from
#define COPY_STORE(from, to)                                                                       \
  {                                                                                                \
    COPY_TABLE(from "state", to "state"), COPY_TABLE(from "rows", to "rows"),                      \
        COPY_TABLE(from "groups", to "groups"), COPY_TABLE(from "stripes", to "stripes")           \
  }
enum { COPY_STEPS = 8 };

static void copy_store(sqlite3 *db, const char *const *steps) {
  for (int i = 0; i < COPY_STEPS; i++)
    expect_true(statement_for(db, steps[i]));
}

#define A_FILTER " WHERE rowid = (SELECT min(id) FROM x_rows WHERE id >= $from)"

/* The store of texts has the tables of a bloom_index. So it is copied to one, changed there by the
 * index's own writes or by its forger, and copied back. */
static void forge_texts(struct input *input, sqlite3 *db) {
  static const char *const out[COPY_STEPS] = COPY_STORE("s_text", "x_");
  static const char *const back[COPY_STEPS] = COPY_STORE("x_", "s_text");
  static const char *const writes[] = {
      "DELETE FROM x" A_FILTER,
      "UPDATE OR IGNORE x SET rowid = $id" A_FILTER,
      "UPDATE x SET filter = NULL" A_FILTER,
      "UPDATE x SET filter = bloom_add(filter, $value)" A_FILTER,
      "UPDATE x SET filter = (SELECT filter FROM x WHERE rowid >= $other)" A_FILTER,
      "UPDATE x SET filter = (SELECT bloom_build(id, NULL, 0.99, CASE $collation % 3 WHEN 0 THEN"
      " 'binary' WHEN 1 THEN 'nocase' ELSE 'exact' END) FROM t)" A_FILTER,
      "REPLACE INTO x(rowid, filter) SELECT $id, filter FROM x" A_FILTER,
  };
  copy_store(db, out);
  if (take_below(input, 2))
    forge_index(input, db);
  else if (finish(bind_by_name(input, db, TAKE_FROM(input, writes), 1)) != SQLITE_OK)
    return; /* an earlier forgery stopped it */
  copy_store(db, back);
  if (!should_seal(input))
    return;
  run_sql(db,
          "UPDATE s_state SET data = patch(data, %d, 3, (SELECT word(data, 0) FROM x_state))"
          " WHERE id = 1",
          STATE_AT_TEXT_STAMP);
  seal_skip_table(db, "s", SEAL_STATE);
}

void forge_skip_table(struct input *input, sqlite3 *db) {
  size_t part = take_below(input, 10);
  if (part < 4)
    forge_segments(input, db, part < 2 ? "s_keyblocks" : "s_jsonblocks");
  else if (part < 6)
    forge_zones_or_waiting_rows(input, db);
  else if (part < 7)
    forge_texts(input, db);
  else if (part < 9)
    forge_late_texts(input, db);
  else
    forge_state(input, db);
}
