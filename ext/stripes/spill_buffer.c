#include "spill_buffer.h"

/* Reads of fewer bytes than this share one read of the file. */
#define SPILL_BUFFER_BLOCK 256U

int bloom_spill_buffer_make(struct bloom_buffer_budget *buffer_budget,
                            struct bloom_spill_buffer *spill_buffer, size_t size) {
  BLOOM_ASSERT(bloom_spill_buffer_is_empty(spill_buffer) && size > 0 && size <= UINT32_MAX);
  spill_buffer->bytes = sqlite3_malloc64(size);
  if (!spill_buffer->bytes)
    return SQLITE_NOMEM;
  spill_buffer->size = (uint32_t)size;
  buffer_budget->held += size;
  return SQLITE_OK;
}

void bloom_spill_buffer_free(struct bloom_buffer_budget *buffer_budget,
                             struct bloom_spill_buffer *spill_buffer) {
  if (spill_buffer->bytes) {
    buffer_budget->held -= spill_buffer->size;
    sqlite3_free(spill_buffer->bytes);
  }
  sqlite3_free(spill_buffer->block);
  *spill_buffer = (struct bloom_spill_buffer){0};
}

int bloom_spill_buffer_spill(struct bloom_buffer_budget *buffer_budget,
                             struct bloom_spill_buffer *spill_buffer) {
  int rc = spill_buffer->bytes ? bloom_spill_open(buffer_budget->spill) : SQLITE_OK;
  if (rc != SQLITE_OK || !spill_buffer->bytes || !buffer_budget->spill->file)
    return rc;
  struct bloom_spill_buffer rest = {.size = spill_buffer->size - spill_buffer->at};
  rc = bloom_spill_append(buffer_budget->spill, spill_buffer->bytes + spill_buffer->at, rest.size,
                          &rest.offset);
  if (rc == SQLITE_OK) {
    bloom_spill_buffer_free(buffer_budget, spill_buffer);
    *spill_buffer = rest;
  }
  return rc;
}

static int read_from_file(struct bloom_spill *spill, struct bloom_spill_buffer *spill_buffer,
                          void *to, size_t size) {
  if (size >= SPILL_BUFFER_BLOCK)
    return bloom_spill_read(spill, spill_buffer->offset + spill_buffer->at, to, size);
  if (!spill_buffer->block && (spill_buffer->block = sqlite3_malloc(SPILL_BUFFER_BLOCK)) == NULL)
    return SQLITE_NOMEM;
  if (spill_buffer->at + size > spill_buffer->block_end) {
    uint32_t length = spill_buffer->size - spill_buffer->at < SPILL_BUFFER_BLOCK
                          ? spill_buffer->size - spill_buffer->at
                          : SPILL_BUFFER_BLOCK;
    int rc = bloom_spill_read(spill, spill_buffer->offset + spill_buffer->at,
                              spill_buffer->block + SPILL_BUFFER_BLOCK - length, length);
    if (rc != SQLITE_OK)
      return rc;
    spill_buffer->block_end = spill_buffer->at + length;
  }
  memcpy(to,
         spill_buffer->block + SPILL_BUFFER_BLOCK - (spill_buffer->block_end - spill_buffer->at),
         size);
  return SQLITE_OK;
}

int bloom_spill_buffer_read(struct bloom_buffer_budget *buffer_budget,
                            struct bloom_spill_buffer *spill_buffer, void *to, size_t size) {
  BLOOM_ASSERT(size <= spill_buffer->size - spill_buffer->at);
  int rc = SQLITE_OK;
  if (to && spill_buffer->bytes)
    memcpy(to, spill_buffer->bytes + spill_buffer->at, size);
  else if (to)
    rc = read_from_file(buffer_budget->spill, spill_buffer, to, size);
  spill_buffer->at += (uint32_t)size;
  if (spill_buffer->at == spill_buffer->size)
    bloom_spill_buffer_free(buffer_budget, spill_buffer);
  return rc;
}
