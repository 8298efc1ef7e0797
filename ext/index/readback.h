/* Reading the filters of a window's matches. One filter costs a pass over its whole group, so a
 * scan that keeps asking gets them in growing batches. */
#ifndef BLOOM_INDEX_READBACK_H
#define BLOOM_INDEX_READBACK_H

#include "lookup.h"

#define BLOOM_BATCH_ROWS 1024U

/* The filters of matches [first, first + count). Starts zeroed. */
struct bloom_batch {
  size_t first, count;
  uint8_t *blobs[BLOOM_BATCH_ROWS];
};

/* Gives the filter of one match, or NULL for a NULL filter. It lasts until the next call. The
 * window must be current, and the batch cleared whenever the window is filled. */
BLOOM_LOCAL int bloom_batch_filter(struct bloom_store *store, struct bloom_batch *batch,
                                   const struct bloom_window *window, size_t match,
                                   struct bloom_group *group, const uint8_t **blob);
BLOOM_LOCAL void bloom_batch_clear(struct bloom_batch *batch);

#endif
