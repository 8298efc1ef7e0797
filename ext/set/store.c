/* The SQL over a set's shadow tables, and the errors for rows that are missing or changed. */
#include "store.h"

/* Writers lock the first table, which must be one that every lookup reads. */
static const struct bloom_shadow_table set_tables[] = {
    {"blocks", "id INTEGER PRIMARY KEY, data BLOB"},
    {"state", "id INTEGER PRIMARY KEY, version INTEGER, data BLOB"},
};

enum set_query {
  SET_FIND_BLOCK,
  SET_ALL_BLOCKS,
  SET_WRITE_BLOCK,
  SET_DELETE_BLOCK,
  SET_READ_STATE,
  SET_WRITE_STATE
};

static const struct bloom_query set_queries[] = {
    [SET_FIND_BLOCK] = {"SELECT id, data FROM {blocks} WHERE id >= ? ORDER BY id", 1},
    [SET_ALL_BLOCKS] = {"SELECT id, data FROM {blocks} ORDER BY id", 1},
    [SET_WRITE_BLOCK] = {"REPLACE INTO {blocks}(id, data) VALUES (?, ?)", 0},
    [SET_DELETE_BLOCK] = {"DELETE FROM {blocks} WHERE id = ?", 0},
    [SET_READ_STATE] = {"SELECT version, data FROM {state} WHERE id = 1", 1},
    [SET_WRITE_STATE] = {"REPLACE INTO {state}(id, version, data) VALUES (1, ?, ?)", 0},
};

const struct bloom_schema *bloom_set_schema(void) {
  static const struct bloom_schema schema = {set_tables, BLOOM_COUNT(set_tables), set_queries,
                                             BLOOM_COUNT(set_queries), .may_be_absent = false};
  return &schema;
}

void bloom_set_open(struct bloom_key_set *set, struct bloom_shadow *shadow,
                    enum bloom_collation collation) {
  bloom_tables_open(&set->tables, shadow, bloom_set_schema(), "");
  set->format.collation = collation;
  bloom_set_use_settings(set, &(struct bloom_set_settings){.version = BLOOM_SET_UNSEEDED_FORMAT});
}

void bloom_set_use_settings(struct bloom_key_set *set, const struct bloom_set_settings *settings) {
  set->format.version = settings->version;
  set->format.generations = bloom_set_generations(settings);
  set->format.fingerprint = 0;
  set->seed = settings->seed;
  if (settings->version != BLOOM_SET_UNSEEDED_FORMAT) {
    bloom_secret_from_seed(settings->seed, &set->secret);
    set->format.fingerprint = set->secret.fingerprint;
  }
}

bool bloom_set_uses_settings(const struct bloom_key_set *set,
                             const struct bloom_set_settings *settings) {
  return set->format.version == settings->version && set->seed == settings->seed &&
         set->format.generations == bloom_set_generations(settings);
}

struct set_state_reading {
  struct bloom_set_state *state;
  int64_t version;
  bool is_unknown_version, is_valid;
};

static int take_set_state(void *data, const struct bloom_record *record) {
  struct set_state_reading *reading = data;
  reading->version = record->integers[0];
  reading->is_unknown_version =
      reading->version != BLOOM_SET_UNSEEDED_FORMAT && reading->version != BLOOM_SET_FORMAT;
  reading->is_valid =
      !reading->is_unknown_version &&
      bloom_state_decode((unsigned)reading->version, record->blob, record->size, reading->state);
  return SQLITE_DONE;
}

int bloom_set_try_state(struct bloom_key_set *set, struct bloom_set_state *state, bool *is_valid) {
  struct set_state_reading reading = {.state = state};
  int rc = bloom_tables_read(&set->tables, SET_READ_STATE, NULL, take_set_state, &reading);
  *is_valid = reading.is_valid;
  if (rc != SQLITE_CORRUPT_VTAB)
    return rc;
  set->tables.shadow->why.text[0] = '\0';
  return SQLITE_OK;
}

int bloom_set_read_state(struct bloom_key_set *set, struct bloom_set_state *state) {
  struct bloom_shadow *shadow = set->tables.shadow;
  struct set_state_reading reading = {.state = state};
  int rc = bloom_tables_read(&set->tables, SET_READ_STATE, NULL, take_set_state, &reading);
  if (rc != SQLITE_OK || reading.is_valid)
    return rc;
  if (reading.is_unknown_version)
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "%!.40s is damaged or from a newer bloom: this one reads set formats "
                             "1 and 2, got format %lld",
                             shadow->name, (sqlite3_int64)reading.version);
  return bloom_shadow_damaged(shadow, "its state is missing or has changed");
}

