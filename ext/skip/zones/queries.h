/* The numbers of the statements in tables.c, which state.c uses too. */
#ifndef BLOOM_SKIP_ZONES_QUERIES_H
#define BLOOM_SKIP_ZONES_QUERIES_H

#include "zones.h"

/* On the shadow tables. */
enum {
  BLOOM_STATE_READ,
  BLOOM_STATE_WRITE,
  BLOOM_ZONE_FROM,
  BLOOM_ZONE_BELOW,
  BLOOM_ZONE_AFTER,
  BLOOM_ZONE_WRITE,
  BLOOM_ZONE_DELETE
};

/* On the triggers' tables. */
enum {
  BLOOM_BOUNDARY_READ,
  BLOOM_BOUNDARY_INSERT,
  BLOOM_BOUNDARY_WRITE,
  BLOOM_BOUNDARY_FAULT,
  BLOOM_WAITING_UP,
  BLOOM_WAITING_DOWN,
  BLOOM_WAITING_COUNT,
  BLOOM_WAITING_AT,
  BLOOM_WAITING_DELETE
};

/* The boundary's one row has this rowid until a copy of the database renumbers it. */
#define BLOOM_BOUNDARY_ROWID (INT64_C(1) << 62)

#endif
