/* Bytes that are made all at once and then read in order. Spill buffers share a budget of memory,
 * and those that do not fit in it go to temporary storage. */
#ifndef BLOOM_STRIPES_SPILL_BUFFER_H
#define BLOOM_STRIPES_SPILL_BUFFER_H

#include "../vtab/spill.h"

/* All zeros is an empty spill buffer. */
struct bloom_spill_buffer {
  uint8_t *bytes; /* NULL once it is in the file */
  uint8_t *block; /* then, the part of it that was last read */
  int64_t offset; /* of its start there */
  uint32_t size, at, block_end;
};

struct bloom_buffer_budget {
  struct bloom_spill *spill;
  size_t held; /* by its spill buffers that are in memory */
};

/* Makes an empty spill buffer one of `size` bytes in memory, for the caller to fill. */
BLOOM_LOCAL int bloom_spill_buffer_make(struct bloom_buffer_budget *buffer_budget,
                                        struct bloom_spill_buffer *spill_buffer, size_t size);
/* Moves what is left of it out of memory, if the connection allows. */
BLOOM_LOCAL int bloom_spill_buffer_spill(struct bloom_buffer_budget *buffer_budget,
                                         struct bloom_spill_buffer *spill_buffer);
/* Copies the next bytes, or skips them if `to` is NULL. Its end frees the spill buffer. */
BLOOM_LOCAL int bloom_spill_buffer_read(struct bloom_buffer_budget *buffer_budget,
                                        struct bloom_spill_buffer *spill_buffer, void *to,
                                        size_t size);
BLOOM_LOCAL void bloom_spill_buffer_free(struct bloom_buffer_budget *buffer_budget,
                                         struct bloom_spill_buffer *spill_buffer);

static inline bool bloom_spill_buffer_is_empty(const struct bloom_spill_buffer *spill_buffer) {
  return spill_buffer->size == 0;
}

#endif
