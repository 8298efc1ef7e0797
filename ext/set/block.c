#include "block.h"

enum { BLOCK_FORMAT, BLOCK_COLLATION, BLOCK_DEPTH, BLOCK_RUNS };
enum { RUN_BITS, RUN_COUNT_LOW, RUN_COUNT_HIGH, RUN_BYTES };
#define BLOCK_CHECKSUM_SIZE 8U

_Static_assert(BLOCK_CHECKSUM_SIZE >= BLOOM_RUN_SLACK, "the checksum is the last run's slack");

static uint64_t block_checksum(int64_t id, const uint8_t *bytes, size_t size) {
  return XXH3_64bits(bytes, size) ^ (uint64_t)id;
}

/* Returns the run's size with its header, or 0. */
static size_t parse_run(const uint8_t *at, size_t room, struct bloom_block *block) {
  if (room < RUN_BYTES || block->run_count == BLOOM_MAX_LAYERS || at[RUN_BITS] > 64 ||
      at[RUN_BITS] < block->depth)
    return 0;
  struct bloom_run run = {at + RUN_BYTES, at[RUN_BITS] - block->depth,
                          at[RUN_COUNT_LOW] | (unsigned)at[RUN_COUNT_HIGH] << 8};
  block->keys += run.count;
  if (run.count == 0 || block->keys > BLOOM_BLOCK_MAX_KEYS ||
      (run.width < 16 && run.count > 1U << run.width) ||
      (block->run_count > 0 && run.width <= block->runs[block->run_count - 1].width))
    return 0;
  block->runs[block->run_count++] = run;
  size_t size = RUN_BYTES + bloom_run_size(run.width, run.count);
  return size <= room ? size : 0;
}

bool bloom_block_parse(int64_t id, const uint8_t *bytes, size_t size, struct bloom_block *block) {
  if (id < 0 || size < BLOCK_RUNS + BLOCK_CHECKSUM_SIZE)
    return false;
  block->size = size;
  size -= BLOCK_CHECKSUM_SIZE;
  block->depth = bytes[BLOCK_DEPTH];
  block->collation = (enum bloom_collation)bytes[BLOCK_COLLATION];
  block->checksum = bloom_load64(bytes + size);
  block->keys = block->run_count = 0;
  if (block->checksum != block_checksum(id, bytes, size) ||
      bytes[BLOCK_FORMAT] != BLOOM_SET_FORMAT || block->depth > BLOOM_BLOCK_MAX_DEPTH)
    return false;
  uint64_t span = UINT64_MAX >> block->depth;
  block->last = (uint64_t)id << 1 | 1;
  block->first = block->last & ~span;
  if (block->last - block->first != span)
    return false;
  for (size_t at = BLOCK_RUNS, taken; at < size; at += taken) {
    taken = parse_run(bytes + at, size - at, block);
    if (taken == 0)
      return false;
  }
  return true;
}

bool bloom_block_has(const struct bloom_block *block, uint64_t hash) {
  for (unsigned i = block->run_count; i-- > 0;) {
    if (bloom_run_has(&block->runs[i], hash << block->depth))
      return true;
  }
  return false;
}

bool bloom_block_is_sorted(const struct bloom_block *block) {
  uint64_t numbers[BLOOM_BLOCK_MAX_KEYS];
  for (unsigned i = 0; i < block->run_count; i++) {
    if (!bloom_run_read(&block->runs[i], numbers))
      return false;
  }
  return true;
}

static void start_block(struct bloom_block_row *row, uint64_t first, unsigned depth,
                        enum bloom_collation collation) {
  row->id = bloom_block_id(first | UINT64_MAX >> depth);
  row->bytes[BLOCK_FORMAT] = BLOOM_SET_FORMAT;
  row->bytes[BLOCK_COLLATION] = (uint8_t)collation;
  row->bytes[BLOCK_DEPTH] = (uint8_t)depth;
  row->size = BLOCK_RUNS;
}

/* Appends a run's header, and returns the place for its bytes. */
static uint8_t *start_run(struct bloom_block_row *row, unsigned width, unsigned count) {
  uint8_t *at = row->bytes + row->size;
  row->size += RUN_BYTES + bloom_run_size(width, count);
  BLOOM_ASSERT(row->size + BLOCK_CHECKSUM_SIZE <= BLOOM_BLOCK_MAX_BYTES);
  at[RUN_BITS] = (uint8_t)(width + row->bytes[BLOCK_DEPTH]);
  at[RUN_COUNT_LOW] = (uint8_t)count;
  at[RUN_COUNT_HIGH] = (uint8_t)(count >> 8);
  return at + RUN_BYTES;
}

