/* A pending filter is one that a SQL function is still making: it has been allocated, but not yet
 * returned. */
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

/* Both allocate `blob`, and return false after setting the error. The first makes an empty filter
 * in the shape of `header`. The second copies another filter, with its header. */
BLOOM_LOCAL bool bloom_pending_filter_blank(sqlite3_context *context,
                                            struct bloom_pending_filter *pending);
BLOOM_LOCAL bool bloom_pending_filter_copy(sqlite3_context *context,
                                           struct bloom_pending_filter *pending,
                                           const struct bloom_filter *filter);

/* Writes the filter's header and checksums, and makes it the function's result. */
BLOOM_LOCAL void bloom_pending_filter_return(sqlite3_context *context,
                                             struct bloom_pending_filter *pending);

/* Makes the sizeless empty filter the result. */
BLOOM_LOCAL void bloom_return_empty(sqlite3_context *context);

/* Frees a pending filter. Call it whether or not the filter was returned. */
BLOOM_LOCAL void bloom_pending_filter_close(struct bloom_pending_filter *pending);

#endif
