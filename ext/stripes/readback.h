/* Reading filters back: reassembling them from their stripes. Even one filter costs a pass over all
 * of its group's stripes. So once a walk has asked a group for a second filter, each pass reads all
 * of a group's matches and keeps them for later. */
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

/* Reads the filter of a walk's current row. Call it at most once for each row, and only while the
 * store is unchanged since the walk started. */
BLOOM_LOCAL int bloom_readback_current(struct bloom_walk *walk, struct bloom_readback *filter);

#endif
