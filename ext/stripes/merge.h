/* Merging groups.
 *
 * Each new filter is written as a group of its own. Groups of similar size are then merged until
 * they are full, and full groups are left alone. So a merge fits in memory however large the store
 * is. */
#ifndef BLOOM_STRIPES_MERGE_H
#define BLOOM_STRIPES_MERGE_H

#include "group.h"

/* A change in progress. `group` is working space. */
struct bloom_writer {
  struct bloom_tables *tables;
  struct bloom_manifest manifest;
  struct bloom_group group;
};

/* Writes the group laid out in `writer->group`, whose id is the next one, and lists it for
 * merging unless it is full. */
BLOOM_LOCAL int bloom_merge_add_group(struct bloom_writer *writer);

/* True when deleting `leaving` would leave so much of the group deleted that it should be
 * rewritten. */
BLOOM_LOCAL bool bloom_merge_is_wasteful(const struct bloom_group *group,
                                         const struct bloom_member *leaving);

/* Each merge reads and checks all that it needs before it writes. */

/* Writes a group again, without its deleted members and without one more row. */
BLOOM_LOCAL int bloom_merge_rewrite(struct bloom_writer *writer, int64_t group_id,
                                    int64_t without_rowid);

/* Does the merges that are due. A finished merge changes no row, so the shadow's `has_written` is
 * set only if one fails midway. */
BLOOM_LOCAL int bloom_merge_due_groups(struct bloom_writer *writer, enum bloom_merges which);

#endif
