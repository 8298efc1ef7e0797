/* Keeping an INSERT into the base table from reading its own rows through the skip table.
 *
 * SQLite collects an INSERT's rows before it writes the first if the table has a trigger, as a base
 * table does until a migration drops ours. Without one, we list the ids that the table had before
 * the statement, and give only those rows. Where we may come too late for that, we refuse. */
#ifndef BLOOM_SKIP_QUERY_OLD_ROWS_H
#define BLOOM_SKIP_QUERY_OLD_ROWS_H

#include "../../vtab/id_list.h"
#include "../schema/tracker.h"

/* One for each skip table, shared by the cursors of such an INSERT. Starts zeroed. */
struct bloom_old_rows {
  int cursors;
  struct bloom_id_list ids;
};

/* For a cursor's first search. Sets `*is_held` if it must keep to these rows and release them. */
BLOOM_LOCAL int bloom_old_rows_hold(struct bloom_old_rows *old, struct bloom_tracker *tracker,
                                    bool *is_held);
BLOOM_LOCAL void bloom_old_rows_release(struct bloom_old_rows *old);

#endif
