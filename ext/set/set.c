#include "set.h"

/* Every reader reads the blocks, so they come first. */
static const struct bloom_shadow_table set_tables[] = {
    {"blocks", "id INTEGER PRIMARY KEY, data BLOB"},
    {"state", "id INTEGER PRIMARY KEY, version INTEGER, data BLOB"},
};

enum set_query { SET_FIND_BLOCK, SET_ALL_BLOCKS, SET_WRITE_BLOCK, SET_READ_STATE, SET_WRITE_STATE };

static const struct bloom_query set_queries[] = {
    [SET_FIND_BLOCK] = {"SELECT id, data FROM {blocks} WHERE id >= ? ORDER BY id", 1},
    [SET_ALL_BLOCKS] = {"SELECT id, data FROM {blocks} ORDER BY id", 1},
    [SET_WRITE_BLOCK] = {"REPLACE INTO {blocks}(id, data) VALUES (?, ?)", 0},
    [SET_READ_STATE] = {"SELECT version, data FROM {state} WHERE id = 1", 1},
    [SET_WRITE_STATE] = {"REPLACE INTO {state}(id, version, data) VALUES (1, ?, ?)", 0},
};

const struct bloom_schema *bloom_set_schema(void) {
  static const struct bloom_schema schema = {set_tables, BLOOM_COUNT(set_tables), set_queries,
                                             BLOOM_COUNT(set_queries), .may_be_absent = false};
  return &schema;
}

enum {
  SET_AT_DIGITS = 0,
  SET_AT_SCALE = 4,
  SET_AT_N = 8,
  SET_AT_KEYS = 16,
  SET_AT_CHECKSUM_SUM = 24,
  SET_AT_BYTES = 32,
  SET_AT_CHECKSUM = 40,
  SET_STATE_SIZE = 48
};

static int write_set_state(struct bloom_key_set *set, const struct bloom_set_state *state) {
  uint8_t bytes[SET_STATE_SIZE];
  bloom_store32(bytes + SET_AT_DIGITS, state->fp.digits);
  bloom_store32(bytes + SET_AT_SCALE, state->fp.scale);
  bloom_store64(bytes + SET_AT_N, state->n);
  bloom_store64(bytes + SET_AT_KEYS, state->keys);
  bloom_store64(bytes + SET_AT_CHECKSUM_SUM, state->checksum_sum);
  bloom_store64(bytes + SET_AT_BYTES, state->bytes);
  bloom_store64(bytes + SET_AT_CHECKSUM, XXH3_64bits(bytes, SET_AT_CHECKSUM));
  struct bloom_parameters row = {1, {BLOOM_SET_FORMAT}, bytes, sizeof bytes};
  return bloom_tables_write(&set->tables, SET_WRITE_STATE, &row);
}

struct set_state_reading {
  struct bloom_shadow *shadow;
  struct bloom_set_state *state;
  bool is_valid;
};

static int take_set_state(void *data, const struct bloom_record *record) {
  struct set_state_reading *reading = data;
  const uint8_t *bytes = record->blob;
  if (record->integers[0] != BLOOM_SET_FORMAT)
    return bloom_shadow_fail(reading->shadow, SQLITE_ERROR,
                             "%!.40s is damaged or from a newer bloom: this one reads set format "
                             "%d, got format %lld",
                             reading->shadow->name, BLOOM_SET_FORMAT,
                             (sqlite3_int64)record->integers[0]);
  if (record->size != SET_STATE_SIZE ||
      bloom_load64(bytes + SET_AT_CHECKSUM) != XXH3_64bits(bytes, SET_AT_CHECKSUM))
    return SQLITE_DONE;
  struct bloom_set_state *state = reading->state;
  state->fp.digits = bloom_load32(bytes + SET_AT_DIGITS);
  state->fp.scale = bloom_load32(bytes + SET_AT_SCALE);
  state->n = bloom_load64(bytes + SET_AT_N);
  state->keys = bloom_load64(bytes + SET_AT_KEYS);
  state->checksum_sum = bloom_load64(bytes + SET_AT_CHECKSUM_SUM);
  state->bytes = bloom_load64(bytes + SET_AT_BYTES);
  reading->is_valid =
      state->n >= 1 && state->n <= bloom_layers_max_n(state->fp) && state->keys < UINT64_MAX;
  return SQLITE_DONE;
}

