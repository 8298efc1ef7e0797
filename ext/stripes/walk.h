/* A walk gives the matches of all groups in order of rowid.
 *
 * The rowid ranges of groups overlap when rows were not added in order. So each group's matches
 * form a sorted "run", and a heap merges the runs. A group is searched only once, when the walk
 * reaches its first rowid, so the work is linear whatever the order of loading. */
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
  struct bloom_spill_buffer filters; /* the filters that were read ahead */
};

struct bloom_walk {
  struct bloom_stripes *stripes;
  struct bloom_criteria criteria;
  struct bloom_group_run *runs; /* a heap; runs[0] has the current row */
  size_t count, capacity;
  struct bloom_spill spill;
  struct bloom_buffer_budget rowids, filters;
  bool reads_ahead;           /* set once any group is asked for a second filter */
  struct bloom_slots matches; /* working space, like `group` */
  struct bloom_group group;
};

BLOOM_LOCAL void bloom_walk_open(struct bloom_walk *walk, struct bloom_stripes *stripes);
BLOOM_LOCAL void bloom_walk_close(struct bloom_walk *walk);

/* These move to the first match and to the next. At the end, `count` is 0. The store must not
 * change during the walk, unless bloom_walk_search_all has already searched the remaining
 * groups. */
BLOOM_LOCAL int bloom_walk_start(struct bloom_walk *walk, const struct bloom_criteria *criteria,
                                 uint64_t stamp);
BLOOM_LOCAL int bloom_walk_next(struct bloom_walk *walk);
BLOOM_LOCAL int bloom_walk_search_all(struct bloom_walk *walk);

#endif
