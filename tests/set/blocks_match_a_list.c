/* A set's blocks answer exactly as a list of prefixes does, through adding, splitting, ageing and
 * merging. That includes hashes that keys would have to be crafted to reach: crowded together, or
 * at the ends of the range. */
#include "../../ext/core/elias_fano.c" /* NOLINT(bugprone-suspicious-include) */
#include "../../ext/set/block.c"       /* NOLINT(bugprone-suspicious-include) */
#include "../../ext/set/block_write.c" /* NOLINT(bugprone-suspicious-include) */
#include "support.h"

#define KEYS_A_GENERATION 1500
#define MAX_KEYS (5 * KEYS_A_GENERATION)
#define MAX_ROWS 400

/* The list never drops a prefix before it expires, so it shows that renewing loses no hash. */
static struct trial {
  uint64_t seed;
  struct bloom_block_format format;
  struct listed_key {
    uint64_t hash;
    unsigned bits, age;
  } keys[MAX_KEYS];
  size_t key_count;
  struct bloom_block_row rows[MAX_ROWS];
  size_t row_count;
} trial;

static int merges, lengthened, whole_range_splits, dropped;

static enum bloom_presence find_in_list(uint64_t hash) {
  for (size_t i = trial.key_count; i-- > 0;) {
    if ((trial.keys[i].hash ^ hash) >> (64 - trial.keys[i].bits) == 0)
      return trial.keys[i].age == 0 ? BLOOM_IN_CURRENT : BLOOM_IN_OLDER;
  }
  return BLOOM_ABSENT;
}

static void parse_row(const struct bloom_block_row *row, struct bloom_block *block) {
  CHECK(bloom_block_parse(&trial.format, row->id, row->bytes, row->size, block));
  struct bloom_block_sums sums = {0};
  bloom_sums_add_row(&sums, row);
  bloom_sums_remove_block(&sums, block);
  CHECK(sums.checksums == 0 && sums.bytes == 0 && sums.passed == 0);
}

static struct bloom_block_row *row_for(uint64_t hash, struct bloom_block *block) {
  struct bloom_block_row *best = &trial.rows[0];
  for (struct bloom_block_row *row = best; row < trial.rows + trial.row_count; row++) {
    if (row->id >= bloom_block_id(hash) && row->id < best->id)
      best = row;
  }
  parse_row(best, block);
  CHECK(hash >= block->first && hash <= block->last);
  return best;
}

static enum bloom_presence check_hash(uint64_t hash) {
  struct bloom_block block;
  row_for(hash, &block);
  enum bloom_presence presence = find_in_list(hash);
  CHECK(bloom_block_find(&block, hash) == presence);
  return presence;
}

/* Each prefix passes its first and last hash, and the list decides for its neighbour. */
static void check_list(void) {
  for (size_t i = 0; i < trial.key_count; i += 5) {
    uint64_t step = UINT64_C(1) << (64 - trial.keys[i].bits);
    CHECK(check_hash(trial.keys[i].hash & ~(step - 1)) != BLOOM_ABSENT);
    CHECK(check_hash(trial.keys[i].hash | (step - 1)) != BLOOM_ABSENT);
    check_hash(trial.keys[i].hash ^ step);
  }
}

/* However a run came about, it has the bytes that writing its numbers gives. */
static void check_bytes(const struct bloom_block *block) {
  for (unsigned i = 0; i < block->run_count; i++) {
    const struct bloom_run *run = &block->runs[i].prefixes;
    uint64_t numbers[BLOOM_BLOCK_MAX_KEYS];
    struct bloom_block_row copy;
    CHECK(bloom_run_read(run, numbers));
    bloom_run_write(numbers, run->width, run->count, copy.bytes);
    CHECK(memcmp(copy.bytes, run->bytes, bloom_run_size(run->width, run->count)) == 0);
  }
}

static void offer_hash(uint64_t hash, unsigned bits) {
  enum bloom_presence presence = check_hash(hash);
  if (presence == BLOOM_IN_CURRENT)
    return;
  struct bloom_block block;
  struct bloom_block_row written[2];
  struct bloom_block_row *row = row_for(hash, &block);
  check_bytes(&block);
  lengthened += bits < block.depth;
  bits = bits < block.depth ? block.depth : bits;
  unsigned count = bloom_block_add(
      &block, (struct bloom_new_prefix){hash, bits, presence == BLOOM_IN_OLDER}, written);
  CHECK(count > 0 && trial.row_count < MAX_ROWS);
  CHECK(written[count - 1].id == row->id);
  whole_range_splits += count == 2 && block.runs[0].prefixes.width == 0;
  dropped += count == 1 && written[0].passed <= row->passed;
  *row = written[count - 1];
  if (count == 2)
    trial.rows[trial.row_count++] = written[0];
  trial.keys[trial.key_count++] = (struct listed_key){hash, bits, 0};
}

