/* What a connection keeps for one store. */
#ifndef BLOOM_STRIPES_STORE_H
#define BLOOM_STRIPES_STORE_H

#include "cache.h"

struct bloom_stripes {
  struct bloom_tables tables;
  struct bloom_cache cache;
};

#endif