static void seal_block(struct bloom_block_row *row) {
  bloom_store64(row->bytes + row->size, block_checksum(row->id, row->bytes, row->size));
  row->size += BLOCK_CHECKSUM_SIZE;
}

void bloom_block_write_empty(enum bloom_collation collation, struct bloom_block_row *row) {
  start_block(row, 0, 0, collation);
  seal_block(row);
}

/* Reads a run, which may be empty, with one more number in its place. */
static bool read_run_with(const struct bloom_run *run, uint64_t number, uint64_t *numbers) {
  if (run->count > 0 && !bloom_run_read(run, numbers))
    return false;
  unsigned at = run->count;
  for (; at > 0 && numbers[at - 1] > number; at--)
    numbers[at] = numbers[at - 1];
  numbers[at] = number;
  return true;
}

/* `older` runs stay as they are, and `newest` takes the number. */
static bool grow_block(const struct bloom_block *block, unsigned older,
                       const struct bloom_run *newest, uint64_t number,
                       struct bloom_block_row *row) {
  start_block(row, block->first, block->depth, block->collation);
  for (const struct bloom_run *run = block->runs; run < block->runs + older; run++)
    memcpy(start_run(row, run->width, run->count), run->bytes,
           bloom_run_size(run->width, run->count));
  uint8_t *to = start_run(row, newest->width, newest->count + 1);
  if (newest->count == 0 || !bloom_run_insert(newest, number, to)) {
    uint64_t numbers[BLOOM_BLOCK_MAX_KEYS];
    if (!read_run_with(newest, number, numbers))
      return false;
    bloom_run_write(numbers, newest->width, newest->count + 1, to);
  }
  seal_block(row);
  return true;
}

/* A number's top bit chooses its half, whose depth then accounts for that bit. */
static void deal_run(uint64_t *numbers, unsigned width, unsigned count,
                     struct bloom_block_row halves[2]) {
  unsigned counts[2] = {0, 0};
  for (unsigned i = 0; i < count; i++) {
    counts[numbers[i] >> 63]++;
    numbers[i] <<= 1;
  }
  for (unsigned side = 0; side < 2; numbers += counts[side++]) {
    if (counts[side] > 0)
      bloom_run_write(numbers, width - 1, counts[side],
                      start_run(&halves[side], width - 1, counts[side]));
  }
}

static bool split_block(const struct bloom_block *block, unsigned older,
                        const struct bloom_run *newest, uint64_t number,
                        struct bloom_block_row halves[2]) {
  uint64_t numbers[BLOOM_BLOCK_MAX_KEYS];
  for (uint64_t side = 0; side < 2; side++)
    start_block(&halves[side], block->first | side << (63 - block->depth), block->depth + 1,
                block->collation);
  for (const struct bloom_run *run = block->runs; run < block->runs + older; run++) {
    if (!bloom_run_read(run, numbers))
      return false;
    deal_run(numbers, run->width, run->count, halves);
  }
  if (!read_run_with(newest, number, numbers))
    return false;
  deal_run(numbers, newest->width, newest->count + 1, halves);
  seal_block(&halves[0]);
  seal_block(&halves[1]);
  return true;
}

static bool is_full_run(const struct bloom_run *run) {
  return run->width < 16 && run->count == 1U << run->width;
}

unsigned bloom_block_add(const struct bloom_block *block, uint64_t hash, unsigned bits,
                         struct bloom_block_row rows[2]) {
  if (bits < block->depth || block->keys == BLOOM_BLOCK_MAX_KEYS)
    return 0;
  /* A full run would have had the hash. So every run has a bit left to split by. */
  struct bloom_run newest = {NULL, bits - block->depth, 0};
  unsigned older = 0;
  for (const struct bloom_run *run = block->runs; run < block->runs + block->run_count; run++) {
    if (run->width > newest.width || is_full_run(run))
      return 0;
    if (run->width == newest.width)
      newest = *run;
    else
      older++;
  }
  uint64_t number = hash << block->depth;
  if (older == BLOOM_MAX_LAYERS)
    return 0;
  if (block->keys < BLOOM_BLOCK_SPLIT_KEYS)
    return grow_block(block, older, &newest, number, rows) ? 1 : 0;
  BLOOM_ASSERT(block->depth < BLOOM_BLOCK_MAX_DEPTH);
  return split_block(block, older, &newest, number, rows) ? 2 : 0;
}
