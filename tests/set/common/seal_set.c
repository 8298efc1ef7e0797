/* Forges rows of a set that get past its checksums. */
#include "seal_set.h"

#include "../../../ext/core/base.h"

uint64_t word_of_seed(uint64_t seed, uint64_t index) {
  uint8_t pair[16];
  bloom_store64(pair, seed);
  bloom_store64(pair + 8, index);
  return XXH3_64bits_withSeed(pair, sizeof pair, 6 * BLOOM_GOLDEN);
}

static void forged(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  size_t old_size = (size_t)sqlite3_value_bytes(argv[0]);
  size_t offset = (size_t)sqlite3_value_int(argv[2]);
  size_t count = (size_t)sqlite3_value_bytes(argv[3]);
  size_t size = offset + count + 8 > old_size ? offset + count + 8 : old_size;
  uint8_t *bytes = calloc(size, 1);
  CHECK(bytes);
  if (old_size > 0)
    memcpy(bytes, sqlite3_value_blob(argv[0]), old_size);
  if (count > 0)
    memcpy(bytes + offset, sqlite3_value_blob(argv[3]), count);
  uint64_t id = (uint64_t)sqlite3_value_int64(argv[1]);
  const uint64_t *seed = sqlite3_user_data(context);
  uint64_t fingerprint = seed && id != 0 ? word_of_seed(*seed, 24) : 0;
  bloom_store64(bytes + size - 8, XXH3_64bits(bytes, size - 8) ^ id ^ fingerprint);
  sqlite3_result_blob(context, bytes, (int)size, free);
}

void add_set_forger(sqlite3 *db, const uint64_t *seed) {
  CHECK(sqlite3_create_function(db, "forged", 4, SQLITE_UTF8, (void *)seed, forged, NULL, NULL) ==
        SQLITE_OK);
}

/* A format 1 state is the first 40 bytes of a format 2 one, and clearing keeps the format. */
void make_set_unseeded(sqlite3 *db, const char *name) {
  add_set_forger(db, NULL);
  run_sql(db,
          "UPDATE %s_state SET version = 1, data = forged(substr(data, 1, 48), 0, 0, x'');"
          "INSERT INTO %s(bloom_command) VALUES ('clear')",
          name, name);
  expect_text(db, "1", "SELECT version FROM %s_state", name);
}
