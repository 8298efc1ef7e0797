/* The manifest: the one row that describes the whole store, in the table "state". Every change ends
 * by writing it. */
#ifndef BLOOM_STRIPES_MANIFEST_H
#define BLOOM_STRIPES_MANIFEST_H

#include "schema.h"

#define BLOOM_OPEN_GROUPS 512U

/* An "open" group is one that is still small enough to be merged. The sizes are from when it was
 * written. */
struct bloom_open_group {
  int64_t id;
  uint32_t members, bytes;
};

struct bloom_manifest {
  uint64_t groups_checksum; /* a sum over every group: it changes whenever a row does */
  int64_t last_group;       /* the highest id ever used */
  unsigned open_count;
  struct bloom_open_group open[BLOOM_OPEN_GROUPS];
};

BLOOM_LOCAL int bloom_manifest_read(struct bloom_tables *tables, struct bloom_manifest *manifest);
BLOOM_LOCAL int bloom_manifest_write(struct bloom_tables *tables,
                                     const struct bloom_manifest *manifest);

/* True when enough group ids are left for one more write and all of its merges. */
BLOOM_LOCAL bool bloom_manifest_has_room(const struct bloom_manifest *manifest);

#endif
