/* When groups are merged, and the merge itself.
 *
 * A filter arrives as a group of its own, and groups merge tier by tier until they are full. So a
 * merge fits in memory at any index size. */
#ifndef BLOOM_INDEX_MERGE_H
#define BLOOM_INDEX_MERGE_H

#include "group.h"

/* A change in progress. `group` is working space. */
struct bloom_writer {
  struct bloom_store *store;
  sqlite3_int64 last_insert_rowid; /* the user's, to put back */
  struct bloom_state state;
  struct bloom_group group;
};

/* Writes the group laid out in `writer->group`, whose id is the next one, and lists it for
 * merging unless it is full. */
BLOOM_LOCAL int bloom_merge_admit(struct bloom_writer *writer);

/* True when so much of a group is deleted that it should be rewritten. */
BLOOM_LOCAL bool bloom_merge_is_wasteful(const struct bloom_group *group);

/* While more rows may come, waiting for enough to fill a group spares them the tiers between. */
enum bloom_merges { BLOOM_FULL_MERGES, BLOOM_ALL_MERGES };

/* These two start and end with the shadow tables in order. */
BLOOM_LOCAL int bloom_merge_rewrite(struct bloom_writer *writer, int64_t group_id);
BLOOM_LOCAL int bloom_merge_settle(struct bloom_writer *writer, enum bloom_merges which);

#endif
