/* The distinct hashes of a group, kept until its size is known. About 32 bytes a hash at most.
 *
 * One large hash table would miss the cache on every key. So hashes are only appended, to one of
 * many runs that never share a hash, and a run is rid of its repeats when it fills. */
#ifndef BLOOM_FUNCTIONS_HASH_SET_H
#define BLOOM_FUNCTIONS_HASH_SET_H

#include "../host/api.h"

/* Past this many, giving n is kinder to the machine than taking gigabytes without being asked. */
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

/* These return SQLITE_OK, SQLITE_NOMEM, or SQLITE_TOOBIG past the limit. Only freeing may follow an
 * error. */
BLOOM_LOCAL int bloom_hash_set_add(struct bloom_hash_set *set, uint64_t hash);

/* Drops all repeats, so that the runs hold `distinct` hashes. */
BLOOM_LOCAL int bloom_hash_set_settle(struct bloom_hash_set *set);

BLOOM_LOCAL void bloom_hash_set_free(struct bloom_hash_set *set);

#endif
