/* Bytes that are made all at once and then read in order. Tapes share a budget of memory, and those
 * that do not fit in it go to temporary storage. */
#ifndef BLOOM_STRIPES_TAPE_H
#define BLOOM_STRIPES_TAPE_H

#include "../host/spill.h"

/* All zeros is an empty tape. */
struct bloom_tape {
  uint8_t *bytes; /* NULL once it is in the file */
  uint8_t *block; /* then, the part of it that was last read */
  int64_t offset; /* of its start there */
  uint32_t size, at, block_end;
};

struct bloom_shelf {
  struct bloom_spill *spill;
  size_t held; /* by its tapes that are in memory */
};

/* Makes an empty tape one of `size` bytes in memory, for the caller to fill. */
BLOOM_LOCAL int bloom_tape_make(struct bloom_shelf *shelf, struct bloom_tape *tape, size_t size);
/* Moves what is left of it out of memory, if the connection allows. */
BLOOM_LOCAL int bloom_tape_spill(struct bloom_shelf *shelf, struct bloom_tape *tape);
/* Copies the next bytes, or skips them if `to` is NULL. Its end frees the tape. */
BLOOM_LOCAL int bloom_tape_read(struct bloom_shelf *shelf, struct bloom_tape *tape, void *to,
                                size_t size);
BLOOM_LOCAL void bloom_tape_free(struct bloom_shelf *shelf, struct bloom_tape *tape);

static inline bool bloom_tape_is_empty(const struct bloom_tape *tape) {
  return tape->size == 0;
}

#endif