int bloom_set_read_layers(struct bloom_key_set *set, struct bloom_set_state *state,
                          struct bloom_layers *layers) {
  int rc = bloom_set_read_state(set, state);
  if (rc == SQLITE_OK && !bloom_state_plan(state, state->keys[0], layers))
    return bloom_shadow_damaged(set->tables.shadow, "its state counts more keys than can fit");
  return rc;
}

int bloom_set_write_state(struct bloom_key_set *set, const struct bloom_set_state *state) {
  uint8_t bytes[BLOOM_SET_MAX_STATE_SIZE];
  size_t size = bloom_state_encode(state, bytes);
  struct bloom_parameters row = {1, {state->settings.version}, bytes, size};
  return bloom_tables_write(&set->tables, SET_WRITE_STATE, &row);
}

int bloom_set_block_is_missing(struct bloom_key_set *set) {
  return bloom_shadow_damaged(set->tables.shadow, "a block is missing");
}

int bloom_set_block_is_damaged(struct bloom_key_set *set, int64_t id, const char *fault) {
  return bloom_shadow_damaged(set->tables.shadow, "block %lld %s", (sqlite3_int64)id, fault);
}

struct block_reading {
  struct bloom_key_set *set;
  bloom_block_reader *reader;
  void *data;
  const uint64_t *hash; /* the one that is sought, or NULL to read every block */
  bool *is_unparsed;
  bool has_row;
};

static int take_block(void *data, const struct bloom_record *record) {
  struct block_reading *reading = data;
  struct bloom_key_set *set = reading->set;
  int64_t id = record->integers[0];
  struct bloom_block block;
  reading->has_row = true;
  if (!bloom_block_parse(&set->format, id, record->blob, record->size, &block)) {
    if (!reading->is_unparsed)
      return bloom_set_block_is_damaged(set, id, "has changed");
    *reading->is_unparsed = true;
    return SQLITE_DONE;
  }
  if (block.collation != set->format.collation)
    return bloom_set_block_is_damaged(set, id, "is of another collation");
  if (reading->hash && (*reading->hash < block.first || *reading->hash > block.last))
    return bloom_set_block_is_missing(set);
  int rc = reading->reader(reading->data, &block);
  return rc == SQLITE_OK && reading->hash ? SQLITE_DONE : rc;
}

int bloom_set_read_block(struct bloom_key_set *set, uint64_t hash, bloom_block_reader *reader,
                         void *data, bool *is_unparsed) {
  struct block_reading reading = {set, reader, data, &hash, is_unparsed, false};
  struct bloom_parameters sought = {1, {bloom_block_id(hash)}, NULL, 0};
  int rc = bloom_tables_read(&set->tables, SET_FIND_BLOCK, &sought, take_block, &reading);
  return rc == SQLITE_OK && !reading.has_row ? bloom_set_block_is_missing(set) : rc;
}

int bloom_set_read_all_blocks(struct bloom_key_set *set, bloom_block_reader *reader, void *data) {
  struct block_reading reading = {set, reader, data, NULL, NULL, false};
  return bloom_tables_read(&set->tables, SET_ALL_BLOCKS, NULL, take_block, &reading);
}

int bloom_set_write_block(struct bloom_key_set *set, const struct bloom_block_row *row) {
  struct bloom_parameters parameters = {1, {row->id}, row->bytes, row->size};
  return bloom_tables_write(&set->tables, SET_WRITE_BLOCK, &parameters);
}

int bloom_set_delete_block(struct bloom_key_set *set, int64_t id) {
  struct bloom_shadow *shadow = set->tables.shadow;
  struct bloom_parameters parameters = {1, {id}, NULL, 0};
  int rc = bloom_tables_write(&set->tables, SET_DELETE_BLOCK, &parameters);
  /* A block that stayed would hide part of the one that replaces it. */
  if (rc == SQLITE_OK && sqlite3_changes(shadow->db) != 1)
    return bloom_shadow_fail(shadow, SQLITE_AUTH, "a trigger ignored a delete from %!.40s_blocks",
                             shadow->name);
  return rc;
}