static int read_set_state(struct bloom_key_set *set, struct bloom_set_state *state) {
  struct set_state_reading reading = {set->tables.shadow, state, false};
  *state = (struct bloom_set_state){0};
  int rc = bloom_tables_read(&set->tables, SET_READ_STATE, NULL, take_set_state, &reading);
  if (rc == SQLITE_OK && !reading.is_valid)
    return bloom_shadow_damaged(reading.shadow, "its state is missing or has changed");
  return rc;
}

int bloom_set_read_layers(struct bloom_key_set *set, struct bloom_set_state *state,
                          struct bloom_layers *layers) {
  int rc = read_set_state(set, state);
  if (rc == SQLITE_OK && !bloom_layers_plan(state->fp, state->n, state->keys, layers))
    return bloom_shadow_damaged(set->tables.shadow, "its state counts more keys than can fit");
  return rc;
}

static int write_block(struct bloom_key_set *set, const struct bloom_block_row *row) {
  struct bloom_parameters parameters = {1, {row->id}, row->bytes, row->size};
  return bloom_tables_write(&set->tables, SET_WRITE_BLOCK, &parameters);
}

int bloom_set_start(struct bloom_key_set *set, struct bloom_rate fp, uint64_t n) {
  struct bloom_block_row row;
  bloom_block_write_empty(set->collation, &row);
  struct bloom_set_state state = {fp, n, 0, bloom_block_row_checksum(&row), row.size};
  int rc = write_block(set, &row);
  return rc == SQLITE_OK ? write_set_state(set, &state) : rc;
}

static int parse_set_block(struct bloom_key_set *set, const struct bloom_record *record,
                           struct bloom_block *block) {
  struct bloom_shadow *shadow = set->tables.shadow;
  if (!bloom_block_parse(record->integers[0], record->blob, record->size, block))
    return bloom_shadow_damaged(shadow, "block %lld has changed",
                                (sqlite3_int64)record->integers[0]);
  if (block->collation != set->collation)
    return bloom_shadow_damaged(shadow, "block %lld is of another collation",
                                (sqlite3_int64)record->integers[0]);
  return SQLITE_OK;
}

static int block_is_missing(struct bloom_key_set *set) {
  return bloom_shadow_damaged(set->tables.shadow, "a block is missing");
}

struct block_visit {
  struct bloom_key_set *set;
  uint64_t hash;
  bool has_block, found;
  /* Called for a block that lacks the hash, while its bytes last. May be NULL. */
  int (*on_absent)(struct block_visit *visit, const struct bloom_block *block);
};

static int take_block(void *data, const struct bloom_record *record) {
  struct block_visit *visit = data;
  struct bloom_block block;
  int rc = parse_set_block(visit->set, record, &block);
  if (rc != SQLITE_OK)
    return rc;
  visit->has_block = visit->hash >= block.first && visit->hash <= block.last;
  visit->found = visit->has_block && bloom_block_has(&block, visit->hash);
  if (visit->has_block && !visit->found && visit->on_absent)
    rc = visit->on_absent(visit, &block);
  return rc == SQLITE_OK ? SQLITE_DONE : rc;
}

static int visit_block(struct block_visit *visit) {
  struct bloom_key_set *set = visit->set;
  struct bloom_parameters sought = {1, {bloom_block_id(visit->hash)}, NULL, 0};
  int rc = bloom_tables_read(&set->tables, SET_FIND_BLOCK, &sought, take_block, visit);
  if (rc == SQLITE_OK && !visit->has_block)
    rc = block_is_missing(set);
  /* A block says enough about itself to be used without the state. But only the state can tell a
   * newer format from damage. */
  struct bloom_set_state state;
  int cause = rc == SQLITE_CORRUPT_VTAB ? read_set_state(set, &state) : SQLITE_OK;
  return cause == SQLITE_OK ? rc : cause;
}

int bloom_set_find(struct bloom_key_set *set, uint64_t hash, bool *found) {
  struct block_visit visit = {.set = set, .hash = hash};
  int rc = visit_block(&visit);
  *found = visit.found;
  return rc;
}

static int set_is_full(struct bloom_key_set *set) {
  struct bloom_set_state state;
  struct bloom_layers layers;
  int rc = bloom_set_read_layers(set, &state, &layers);
  if (rc != SQLITE_OK)
    return rc;
  return bloom_shadow_fail(set->tables.shadow, SQLITE_TOOBIG,
                           "%!.40s is full: a 64-bit hash cannot keep its fp beyond %llu keys",
                           set->tables.shadow->name, (sqlite3_uint64)state.keys);
}