/* Merges the block of a hash with the one before it, if they are halves and fit. */
static bool merge_at(uint64_t hash) {
  struct bloom_block lower, upper;
  struct bloom_block_row merged;
  struct bloom_block_row *upper_row = row_for(hash, &upper);
  if (upper.depth == 0 || (upper.first >> (64 - upper.depth) & 1) == 0)
    return false;
  struct bloom_block_row *lower_row = row_for(upper.first - 1, &lower);
  if (lower.depth != upper.depth || lower.keys + upper.keys > BLOOM_BLOCK_SPLIT_KEYS)
    return false;
  CHECK(bloom_block_merge(&lower, &upper, &merged) && merged.id == upper_row->id);
  CHECK(merged.passed == lower_row->passed + upper_row->passed || merged.passed == UINT64_MAX);
  *upper_row = merged;
  *lower_row = trial.rows[--trial.row_count];
  merges++;
  return true;
}

static void rotate(void) {
  struct bloom_block block;
  for (size_t i = 0; i < trial.row_count; i++) {
    struct bloom_block_row aged;
    parse_row(&trial.rows[i], &block);
    bloom_block_age(&block, &aged);
    trial.rows[i] = aged;
  }
  uint64_t first = 0;
  do {
    while (merge_at(first))
      continue;
    row_for(first, &block);
    first = block.last + 1;
  } while (first != 0);

  size_t count = trial.key_count;
  trial.key_count = 0;
  for (size_t i = 0; i < count; i++) {
    if (++trial.keys[i].age < trial.format.generations)
      trial.keys[trial.key_count++] = trial.keys[i];
  }
}

static uint64_t random_hash(void) {
  uint64_t high = random_below(&trial.seed, UINT64_C(1) << 32);
  return high << 32 | random_below(&trial.seed, UINT64_C(1) << 32);
}

static void start_trial(unsigned generations) {
  trial.format = (struct bloom_block_format){2, BLOOM_EXACT, generations, random_hash()};
  trial.key_count = 0;
  trial.row_count = 1;
  bloom_block_write_empty(&trial.format, &trial.rows[0]);
}

/* Hashes share their first `shared` bits with `centre`, and some repeat a listed one. A layer opens
 * every so many keys. */
static void add_generation(uint64_t centre, unsigned shared, unsigned bits, uint64_t keys_a_layer,
                           int keys) {
  for (int i = 0; i < keys; i++) {
    if (i % 8 == 7)
      offer_hash(trial.keys[random_below(&trial.seed, trial.key_count)].hash, bits);
    else
      offer_hash(i == 0 ? centre : centre ^ random_hash() >> shared, bits);
    if (bits <= 62 && random_below(&trial.seed, keys_a_layer) == 0)
      bits += 2;
  }
  check_list();
}

static void try_one_generation(uint64_t centre, unsigned shared, unsigned bits,
                               uint64_t keys_a_layer) {
  start_trial(1);
  add_generation(centre, shared, bits, keys_a_layer, KEYS_A_GENERATION);
}

/* Generations of a few short prefixes take turns with large ones, which make the blocks deep. */
static void try_window(uint64_t centre, unsigned shared, unsigned generations) {
  start_trial(generations);
  for (int i = 0; i < 9; i++) {
    if (i % 3 == 0)
      add_generation(centre, shared, shared + 1, 2, 6);
    else
      add_generation(centre, shared, shared + 7 + (unsigned)random_below(&trial.seed, 3), 200,
                     KEYS_A_GENERATION / 2);
    rotate();
    check_list();
  }
  for (unsigned i = 0; i < generations; i++)
    rotate();
  CHECK(trial.row_count == 1 && trial.rows[0].passed == 0);
}

int main(void) {
  trial.seed = 1;
  static const unsigned shared[] = {0, 7, 30, 53, 55};
  for (size_t i = 0; i < COUNT(shared); i++) {
    for (unsigned spare = 2; shared[i] + spare < 64; spare *= 3) {
      try_one_generation(random_hash(), shared[i], shared[i] + spare, 30);
      try_one_generation(random_hash(), shared[i], shared[i] + spare, 700);
    }
    try_one_generation(0, shared[i], 64, 1);
    try_one_generation(UINT64_MAX, shared[i], 64, 1);
    CHECK(trial.row_count > shared[i]);
    try_window(random_hash(), shared[i], 2);
    try_window(i % 2 ? 0 : UINT64_MAX, shared[i], 5);
  }
  CHECK(merges > 100 && lengthened > 5 && whole_range_splits > 5 && dropped > 100);
  return 0;
}
