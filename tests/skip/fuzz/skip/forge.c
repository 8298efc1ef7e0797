#include "forge.h"

#include "../../../index/common/forge_index.h"
#include "../../../index/common/seal_index.h"
#include "fuzz/session.h"
#include "seal.h"

/* zone_checksum(last, first, row_count, text_bytes) */
static void zone_checksum(sqlite3_context *context, int argc, sqlite3_value **argv) {
  uint8_t bytes[32];
  for (size_t i = 0; i < (size_t)argc; i++)
    store(bytes + 8 * i, 8, (uint64_t)sqlite3_value_int64(argv[i]));
  sqlite3_result_int64(context, (int64_t)XXH3_64bits(bytes, sizeof bytes));
}

static void first_word(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  const uint8_t *bytes = sqlite3_value_blob(argv[0]);
  if (sqlite3_value_bytes(argv[0]) >= 8)
    sqlite3_result_int64(context, (int64_t)load(bytes, 8));
}

void set_up_forging(sqlite3 *db) {
  CHECK(sqlite3_create_function(db, "first_word", 1, SQLITE_UTF8, NULL, first_word, NULL, NULL) ==
        SQLITE_OK);
  add_sealing_functions(db);
  CHECK(sqlite3_create_function(db, "zone_checksum", 4, SQLITE_UTF8, NULL, zone_checksum, NULL,
                                NULL) == SQLITE_OK);
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index");
}

static bool should_seal(struct input *input) {
  return take_below(input, 8) < 7;
}

static void forge_state(struct input *input, sqlite3 *db) {
  static const char *const changes[] = {
      "UPDATE s_state SET data = patch(data, $at, $width, $integer)",
      "UPDATE s_state SET data = patch(data, ($at & 3) * 8, 3, $integer)",
      "UPDATE s_state SET data = resize(data, $size)",
      "UPDATE s_state SET data = $value",
      "UPDATE s_state SET version = $value",
  };
  expect_true(bind_by_name(input, db, TAKE_FROM(input, changes), 1));
  if (should_seal(input))
    expect_true(statement_for(db, "UPDATE s_state SET data = seal_end(data, 0)"));
  /* The names in the state are read again only when the schema changes. */
  run_sql(db, "CREATE VIEW change AS SELECT 1; DROP VIEW change");
}

#define A_ZONE " WHERE last = (SELECT min(last) FROM s_zones WHERE last >= $from)"

static void forge_zones_or_backlog(struct input *input, sqlite3 *db) {
  static const char *const changes[] = {
      "UPDATE OR REPLACE s_zones SET last = $integer" A_ZONE,
      "UPDATE s_zones SET first = $value" A_ZONE,
      "UPDATE s_zones SET row_count = $value" A_ZONE,
      "UPDATE s_zones SET text_bytes = $value" A_ZONE,
      "DELETE FROM s_zones" A_ZONE,
      "REPLACE INTO s_zones VALUES ($last, $first, $rows, $bytes, 0)",
      "UPDATE s_tail SET start = $value",
      "UPDATE s_tail SET waiting = $value",
      "REPLACE INTO s_tail VALUES ($id, $value, 0)",
      "DELETE FROM s_tail",
      "REPLACE INTO s_waiting VALUES ($id)",
      "DELETE FROM s_waiting WHERE id >= $id",
  };
  expect_true(bind_by_name(input, db, TAKE_FROM(input, changes), 1));
  if (should_seal(input))
    expect_true(statement_for(
        db, "UPDATE s_zones SET checksum = zone_checksum(last, first, row_count, text_bytes)"));
  if (should_seal(input))
    expect_true(statement_for(db, "UPDATE s_tail SET waiting = (SELECT count(*) FROM s_waiting)"));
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

/* The skip table's state has the first 8 bytes of each store's, at these offsets. */
#define STAMP(offset)                                                                              \
  "UPDATE s_state SET data = seal_end(patch(data, " offset                                         \
  ", 3, (SELECT first_word(data) FROM x_state)), 0)"

#define A_FILTER " WHERE rowid = (SELECT min(id) FROM x_rows WHERE id >= $from)"

/* A store has the tables of a bloom_index. So it is copied to one, changed there by the index's
 * own writes or by its forger, and copied back. */
static void forge_store(struct input *input, sqlite3 *db) {
  static const char *const out[][COPY_STEPS] = {COPY_STORE("s_key", "x_"),
                                                COPY_STORE("s_text", "x_")};
  static const char *const back[][COPY_STEPS] = {COPY_STORE("x_", "s_key"),
                                                 COPY_STORE("x_", "s_text")};
  static const char *const stamps[] = {STAMP("16"), STAMP("24")};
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
  size_t which = take_below(input, COUNT(out));
  copy_store(db, out[which]);
  if (take_below(input, 2))
    forge_index(input, db);
  else if (finish(bind_by_name(input, db, TAKE_FROM(input, writes), 1)) != SQLITE_OK)
    return; /* an earlier forgery stopped it */
  copy_store(db, back[which]);
  if (should_seal(input))
    expect_true(statement_for(db, stamps[which]));
}

void forge_skip_table(struct input *input, sqlite3 *db) {
  size_t part = take_below(input, 8);
  if (part < 4)
    forge_zones_or_backlog(input, db);
  else if (part < 7)
    forge_store(input, db);
  else
    forge_state(input, db);
}
