/* What a hidden column gives when the search was passed no value for it.
 *
 * A query may simply select the column, as table browsers do, and then it is NULL. But some
 * versions of SQLite withhold a call's argument from the table, and compare it with the column
 * themselves. NULL would silently drop every row there, so that must be an error. */
#ifndef BLOOM_SKIP_QUERY_HIDDEN_COLUMNS_H
#define BLOOM_SKIP_QUERY_HIDDEN_COLUMNS_H

#include "plan.h"

/* Before 3.40, colUsed lacks the columns that a call's arguments go to. */
#define BLOOM_FIRST_HOST_TO_MARK_ARGUMENTS 3040000

/* SQLITE_OK if the column can be given as NULL. */
BLOOM_LOCAL int bloom_check_hidden_column(struct bloom_source *source,
                                          const struct bloom_skip_plan *plan, int column);

#endif
