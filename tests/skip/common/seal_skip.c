/* Reading a manifest and repairing checksums, written from ext/FORMAT.md. */
#include "seal_skip.h"

#include "../../index/common/seal_index.h"
#include "seal.h"

enum { CHECKSUM = 8, ROLE_MASK = 3, IS_MERGE_INPUT = 8, MAX_SLOT = 1023 };

struct manifest {
  const uint8_t *bytes;
  size_t count;
};

static struct manifest manifest_of(sqlite3_value *value) {
  const uint8_t *bytes = sqlite3_value_blob(value);
  size_t size = (size_t)sqlite3_value_bytes(value), overhead = MANIFEST_HEADER + CHECKSUM;
  return (struct manifest){bytes, size < overhead ? 0 : (size - overhead) / MANIFEST_ENTRY};
}

static uint64_t field(struct manifest manifest, size_t entry, size_t at, int bytes) {
  return load(manifest.bytes + MANIFEST_HEADER + entry * MANIFEST_ENTRY + at, bytes);
}

int count_segments(sqlite3 *db, const char *name, enum segment_role role) {
  sqlite3_stmt *row = prepare(db, "SELECT data FROM %s_keyblocks WHERE id = 0", name);
  CHECK(sqlite3_step(row) == SQLITE_ROW);
  struct manifest manifest = manifest_of(sqlite3_column_value(row, 0));
  int count = 0;
  for (size_t i = 0; i < manifest.count; i++)
    count += (field(manifest, i, ENTRY_AT_STATUS, 1) & ROLE_MASK) == role;
  sqlite3_finalize(row);
  return count;
}

bool is_rewriting(sqlite3 *db, const char *name) {
  return query_integer(
      db, "SELECT substr(data, %d, 8) <> substr(data, %d, 8) FROM %s_state WHERE id = 1",
      1 + STATE_AT_REWRITE_FROM, 1 + STATE_AT_REWRITE_END, name);
}

/* A field of the segment that has a block, from (manifest, block id). 0 if none has it. */
static uint64_t field_for_block(sqlite3_value **argv, size_t at, int bytes) {
  struct manifest manifest = manifest_of(argv[0]);
  uint64_t slot = (uint64_t)sqlite3_value_int64(argv[1]) >> (BLOCK_KEY_BITS + 1);
  for (size_t i = 0; i < manifest.count; i++) {
    if (field(manifest, i, ENTRY_AT_SLOT, 2) == slot)
      return field(manifest, i, at, bytes);
  }
  return 0;
}

static void block_seed(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  int64_t salt = (int64_t)field_for_block(argv, ENTRY_AT_SALT, 8);
  sqlite3_result_int64(context, salt ^ sqlite3_value_int64(argv[1]));
}

static void role_of(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  sqlite3_result_int(context, (int)field_for_block(argv, ENTRY_AT_STATUS, 1) & ROLE_MASK);
}

static void word(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  const uint8_t *bytes = sqlite3_value_blob(argv[0]);
  int at = sqlite3_value_int(argv[1]);
  bool exists = at >= 0 && at <= sqlite3_value_bytes(argv[0]) - 8;
  sqlite3_result_int64(context, exists ? (int64_t)load(bytes + at, 8) : 0);
}

static void checksum(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  const void *bytes = sqlite3_value_blob(argv[0]);
  sqlite3_result_int64(context, (int64_t)XXH3_64bits(bytes, (size_t)sqlite3_value_bytes(argv[0])));
}

static uint64_t hash_integer(uint64_t integer) {
  uint8_t bytes[8];
  store(bytes, 8, integer);
  return XXH3_64bits_withSeed(bytes, sizeof bytes, UINT64_C(0x9E3779B97F4A7C15));
}

/* The output's entry follows from its inputs'. */
static void describe_merge(struct manifest manifest, size_t first, size_t end, uint8_t *entry) {
  int64_t low = INT64_MAX, high = INT64_MIN;
  uint64_t salt = 0, flags = 0, rows = 0, cells = 0;
  for (size_t i = first; i < end; i++) {
    int64_t from = (int64_t)field(manifest, i, 0, 8);
    int64_t to = (int64_t)field(manifest, i, ENTRY_AT_LAST, 8);
    uint64_t its_cells = field(manifest, i, ENTRY_AT_CELLS, 4);
    low = from < low ? from : low;
    high = to > high ? to : high;
    salt = hash_integer(salt + field(manifest, i, ENTRY_AT_SALT, 8) + its_cells) ^ (uint64_t)to;
    flags |= field(manifest, i, ENTRY_AT_FLAGS, 8);
    rows += field(manifest, i, ENTRY_AT_ROWS, 4);
    cells += its_cells;
  }
  store(entry, 8, (uint64_t)low);
  store(entry + ENTRY_AT_LAST, 8, (uint64_t)high);
  store(entry + ENTRY_AT_SALT, 8, salt);
  store(entry + ENTRY_AT_FLAGS, 8, flags);
  store(entry + ENTRY_AT_ROWS, 4, rows);
  store(entry + ENTRY_AT_CELLS, 4, cells);
  store(entry + ENTRY_AT_SLOT, 2, MAX_SLOT - manifest.count);
  while (UINT64_C(1) << entry[ENTRY_AT_CELL_BITS] < cells)
    entry[ENTRY_AT_CELL_BITS]++;
  entry[ENTRY_AT_STATUS] = ROLE_MERGING;
}

