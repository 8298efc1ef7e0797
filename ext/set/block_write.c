/* Makes a block's new rows: adding a prefix, splitting, ageing and merging. A "number" is a prefix
 * without the block's first `depth` bits, in the top bits of a uint64_t. */
#include "block.h"

#include <limits.h>

static void start_block(struct bloom_block_row *row, const struct bloom_block_format *format,
                        uint64_t first, unsigned depth) {
  row->id = bloom_block_id(first | UINT64_MAX >> depth);
  row->bytes[BLOOM_BLOCK_AT_VERSION] = (uint8_t)format->version;
  row->bytes[BLOOM_BLOCK_AT_COLLATION] = (uint8_t)format->collation;
  row->bytes[BLOOM_BLOCK_AT_DEPTH] = (uint8_t)depth;
  row->size = BLOOM_BLOCK_AT_RUNS;
  row->passed = 0;
}

/* Appends a run's header, and returns the place for its bytes. */
static uint8_t *start_run(struct bloom_block_row *row, unsigned age, unsigned width,
                          unsigned count) {
  uint8_t *at = row->bytes + row->size;
  unsigned bits = width + row->bytes[BLOOM_BLOCK_AT_DEPTH];
  unsigned field = age << BLOOM_RUN_COUNT_BITS | count;
  row->size += BLOOM_RUN_AT_BYTES + bloom_run_size(width, count);
  row->passed += bloom_prefixes_pass(bits, count);
  BLOOM_ASSERT(row->size + BLOOM_BLOCK_CHECKSUM_SIZE <= BLOOM_BLOCK_MAX_BYTES);
  at[BLOOM_RUN_AT_BITS] = (uint8_t)bits;
  at[BLOOM_RUN_AT_FIELD] = (uint8_t)field;
  at[BLOOM_RUN_AT_FIELD + 1] = (uint8_t)(field >> 8);
  return at + BLOOM_RUN_AT_BYTES;
}

static void copy_run(struct bloom_block_row *row, unsigned age, const struct bloom_run *run) {
  uint8_t *to = start_run(row, age, run->width, run->count);
  memcpy(to, run->bytes, (size_t)(row->bytes + row->size - to));
}

/* A run that was decoded. It may be empty. */
struct decoded_run {
  unsigned age, width, count;
  uint64_t numbers[BLOOM_BLOCK_MAX_KEYS];
};

static bool decode_run(const struct bloom_block_run *run, struct decoded_run *decoded) {
  decoded->age = run->age;
  decoded->width = run->prefixes.width;
  decoded->count = run->prefixes.count;
  return decoded->count == 0 || bloom_run_read(&run->prefixes, decoded->numbers);
}

/* An empty run is left out. */
static void encode_run(struct bloom_block_row *row, unsigned age, unsigned width,
                       const uint64_t *numbers, unsigned count) {
  if (count > 0)
    bloom_run_write(numbers, width, count, start_run(row, age, width, count));
}

static void seal_block(struct bloom_block_row *row, const struct bloom_block_format *format) {
  bloom_store64(row->bytes + row->size,
                bloom_block_checksum(format, row->id, row->bytes, row->size));
  row->size += BLOOM_BLOCK_CHECKSUM_SIZE;
}

void bloom_block_write_empty(const struct bloom_block_format *format, struct bloom_block_row *row) {
  start_block(row, format, 0, 0);
  seal_block(row, format);
}

/* Where a new prefix goes in a block. */
struct block_insertion {
  const struct bloom_block *block;
  uint64_t number;
  bool renews;
  struct bloom_block_run target; /* the run that takes the number, which may be empty */
  unsigned others;               /* how many runs come before it; none comes after */
};

/* An older prefix of the hash may stand for other keys too. It can be dropped only if it is no
 * shorter than the new prefix, which then passes all of those keys for longer. */
