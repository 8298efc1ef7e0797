/* What a connection keeps for one store. */
#ifndef BLOOM_STRIPES_STORE_H
#define BLOOM_STRIPES_STORE_H

#include "cache.h"

/* Between statements, each of three tiers has at most eight open groups. A statement that is adding
 * rows has hundreds more, and each of its lookups would read them all again. */
#define BLOOM_SPANNED_GROUPS 24U

/* The rowids that each of the oldest open groups spans, in the manifest's order, as they were under
 * one stamp. */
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
