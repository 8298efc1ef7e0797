/* The steps that refreshing is made of: building zones, and taking in waiting rows. */
#ifndef BLOOM_SKIP_ZONES_BUILDING_H
#define BLOOM_SKIP_ZONES_BUILDING_H

#include "zones.h"

#define BLOOM_UNLIMITED INT64_MAX

/* One refresh, from reading the state to writing it. */
struct bloom_refresher {
  struct bloom_zones *zones;
  struct bloom_skip_state state;
  bool has_changed;
  bool has_asked_for_log;
  struct bloom_write_log *log; /* NULL unless one write can come in the middle of another */
  int64_t large_late_bytes;    /* the text of the large late rows that it has taken in */
};

/* Builds zones of the rows in a range, from its start, in place of any zones that were there. It
 * stops after `max_zones`, and `*done` is the part of the range that it got through. Waiting rows
 * there wait no longer. */
BLOOM_LOCAL int bloom_build_zones(struct bloom_refresher *refresher, struct bloom_range ids,
                                  int64_t max_zones, struct bloom_range *done);

/* Counts the rows that a zone still has from `first` on, and stores that. Drops it if it has none.
 */
BLOOM_LOCAL int bloom_recount_zone(struct bloom_refresher *refresher, const struct bloom_zone *old,
                                   int64_t first);

/* Gives the waiting rows in a range to each summary as late rows, and forgets them. It stops early
 * once they have as much text as a zone. */
BLOOM_LOCAL int bloom_take_late_rows(struct bloom_refresher *refresher, struct bloom_range ids);

/* Tells the summaries that they need to cover only these ids. */
BLOOM_LOCAL int bloom_keep_only(struct bloom_refresher *refresher, struct bloom_range ids);

/* Makes the tail start at `id`, which no zone may reach. */
BLOOM_LOCAL int bloom_lower_tail(struct bloom_refresher *refresher, int64_t id);

/* The rewrite that is under way has done every id below this one. */
BLOOM_LOCAL int bloom_advance_rewrite(struct bloom_refresher *refresher, int64_t id);

#endif