/* What adding a key is going to write. */
struct addition {
  struct block_visit visit;
  struct bloom_set_state state;
  unsigned row_count;
  struct bloom_block_row rows[2];
};

static int prepare_addition(struct block_visit *visit, const struct bloom_block *block) {
  struct addition *addition = (struct addition *)visit;
  struct bloom_set_state *state = &addition->state;
  struct bloom_shadow *shadow = visit->set->tables.shadow;
  struct bloom_layers layers;
  int rc = read_set_state(visit->set, state);
  if (rc != SQLITE_OK)
    return rc;
  if (!bloom_layers_plan(state->fp, state->n, state->keys + 1, &layers))
    return set_is_full(visit->set);
  addition->row_count =
      bloom_block_add(block, visit->hash, layers.at[layers.count - 1].bits, addition->rows);
  if (addition->row_count == 0)
    return bloom_shadow_damaged(shadow, "block %lld does not agree with its state",
                                (sqlite3_int64)bloom_block_id(block->last));
  state->keys++;
  state->checksum_sum -= block->checksum;
  state->bytes -= block->size;
  for (unsigned i = 0; i < addition->row_count; i++) {
    state->checksum_sum += bloom_block_row_checksum(&addition->rows[i]);
    state->bytes += addition->rows[i].size;
  }
  return SQLITE_OK;
}

int bloom_set_add(struct bloom_key_set *set, uint64_t hash, bool *found) {
  struct addition addition; /* large, and so not cleared */
  addition.visit = (struct block_visit){.set = set, .hash = hash, .on_absent = prepare_addition};
  addition.row_count = 0;
  int rc = visit_block(&addition.visit);
  *found = addition.visit.found;
  /* After a split the old row shrinks first, which makes room in its page for the new one. */
  for (unsigned i = addition.row_count; i > 0 && rc == SQLITE_OK; i--)
    rc = write_block(set, &addition.rows[i - 1]);
  return rc == SQLITE_OK && !*found ? write_set_state(set, &addition.state) : rc;
}

/* The blocks so far, added up. */
struct set_totals {
  struct bloom_key_set *set;
  uint64_t next; /* the hash that the next block must start with */
  bool is_complete;
  uint64_t checksum_sum, bytes;
  uint64_t keys_by_bits[65];
};

static int count_block(void *data, const struct bloom_record *record) {
  struct set_totals *totals = data;
  struct bloom_block block;
  int rc = parse_set_block(totals->set, record, &block);
  if (rc != SQLITE_OK)
    return rc;
  if (totals->is_complete || block.first < totals->next)
    return bloom_shadow_damaged(totals->set->tables.shadow, "block %lld overlaps the one before",
                                (sqlite3_int64)record->integers[0]);
  if (block.first > totals->next)
    return block_is_missing(totals->set);
  if (!bloom_block_is_sorted(&block))
    return bloom_shadow_damaged(totals->set->tables.shadow, "block %lld is out of order",
                                (sqlite3_int64)record->integers[0]);
  totals->next = block.last + 1;
  totals->is_complete = totals->next == 0;
  totals->checksum_sum += block.checksum;
  totals->bytes += block.size;
  for (unsigned i = 0; i < block.run_count; i++)
    totals->keys_by_bits[block.depth + block.runs[i].width] += block.runs[i].count;
  return SQLITE_OK;
}

int bloom_set_check_integrity(struct bloom_key_set *set) {
  struct bloom_set_state state;
  struct bloom_layers layers = {0};
  struct set_totals totals = {.set = set};
  int rc = bloom_set_read_layers(set, &state, &layers);
  if (rc == SQLITE_OK)
    rc = bloom_tables_read(&set->tables, SET_ALL_BLOCKS, NULL, count_block, &totals);
  if (rc != SQLITE_OK)
    return rc;
  if (!totals.is_complete)
    return block_is_missing(set);
  uint64_t planned[BLOOM_COUNT(totals.keys_by_bits)] = {0};
  for (unsigned i = 0; i < layers.count; i++)
    planned[layers.at[i].bits] = layers.at[i].keys;
  if (totals.checksum_sum != state.checksum_sum || totals.bytes != state.bytes ||
      memcmp(planned, totals.keys_by_bits, sizeof planned) != 0)
    return bloom_shadow_damaged(set->tables.shadow, "its blocks are not those that it last wrote");
  return SQLITE_OK;
}
