/* Each field of a skip table's state, zones, manifest and blocks is changed, and the checksums are
 * repaired. If the integrity check then passes, searches must be right and stay right through more
 * upkeep. In any case searches end, the base table can be written, and 'refresh' repairs. */
#include "common/seal_skip.h"
#include "common/skip_sample.h"
#include "faults/sweep.h"

static sqlite3 *sample;
static const char *store; /* the table of segments that is being forged */
static int stride;        /* every stride-th forgery is tried, unless EVERY_POINT is set */
static int forgeries, found, accepted;
static bool is_forging_late_texts;

static bool passes_check(sqlite3 *db) {
  return query_integer(db, "SELECT bloom_index_check('x') = 'ok'");
}

static void search(sqlite3 *db, bool is_valid, const char *forgery) {
  int rc = is_valid ? compare_with_base(db, "x", forgery) : search_without_comparing(db, "x");
  if (rc != SQLITE_OK && (is_valid || rc != SQLITE_CORRUPT_VTAB))
    die("after %s\na search gave %d", forgery, rc);
}

static void expect_done(sqlite3 *db, const char *forgery, const char *sql) {
  if (try_sql(db, "%s", sql) != SQLITE_OK)
    die("after %s\n%s said: %s", forgery, sql, sqlite3_errmsg(db));
}

/* The writes make zones, take in late rows, and cut off the top and the bottom of the table. */
static void use_forged_table(sqlite3 *db, const char *forgery) {
  bool is_valid = passes_check(db);
  ++*(is_valid ? &accepted : &found);
  search(db, is_valid, forgery);
  expect_done(db, forgery, APPEND_TO_SKIP_SAMPLE(33));
  expect_done(db, forgery,
              "UPDATE t SET k = 'changed' WHERE id IN (2, 4, 60, 118, 120);"
              "DELETE FROM t WHERE id < 12 OR id > (SELECT max(id) - 90 FROM t)");
  expect_done(db, forgery, APPEND_TO_SKIP_SAMPLE(33));
  search(db, is_valid, forgery);
  if (passes_check(db) != is_valid && is_valid)
    die("after %s\nupkeep damaged a table that had passed its check", forgery);
  expect_done(db, forgery, SKIP_COMMAND("refresh"));
  expect_valid_skip_table(db, forgery);
}

static void try_forgery(enum skip_seal seal, char *sql) {
  if (forgeries++ % stride == 0 || getenv("EVERY_POINT")) {
    sqlite3 *db = copy_database(sample, ":memory:");
    sqlite3_extended_result_codes(db, 1);
    add_skip_sealing_functions(db);
    run_sql(db, "%s", sql);
    seal_zones(db, "x");
    if (is_forging_late_texts)
      seal_late_texts(db, "x");
    seal_skip_table(db, "x", seal);
    use_forged_table(db, sql);
    close_database(db);
  }
  sqlite3_free(sql);
}

#define FORGE(seal, ...) try_forgery(seal, sqlite3_mprintf(__VA_ARGS__))

/* What an integer, the %s, is changed to. */
static const char *const new_values[] = {"%s + 1", "%s - 1", "%s + 8",  "%s - 8",    "%s / 2",
                                         "0",      "-1",     "1 << 63", "~(1 << 63)"};

struct field {
  int at, size_log2;
};

static void forge_field(enum skip_seal seal, const char *table, int64_t id, struct field field) {
  char old[32];
  snprintf(old, sizeof old, "word(data, %d)", field.at);
  for (size_t i = 0; i < COUNT(new_values); i++)
    FORGE(seal, "UPDATE x_%s SET data = patch(data, %d, %d, %z) WHERE id = %lld", table, field.at,
          field.size_log2, sqlite3_mprintf(new_values[i], old), id);
}

static void forge_state(void) {
  for (int at = 0; at < STATE_AT_CHECKSUM; at += 8)
    forge_field(SEAL_STATE, "state", 1, (struct field){at, 3});
  for (int size = 0; size < 80; size += 7)
    FORGE(SEAL_STATE, "UPDATE x_state SET data = resize(data, %d) WHERE id = 2", size);
}

/* The list, and the last batch: its count, its first id, and the start of its filter. */
static void forge_late_texts(void) {
  int64_t batch = query_integer(sample, "SELECT max(id) FROM x_state");
  if (batch < FIRST_LATE_BATCH)
    return;
  int filter_at =
      BATCH_AT_IDS +
      8 * (int)query_integer(sample, "SELECT word(data, %d) & 0xffff FROM x_state WHERE id = %lld",
                             BATCH_AT_COUNT, batch);
  int accepted_before = accepted;
  is_forging_late_texts = true;
  forgeries = 0;
  FORGE(SEAL_STATE, "SELECT 'nothing'");
  CHECK(accepted > accepted_before);
  for (int at = 0; at < LATE_LIST_AT_CHAIN; at += 8)
    forge_field(SEAL_STATE, "state", LATE_LIST_ROW, (struct field){at, 3});
  forge_field(SEAL_STATE, "state", batch, (struct field){BATCH_AT_COUNT, 2});
  forge_field(SEAL_STATE, "state", batch, (struct field){BATCH_AT_IDS, 3});
  for (int at = 0; at < 48; at += 8)
    forge_field(SEAL_STATE, "state", batch, (struct field){filter_at + at, 3});
  for (int size = 0; size < 400; size = size * 2 + 3)
    FORGE(SEAL_STATE, "UPDATE x_state SET data = resize(data, %d) WHERE id = %lld", size, batch);
  is_forging_late_texts = false;
}

