/* Keeping the zones current: making them of the tail, building again those with waiting rows, and
 * dropping or joining those that deletes have emptied. */
#ifndef BLOOM_SKIP_ZONES_REFRESH_H
#define BLOOM_SKIP_ZONES_REFRESH_H

#include "zones.h"

/* These take a state that was just read from a table with no problem, and write it if they change
 * anything. */

/* Leaves no tail and no waiting row. */
BLOOM_LOCAL int bloom_refresh_all(struct bloom_skip *skip, const struct bloom_skip_state *state);

/* The share of one write in `auto`, which is a few zones' work whatever the table's size. It looks
 * at the tail only if `skip->refresh_budget` says that it may be full, and sets that again. */
BLOOM_LOCAL int bloom_refresh_some(struct bloom_skip *skip, const struct bloom_skip_state *state);

/* Other writers may have added to the tail, so the next look at it comes soon. */
BLOOM_LOCAL void bloom_refresh_budget_allow_for_others(struct bloom_skip *skip);

#endif
