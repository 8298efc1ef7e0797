/* The functions that make one filter from nothing or from another: bloom_new, bloom_new_bits,
 * bloom_add and bloom_pin. */
#include "../host/arguments.h"
#include "functions.h"
#include "pending_filter.h"

static void return_blank(sqlite3_context *context, const struct bloom_header *header) {
  struct bloom_pending_filter pending = {.header = *header, .pin = bloom_pin_claim(context)};
  if (bloom_pending_filter_blank(context, &pending))
    bloom_pending_filter_return(context, &pending);
  bloom_pending_filter_close(&pending);
}

void bloom_sql_new(sqlite3_context *context, int argc, sqlite3_value **argv) {
  struct bloom_header header;
  if (bloom_plan_arguments(context, argc, argv, false, &header) &&
      bloom_plan_shape(context, &header))
    return_blank(context, &header);
}

void bloom_sql_new_bits(sqlite3_context *context, int argc, sqlite3_value **argv) {
  struct bloom_header header = {0};
  if (!bloom_bits_argument(context, argv[0], &header.shape.bits) ||
      !bloom_hashes_argument(context, argv[1], &header.shape.hashes) ||
      (argc > 2 && !bloom_collation_argument(context, argv[2], &header.collation)))
    return;
  sqlite3_uint64 below = header.shape.bits - header.shape.bits % BLOOM_WORD_BITS;
  if (below == header.shape.bits)
    return_blank(context, &header);
  else
    bloom_fail(context, "bits must be a multiple of 64, such as %llu or %llu, got %s", below,
               below + BLOOM_WORD_BITS, bloom_show(argv[0]).text);
}

static bool add_keys(sqlite3_context *context, struct bloom_pending_filter *pending, int count,
                     sqlite3_value **keys) {
  for (int i = 0; i < count; i++) {
    struct bloom_key key;
    if (!bloom_key_argument(context, keys[i], pending->header.collation, &key))
      return false;
    pending->header.flags |= key.flags;
    if (!bloom_key_is_null(key))
      bloom_set(bloom_pending_filter_bits(pending), pending->header.shape, key.hash, key.hash);
  }
  return true;
}

static void return_with_keys(sqlite3_context *context, const struct bloom_filter *filter, int count,
                             sqlite3_value **keys) {
  struct bloom_pending_filter pending = {.pin = bloom_pin_claim(context)};
  if (bloom_pending_filter_copy(context, &pending, filter) &&
      add_keys(context, &pending, count, keys))
    bloom_pending_filter_return(context, &pending);
  bloom_pending_filter_close(&pending);
}

void bloom_sql_add(sqlite3_context *context, int argc, sqlite3_value **argv) {
  struct bloom_filter filter;
  if (argc < 2) {
    bloom_fail(context, "needs a filter and at least one key");
    return;
  }
  if (!bloom_filter_argument(context, argv[0], argv[1], &filter) || !filter.blob)
    return;
  if (filter.header.shape.bits == 0)
    bloom_fail(context, "this filter was built from no rows, so it has no size; "
                        "start from bloom_new(n, fp) instead");
  else
    return_with_keys(context, &filter, argc - 1, argv + 1);
}

void bloom_sql_pin(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  struct bloom_filter filter;
  if (bloom_filter_argument(context, argv[0], NULL, &filter) && filter.blob)
    return_with_keys(context, &filter, 0, NULL);
}
