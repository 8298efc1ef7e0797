/* Starts a set, and finds and adds keys. */
#include "set.h"

int bloom_set_start(struct bloom_key_set *set, const struct bloom_set_settings *settings) {
  struct bloom_set_state state = {.settings = *settings};
  struct bloom_block_row row;
  bloom_set_use_settings(set, settings);
  bloom_block_write_empty(&set->format, &row);
  bloom_sums_add_row(&state.sums, &row);
  int rc = bloom_set_write_block(set, &row);
  return rc == SQLITE_OK ? bloom_set_write_state(set, &state) : rc;
}

/* One key's search, which a block reader gets as its data. */
struct set_lookup {
  struct bloom_key_set *set;
  const struct bloom_value *key;
  bloom_block_reader *reader;
  uint64_t hash;
  enum bloom_presence presence;
};

static int read_block_of_key(struct set_lookup *lookup, bool *is_unparsed) {
  struct bloom_key_set *set = lookup->set;
  struct bloom_key key = set->format.version == BLOOM_SET_UNSEEDED_FORMAT
                             ? bloom_value_key(lookup->key, set->format.collation)
                             : bloom_secret_key(lookup->key, set->format.collation, &set->secret);
  lookup->hash = key.hash;
  if (bloom_key_is_null(key))
    return SQLITE_OK;
  return bloom_set_read_block(set, key.hash, lookup->reader, lookup, is_unparsed);
}

/* A block whose checksum matches proves that the cached seed is right. What looks like damage may
 * be a stale cache or a newer format, so the state is read before a second try. */
static int look_up_set_key(struct set_lookup *lookup) {
  bool is_unparsed = false;
  int rc = read_block_of_key(lookup, &is_unparsed);
  if (!is_unparsed && rc != SQLITE_CORRUPT_VTAB)
    return rc;
  struct bloom_set_state state;
  lookup->set->tables.shadow->why.text[0] = '\0';
  rc = bloom_set_read_state(lookup->set, &state);
  if (rc != SQLITE_OK)
    return rc;
  bloom_set_use_settings(lookup->set, &state.settings);
  return read_block_of_key(lookup, NULL);
}

static int search_block(void *data, const struct bloom_block *block) {
  struct set_lookup *lookup = data;
  lookup->presence = bloom_block_find(block, lookup->hash);
  return SQLITE_OK;
}

int bloom_set_find(struct bloom_key_set *set, const struct bloom_value *key, bool *found,
                   uint64_t *hash) {
  struct set_lookup lookup = {set, key, search_block, 0, BLOOM_ABSENT};
  int rc = look_up_set_key(&lookup);
  *found = lookup.presence != BLOOM_ABSENT;
  *hash = lookup.hash;
  return rc;
}

/* Reads the state again, to report one that counts too many keys as damage. */
static int set_is_full(struct bloom_key_set *set) {
  struct bloom_set_state state;
  struct bloom_layers layers;
  int rc = bloom_set_read_layers(set, &state, &layers);
  if (rc != SQLITE_OK)
    return rc;
  return bloom_shadow_fail(set->tables.shadow, SQLITE_TOOBIG,
                           "%!.40s is full: a 64-bit hash cannot keep its fp beyond %llu keys%s",
                           set->tables.shadow->name, (sqlite3_uint64)state.keys[0],
                           state.settings.keep > 0 ? " in a generation" : "");
}

/* What adding a key is going to write. */
struct addition {
  struct set_lookup lookup; /* first, so that the block reader can reach the rest */
  struct bloom_set_state state;
  unsigned row_count;
  struct bloom_block_row rows[2];
};

/* A key that only an older generation passes is added too. That may be a false positive, and either
 * way the older prefix expires too soon. */
static int prepare_addition(void *data, const struct bloom_block *block) {
  struct addition *addition = data;
  struct set_lookup *lookup = &addition->lookup;
  struct bloom_set_state *state = &addition->state;
  lookup->presence = bloom_block_find(block, lookup->hash);
  if (lookup->presence == BLOOM_IN_CURRENT)
    return SQLITE_OK;
  int rc = bloom_set_read_state(lookup->set, state);
  if (rc != SQLITE_OK)
    return rc;
  struct bloom_layers layers;
  if (!bloom_state_plan(state, state->keys[0] + 1, &layers))
    return set_is_full(lookup->set);
  struct bloom_new_prefix prefix = {lookup->hash, bloom_layers_last_bits(&layers),
                                    lookup->presence == BLOOM_IN_OLDER};
  /* Older generations may have made the block deeper than that. More bits only lower the rate. */
  if (state->settings.keep > 0 && prefix.bits < block->depth)
    prefix.bits = block->depth;
  if (bloom_set_uses_settings(lookup->set, &state->settings))
    addition->row_count = bloom_block_add(block, prefix, addition->rows);
  if (addition->row_count == 0)
    return bloom_set_block_is_damaged(lookup->set, bloom_block_id(block->last),
                                      "does not agree with its state");
  state->keys[0]++;
  bloom_sums_remove_block(&state->sums, block);
  for (unsigned i = 0; i < addition->row_count; i++)
    bloom_sums_add_row(&state->sums, &addition->rows[i]);
  return SQLITE_OK;
}

int bloom_set_add(struct bloom_key_set *set, const struct bloom_value *key, bool *found) {
  struct addition addition; /* large, and so not cleared */
  addition.lookup = (struct set_lookup){set, key, prepare_addition, 0, BLOOM_ABSENT};
  addition.row_count = 0;
  int rc = look_up_set_key(&addition.lookup);
  *found = addition.lookup.presence != BLOOM_ABSENT;
  /* After a split the old row shrinks first, which makes room in its page for the new one. */
  for (unsigned i = addition.row_count; i > 0 && rc == SQLITE_OK; i--)
    rc = bloom_set_write_block(set, &addition.rows[i - 1]);
  if (rc == SQLITE_OK && addition.row_count > 0)
    rc = bloom_set_write_state(set, &addition.state);
  return rc;
}
