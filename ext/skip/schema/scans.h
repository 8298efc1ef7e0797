/* Reading the base table by ranges of ids, to build filters or to check them. */
#ifndef BLOOM_SKIP_SCHEMA_SCANS_H
#define BLOOM_SKIP_SCHEMA_SCANS_H

#include "../skip.h"

/* SQLITE_AUTH if an authorizer keeps the id or a listed column from us. Filters that were built
 * then would lose rows for every connection, so ask before using the other two. */
BLOOM_LOCAL int bloom_scans_allowed(struct bloom_skip *skip);

/* Starts a scan of the ids in a range, in order. Its columns are the id and then each listed one.
 * Give it back to `skip->statements`, even after an error. */
BLOOM_LOCAL int bloom_listed_scan(struct bloom_skip *skip, struct bloom_range ids,
                                  sqlite3_stmt **scan);

/* Counts the rows in a range, up to `limit`. */
BLOOM_LOCAL int bloom_count_rows(struct bloom_skip *skip, struct bloom_range ids, int64_t limit,
                                 int64_t *count);

/* Leaves `*id` alone if there are no rows. */
BLOOM_LOCAL int bloom_highest_id(struct bloom_skip *skip, int64_t *id);

#endif
