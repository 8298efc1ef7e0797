/* What the files of this folder share: the list of segments, which is called the manifest, and the
 * shadow table. FORMAT.md defines the stored bytes. */
#ifndef BLOOM_SEGMENTS_STORE_H
#define BLOOM_SEGMENTS_STORE_H

#include "segments.h"

/* A segment's slot, from 1 to this, gives its blocks a range of ids in the table. */
#define BLOOM_MAX_SEGMENTS 1023U
#define BLOOM_MAX_CELL_BITS 20U
#define BLOOM_MAX_CELLS (1U << BLOOM_MAX_CELL_BITS)
#define BLOOM_MAX_CELL_ROWS 32U
#define BLOOM_MAX_PREFIXES (UINT64_C(1) << 39)
/* Only a row with very many keys takes more than this. */
#define BLOOM_USUAL_ROW_BYTES 100

/* The manifest lists the segments in this order. */
enum bloom_segment_role {
  BLOOM_ORDERED,   /* its cells are in order of id, and do not overlap; listed by first id */
  BLOOM_SCATTERED, /* its cells are late rows, in no order; listed by age */
  BLOOM_MERGING,   /* the unfinished output of a merge, which searches ignore */
  BLOOM_GARBAGE    /* its blocks are being deleted */
};

struct bloom_segment {
  struct bloom_range ids; /* its cells count only as far as they lie in this range */
  uint64_t salt;          /* a hash of its contents, which seeds its blocks' checksums */
  uint64_t flags;         /* the kinds of number among its keys, as in core/key.h */
  uint32_t rows, cells;   /* pairs that name a later cell are ignored */
  uint32_t bytes;
  uint16_t slot;
  uint8_t cell_bits; /* a pair is the number prefix << cell_bits | cell */
  uint8_t role;
  bool is_retired;     /* a rewrite is replacing it, so it is not merged */
  bool is_merge_input; /* of the BLOOM_MERGING segment */
};

static inline bool bloom_segment_is_searched(const struct bloom_segment *segment) {
  return segment->role <= BLOOM_SCATTERED;
}

/* Rows that were added, and are not in a segment yet. */
struct bloom_pending_rows {
  uint64_t *pairs; /* prefix << BLOOM_MAX_CELL_BITS | cell */
  size_t pair_count, pair_capacity;
  struct bloom_range *cells;
  size_t cell_count, cell_capacity;
  uint32_t rows, room_in_cell;
  size_t cell_start; /* the first pair of the last cell */
  int64_t written_rows,
      written_bytes; /* of the segments that they have become since the last save */
  uint64_t flags;
  bool are_late;
};

struct bloom_segments {
  struct bloom_tables tables;
  bool is_as_stored; /* the fields below are the manifest that has `stamp` */
  uint64_t stamp;

  uint64_t prefixes; /* a key's prefix is its hash scaled to below this */
  uint32_t cell_rows;
  /* Where the unfinished merge goes on: it copies the cells first, and then the pairs. */
  uint32_t next_cell;
  uint64_t next_pair;
  struct bloom_segment *list;
  size_t count, capacity;

  struct bloom_pending_rows pending;
  struct bloom_segment_reader *reader; /* working space, from bloom_segments_reader */
};

enum bloom_segments_query {
  BLOOM_READ_BLOCKS,
  BLOOM_READ_NTH_BLOCK_ID,
  BLOOM_COUNT_BLOCKS,
  BLOOM_WRITE_BLOCK,
  BLOOM_DELETE_BLOCKS
};

/* A block's id is its segment's slot, then a bit that is set for blocks of cells, then 52 bits that
 * order the blocks of that kind. */
#define BLOOM_BLOCK_KEY_BITS 52U
#define BLOOM_LAST_BLOCK_KEY ((UINT64_C(1) << BLOOM_BLOCK_KEY_BITS) - 1)

static inline int64_t bloom_segment_block_id(const struct bloom_segment *segment, bool has_cells,
                                             uint64_t key) {
  return (int64_t)(((uint64_t)segment->slot * 2 + has_cells) << BLOOM_BLOCK_KEY_BITS | key);
}

static inline struct bloom_parameters bloom_segment_blocks(const struct bloom_segment *segment) {
  return (struct bloom_parameters){2,
                                   {bloom_segment_block_id(segment, false, 0),
                                    bloom_segment_block_id(segment, true, BLOOM_LAST_BLOCK_KEY)},
                                   NULL,
                                   0};
}

static inline uint64_t bloom_prefix_of(const struct bloom_segments *store, uint64_t hash) {
  return bloom_multiply_high(hash, store->prefixes);
}

/* The bits that it takes to write any number below `count`. */
static inline unsigned bloom_bits_for(uint64_t count) {
  return count > 1 ? 64 - (unsigned)__builtin_clzll(count - 1) : 0;
}

/* store.c */

/* Reports damage. `what` ends the sentence "a block of its keys ...". */
BLOOM_LOCAL int bloom_segments_damaged(struct bloom_segments *store, const char *what);
/* Reads the manifest even if the store has it in memory. */
BLOOM_LOCAL int bloom_segments_read_manifest(struct bloom_segments *store, uint64_t stamp);
BLOOM_LOCAL int bloom_segments_write_manifest(struct bloom_segments *store);

/* Gives a new segment a free slot. */
BLOOM_LOCAL int bloom_segment_take_slot(struct bloom_segments *store,
                                        struct bloom_segment *segment);
/* Adds a segment to the manifest, in its place. Pointers into the list do not survive this. */
BLOOM_LOCAL int bloom_segment_insert(struct bloom_segments *store, struct bloom_segment segment);
/* Puts the list back in order after roles have changed. */
BLOOM_LOCAL void bloom_segments_sort(struct bloom_segments *store);

/* merge.c */

/* Does the merges that are due, and deletes the blocks of garbage. */
BLOOM_LOCAL int bloom_segments_merge(struct bloom_segments *store, bool is_bounded);
/* Damage unless the unfinished merge, if there is one, agrees with its inputs. */
BLOOM_LOCAL int bloom_segments_check_merge(struct bloom_segments *store);
/* Call this before changing a segment: it gives up the merge that the segment is an input of. */
BLOOM_LOCAL void bloom_segment_leave_merge(struct bloom_segments *store,
                                           const struct bloom_segment *segment);

#endif
