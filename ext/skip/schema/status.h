/* Finding the base table, and judging whether the filters can have missed a write to it.
 *
 * SQLite does not tell a virtual table when a trigger or another table is dropped. So each use
 * starts by asking whether the schema has changed, and then looks at all of it again. */
#ifndef BLOOM_SKIP_SCHEMA_STATUS_H
#define BLOOM_SKIP_SCHEMA_STATUS_H

#include "../zones/zones.h"

/* Brings `skip->schema_status` up to date. What it finds amiss is no error. */
BLOOM_LOCAL int bloom_schema_status_update(struct bloom_skip *skip);
BLOOM_LOCAL void bloom_schema_status_free(struct bloom_schema_status *schema_status);

/* The end of a message that starts with the table's name. It takes the problem. */
#define BLOOM_SCANS_AS "scans until it is sent 'rebuild', as %s"

/* Brings the schema status up to date and reads the state. `*problem` is why the filters cannot be
 * trusted, or NULL. */
BLOOM_LOCAL int bloom_schema_status_state(struct bloom_skip *skip, struct bloom_skip_state *state,
                                          const char **problem);

#endif
