/* Finding the members of one group that meet a search's criteria. */
#ifndef BLOOM_STRIPES_MATCH_H
#define BLOOM_STRIPES_MATCH_H

#include "group.h"

/* Some of a group's members, by their slots. */
struct bloom_slots {
  unsigned count;
  uint16_t at[BLOOM_GROUP_MEMBERS];
};

/* Gives them in the order of the search. */
BLOOM_LOCAL int bloom_match_group(struct bloom_tables *tables, const struct bloom_group *group,
                                  const struct bloom_criteria *criteria,
                                  struct bloom_slots *matches);

#endif
