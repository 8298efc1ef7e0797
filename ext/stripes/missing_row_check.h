/* Checking a gap in the table of rows, which has no checksum.
 *
 * Only a walk over all groups can prove that a row is absent. This looks in a bounded number of
 * them instead: those of the rows on either side of the gap, and the oldest that are still open.
 * When rows were added in order, that finds any row lost between statements, unless a full group
 * has lost all of its own. */
#ifndef BLOOM_STRIPES_MISSING_ROW_CHECK_H
#define BLOOM_STRIPES_MISSING_ROW_CHECK_H

#include "store.h"

/* The table of rows has nothing in `gap`. It is damage if a group has. `group` is working space. */
BLOOM_LOCAL int bloom_check_for_missing_row(struct bloom_stripes *stripes, struct bloom_range gap,
                                            struct bloom_group *group);

#endif
