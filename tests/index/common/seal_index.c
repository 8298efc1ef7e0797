#include "seal_index.h"

#include "seal.h"

enum { AT_ENTRY_STATE = 8, AT_ENTRY_HEADER = 9, ENTRY = AT_ENTRY_HEADER + HEADER, CHECKSUM = 8 };

/* The BLOB that a function is working on. */
static uint8_t bytes[1 << 16];

static size_t take_blob(sqlite3_value *value) {
  const void *blob = sqlite3_value_blob(value);
  size_t size = (size_t)sqlite3_value_bytes(value);
  size = size < sizeof bytes - 8 ? size : sizeof bytes - 8;
  if (blob)
    memcpy(bytes, blob, size);
  return size;
}

static void return_blob(sqlite3_context *context, size_t size) {
  sqlite3_result_blob(context, bytes, (int)size, SQLITE_TRANSIENT);
}

static uint64_t number(sqlite3_value *value) {
  return (uint64_t)sqlite3_value_int64(value);
}

static void patch(sqlite3_context *context, sqlite3_value **argv) {
  size_t size = take_blob(argv[0]);
  store(bytes + number(argv[1]) % (size + 1), 1 << number(argv[2]) % 4, number(argv[3]));
  return_blob(context, size);
}

static void resize(sqlite3_context *context, sqlite3_value **argv) {
  size_t size = take_blob(argv[0]);
  size_t wanted = number(argv[1]) % sizeof bytes;
  for (size_t i = size; i < wanted; i++)
    bytes[i] = size ? bytes[i - size] : 0;
  return_blob(context, wanted);
}

/* rowid_at(directory, entry), or NULL if there is no such entry. */
static void rowid_at(sqlite3_context *context, sqlite3_value **argv) {
  if (number(argv[1]) < take_blob(argv[0]) / ENTRY)
    sqlite3_result_int64(context, (int64_t)load(bytes + number(argv[1]) * ENTRY, 8));
}

static void seal_entries(sqlite3_context *context, sqlite3_value **argv) {
  size_t size = take_blob(argv[0]);
  for (size_t at = 0; at + ENTRY <= size; at += ENTRY) {
    if (!(bytes[at + AT_ENTRY_STATE] & 1))
      seal_header(bytes + at + AT_ENTRY_HEADER);
  }
  return_blob(context, size);
}

static void checksum(sqlite3_context *context, sqlite3_value **argv) {
  sqlite3_result_int64(context, (int64_t)XXH3_64bits(bytes, take_blob(argv[0])));
}

/* stripe_size(directory, stripes) */
static void stripe_size(sqlite3_context *context, sqlite3_value **argv) {
  size_t size = take_blob(argv[0]);
  uint64_t stripes = number(argv[1]);
  uint64_t total = CHECKSUM;
  for (size_t at = 0; at + ENTRY <= size && stripes > 0; at += ENTRY) {
    uint64_t bits = 8 * load(bytes + at + AT_ENTRY_HEADER + AT_WORDS, 4);
    uint64_t width = (bits + stripes - 1) / stripes + 1;
    if (!(bytes[at + AT_ENTRY_STATE] & 1))
      total += width < bits ? width : bits;
  }
  sqlite3_result_int64(context, (int64_t)(total % 8192));
}

/* seal_end(blob, mix): the last bytes become the checksum of the rest, XORed with `mix`. */
static void seal_end(sqlite3_context *context, sqlite3_value **argv) {
  size_t size = take_blob(argv[0]);
  if (size >= CHECKSUM)
    store(bytes + size - CHECKSUM, 8, XXH3_64bits(bytes, size - CHECKSUM) ^ number(argv[1]));
  return_blob(context, size);
}

static void checksum_sum_step(sqlite3_context *context, int argc, sqlite3_value **argv) {
  uint64_t *sum = sqlite3_aggregate_context(context, sizeof *sum);
  for (size_t i = 0; i < (size_t)argc; i++)
    store(bytes + 8 * i, 8, number(argv[i]));
  *sum += XXH3_64bits(bytes, 8 * (size_t)argc);
}

static void checksum_sum_final(sqlite3_context *context) {
  sqlite3_result_int64(context, *(int64_t *)sqlite3_aggregate_context(context, sizeof(int64_t)));
}

static struct function {
  const char *name;
  int argc;
  void (*call)(sqlite3_context *, sqlite3_value **);
} functions[] = {
    {"patch", 4, patch},       {"resize", 2, resize},
    {"rowid_at", 2, rowid_at}, {"seal_entries", 1, seal_entries},
    {"checksum", 1, checksum}, {"stripe_size", 2, stripe_size},
    {"seal_end", 2, seal_end},
};

static void call_function(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  ((struct function *)sqlite3_user_data(context))->call(context, argv);
}

void add_sealing_functions(sqlite3 *db) {
  for (struct function *it = functions; it < functions + COUNT(functions); it++)
    CHECK(sqlite3_create_function(db, it->name, it->argc, SQLITE_UTF8, it, call_function, NULL,
                                  NULL) == SQLITE_OK);
  CHECK(sqlite3_create_function(db, "ledger", 5, SQLITE_UTF8, NULL, NULL, checksum_sum_step,
                                checksum_sum_final) == SQLITE_OK);
}

const char *const index_repairs[INDEX_REPAIRS] = {
    "UPDATE x_groups SET directory = seal_entries(directory)",
    "UPDATE x_groups SET first_row = rowid_at(directory, 0),"
    " last_row = rowid_at(directory, length(directory) / 57 - 1)",
    "UPDATE x_groups SET checksum = checksum(directory)",
    "INSERT OR IGNORE INTO x_stripes SELECT (id << 20) | (stripes - 1), x'' FROM x_groups",
    "UPDATE x_stripes SET data = resize(data, coalesce((SELECT stripe_size(directory, stripes)"
    " FROM x_groups WHERE x_groups.id = x_stripes.id >> 20), 0))",
    "UPDATE x_stripes SET data = seal_end(data, id)",
    "UPDATE x_state SET data = patch(data, 0, 3,"
    " (SELECT ledger(id, first_row, last_row, stripes, checksum) FROM x_groups))",
    "UPDATE x_state SET data = seal_end(data, 0)",
};
