#include "draft.h"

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

bool bloom_draft_blank(sqlite3_context *context, struct bloom_draft *draft) {
  BLOOM_ASSERT(!draft->blob);
  uint64_t size = bloom_filter_size(draft->header.shape);
  draft->blob = bloom_allocate_result(context, "filter", size);
  if (draft->blob)
    memset(draft->blob, 0, (size_t)size);
  return draft->blob != NULL;
}

bool bloom_draft_copy(sqlite3_context *context, struct bloom_draft *draft,
                      const struct bloom_filter *filter) {
  BLOOM_ASSERT(!draft->blob && filter->size == bloom_filter_size(filter->header.shape));
  draft->header = filter->header;
  draft->blob = bloom_allocate_result(context, "filter", filter->size);
  if (draft->blob)
    memcpy(draft->blob, filter->blob, filter->size);
  return draft->blob != NULL;
}

void bloom_draft_return(sqlite3_context *context, struct bloom_draft *draft) {
  bloom_seal(draft->blob, &draft->header);
  bloom_pin_result(context, draft->pin, draft->blob,
                   (size_t)bloom_filter_size(draft->header.shape));
  draft->blob = NULL;
}

void bloom_return_empty(sqlite3_context *context) {
  uint8_t blob[BLOOM_HEADER_SIZE];
  bloom_seal(blob, &(struct bloom_header){0});
  sqlite3_result_blob(context, blob, sizeof blob, SQLITE_TRANSIENT);
}

void bloom_draft_close(struct bloom_draft *draft) {
  sqlite3_free(draft->blob);
  bloom_pin_release(draft->pin);
}
