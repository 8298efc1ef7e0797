/* Going through the matches of all groups in order of rowid.
 *
 * Groups overlap when rows were not added in order. So each group's matches are a run, and the runs
 * are merged through a heap. A group is searched when the walk reaches its first row, and only
 * once, so the work is linear in any order of loading. */
#ifndef BLOOM_STRIPES_WALK_H
#define BLOOM_STRIPES_WALK_H

#include "match.h"
#include "spill_buffer.h"
#include "store.h"

struct bloom_group_run {
  struct bloom_group_summary summary;
  int64_t rowid; /* its next match; until it is searched, the first row that could be one */
  bool is_searched, has_given_filter;
  struct bloom_spill_buffer later;   /* the rowids of the matches after that */
  struct bloom_spill_buffer filters; /* those that were read ahead */
};

struct bloom_walk {
  struct bloom_stripes *stripes;
  struct bloom_criteria criteria;
  struct bloom_group_run *runs; /* the first is the current row's */
  size_t count, capacity;
  struct bloom_spill spill;
  struct bloom_buffer_budget rowids, filters;
  bool reads_ahead;           /* once a second filter has been asked of any group */
  struct bloom_slots matches; /* working space, like `group` */
  struct bloom_group group;
};

BLOOM_LOCAL void bloom_walk_open(struct bloom_walk *walk, struct bloom_stripes *stripes);
BLOOM_LOCAL void bloom_walk_close(struct bloom_walk *walk);

/* These move to the first match and to the next. At the end, `count` is 0. They need the store to
 * be as it was at the start, until bloom_walk_search_all has searched the remaining groups. */
BLOOM_LOCAL int bloom_walk_start(struct bloom_walk *walk, const struct bloom_criteria *criteria,
                                 uint64_t stamp);
BLOOM_LOCAL int bloom_walk_next(struct bloom_walk *walk);
BLOOM_LOCAL int bloom_walk_search_all(struct bloom_walk *walk);

#endif
