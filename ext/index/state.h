/* The one row that describes the whole index. Every change ends by writing it. */
#ifndef BLOOM_INDEX_STATE_H
#define BLOOM_INDEX_STATE_H

#include "store.h"

#define BLOOM_OPEN_GROUPS 512U

/* A group that is still small enough to be merged, with its size when it was written. */
struct bloom_open_group {
  int64_t id;
  uint32_t members, bytes;
};

struct bloom_state {
  uint64_t ledger;    /* the sum of every group's share: it changes whenever a row does */
  int64_t last_group; /* the highest id ever used */
  unsigned open_count;
  struct bloom_open_group open[BLOOM_OPEN_GROUPS];
};

BLOOM_LOCAL int bloom_state_read(struct bloom_store *store, struct bloom_state *state);
BLOOM_LOCAL int bloom_state_write(struct bloom_store *store, const struct bloom_state *state);

/* True when enough group ids are left for one more write and all of its merges. */
BLOOM_LOCAL bool bloom_state_has_room(const struct bloom_state *state);

#endif
