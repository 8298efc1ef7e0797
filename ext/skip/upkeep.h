/* What passes between the function that the triggers call and the skip table that does the upkeep.
 */
#ifndef BLOOM_SKIP_UPKEEP_H
#define BLOOM_SKIP_UPKEEP_H

#include "zones/refresh.h"

/* The function inserts a pointer to this as the skip table's bloom_command. */
#define BLOOM_UPKEEP_POINTER "bloom_upkeep_3"
struct bloom_upkeep_request {
  struct bloom_upkeep upkeep;
  bool was_done; /* and so the budget is set */
  bool met_damage;
  bool only_records_damage; /* which the first request cannot do, as it is rolled back */
};

#endif
