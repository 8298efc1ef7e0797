/* Two marks in the schema that tie a skip table to its base table.
 *
 * The tracking index is an index on the listed columns that holds no rows. It follows when they or
 * the table are renamed, goes when the table does, and stops sqlite3_blob_write, which no trigger
 * sees.
 *
 * A witness is a table of ours that is listed after the base table in sqlite_master, an order that
 * VACUUM and .dump keep. A migration that creates the base table again, even with our triggers on
 * it, leaves it after all of them. The first witness is the state. A running statement can drop no
 * table or index, so 'rebuild' adds an empty table as the next one. */
#ifndef BLOOM_SKIP_SCHEMA_TRACKING_INDEX_H
#define BLOOM_SKIP_SCHEMA_TRACKING_INDEX_H

#include "../zones/zones.h"

/* Fills in the schema status's tracking index, base, listed columns and is_newer, and `unfit` if
 * there is no base.
 */
BLOOM_LOCAL int bloom_tracking_index_follow(struct bloom_skip *skip);

/* Adds what the schema status found missing. */
BLOOM_LOCAL int bloom_tracking_index_place(struct bloom_skip *skip);

/* Renames the witnesses; SQLite cannot rename the tracking index. Without a name, drops them and
 * it. */
BLOOM_LOCAL int bloom_tracking_index_move(struct bloom_skip *skip, const char *name);

#endif
