/* Checks that a set's blocks cover every hash once, and are those that its state describes. */
#include "set.h"

/* What the blocks so far add up to. */
struct set_census {
  struct bloom_key_set *set;
  bool decodes_runs;
  struct bloom_set_state state; /* each block is taken off its sums, which should end at 0 */
  struct bloom_layers layers;
  uint64_t next; /* the hash that the next block must start with */
  bool is_complete;
  bool has_unplanned_bits; /* the current generation has a prefix longer than its last layer's */
  uint64_t keys_by_bits[65];
  uint64_t passed_by_age[BLOOM_SET_MAX_KEEP]; /* these stop at UINT64_MAX */
};

static void count_block_run(struct set_census *census, unsigned depth,
                            const struct bloom_block_run *run) {
  unsigned bits = depth + run->prefixes.width;
  uint64_t *passed = &census->passed_by_age[run->age];
  if (__builtin_add_overflow(*passed, bloom_prefixes_pass(bits, run->prefixes.count), passed))
    *passed = UINT64_MAX;
  census->keys_by_bits[bits] += run->prefixes.count;
  /* A prefix is lengthened to its block's depth when that is greater. */
  census->has_unplanned_bits |=
      run->age == 0 && bits > depth && bits > bloom_layers_last_bits(&census->layers);
}

static int count_block(void *data, const struct bloom_block *block) {
  struct set_census *census = data;
  int64_t id = bloom_block_id(block->last);
  if (census->is_complete || block->first < census->next)
    return bloom_set_block_is_damaged(census->set, id, "overlaps the one before");
  if (block->first > census->next)
    return bloom_set_block_is_missing(census->set);
  if (census->decodes_runs && !bloom_block_is_sorted(block))
    return bloom_set_block_is_damaged(census->set, id, "is out of order");
  census->next = block->last + 1;
  census->is_complete = census->next == 0;
  bloom_sums_remove_block(&census->state.sums, block);
  for (unsigned i = 0; i < block->run_count; i++)
    count_block_run(census, block->depth, &block->runs[i]);
  return SQLITE_OK;
}

/* Without a window, each layer has exactly the keys that were planned for it. */
static bool layers_match_plan(const struct set_census *census) {
  uint64_t planned[BLOOM_COUNT(census->keys_by_bits)] = {0};
  for (unsigned i = 0; i < census->layers.count; i++)
    planned[census->layers.at[i].bits] = census->layers.at[i].keys;
  return memcmp(planned, census->keys_by_bits, sizeof planned) == 0;
}

/* In a window, prefixes are also dropped, lengthened and copied. So its counts are not exact, but
 * no generation may pass more hashes than it is allowed. */
static bool generations_keep_rate(const struct set_census *census) {
  const struct bloom_set_settings *settings = &census->state.settings;
  uint64_t allowance = bloom_layers_allowance(settings->fp, settings->keep);
  for (unsigned age = 1; age < settings->keep; age++) {
    if (census->passed_by_age[age] > allowance)
      return false;
  }
  return census->passed_by_age[0] <= bloom_layers_passed(&census->layers) &&
         !census->has_unplanned_bits && census->state.sums.passed == 0;
}

int bloom_set_check_integrity(struct bloom_key_set *set, bool decodes_runs) {
  struct set_census census = {.set = set, .decodes_runs = decodes_runs};
  const struct bloom_set_state *state = &census.state;
  int rc = bloom_set_read_layers(set, &census.state, &census.layers);
  if (rc != SQLITE_OK)
    return rc;
  bloom_set_use_settings(set, &state->settings);
  rc = bloom_set_read_all_blocks(set, count_block, &census);
  if (rc != SQLITE_OK)
    return rc;
  if (!census.is_complete)
    return bloom_set_block_is_missing(set);
  if (state->sums.checksums != 0 || state->sums.bytes != 0 ||
      !(state->settings.keep > 0 ? generations_keep_rate(&census) : layers_match_plan(&census)))
    return bloom_shadow_damaged(set->tables.shadow, "its blocks are not those that it last wrote");
  return SQLITE_OK;
}
