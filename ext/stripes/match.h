/* Finding the members of one group that meet a search's criteria. */
#ifndef BLOOM_STRIPES_MATCH_H
#define BLOOM_STRIPES_MATCH_H

#include "group.h"

/* A list of members, as indexes into their group's `members`. */
struct bloom_slots {
  unsigned count;
  uint16_t at[BLOOM_GROUP_MEMBERS];
};

/* Lists the matching members, in ascending or descending order as the criteria say. */
BLOOM_LOCAL int bloom_match_group(struct bloom_tables *tables, const struct bloom_group *group,
                                  const struct bloom_criteria *criteria,
                                  struct bloom_slots *matches);

#endif
