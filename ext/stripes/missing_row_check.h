/* Detects entries that were lost from the table of rows, which maps rowids to groups and has no
 * checksum.
 *
 * Only reading all groups can prove that a rowid is absent. This check reads a bounded number
 * instead: the groups of the rows on either side of the gap, and the oldest open groups. If rows
 * were added in order, it finds any entry that was lost between statements, unless a full group has
 * lost all of its entries. */
#ifndef BLOOM_STRIPES_MISSING_ROW_CHECK_H
#define BLOOM_STRIPES_MISSING_ROW_CHECK_H

#include "store.h"

/* Call this when the table of rows has no rowid in `gap`. It reports damage if a group has one.
 * `group` is working space. */
BLOOM_LOCAL int bloom_check_for_missing_row(struct bloom_stripes *stripes, struct bloom_range gap,
                                            struct bloom_group *group);

#endif
