/* bloom_key(a, b, ...), which packs several values into one composite key. */
#include "../core/composite.h"
#include "../host/arguments.h"
#include "functions.h"
#include "pending_filter.h"

/* Keys up to this size are made on the stack, and SQLite copies them into a buffer it reuses. */
#define SMALL_KEY 256

/* Returns the size of the key, and writes it if it fits in `room`. 0 means out of memory. */
static uint64_t write_composite(uint8_t *to, uint64_t room, int argc, sqlite3_value **argv) {
  uint64_t size = BLOOM_COMPOSITE_TAG_SIZE;
  to = bloom_composite_write_tag(to);
  for (int i = 0; i < argc; i++) {
    struct bloom_value part;
    if (!bloom_read_value(argv[i], &part))
      return 0;
    size += bloom_composite_part_size(&part);
    if (size <= room)
      to = bloom_composite_write_part(to, &part);
  }
  return size;
}

void bloom_sql_key(sqlite3_context *context, int argc, sqlite3_value **argv) {
  if (argc == 0) {
    bloom_fail(context, "needs at least one value");
    return;
  }
  uint8_t small[SMALL_KEY];
  uint64_t size = write_composite(small, sizeof small, argc, argv);
  if (size == 0) {
    sqlite3_result_error_nomem(context);
  } else if (size <= sizeof small) {
    sqlite3_result_blob64(context, small, size, SQLITE_TRANSIENT);
  } else {
    uint8_t *large = bloom_allocate_result(context, "key", size);
    if (!large)
      return;
    write_composite(large, size, argc, argv); /* the first pass did every conversion */
    sqlite3_result_blob64(context, large, size, sqlite3_free);
  }
}
