/* Deciding which of a connection's writes run upkeep. Each upkeep says how much more can be written
 * before it is due again, and the writes count that down. Only speed depends on it. */
#ifndef BLOOM_SKIP_BUDGETS_H
#define BLOOM_SKIP_BUDGETS_H

#include "zones/refresh.h"

/* What a trigger reports. */
struct bloom_row_write {
  int64_t tail_start, id;
  int64_t text_bytes;
};

struct bloom_table_budget {
  int64_t token; /* the skip table's */
  struct bloom_refresh_budget left;
  int64_t top_id;   /* an id that the tail had reached when `left` was set */
  int64_t appended; /* writes of this connection to the tail since */
  int64_t pause;    /* writes to let pass, after an upkeep that could not be done */
  bool has_large_row;
};

/* Starts zeroed. */
struct bloom_budgets {
  struct bloom_table_budget *list;
  size_t count, capacity, last_used;
};

/* A table's first write in a connection has no budget, and so runs upkeep. NULL when memory ran
 * out. The result lasts until the next call. */
BLOOM_LOCAL struct bloom_table_budget *bloom_budget_of(struct bloom_budgets *budgets,
                                                       int64_t token);

/* Counts a write. True if upkeep is due. */
BLOOM_LOCAL bool bloom_budget_spend(struct bloom_table_budget *budget,
                                    const struct bloom_row_write *write);

/* After the upkeep of `write`. `renewed` is NULL if that could not be done. */
BLOOM_LOCAL void bloom_budget_renew(struct bloom_table_budget *budget,
                                    const struct bloom_refresh_budget *renewed,
                                    const struct bloom_row_write *write);

#endif
