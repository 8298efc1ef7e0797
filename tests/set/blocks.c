/* A set's blocks answer exactly as a list of prefixes does, also for hashes that keys would have to
 * be crafted to reach: crowded together, or at the ends of the range. */
#include "../../ext/core/elias_fano.c" /* NOLINT(bugprone-suspicious-include) */
#include "../../ext/set/block.c"       /* NOLINT(bugprone-suspicious-include) */
#include "support.h"

#define MAX_KEYS 1500
#define MAX_ROWS 200

static struct trial {
  uint64_t seed;
  struct {
    uint64_t hash;
    unsigned bits;
  } keys[MAX_KEYS];
  size_t key_count;
  struct bloom_block_row rows[MAX_ROWS];
  size_t row_count;
} trial;

static bool list_has(uint64_t hash) {
  for (size_t i = 0; i < trial.key_count; i++) {
    if ((trial.keys[i].hash ^ hash) >> (64 - trial.keys[i].bits) == 0)
      return true;
  }
  return false;
}

static struct bloom_block_row *row_for(uint64_t hash, struct bloom_block *block) {
  struct bloom_block_row *best = &trial.rows[0];
  for (struct bloom_block_row *row = best; row < trial.rows + trial.row_count; row++) {
    if (row->id >= bloom_block_id(hash) && row->id < best->id)
      best = row;
  }
  CHECK(bloom_block_parse(best->id, best->bytes, best->size, block));
  CHECK(hash >= block->first && hash <= block->last);
  return best;
}

static bool check_hash(uint64_t hash) {
  struct bloom_block block;
  row_for(hash, &block);
  bool has = list_has(hash);
  CHECK(bloom_block_has(&block, hash) == has);
  return has;
}

/* However a run came about, it has the bytes that writing its numbers gives. */
static void check_bytes(const struct bloom_block *block) {
  for (const struct bloom_run *run = block->runs; run < block->runs + block->run_count; run++) {
    uint64_t numbers[BLOOM_BLOCK_MAX_KEYS];
    struct bloom_block_row copy;
    CHECK(bloom_run_read(run, numbers));
    bloom_run_write(numbers, run->width, run->count, copy.bytes);
    CHECK(memcmp(copy.bytes, run->bytes, bloom_run_size(run->width, run->count)) == 0);
  }
}

static void add_hash(uint64_t hash, unsigned bits) {
  struct bloom_block block;
  struct bloom_block_row written[2];
  struct bloom_block_row *row = row_for(hash, &block);
  check_bytes(&block);
  unsigned count = bloom_block_add(&block, hash, bits, written);
  CHECK(count > 0 && trial.row_count < MAX_ROWS);
  CHECK(written[count - 1].id == row->id);
  *row = written[count - 1];
  if (count == 2)
    trial.rows[trial.row_count++] = written[0];
  trial.keys[trial.key_count].hash = hash;
  trial.keys[trial.key_count++].bits = bits;
}

static uint64_t random_hash(void) {
  uint64_t high = random_below(&trial.seed, UINT64_C(1) << 32);
  return high << 32 | random_below(&trial.seed, UINT64_C(1) << 32);
}

/* Hashes share their first `shared` bits with `centre`. A layer opens every so many keys. */
static void run_trial(uint64_t centre, unsigned shared, unsigned bits, uint64_t keys_a_layer) {
  trial.key_count = 0;
  trial.row_count = 1;
  bloom_block_write_empty(BLOOM_EXACT, &trial.rows[0]);
  for (int i = 0; i < MAX_KEYS; i++) {
    uint64_t hash = i == 0 ? centre : centre ^ random_hash() >> shared;
    if (!check_hash(hash))
      add_hash(hash, bits);
    if (bits <= 62 && random_below(&trial.seed, keys_a_layer) == 0)
      bits += 2;
  }
  for (size_t i = 0; i < trial.key_count; i += 3) {
    CHECK(check_hash(trial.keys[i].hash));
    check_hash(trial.keys[i].hash ^ UINT64_C(1) << (64 - trial.keys[i].bits));
  }
}

int main(void) {
  trial.seed = 1;
  static const unsigned shared[] = {0, 7, 30, 53, 55};
  for (size_t i = 0; i < COUNT(shared); i++) {
    for (unsigned spare = 2; shared[i] + spare < 64; spare *= 3) {
      run_trial(random_hash(), shared[i], shared[i] + spare, 30);
      run_trial(random_hash(), shared[i], shared[i] + spare, 700);
    }
    run_trial(0, shared[i], 64, 1);
    run_trial(UINT64_MAX, shared[i], 64, 1);
    CHECK(trial.row_count > shared[i]);
  }
  return 0;
}
