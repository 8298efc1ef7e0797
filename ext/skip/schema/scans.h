/* Reading the base table by ranges of ids, to build summaries or to check them. */
#ifndef BLOOM_SKIP_SCHEMA_SCANS_H
#define BLOOM_SKIP_SCHEMA_SCANS_H

#include "tracker.h"

/* SQLITE_AUTH if an authorizer keeps the id or a listed column from us. Summaries that were built
 * then would lose rows for every connection, so ask this before building any. */
BLOOM_LOCAL int bloom_scans_allowed(struct bloom_tracker *tracker);

/* Starts a scan of the ids in a range, in order. Its columns are the id and then each listed one.
 * Give it back to `tracker->statements`, even after an error. */
BLOOM_LOCAL int bloom_listed_scan(struct bloom_tracker *tracker, struct bloom_range ids,
                                  sqlite3_stmt **scan);

/* The bytes of the long values, such as texts and documents, in that scan's current row. */
BLOOM_LOCAL int64_t bloom_long_value_bytes(const struct bloom_tracker *tracker, sqlite3_stmt *scan);

/* Starts a scan of all ids, with no other column. Give it back in the same way. */
BLOOM_LOCAL int bloom_id_scan(struct bloom_tracker *tracker, sqlite3_stmt **scan);

/* Counts the rows in a range, up to `limit`. */
BLOOM_LOCAL int bloom_count_rows(struct bloom_tracker *tracker, struct bloom_range ids,
                                 int64_t limit, int64_t *count);

/* The lowest and the highest id, or BLOOM_NO_ROWIDS. */
BLOOM_LOCAL int bloom_existing_ids(struct bloom_tracker *tracker, struct bloom_range *ids);

/* The rows in a range, in bounded time: counted up to `counted`, and otherwise judged by their ids.
 */
BLOOM_LOCAL int bloom_estimate_rows(struct bloom_tracker *tracker, struct bloom_range ids,
                                    int64_t counted, int64_t *rows);

#endif
