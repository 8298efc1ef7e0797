/* Keeping the summaries current: making zones of the tail, taking in waiting rows, and getting back
 * the space of rows that were deleted or changed. */
#ifndef BLOOM_SKIP_ZONES_REFRESH_H
#define BLOOM_SKIP_ZONES_REFRESH_H

#include "zones.h"

/* How much can be written before upkeep is due again. Only speed depends on it. */
struct bloom_refresh_budget {
  int64_t tail_start;
  int64_t rows;    /* that the tail lacks of a full zone */
  int64_t bytes;   /* of text, likewise */
  int64_t waiting; /* more rows that may wait; negative if too many do */
  int64_t zone_rows;
};

/* What a write asks of its upkeep, and what it gets back. */
struct bloom_upkeep {
  bool has_large_row; /* a waiting row has so much text that it must be summarized now */
  struct bloom_refresh_budget budget;
};

/* These take a state with no problem, and write it if they change anything. */

/* Leaves no tail and no waiting row. The summaries must have been loaded or reset. */
BLOOM_LOCAL int bloom_refresh_all(struct bloom_zones *zones, const struct bloom_skip_state *state);

/* The share of one write, which is a few zones' work whatever the table's size. */
BLOOM_LOCAL int bloom_refresh_some(struct bloom_zones *zones, const struct bloom_skip_state *state,
                                   struct bloom_upkeep *upkeep);

#endif
