/* A filter being made, from its allocation to its return as a function's result. */
#ifndef BLOOM_FUNCTIONS_DRAFT_H
#define BLOOM_FUNCTIONS_DRAFT_H

#include "../host/pin.h"
#include "../host/values.h"

struct bloom_draft {
  struct bloom_header header;
  uint8_t *blob; /* the header in it is written last */
  struct bloom_pin pin;
};

static inline uint8_t *bloom_draft_bits(const struct bloom_draft *draft) {
  return draft->blob + BLOOM_HEADER_SIZE;
}

/* Allocates `size` bytes for a result, unless that is over the connection's length limit.
 * Returns NULL after setting the error, which calls the result `what`. */
BLOOM_LOCAL uint8_t *bloom_allocate_result(sqlite3_context *context, const char *what,
                                           uint64_t size);

/* Give the draft its bits: all clear, in the shape of its header, or those of a filter, whose
 * header it takes too. Return false after setting the error. */
BLOOM_LOCAL bool bloom_draft_blank(sqlite3_context *context, struct bloom_draft *draft);
BLOOM_LOCAL bool bloom_draft_copy(sqlite3_context *context, struct bloom_draft *draft,
                                  const struct bloom_filter *filter);

/* Seals the filter and makes it the result. */
BLOOM_LOCAL void bloom_draft_return(sqlite3_context *context, struct bloom_draft *draft);

/* Makes the sizeless empty filter the result. */
BLOOM_LOCAL void bloom_return_empty(sqlite3_context *context);

/* Every draft ends here, returned or not. */
BLOOM_LOCAL void bloom_draft_close(struct bloom_draft *draft);

#endif
