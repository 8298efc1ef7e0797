/* What a connection keeps for one store. */
#ifndef BLOOM_STRIPES_STORE_H
#define BLOOM_STRIPES_STORE_H

#include "cache.h"

/* The rowids that each open group spans, in the manifest's order, as they were under one stamp. */
struct bloom_open_spans {
  uint64_t stamp;
  unsigned count; /* that have been read */
  struct bloom_range of[BLOOM_OPEN_GROUPS];
};

struct bloom_stripes {
  struct bloom_tables tables;
  struct bloom_cache cache;
  struct bloom_open_spans open_spans;
};

#endif
