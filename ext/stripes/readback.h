/* Putting filters together again. One filter costs a pass over all of its group's stripes, so a
 * walk that keeps asking takes all of a group's matches in one pass and keeps them for later. */
#ifndef BLOOM_STRIPES_READBACK_H
#define BLOOM_STRIPES_READBACK_H

#include "walk.h"

/* A verified filter from sqlite3_malloc, or NULL. It is the caller's to free, also after errors. */
struct bloom_readback {
  uint8_t *blob;
  size_t size;
};

/* The filter of one row of a group. `group` is working space. */
BLOOM_LOCAL int bloom_readback_one(struct bloom_tables *tables,
                                   const struct bloom_group_summary *summary, int64_t rowid,
                                   struct bloom_group *group, struct bloom_readback *filter);

/* The filter of a walk's current row, once. The store must be as it was when the walk started. */
BLOOM_LOCAL int bloom_readback_current(struct bloom_walk *walk, struct bloom_readback *filter);

#endif
