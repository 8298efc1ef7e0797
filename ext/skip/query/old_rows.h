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

/* For a cursor's first search. It sets `*is_held` if the cursor must keep to these rows. */
BLOOM_LOCAL int bloom_old_rows_hold(struct bloom_old_rows *old, struct bloom_tracker *tracker,
                                    bool *is_held);
/* For a new cursor, which SQLite may open in place of one that holds the rows, as it does for each
 * side of an OR. True if it holds them too. */
static inline bool bloom_old_rows_share(struct bloom_old_rows *old) {
  return old->cursors > 0 && ++old->cursors;
}
BLOOM_LOCAL void bloom_old_rows_release(struct bloom_old_rows *old);

#endif
