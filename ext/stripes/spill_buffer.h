/* A spill buffer holds bytes that are written all at once and then read in order. Several buffers
 * share a memory budget. One that does not fit is "spilled": moved to a temporary file. */
#ifndef BLOOM_STRIPES_SPILL_BUFFER_H
#define BLOOM_STRIPES_SPILL_BUFFER_H

#include "../vtab/spill.h"

/* All zeros is an empty spill buffer. */
struct bloom_spill_buffer {
  uint8_t *bytes; /* NULL once it is in the file */
  uint8_t *block; /* after spilling, the bytes that were last read from the file */
  int64_t offset; /* where the buffer starts in the file */
  uint32_t size, at, block_end;
};

struct bloom_buffer_budget {
  struct bloom_spill *spill;
  size_t held; /* the total size of its buffers that are in memory */
};

/* Allocates `size` bytes for an empty buffer. The caller fills them. */
BLOOM_LOCAL int bloom_spill_buffer_make(struct bloom_buffer_budget *budget,
                                        struct bloom_spill_buffer *buffer, size_t size);
/* Moves the unread bytes to the temporary file, unless the connection keeps temporary data in
 * memory. */
BLOOM_LOCAL int bloom_spill_buffer_spill(struct bloom_buffer_budget *budget,
                                         struct bloom_spill_buffer *buffer);
/* Copies the next bytes, or skips them if `to` is NULL. Reading the last byte frees the buffer. */
BLOOM_LOCAL int bloom_spill_buffer_read(struct bloom_buffer_budget *budget,
                                        struct bloom_spill_buffer *buffer, void *to, size_t size);
BLOOM_LOCAL void bloom_spill_buffer_free(struct bloom_buffer_budget *budget,
                                         struct bloom_spill_buffer *buffer);

static inline bool bloom_spill_buffer_is_empty(const struct bloom_spill_buffer *buffer) {
  return buffer->size == 0;
}

#endif