static void forge_zones(void) {
  static const char *const columns[] = {"last", "first", "row_count", "text_bytes"};
  static const char *const zones[] = {"min(last)", "max(last)"};
  for (size_t i = 0; i < COUNT(columns) * COUNT(zones); i++) {
    const char *column = columns[i / COUNT(zones)];
    for (size_t j = 0; j < COUNT(new_values); j++)
      FORGE(SEAL_BOUNDARY,
            "UPDATE OR REPLACE x_zones SET %s = %z WHERE last = (SELECT %s FROM x_zones)", column,
            sqlite3_mprintf(new_values[j], column), zones[i % COUNT(zones)]);
  }
}

static int count_entries(void) {
  return (int)query_integer(sample, "SELECT (length(data) - %d) / %d FROM x_%s WHERE id = 0",
                            MANIFEST_HEADER, MANIFEST_ENTRY, store);
}

static void forge_manifest(void) {
  static const struct field header[] = {{0, 3}, {8, 3}, {16, 2}, {20, 2}};
  static const struct field entry[] = {{0, 3},
                                       {ENTRY_AT_LAST, 3},
                                       {ENTRY_AT_SALT, 3},
                                       {ENTRY_AT_FLAGS, 3},
                                       {ENTRY_AT_ROWS, 2},
                                       {ENTRY_AT_CELLS, 2},
                                       {ENTRY_AT_BYTES, 2},
                                       {ENTRY_AT_SLOT, 1},
                                       {ENTRY_AT_CELL_BITS, 0}};
  for (size_t i = 0; i < COUNT(header); i++)
    forge_field(SEAL_MANIFEST, store, 0, header[i]);
  for (int i = 0, count = count_entries(); i < count; i++) {
    int at = MANIFEST_HEADER + i * MANIFEST_ENTRY;
    for (size_t j = 0; j < COUNT(entry); j++)
      forge_field(SEAL_BLOCKS, store, 0, (struct field){at + entry[j].at, entry[j].size_log2});
    for (int status = 0; status < 16; status++)
      FORGE(SEAL_MANIFEST, "UPDATE x_%s SET data = patch(data, %d, 0, %d) WHERE id = 0", store,
            at + ENTRY_AT_STATUS, status);
    FORGE(SEAL_MANIFEST, "UPDATE x_%s SET data = resize(data, %d) WHERE id = 0", store, at + 8);
  }
}

/* Also merges of segments that upkeep would never merge. */
static void forge_merges(void) {
  for (int first = 0, count = count_entries(); first < count; first++) {
    for (int inputs = 1; first + inputs <= count; inputs++)
      FORGE(SEAL_MANIFEST, "UPDATE x_%s SET data = begin_merge(data, %d, %d) WHERE id = 0", store,
            first, inputs);
  }
}

/* The first block of each kind in each role. */
static void forge_blocks(void) {
  static const struct field of_pairs[] = {{0, 3},  {8, 3},  {16, 3}, {24, 1},
                                          {26, 1}, {28, 0}, {29, 0}, {33, 3}};
  static const struct field of_cells[] = {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {0, 3}};
  sqlite3_stmt *blocks = prepare(sample,
                                 "SELECT min(id) FROM x_%s WHERE id > 0 GROUP BY id >> %d & 1,"
                                 " role_of((SELECT data FROM x_%s WHERE id = 0), id)",
                                 store, BLOCK_KEY_BITS, store);
  while (sqlite3_step(blocks) == SQLITE_ROW) {
    int64_t id = sqlite3_column_int64(blocks, 0);
    bool has_cells = id >> BLOCK_KEY_BITS & 1;
    for (size_t i = 0; i < (has_cells ? COUNT(of_cells) : COUNT(of_pairs)); i++)
      forge_field(SEAL_BLOCKS, store, id, has_cells ? of_cells[i] : of_pairs[i]);
    for (int size = 1; size < 9000; size = size * 2 + 7)
      FORGE(SEAL_BLOCKS, "UPDATE x_%s SET data = resize(data, %d) WHERE id = %lld", store, size,
            id);
    FORGE(SEAL_BLOCKS, "UPDATE OR REPLACE x_%s SET id = id - 1 WHERE id = %lld", store, id);
  }
  CHECK(sqlite3_finalize(blocks) == SQLITE_OK);
}

static void forge_sample(sqlite3 *db, int every) {
  sample = db;
  add_skip_sealing_functions(sample);
  store = "keyblocks";
  stride = every;
  forgeries = found = accepted = 0;
  FORGE(SEAL_BLOCKS, "SELECT 'nothing'");
  CHECK(accepted == 1); /* so the repairs are right */
  forge_state();
  forge_zones();
  forge_manifest();
  forge_blocks();
  forge_late_texts();
  /* Documents have the same kind of store, with another search. */
  store = "jsonblocks";
  stride = 2 * every + 1;
  forge_manifest();
  forge_blocks();
  store = "keyblocks";
  stride = every < 10 ? 1 : every;
  forge_merges();
  CHECK(found > 5 && accepted > 1);
  close_database(sample);
}

int main(void) {
  forge_sample(open_skip_sample("UTF-8", "auto"), 2);
  forge_sample(open_busy_skip_sample("UTF-8", REWRITING), 7);
  forge_sample(open_busy_skip_sample("UTF-8", DELETING_GARBAGE), 19);
  forge_sample(open_busy_skip_sample("UTF-8", MERGING), 53);
  return 0;
}
