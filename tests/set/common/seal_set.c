#include "seal_set.h"

#include "../../../ext/core/base.h"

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
  bloom_store64(bytes + size - 8, XXH3_64bits(bytes, size - 8) ^ id);
  sqlite3_result_blob(context, bytes, (int)size, free);
}

void add_set_forger(sqlite3 *db) {
  CHECK(sqlite3_create_function(db, "forged", 4, SQLITE_UTF8, NULL, forged, NULL, NULL) ==
        SQLITE_OK);
}
