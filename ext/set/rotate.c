/* Rotates a window. It rewrites the blocks one at a time, in order, without their oldest
 * generation, and merges those that have become small. So its memory does not grow with the set. */
#include "set.h"

/* Two halves with at most so many keys are merged. It is well below the size at which a block
 * splits, so that steady traffic does not merge and split the same blocks in each generation. */
#define MERGE_KEYS 256U

struct rotation {
  struct bloom_key_set *set;
  struct bloom_set_state state;
  struct bloom_block_row rows[2];
  struct bloom_block_row *row, *spare; /* the row to be written, and the other one */
  struct bloom_block block;            /* `row`, parsed */
  bool has_merged;
};

static int parse_rotated_row(struct rotation *rotation) {
  const struct bloom_block_row *row = rotation->row;
  return bloom_block_parse(&rotation->set->format, row->id, row->bytes, row->size, &rotation->block)
             ? SQLITE_OK
             : bloom_set_block_is_damaged(rotation->set, row->id, "has changed");
}

static int age_block(void *data, const struct bloom_block *block) {
  struct rotation *rotation = data;
  bloom_sums_remove_block(&rotation->state.sums, block);
  bloom_block_age(block, rotation->row);
  return parse_rotated_row(rotation);
}

/* Gets the block before this one, which has been rotated already. That is this block's other half
 * only if it has the same depth. A run that is out of order stays for the integrity check to find.
 */
static int merge_lower_half(void *data, const struct bloom_block *lower) {
  struct rotation *rotation = data;
  const struct bloom_block *upper = &rotation->block;
  struct bloom_block_row *merged = rotation->spare;
  rotation->has_merged = lower->depth == upper->depth && lower->keys + upper->keys <= MERGE_KEYS &&
                         bloom_block_merge(lower, upper, merged);
  if (!rotation->has_merged)
    return SQLITE_OK;
  bloom_sums_remove_block(&rotation->state.sums, lower);
  rotation->spare = rotation->row;
  rotation->row = merged;
  return parse_rotated_row(rotation);
}

static bool is_small_upper_half(const struct bloom_block *block) {
  return block->keys <= MERGE_KEYS && block->depth > 0 &&
         (block->first >> (64 - block->depth) & 1) == 1;
}

/* Ages the block that starts at `first`, and merges it with the blocks before it while they fit. */
static int rotate_block(struct rotation *rotation, uint64_t first) {
  struct bloom_key_set *set = rotation->set;
  int rc = bloom_set_read_block(set, first, age_block, rotation, NULL);
  while (rc == SQLITE_OK && is_small_upper_half(&rotation->block)) {
    uint64_t before = rotation->block.first - 1;
    rc = bloom_set_read_block(set, before, merge_lower_half, rotation, NULL);
    if (rc != SQLITE_OK || !rotation->has_merged)
      break;
    rc = bloom_set_delete_block(set, bloom_block_id(before));
  }
  if (rc != SQLITE_OK)
    return rc;
  bloom_sums_add_row(&rotation->state.sums, rotation->row);
  return bloom_set_write_block(set, rotation->row);
}

static int rotate_window(struct rotation *rotation) {
  struct bloom_key_set *set = rotation->set;
  struct bloom_set_state *state = &rotation->state;
  int rc = bloom_set_read_state(set, state);
  if (rc != SQLITE_OK)
    return rc;
  if (state->settings.keep == 0)
    return bloom_shadow_fail(set->tables.shadow, SQLITE_ERROR,
                             "%!.40s has no generations to rotate, since it was created without "
                             "keep=",
                             set->tables.shadow->name);
  /* Find damage before the first write, after which an error rolls back the user's whole
   * transaction. This also brings the cached seed up to date. */
  rc = bloom_set_check_integrity(set, false);
  for (uint64_t first = 0; rc == SQLITE_OK; first = rotation->block.last + 1) {
    rc = rotate_block(rotation, first);
    if (rotation->block.last == UINT64_MAX)
      break;
  }
  if (rc != SQLITE_OK)
    return rc;
  memmove(state->keys + 1, state->keys, (state->settings.keep - 1) * sizeof state->keys[0]);
  state->keys[0] = 0;
  return bloom_set_write_state(set, state);
}

int bloom_set_rotate(struct bloom_key_set *set) {
  struct rotation *rotation = sqlite3_malloc64(sizeof *rotation);
  if (!rotation)
    return SQLITE_NOMEM;
  memset(rotation, 0, sizeof *rotation);
  rotation->set = set;
  rotation->row = &rotation->rows[0];
  rotation->spare = &rotation->rows[1];
  int rc = rotate_window(rotation);
  sqlite3_free(rotation);
  return rc;
}
