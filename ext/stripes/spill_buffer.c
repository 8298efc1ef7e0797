/* Fills, spills and reads spill buffers. */
#include "spill_buffer.h"

/* Reads smaller than this are served from a block of this size, to save reads of the file. */
#define SPILL_BUFFER_BLOCK 256U

int bloom_spill_buffer_make(struct bloom_buffer_budget *budget, struct bloom_spill_buffer *buffer,
                            size_t size) {
  BLOOM_ASSERT(bloom_spill_buffer_is_empty(buffer) && size > 0 && size <= UINT32_MAX);
  buffer->bytes = sqlite3_malloc64(size);
  if (!buffer->bytes)
    return SQLITE_NOMEM;
  buffer->size = (uint32_t)size;
  budget->held += size;
  return SQLITE_OK;
}

void bloom_spill_buffer_free(struct bloom_buffer_budget *budget,
                             struct bloom_spill_buffer *buffer) {
  if (buffer->bytes) {
    budget->held -= buffer->size;
    sqlite3_free(buffer->bytes);
  }
  sqlite3_free(buffer->block);
  *buffer = (struct bloom_spill_buffer){0};
}

int bloom_spill_buffer_spill(struct bloom_buffer_budget *budget,
                             struct bloom_spill_buffer *buffer) {
  int rc = buffer->bytes ? bloom_spill_open(budget->spill) : SQLITE_OK;
  if (rc != SQLITE_OK || !buffer->bytes || !budget->spill->file)
    return rc;
  struct bloom_spill_buffer rest = {.size = buffer->size - buffer->at};
  rc = bloom_spill_append(budget->spill, buffer->bytes + buffer->at, rest.size, &rest.offset);
  if (rc == SQLITE_OK) {
    bloom_spill_buffer_free(budget, buffer);
    *buffer = rest;
  }
  return rc;
}

static int read_from_file(struct bloom_spill *spill, struct bloom_spill_buffer *buffer, void *to,
                          size_t size) {
  if (size >= SPILL_BUFFER_BLOCK)
    return bloom_spill_read(spill, buffer->offset + buffer->at, to, size);
  if (!buffer->block && (buffer->block = sqlite3_malloc(SPILL_BUFFER_BLOCK)) == NULL)
    return SQLITE_NOMEM;
  if (buffer->at + size > buffer->block_end) {
    uint32_t length = buffer->size - buffer->at < SPILL_BUFFER_BLOCK ? buffer->size - buffer->at
                                                                     : SPILL_BUFFER_BLOCK;
    int rc = bloom_spill_read(spill, buffer->offset + buffer->at,
                              buffer->block + SPILL_BUFFER_BLOCK - length, length);
    if (rc != SQLITE_OK)
      return rc;
    buffer->block_end = buffer->at + length;
  }
  memcpy(to, buffer->block + SPILL_BUFFER_BLOCK - (buffer->block_end - buffer->at), size);
  return SQLITE_OK;
}

int bloom_spill_buffer_read(struct bloom_buffer_budget *budget, struct bloom_spill_buffer *buffer,
                            void *to, size_t size) {
  BLOOM_ASSERT(size <= buffer->size - buffer->at);
  int rc = SQLITE_OK;
  if (to && buffer->bytes)
    memcpy(to, buffer->bytes + buffer->at, size);
  else if (to)
    rc = read_from_file(budget->spill, buffer, to, size);
  buffer->at += (uint32_t)size;
  if (buffer->at == buffer->size)
    bloom_spill_buffer_free(budget, buffer);
  return rc;
}
