/* The tracking index: an index on the listed columns whose WHERE is never true.
 *
 * SQLite updates it when the base table or a column is renamed, and drops it with the table, so it
 * always says where the listed columns are. It also makes SQLite refuse sqlite3_blob_write on them,
 * which no trigger would see.
 *
 * VACUUM keeps the rowids of a table only if it has an index. So where the id is just the rowid,
 * the tracking index must have been there all along. The rowid sentinel shows that: it is an index
 * on our boundary table that was created after the tracking index. It also makes VACUUM keep the
 * boundary's own rowid, which then changes whenever the base table's may have. For the same
 * reason the boundary has a CHECK: VACUUM INTO from a read-only connection renumbers every table
 * that has one, before SQLite 3.45. */
#ifndef BLOOM_SKIP_SCHEMA_TRACKING_INDEX_H
#define BLOOM_SKIP_SCHEMA_TRACKING_INDEX_H

#include "tracker.h"

#define BLOOM_TRACKING_SUFFIX "_columns"

/* The tracking index among the objects, or NULL. */
BLOOM_LOCAL const struct bloom_object *
bloom_tracking_index_find(const struct bloom_tracker *tracker, const struct bloom_objects *objects);

/* Sets `listed` and the status of the tracking index from an index that is on the base table. */
BLOOM_LOCAL void bloom_tracking_index_follow(struct bloom_tracker *tracker,
                                             const struct bloom_objects *objects,
                                             const struct bloom_object *index, int *listed);

/* Creates what the status says is missing. */
BLOOM_LOCAL int bloom_tracking_index_place(struct bloom_tracker *tracker);
BLOOM_LOCAL int bloom_tracking_index_upgrade(struct bloom_tracker *tracker, bool *needs_reload);
BLOOM_LOCAL int bloom_tracking_index_drop(struct bloom_tracker *tracker);

#endif