static bool has_covered_prefix(const struct block_insertion *insertion,
                               const struct bloom_block_run *run) {
  return insertion->renews && run->prefixes.width >= insertion->target.prefixes.width &&
         bloom_run_has(&run->prefixes, insertion->number);
}

/* Decodes one of the other runs, without the prefix that the new one covers. */
static bool decode_other_run(const struct block_insertion *insertion,
                             const struct bloom_block_run *run, struct decoded_run *decoded) {
  if (!decode_run(run, decoded))
    return false;
  if (!has_covered_prefix(insertion, run))
    return true;
  unsigned kept = 0;
  for (unsigned i = 0; i < decoded->count && decoded->width > 0; i++) {
    if ((decoded->numbers[i] ^ insertion->number) >> (64 - decoded->width) != 0)
      decoded->numbers[kept++] = decoded->numbers[i];
  }
  decoded->count = kept;
  return true;
}

/* Decodes the target run, with the new number in its place. */
static bool decode_target_run(const struct block_insertion *insertion,
                              struct decoded_run *decoded) {
  if (!decode_run(&insertion->target, decoded))
    return false;
  unsigned at = decoded->count++;
  for (; at > 0 && decoded->numbers[at - 1] > insertion->number; at--)
    decoded->numbers[at] = decoded->numbers[at - 1];
  decoded->numbers[at] = insertion->number;
  return true;
}

/* Writes the block with the new prefix, decoding as few runs as it can. */
static bool grow_block(const struct block_insertion *insertion, struct bloom_block_row *row) {
  const struct bloom_block *block = insertion->block;
  struct decoded_run decoded;
  start_block(row, block->format, block->first, block->depth);
  for (const struct bloom_block_run *run = block->runs; run < block->runs + insertion->others;
       run++) {
    if (!has_covered_prefix(insertion, run))
      copy_run(row, run->age, &run->prefixes);
    else if (decode_other_run(insertion, run, &decoded))
      encode_run(row, decoded.age, decoded.width, decoded.numbers, decoded.count);
    else
      return false;
  }
  const struct bloom_run *target = &insertion->target.prefixes;
  uint8_t *to = start_run(row, 0, target->width, target->count + 1);
  if (target->count == 0 || !bloom_run_insert(target, insertion->number, to)) {
    if (!decode_target_run(insertion, &decoded))
      return false;
    bloom_run_write(decoded.numbers, decoded.width, decoded.count, to);
  }
  seal_block(row, block->format);
  return true;
}

/* Appends each number to the half that its top bit chooses. A prefix of width 0 is the block's
 * whole range, so each half gets a copy, and the two pass the same hashes as it did. */
static void divide_run(struct decoded_run *run, struct bloom_block_row halves[2]) {
  if (run->width == 0) {
    encode_run(&halves[0], run->age, 0, run->numbers, run->count);
    encode_run(&halves[1], run->age, 0, run->numbers, run->count);
    return;
  }
  unsigned lower = 0;
  for (unsigned i = 0; i < run->count; i++) {
    lower += run->numbers[i] >> 63 == 0;
    run->numbers[i] <<= 1;
  }
  encode_run(&halves[0], run->age, run->width - 1, run->numbers, lower);
  encode_run(&halves[1], run->age, run->width - 1, run->numbers + lower, run->count - lower);
}

static bool split_block(const struct block_insertion *insertion, struct bloom_block_row halves[2]) {
  const struct bloom_block *block = insertion->block;
  struct decoded_run decoded;
  for (uint64_t side = 0; side < 2; side++)
    start_block(&halves[side], block->format, block->first | side << (63 - block->depth),
                block->depth + 1);
  for (unsigned i = 0; i < insertion->others; i++) {
    const struct bloom_block_run *run = &block->runs[i];
    /* Widths 0 and 1 would both become 0. The first passes the whole range, so it is enough. */
    if (i > 0 && run->prefixes.width == 1 && run[-1].age == run->age)
      continue;
    if (!decode_other_run(insertion, run, &decoded))
      return false;
    divide_run(&decoded, halves);
  }
  if (!decode_target_run(insertion, &decoded))
    return false;
  divide_run(&decoded, halves);
  seal_block(&halves[0], block->format);
  seal_block(&halves[1], block->format);
  return true;
}

