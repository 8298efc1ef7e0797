/* What a connection keeps for one store. */
#ifndef BLOOM_STRIPES_STORE_H
#define BLOOM_STRIPES_STORE_H

#include "cache.h"

/* The check for missing rows looks in at most this many open groups. That covers all of them
 * between statements, when each of three tiers has at most eight. A statement that is adding rows
 * can have hundreds, too many to read for each lookup. */
#define BLOOM_SPANNED_GROUPS 24U

/* A cache of the rowid range of each of the oldest open groups, in the manifest's order. It is
 * valid while the store has this stamp. */
struct bloom_open_spans {
  uint64_t stamp;
  unsigned count; /* that have been read */
  struct bloom_range of[BLOOM_SPANNED_GROUPS];
};

struct bloom_stripes {
  struct bloom_tables tables;
  struct bloom_cache cache;
  struct bloom_open_spans open_spans;
};

#endif
