/* The distinct hashes of a group, kept until its size is known. At most 32 bytes a hash. */
#ifndef BLOOM_FUNCTIONS_HASH_SET_H
#define BLOOM_FUNCTIONS_HASH_SET_H

#include "../host/api.h"

/* The table for this many is 1 GiB, and SQLite allocates nothing twice that size. */
#define BLOOM_HASH_SET_LIMIT 100000000

/* Starts zeroed. */
struct bloom_hash_set {
  uint64_t *slots; /* open addressing; 0 marks a free slot */
  size_t capacity, used;
  uint64_t multiplier;
  bool has_zero;
};

/* Adds a hash, and starts fetching the slot of one that will be added soon. Returns SQLITE_OK,
 * SQLITE_NOMEM, or SQLITE_TOOBIG past the limit. */
BLOOM_LOCAL int bloom_hash_set_add(struct bloom_hash_set *set, uint64_t hash, uint64_t coming);

/* Moves the hashes to the front of `slots` and returns their number. Only freeing may follow. */
BLOOM_LOCAL size_t bloom_hash_set_pack(struct bloom_hash_set *set);

BLOOM_LOCAL void bloom_hash_set_free(struct bloom_hash_set *set);

#endif