static bool is_full_run(const struct bloom_run *run) {
  return run->width < 16 && run->count == 1U << run->width;
}

unsigned bloom_block_add(const struct bloom_block *block, struct bloom_new_prefix prefix,
                         struct bloom_block_row rows[2]) {
  if (prefix.bits < block->depth || block->keys == BLOOM_BLOCK_MAX_KEYS)
    return 0;
  unsigned width = prefix.bits - block->depth;
  struct block_insertion insertion = {
      block, prefix.hash << block->depth, prefix.renews, {{NULL, width, 0}, 0}, block->run_count};
  /* Within a generation prefixes never get shorter, and a full run would have passed the hash. */
  for (unsigned i = block->run_count; i-- > 0 && block->runs[i].age == 0;) {
    const struct bloom_run *run = &block->runs[i].prefixes;
    if (run->width > width || is_full_run(run))
      return 0;
    if (run->width == width) {
      insertion.target.prefixes = *run;
      insertion.others = i;
    }
  }
  if (block->keys < BLOOM_BLOCK_SPLIT_KEYS)
    return grow_block(&insertion, rows) ? 1 : 0;
  return block->depth < BLOOM_BLOCK_MAX_DEPTH && split_block(&insertion, rows) ? 2 : 0;
}

void bloom_block_age(const struct bloom_block *block, struct bloom_block_row *row) {
  start_block(row, block->format, block->first, block->depth);
  for (const struct bloom_block_run *run = block->runs; run < block->runs + block->run_count;
       run++) {
    if (run->age + 1 < block->format->generations)
      copy_run(row, run->age + 1, &run->prefixes);
  }
  seal_block(row, block->format);
}

/* Appends the numbers of one half's run, each with the half's bit put back on top. */
static bool gather_run(const struct bloom_block_run *run, uint64_t side,
                       struct decoded_run *merged) {
  uint64_t *numbers = merged->numbers + merged->count;
  if (!bloom_run_read(&run->prefixes, numbers))
    return false;
  for (unsigned i = 0; i < run->prefixes.count; i++)
    numbers[i] = side << 63 | numbers[i] >> 1;
  merged->age = run->age;
  merged->width = run->prefixes.width + 1;
  merged->count += run->prefixes.count;
  return true;
}

/* The order of the block's run number `index`, or UINT_MAX past its last. */
static unsigned order_of_run_at(const struct bloom_block *block, unsigned index) {
  return index < block->run_count ? bloom_block_run_order(&block->runs[index]) : UINT_MAX;
}

bool bloom_block_merge(const struct bloom_block *lower, const struct bloom_block *upper,
                       struct bloom_block_row *row) {
  BLOOM_ASSERT(lower->depth == upper->depth && lower->last + 1 == upper->first);
  BLOOM_ASSERT(lower->keys + upper->keys <= BLOOM_BLOCK_SPLIT_KEYS);
  struct decoded_run merged;
  start_block(row, lower->format, lower->first, lower->depth - 1);
  for (unsigned low = 0, high = 0; low < lower->run_count || high < upper->run_count;) {
    unsigned low_order = order_of_run_at(lower, low);
    unsigned high_order = order_of_run_at(upper, high);
    merged.count = 0;
    if (low_order <= high_order && !gather_run(&lower->runs[low++], 0, &merged))
      return false;
    if (high_order <= low_order && !gather_run(&upper->runs[high++], 1, &merged))
      return false;
    encode_run(row, merged.age, merged.width, merged.numbers, merged.count);
  }
  seal_block(row, lower->format);
  return true;
}
