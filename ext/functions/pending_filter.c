/* Allocates the filter that a SQL function is making, and returns it as the result. */
#include "pending_filter.h"

#include "../host/arguments.h"

uint8_t *bloom_allocate_result(sqlite3_context *context, const char *what, uint64_t size) {
  int limit = sqlite3_limit(sqlite3_context_db_handle(context), SQLITE_LIMIT_LENGTH, -1);
  if (size > (uint64_t)limit) {
    bloom_fail(context, "the %s would need %llu bytes, over this connection's length limit of %d",
               what, (sqlite3_uint64)size, limit);
    sqlite3_result_error_code(context, SQLITE_TOOBIG);
    return NULL;
  }
  uint8_t *blob = sqlite3_malloc64(size);
  if (!blob)
    sqlite3_result_error_nomem(context);
  return blob;
}

bool bloom_pending_filter_blank(sqlite3_context *context, struct bloom_pending_filter *pending) {
  BLOOM_ASSERT(!pending->blob);
  uint64_t size = bloom_filter_size(pending->header.shape);
  pending->blob = bloom_allocate_result(context, "filter", size);
  if (pending->blob)
    memset(pending->blob, 0, (size_t)size);
  return pending->blob != NULL;
}

bool bloom_pending_filter_copy(sqlite3_context *context, struct bloom_pending_filter *pending,
                               const struct bloom_filter *filter) {
  BLOOM_ASSERT(!pending->blob && filter->size == bloom_filter_size(filter->header.shape));
  pending->header = filter->header;
  pending->blob = bloom_allocate_result(context, "filter", filter->size);
  if (pending->blob)
    memcpy(pending->blob, filter->blob, filter->size);
  return pending->blob != NULL;
}

void bloom_pending_filter_return(sqlite3_context *context, struct bloom_pending_filter *pending) {
  bloom_seal(pending->blob, &pending->header);
  bloom_pin_result(context, pending->pin, pending->blob,
                   (size_t)bloom_filter_size(pending->header.shape));
  pending->blob = NULL;
}

void bloom_return_empty(sqlite3_context *context) {
  uint8_t blob[BLOOM_HEADER_SIZE];
  bloom_seal(blob, &(struct bloom_header){0});
  sqlite3_result_blob(context, blob, sizeof blob, SQLITE_TRANSIENT);
}

void bloom_pending_filter_close(struct bloom_pending_filter *pending) {
  sqlite3_free(pending->blob);
  bloom_pin_release(pending->pin);
}
