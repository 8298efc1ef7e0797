/* A block: the stored prefixes of all hashes that start with the same `depth` bits. It is one row
 * with every generation and layer, so one read answers for a key. FORMAT.md defines the bytes.
 *
 * block.c parses and searches a block, and block_write.c makes new rows from it. */
#ifndef BLOOM_SET_BLOCK_H
#define BLOOM_SET_BLOCK_H

#include "../core/elias_fano.h"
#include "../core/key.h"

/* A block with this many keys is split in two before it takes another. */
#define BLOOM_BLOCK_SPLIT_KEYS 384U
#define BLOOM_BLOCK_MAX_DEPTH 62U
/* A split may leave all the keys in one half, which then takes the new key too. That can happen
 * once at each depth. */
#define BLOOM_BLOCK_MAX_KEYS (BLOOM_BLOCK_SPLIT_KEYS + 64U)

/* Offsets in a block's header and in a run's. A run's two-byte field has its count in the low bits
 * and its age above them. */
enum {
  BLOOM_BLOCK_AT_VERSION,
  BLOOM_BLOCK_AT_COLLATION,
  BLOOM_BLOCK_AT_DEPTH,
  BLOOM_BLOCK_AT_RUNS
};
enum { BLOOM_RUN_AT_BITS, BLOOM_RUN_AT_FIELD, BLOOM_RUN_AT_BYTES = 3 };
#define BLOOM_RUN_COUNT_BITS 9U
#define BLOOM_BLOCK_CHECKSUM_SIZE 8U

/* What all the blocks of one set have in common. */
struct bloom_block_format {
  unsigned version;
  enum bloom_collation collation;
  unsigned generations; /* every run's age is below this */
  uint64_t fingerprint; /* of the seed, or 0 in format 1; each checksum covers it */
};

/* The prefixes of one length in one generation, less the block's first `depth` bits. */
struct bloom_block_run {
  struct bloom_run prefixes;
  unsigned age; /* rotations since they were added: 0 in the current generation */
};

/* A parsed block. Its runs point into the bytes it came from. */
struct bloom_block {
  const struct bloom_block_format *format;
  uint64_t first, last; /* the hashes of its range */
  unsigned depth;
  enum bloom_collation collation; /* as stored, which the caller compares with the format's */
  unsigned keys;
  size_t size; /* of its row */
  uint64_t checksum;
  unsigned run_count;
  struct bloom_block_run runs[BLOOM_BLOCK_MAX_KEYS]; /* the oldest first, then by rising width */
};

/* Sums over blocks, which a set keeps in its state. They wrap at 2^64. */
struct bloom_block_sums {
  uint64_t checksums, bytes;
  uint64_t passed; /* hashes, counted once for each prefix that passes them */
};

/* A block's row. A key takes at most 9 bytes, and may have a run's header to itself. */
#define BLOOM_BLOCK_MAX_BYTES (BLOOM_BLOCK_MAX_KEYS * (9 + BLOOM_RUN_AT_BYTES) + 16)
struct bloom_block_row {
  int64_t id;
  size_t size;
  uint64_t passed; /* as in the sums */
  uint8_t bytes[BLOOM_BLOCK_MAX_BYTES];
};

/* A block's id is this for its last hash. So the block of any hash has the lowest id that is not
 * below this. */
static inline int64_t bloom_block_id(uint64_t hash) {
  return (int64_t)(hash >> 1);
}

/* `size` leaves out the checksum itself. */
static inline uint64_t bloom_block_checksum(const struct bloom_block_format *format, int64_t id,
                                            const uint8_t *bytes, size_t size) {
  return XXH3_64bits(bytes, size) ^ (uint64_t)id ^ format->fingerprint;
}

/* Runs are stored in rising order of this. */
static inline unsigned bloom_block_run_order(const struct bloom_block_run *run) {
  return (UINT8_MAX - run->age) << 8 | run->prefixes.width;
}

/* How many hashes `count` prefixes of `bits` bits pass, or UINT64_MAX if they pass all. */
static inline uint64_t bloom_prefixes_pass(unsigned bits, uint64_t count) {
  return bits < 64 && count >> bits != 0 ? UINT64_MAX : count << (64 - bits) % 64;
}

/* block.c */

/* False unless the bytes are a whole block of this format, under its own id. The block borrows the
 * format and the bytes. */
BLOOM_LOCAL bool bloom_block_parse(const struct bloom_block_format *format, int64_t id,
                                   const uint8_t *bytes, size_t size, struct bloom_block *block);

/* Checks what parsing takes on trust: that each run's prefixes are in order. */
BLOOM_LOCAL bool bloom_block_is_sorted(const struct bloom_block *block);

/* The newest generation that passes a hash, which must be in the block's range. */
enum bloom_presence { BLOOM_ABSENT, BLOOM_IN_OLDER, BLOOM_IN_CURRENT };
BLOOM_LOCAL enum bloom_presence bloom_block_find(const struct bloom_block *block, uint64_t hash);

BLOOM_LOCAL void bloom_sums_add_row(struct bloom_block_sums *sums,
                                    const struct bloom_block_row *row);
BLOOM_LOCAL void bloom_sums_remove_block(struct bloom_block_sums *sums,
                                         const struct bloom_block *block);

/* block_write.c */

/* Writes the only block of an empty set. */
BLOOM_LOCAL void bloom_block_write_empty(const struct bloom_block_format *format,
                                         struct bloom_block_row *row);

/* A prefix for the current generation, which does not pass its hash yet. */
struct bloom_new_prefix {
  uint64_t hash;
  unsigned bits;
  bool renews; /* an older generation passes the hash */
};

/* Writes the block with the prefix added, and without any older prefix of the hash that the new one
 * covers. Returns the number of rows: 1, 2 after a split, or 0 if the block cannot belong to a set
 * that adds such a prefix. The last row has the block's id. */
BLOOM_LOCAL unsigned bloom_block_add(const struct bloom_block *block,
                                     struct bloom_new_prefix prefix,
                                     struct bloom_block_row rows[2]);

/* Writes the block as it is after a rotation: each run one older, and the expired runs gone. */
BLOOM_LOCAL void bloom_block_age(const struct bloom_block *block, struct bloom_block_row *row);

/* Writes the two halves of a range as one block, with the upper half's id. Together they must have
 * at most BLOOM_BLOCK_SPLIT_KEYS. False if a run is out of order. */
BLOOM_LOCAL bool bloom_block_merge(const struct bloom_block *lower, const struct bloom_block *upper,
                                   struct bloom_block_row *row);

#endif
