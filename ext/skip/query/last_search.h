/* What this connection's last search did, for bloom_table_info. A search only notes the ids that it
 * reads, and their zones are counted when someone asks. */
#ifndef BLOOM_SKIP_QUERY_LAST_SEARCH_H
#define BLOOM_SKIP_QUERY_LAST_SEARCH_H

#include "../zones/zones.h"

enum bloom_search_method {
  BLOOM_NO_SEARCH,
  BLOOM_BY_SCAN,
  BLOOM_BY_FILTERS,
  BLOOM_BY_BASE_INDEX,
  BLOOM_BY_HASH_JOIN
};

/* Starts zeroed. */
struct bloom_last_search {
  const void *owner; /* the search that started last; the notes of any other are ignored */
  enum bloom_search_method method;
  int64_t zones_counted;
  struct bloom_range *ranges; /* read, and not counted yet */
  size_t count, capacity;
};

static inline void bloom_note_search(struct bloom_last_search *last, const void *owner,
                                     enum bloom_search_method method) {
  *last = (struct bloom_last_search){owner, method, 0, last->ranges, 0, last->capacity};
}

BLOOM_LOCAL int bloom_note_ids_read(struct bloom_last_search *last, const void *owner,
                                    struct bloom_zones *zones, struct bloom_range ids);
/* The search ended at this row, so it did not read the rest of its last range. */
BLOOM_LOCAL void bloom_note_early_end(struct bloom_last_search *last, const void *owner, int64_t id,
                                      bool is_descending);

/* Brings `zones_counted` up to date. */
BLOOM_LOCAL int bloom_count_zones_read(struct bloom_last_search *last, struct bloom_zones *zones);

#endif
