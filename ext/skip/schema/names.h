/* Storing the names and columns of the base table. A migration drops that table and makes another,
 * and these are how the skip table finds the new one, and keeps its columns in between. */
#ifndef BLOOM_SKIP_SCHEMA_NAMES_H
#define BLOOM_SKIP_SCHEMA_NAMES_H

#include "tracker.h"

#define BLOOM_SKIP_FORMAT 3

BLOOM_LOCAL void bloom_names_open(struct bloom_tracker *tracker);

/* Fills in `status.stored`. Names that are damaged count as none. */
BLOOM_LOCAL int bloom_names_read(struct bloom_tracker *tracker);
/* Stores the names of a base table that is fit. Unless `always`, only if they have changed. */
BLOOM_LOCAL int bloom_names_write(struct bloom_tracker *tracker, bool always);

/* Adds the stored columns to an empty `columns`. SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_names_columns(const struct bloom_stored_names *names,
                                    struct bloom_base *columns);

#endif
