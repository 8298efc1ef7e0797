/* A block: the stored keys, of every layer, whose hashes start with the same `depth` bits. It is
 * one row, so one read answers for a key. FORMAT.md defines the bytes. */
#ifndef BLOOM_SET_BLOCK_H
#define BLOOM_SET_BLOCK_H

#include "../core/elias_fano.h"
#include "../core/key.h"
#include "layers.h"

#define BLOOM_SET_FORMAT 1

/* A block with this many keys is split in two before it takes another. */
#define BLOOM_BLOCK_SPLIT_KEYS 384U
/* A split may leave them all on one side, and the block one key fuller, once for each depth. */
#define BLOOM_BLOCK_MAX_DEPTH 62U
#define BLOOM_BLOCK_MAX_KEYS (BLOOM_BLOCK_SPLIT_KEYS + 64U)

/* A block that was parsed. Its runs point into the bytes it came from. */
struct bloom_block {
  uint64_t first, last; /* the hashes of its range */
  unsigned depth;
  enum bloom_collation collation;
  unsigned keys;
  size_t size; /* of its row */
  uint64_t checksum;
  unsigned run_count;
  struct bloom_run runs[BLOOM_MAX_LAYERS]; /* by ascending width, which is bits - depth */
};

/* A block's row. A key takes at most 66 bits, and a run 4 bytes more. */
#define BLOOM_BLOCK_MAX_BYTES (BLOOM_BLOCK_MAX_KEYS * 9 + BLOOM_MAX_LAYERS * 4 + 16)
struct bloom_block_row {
  int64_t id;
  size_t size;
  uint8_t bytes[BLOOM_BLOCK_MAX_BYTES];
};

/* A hash's block has the lowest id that is not below this: its id is that of its highest hash. */
static inline int64_t bloom_block_id(uint64_t hash) {
  return (int64_t)(hash >> 1);
}

static inline uint64_t bloom_block_row_checksum(const struct bloom_block_row *row) {
  return bloom_load64(row->bytes + row->size - 8);
}

/* False unless this is a block, whole and under its own id. */
BLOOM_LOCAL bool bloom_block_parse(int64_t id, const uint8_t *bytes, size_t size,
                                   struct bloom_block *block);

/* For a hash in its range. */
BLOOM_LOCAL bool bloom_block_has(const struct bloom_block *block, uint64_t hash);

/* The only block of an empty set. */
BLOOM_LOCAL void bloom_block_write_empty(enum bloom_collation collation,
                                         struct bloom_block_row *row);

/* Writes the block with `bits` bits of a hash that is in its range and that it lacks. Returns the
 * number of rows: 1, 2 after a split, or 0 if no set could have come to hold this block. The last
 * row has the block's id. */
BLOOM_LOCAL unsigned bloom_block_add(const struct bloom_block *block, uint64_t hash, unsigned bits,
                                     struct bloom_block_row rows[2]);

/* Checks what parsing takes on trust: that each run is in order. */
BLOOM_LOCAL bool bloom_block_is_sorted(const struct bloom_block *block);

#endif
