/* A filter being made, from its allocation to its return as a function's result. */
#ifndef BLOOM_FUNCTIONS_PENDING_FILTER_H
#define BLOOM_FUNCTIONS_PENDING_FILTER_H

#include "../host/values.h"
#include "pin.h"

struct bloom_pending_filter {
  struct bloom_header header;
  uint8_t *blob; /* the header in it is written last */
  struct bloom_pin pin;
};

static inline uint8_t *bloom_pending_filter_bits(const struct bloom_pending_filter *pending) {
  return pending->blob + BLOOM_HEADER_SIZE;
}

/* Allocates `size` bytes for a result, unless that is over the connection's length limit.
 * Returns NULL after setting the error, which calls the result `what`. */
BLOOM_LOCAL uint8_t *bloom_allocate_result(sqlite3_context *context, const char *what,
                                           uint64_t size);

/* Give the pending filter its bits: all clear, in the shape of its header, or those of a filter,
 * whose header it takes too. Return false after setting the error. */
BLOOM_LOCAL bool bloom_pending_filter_blank(sqlite3_context *context,
                                            struct bloom_pending_filter *pending);
BLOOM_LOCAL bool bloom_pending_filter_copy(sqlite3_context *context,
                                           struct bloom_pending_filter *pending,
                                           const struct bloom_filter *filter);

/* Seals the filter and makes it the result. */
BLOOM_LOCAL void bloom_pending_filter_return(sqlite3_context *context,
                                             struct bloom_pending_filter *pending);

/* Makes the sizeless empty filter the result. */
BLOOM_LOCAL void bloom_return_empty(sqlite3_context *context);

/* Every pending filter ends here, returned or not. */
BLOOM_LOCAL void bloom_pending_filter_close(struct bloom_pending_filter *pending);

#endif
