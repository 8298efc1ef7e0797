/* Parses and searches a block, whose bytes are untrusted. */
#include "block.h"

_Static_assert(BLOOM_BLOCK_CHECKSUM_SIZE >= BLOOM_RUN_SLACK,
               "the checksum is the last run's slack");
_Static_assert(BLOOM_BLOCK_MAX_KEYS < 1U << BLOOM_RUN_COUNT_BITS, "a run's count fits its field");

/* Appends the run at `at` to the block. Returns its size with its header, or 0 if it is invalid. */
static size_t parse_run(const uint8_t *at, size_t room, struct bloom_block *block) {
  if (room < BLOOM_RUN_AT_BYTES || at[BLOOM_RUN_AT_BITS] > 64 ||
      at[BLOOM_RUN_AT_BITS] < block->depth)
    return 0;
  unsigned width = at[BLOOM_RUN_AT_BITS] - block->depth;
  unsigned field = at[BLOOM_RUN_AT_FIELD] | (unsigned)at[BLOOM_RUN_AT_FIELD + 1] << 8;
  unsigned count = field & ((1U << BLOOM_RUN_COUNT_BITS) - 1);
  struct bloom_block_run run = {{at + BLOOM_RUN_AT_BYTES, width, count},
                                field >> BLOOM_RUN_COUNT_BITS};
  block->keys += count;
  if (count == 0 || block->keys > BLOOM_BLOCK_MAX_KEYS || (width < 16 && count > 1U << width) ||
      run.age >= block->format->generations)
    return 0;
  if (block->run_count > 0 &&
      bloom_block_run_order(&run) <= bloom_block_run_order(&block->runs[block->run_count - 1]))
    return 0;
  block->runs[block->run_count++] = run;
  size_t size = BLOOM_RUN_AT_BYTES + bloom_run_size(width, count);
  return size <= room ? size : 0;
}

bool bloom_block_parse(const struct bloom_block_format *format, int64_t id, const uint8_t *bytes,
                       size_t size, struct bloom_block *block) {
  if (id < 0 || size < BLOOM_BLOCK_AT_RUNS + BLOOM_BLOCK_CHECKSUM_SIZE)
    return false;
  block->format = format;
  block->size = size;
  size -= BLOOM_BLOCK_CHECKSUM_SIZE;
  block->depth = bytes[BLOOM_BLOCK_AT_DEPTH];
  block->collation = (enum bloom_collation)bytes[BLOOM_BLOCK_AT_COLLATION];
  block->checksum = bloom_load64(bytes + size);
  block->keys = block->run_count = 0;
  if (bytes[BLOOM_BLOCK_AT_VERSION] != format->version || block->depth > BLOOM_BLOCK_MAX_DEPTH ||
      block->checksum != bloom_block_checksum(format, id, bytes, size))
    return false;
  uint64_t span = UINT64_MAX >> block->depth;
  block->last = (uint64_t)id << 1 | 1;
  block->first = block->last & ~span;
  if (block->last - block->first != span)
    return false;
  for (size_t at = BLOOM_BLOCK_AT_RUNS, taken; at < size; at += taken) {
    taken = parse_run(bytes + at, size - at, block);
    if (taken == 0)
      return false;
  }
  return true;
}

bool bloom_block_is_sorted(const struct bloom_block *block) {
  uint64_t numbers[BLOOM_BLOCK_MAX_KEYS];
  for (unsigned i = 0; i < block->run_count; i++) {
    if (!bloom_run_read(&block->runs[i].prefixes, numbers))
      return false;
  }
  return true;
}

enum bloom_presence bloom_block_find(const struct bloom_block *block, uint64_t hash) {
  for (unsigned i = block->run_count; i-- > 0;) {
    if (bloom_run_has(&block->runs[i].prefixes, hash << block->depth))
      return block->runs[i].age == 0 ? BLOOM_IN_CURRENT : BLOOM_IN_OLDER;
  }
  return BLOOM_ABSENT;
}

void bloom_sums_add_row(struct bloom_block_sums *sums, const struct bloom_block_row *row) {
  sums->checksums += bloom_load64(row->bytes + row->size - BLOOM_BLOCK_CHECKSUM_SIZE);
  sums->bytes += row->size;
  sums->passed += row->passed;
}

void bloom_sums_remove_block(struct bloom_block_sums *sums, const struct bloom_block *block) {
  sums->checksums -= block->checksum;
  sums->bytes -= block->size;
  for (unsigned i = 0; i < block->run_count; i++) {
    const struct bloom_run *run = &block->runs[i].prefixes;
    sums->passed -= bloom_prefixes_pass(block->depth + run->width, run->count);
  }
}
