/* The set of distinct hashes that bloom_build collects when it is not given n. It takes at most
 * about 32 bytes a hash.
 *
 * One large hash table would miss the CPU cache on every key. Instead, each hash is appended to one
 * of many arrays, called runs. Equal hashes go to the same run, and a run's duplicates are removed
 * when it fills. */
#ifndef BLOOM_FUNCTIONS_HASH_SET_H
#define BLOOM_FUNCTIONS_HASH_SET_H

#include "../host/api.h"

/* Above this many keys the user must give n, as the set would take gigabytes of memory. */
#define BLOOM_HASH_SET_LIMIT 100000000

struct bloom_hash_run {
  uint64_t *hashes;
  uint32_t count, capacity;
  uint32_t distinct; /* this many at the start are known to differ */
};

/* Starts zeroed. */
struct bloom_hash_set {
  struct bloom_hash_run *runs;
  size_t run_count;    /* 1 while the set is small */
  size_t distinct;     /* the sum over the runs */
  uint64_t multiplier; /* decides a hash's run and slot */
  uint32_t *slots;     /* room for the table that finds one run's repeats */
  size_t slot_count;
};

/* These return SQLITE_OK, SQLITE_NOMEM, or SQLITE_TOOBIG past the limit. After an error the set can
 * only be freed. */
BLOOM_LOCAL int bloom_hash_set_add(struct bloom_hash_set *set, uint64_t hash);

/* Removes all duplicates, so that the runs hold exactly `distinct` hashes. */
BLOOM_LOCAL int bloom_hash_set_settle(struct bloom_hash_set *set);

BLOOM_LOCAL void bloom_hash_set_free(struct bloom_hash_set *set);

#endif