static void begin_merge(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  struct manifest manifest = manifest_of(argv[0]);
  size_t first = (uint8_t)sqlite3_value_int(argv[1]);
  size_t end = first + (uint8_t)sqlite3_value_int(argv[2]);
  if (first == end || end > manifest.count) {
    sqlite3_result_value(context, argv[0]);
    return;
  }
  size_t size = MANIFEST_HEADER + manifest.count * MANIFEST_ENTRY;
  uint8_t *bytes = calloc(1, size + MANIFEST_ENTRY + CHECKSUM);
  CHECK(bytes);
  memcpy(bytes, manifest.bytes, size);
  for (size_t i = first; i < end; i++)
    bytes[MANIFEST_HEADER + i * MANIFEST_ENTRY + ENTRY_AT_STATUS] |= IS_MERGE_INPUT;
  describe_merge(manifest, first, end, bytes + size);
  sqlite3_result_blob(context, bytes, (int)size + MANIFEST_ENTRY + CHECKSUM, free);
}

/* zone_checksum(last, first, row_count, text_bytes) */
static void zone_checksum(sqlite3_context *context, int argc, sqlite3_value **argv) {
  uint8_t bytes[32];
  for (size_t i = 0; i < (size_t)argc; i++)
    store(bytes + 8 * i, 8, (uint64_t)sqlite3_value_int64(argv[i]));
  sqlite3_result_int64(context, (int64_t)XXH3_64bits(bytes, sizeof bytes));
}

void add_skip_sealing_functions(sqlite3 *db) {
  static const struct {
    const char *name;
    int argc;
    void (*call)(sqlite3_context *, int, sqlite3_value **);
  } functions[] = {{"word", 2, word},
                   {"checksum", 1, checksum},
                   {"role_of", 2, role_of},
                   {"block_seed", 2, block_seed},
                   {"begin_merge", 3, begin_merge},
                   {"zone_checksum", 4, zone_checksum}};
  add_sealing_functions(db);
  for (size_t i = 0; i < COUNT(functions); i++)
    CHECK(sqlite3_create_function(db, functions[i].name, functions[i].argc, SQLITE_UTF8, NULL,
                                  functions[i].call, NULL, NULL) == SQLITE_OK);
}

static void seal_segments(sqlite3 *db, const char *name, const char *store, int stamp_at,
                          enum skip_seal from) {
  if (from <= SEAL_BLOCKS)
    run_sql(db,
            "UPDATE %s_%s SET data = seal_end(data,"
            " block_seed((SELECT data FROM %s_%s WHERE id = 0), id)) WHERE id <> 0",
            name, store, name, store);
  if (from <= SEAL_MANIFEST)
    run_sql(db,
            "UPDATE %s_%s SET data = seal_end(data, 0) WHERE id = 0;"
            "UPDATE %s_state SET data = patch(data, %d, 3,"
            " (SELECT word(data, length(data) - 8) FROM %s_%s WHERE id = 0)) WHERE id = 1",
            name, store, name, stamp_at, name, store);
}

void seal_late_texts(sqlite3 *db, const char *name) {
  sqlite3_stmt *batches =
      prepare(db, "SELECT id FROM %s_state WHERE id > %d", name, FIRST_LATE_BATCH);
  while (sqlite3_step(batches) == SQLITE_ROW)
    run_sql(db,
            "UPDATE %s_state AS b SET data = patch(data, 0, 3, (SELECT checksum(data) FROM %s_state"
            " WHERE id = b.id - 1)) WHERE id = %lld",
            name, name, sqlite3_column_int64(batches, 0));
  CHECK(sqlite3_finalize(batches) == SQLITE_OK);
  run_sql(db,
          "UPDATE %s_state AS l SET data = patch(data, %d, 3, (SELECT checksum(data) FROM %s_state"
          " WHERE id = word(l.data, 16) - 1)) WHERE id = %d;"
          "UPDATE %s_state SET data = patch(data, %d, 3, word(data, %d) & 1 | ifnull((SELECT"
          " checksum(data) & ~1 | 2 FROM %s_state WHERE id = %d), 0)) WHERE id = 1",
          name, LATE_LIST_AT_CHAIN, name, LATE_LIST_ROW, name, STATE_AT_LATE_STAMP,
          STATE_AT_LATE_STAMP, name, LATE_LIST_ROW);
}

void seal_skip_table(sqlite3 *db, const char *name, enum skip_seal from) {
  seal_segments(db, name, "keyblocks", STATE_AT_KEY_STAMP, from);
  seal_segments(db, name, "jsonblocks", STATE_AT_JSON_STAMP, from);
  if (from <= SEAL_STATE)
    run_sql(db, "UPDATE %s_state SET data = seal_end(data, 0) WHERE id <= 2", name);
  run_sql(db,
          "UPDATE %s_boundary SET (bloom_start, bloom_stamp) ="
          " (SELECT word(data, 0), word(data, %d) FROM %s_state WHERE id = 1)",
          name, STATE_AT_CHECKSUM, name);
}

void seal_zones(sqlite3 *db, const char *name) {
  run_sql(db, "UPDATE %s_zones SET checksum = zone_checksum(last, first, row_count, text_bytes)",
          name);
}
