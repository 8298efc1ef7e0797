/* The two kinds of row that a segment is stored in. A block of pairs has all of the segment's pairs
 * in one range of numbers. A block of cells has the ids of consecutive cells. Neither is changed
 * once it is written, and whatever is read is checked first. */
#ifndef BLOOM_SEGMENTS_BLOCKS_H
#define BLOOM_SEGMENTS_BLOCKS_H

#include "../core/elias_fano.h"
#include "store.h"

/* A block of pairs fills a page of the default size. */
#define BLOOM_PAIR_BLOCK_BYTES 4040U
#define BLOOM_MAX_BLOCK_PAIRS 4096U
#define BLOOM_BLOCK_CELLS 128U

/* The last block of each kind that was read, so that reading on in it takes no query. */
struct bloom_segment_reader {
  struct bloom_segments *store;
  const struct bloom_segment *segment;

  bool has_pairs;
  uint64_t first, last; /* the range of numbers that the block covers */
  struct bloom_sorted_list list;
  uint8_t bytes[BLOOM_PAIR_BLOCK_BYTES];
  uint64_t pairs[BLOOM_MAX_BLOCK_PAIRS];   /* as bloom_read_pairs leaves them */
  uint32_t matches[BLOOM_MAX_BLOCK_PAIRS]; /* working space for a search */

  uint32_t first_cell, cell_count;
  struct bloom_range cells[BLOOM_BLOCK_CELLS];
};

static inline void bloom_reader_start(struct bloom_segment_reader *reader,
                                      struct bloom_segments *store,
                                      const struct bloom_segment *segment) {
  reader->store = store;
  reader->segment = segment;
  reader->has_pairs = false;
  reader->first_cell = reader->cell_count = 0;
}

/* The store's own reader, started on a segment. NULL when memory ran out. */
BLOOM_LOCAL struct bloom_segment_reader *bloom_segments_reader(struct bloom_segments *store,
                                                               const struct bloom_segment *segment);

/* Reads the block that covers the number `at`, and decodes its pairs from `first` to `last`. The
 * reader's own `first` and `last` then say where the blocks on either side begin. */
BLOOM_LOCAL int bloom_read_pairs(struct bloom_segment_reader *reader, uint64_t at, uint64_t first,
                                 uint64_t last, unsigned *count);

/* The ids of one of the segment's cells. */
BLOOM_LOCAL int bloom_read_cell(struct bloom_segment_reader *reader, uint32_t cell,
                                struct bloom_range *ids);

/* In an ordered segment, counts the cells that start at `id` or below. */
BLOOM_LOCAL int bloom_count_cells_through(struct bloom_segment_reader *reader, int64_t id,
                                          uint32_t *count);

/* Writes the block that covers the numbers from `*next` on, with as many of the pairs as fit, and
 * says how many it has `taken`. Unless these are the segment's last pairs, there must be
 * BLOOM_MAX_BLOCK_PAIRS of them. It leaves `*next` at the next block, or at 0 after the last. */
BLOOM_LOCAL int bloom_write_pairs(struct bloom_segments *store, struct bloom_segment *segment,
                                  const uint64_t *pairs, size_t count, bool are_last,
                                  uint64_t *next, size_t *taken);

/* Writes the block that starts with `first_cell`, a multiple of BLOOM_BLOCK_CELLS. */
BLOOM_LOCAL int bloom_write_cells(struct bloom_segments *store, struct bloom_segment *segment,
                                  uint32_t first_cell, const struct bloom_range *cells);

/* How many cells are in that block. */
static inline uint32_t bloom_cells_in_block(const struct bloom_segment *segment,
                                            uint32_t first_cell) {
  uint32_t left = segment->cells - first_cell;
  return left < BLOOM_BLOCK_CELLS ? left : BLOOM_BLOCK_CELLS;
}

#endif
