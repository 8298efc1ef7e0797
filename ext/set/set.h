/* A set in its shadow tables: finding and adding hashes. Nothing is kept between calls. */
#ifndef BLOOM_SET_SET_H
#define BLOOM_SET_SET_H

#include "../vtab/shadow.h"
#include "block.h"

/* Each function that returns an int returns a result code, with its reason in the shadow. */
struct bloom_key_set {
  struct bloom_tables tables;
  enum bloom_collation collation;
};

BLOOM_LOCAL const struct bloom_schema *bloom_set_schema(void);

struct bloom_set_state {
  struct bloom_rate fp;
  uint64_t n;
  uint64_t keys;
  uint64_t checksum_sum; /* the sum of the blocks' checksums */
  uint64_t bytes;        /* the sum of their sizes */
};

/* Writes an empty set into tables that have no rows. */
BLOOM_LOCAL int bloom_set_start(struct bloom_key_set *set, struct bloom_rate fp, uint64_t n);

BLOOM_LOCAL int bloom_set_find(struct bloom_key_set *set, uint64_t hash, bool *found);
/* A hash that is found changes nothing. */
BLOOM_LOCAL int bloom_set_add(struct bloom_key_set *set, uint64_t hash, bool *found);

/* Reads the state, and plans the layers that it implies. */
BLOOM_LOCAL int bloom_set_read_layers(struct bloom_key_set *set, struct bloom_set_state *state,
                                      struct bloom_layers *layers);
/* Reads everything. SQLITE_CORRUPT_VTAB gives the first damage found. */
BLOOM_LOCAL int bloom_set_check_integrity(struct bloom_key_set *set);

#endif
