#include "zones.h"

static const struct bloom_shadow_table zone_tables[] = {
    {"state", "id INTEGER PRIMARY KEY, version INTEGER, data BLOB"},
    {"zones", "last INTEGER PRIMARY KEY, first INTEGER, row_count INTEGER, text_bytes INTEGER, "
              "checksum INTEGER"},
};

enum zone_query {
  SKIP_READ_STATE,
  SKIP_WRITE_STATE,
  ZONE_FROM,
  ZONE_BELOW,
  ZONE_COUNT,
  ZONE_WRITE,
  ZONE_DELETE
};

#define ZONE_FIELDS "last, first, row_count, text_bytes, checksum"
static const struct bloom_query zone_queries[] = {
    [SKIP_READ_STATE] = {"SELECT version, data FROM {state} WHERE id = 1", 1},
    [SKIP_WRITE_STATE] = {"REPLACE INTO {state} VALUES (1, ?, ?)", 0},
    [ZONE_FROM] = {"SELECT " ZONE_FIELDS " FROM {zones} WHERE last >= ? ORDER BY last LIMIT 1", 5},
    [ZONE_BELOW] = {"SELECT " ZONE_FIELDS " FROM {zones} WHERE last < ? ORDER BY last DESC LIMIT 1",
                    5},
    [ZONE_COUNT] = {"SELECT count(*) FROM {zones} WHERE last >= ? AND first <= ?", 1},
    [ZONE_WRITE] = {"REPLACE INTO {zones}(" ZONE_FIELDS ") VALUES (?, ?, ?, ?, ?)", 0},
    [ZONE_DELETE] = {"DELETE FROM {zones} WHERE last = ?", 0},
};

static const struct bloom_shadow_table backlog_tables[] = {
    {"tail", "id INTEGER PRIMARY KEY, start INTEGER, waiting INTEGER"},
    {"waiting", "id INTEGER PRIMARY KEY"},
};

enum backlog_query {
  TAIL_READ,
  TAIL_WRITE,
  WAITING_UP,
  WAITING_DOWN,
  WAITING_COUNT,
  WAITING_AT,
  WAITING_DELETE
};

#define WAITING_IN_RANGE "FROM {waiting} WHERE id BETWEEN ? AND ?"
static const struct bloom_query backlog_queries[] = {
    [TAIL_READ] = {"SELECT start, waiting FROM {tail}", 2},
    [TAIL_WRITE] = {"REPLACE INTO {tail} VALUES (1, ?, ?)", 0},
    [WAITING_UP] = {"SELECT id " WAITING_IN_RANGE " ORDER BY id", 1},
    [WAITING_DOWN] = {"SELECT id " WAITING_IN_RANGE " ORDER BY id DESC", 1},
    [WAITING_COUNT] = {"SELECT count(*) FROM {waiting}", 1},
    [WAITING_AT] = {"SELECT id FROM {waiting} ORDER BY id LIMIT 1 OFFSET ?", 1},
    [WAITING_DELETE] = {"DELETE " WAITING_IN_RANGE, 0},
};

static const struct bloom_schema zone_schema = {zone_tables, BLOOM_COUNT(zone_tables), zone_queries,
                                                BLOOM_COUNT(zone_queries)};
static const struct bloom_schema backlog_schema = {backlog_tables, BLOOM_COUNT(backlog_tables),
                                                   backlog_queries, BLOOM_COUNT(backlog_queries)};

void bloom_zones_open(struct bloom_skip *skip) {
  bloom_tables_open(&skip->zones, bloom_skip_shadow(skip), &zone_schema, "");
  bloom_tables_open(&skip->backlog, bloom_skip_shadow(skip), &backlog_schema, "");
}

bool bloom_zones_are_shadow(const char *suffix) {
  return bloom_schema_has(&zone_schema, "", suffix);
}

static int skip_damaged(struct bloom_skip *skip, const char *what) {
  return bloom_shadow_damaged(bloom_skip_shadow(skip), "%s; its 'rebuild' command mends that",
                              what);
}

enum skip_state_offset {
  SKIP_AT_ZONES_END = 0,
  SKIP_AT_SWEEP = 8,
  SKIP_AT_STAMPS = 16,
  SKIP_AT_ENCODING = 32,
  SKIP_AT_FLAGS = 33,
  SKIP_AT_NAMES = 34,
  SKIP_CHECKSUM_SIZE = 8 /* after the names */
};

enum skip_state_flag { SKIP_IS_STALE = 1, SKIP_HAS_LONG_GRAMS = 2 };

struct skip_state_reader {
  struct bloom_skip *skip;
  struct bloom_skip_state *state;
  char **names;
  int states, tails;
};

static int take_skip_state(void *data, const struct bloom_record *record) {
  struct skip_state_reader *reader = data;
  const uint8_t *blob = record->blob;
  if (record->integers[0] > BLOOM_SKIP_VERSION)
    return bloom_shadow_fail(bloom_skip_shadow(reader->skip), SQLITE_ERROR,
                             "%!.40s is from a newer bloom: this one reads skip format %d, "
                             "got format %lld",
                             bloom_skip_shadow(reader->skip)->name, BLOOM_SKIP_VERSION,
                             (sqlite3_int64)record->integers[0]);
  if (record->integers[0] != BLOOM_SKIP_VERSION ||
      record->size <= SKIP_AT_NAMES + SKIP_CHECKSUM_SIZE)
    return SQLITE_OK;
  size_t size = record->size - SKIP_CHECKSUM_SIZE;
  if (bloom_load64(blob + size) != XXH3_64bits(blob, size))
    return SQLITE_OK;
  int names = 0;
  for (size_t i = SKIP_AT_NAMES; i < size; i++)
    names += blob[i] == '\0';
  if (names != 2 + reader->skip->definition.listed_count)
    return SQLITE_OK;
  reader->states++;
  *reader->state = (struct bloom_skip_state){
      .zones_end = (int64_t)bloom_load64(blob + SKIP_AT_ZONES_END),
      .sweep_from = (int64_t)bloom_load64(blob + SKIP_AT_SWEEP),
      .stamps = {bloom_load64(blob + SKIP_AT_STAMPS), bloom_load64(blob + SKIP_AT_STAMPS + 8)},
      .encoding = blob[SKIP_AT_ENCODING],
      .has_long_grams = (blob[SKIP_AT_FLAGS] & SKIP_HAS_LONG_GRAMS) != 0,
      .is_stale = (blob[SKIP_AT_FLAGS] & SKIP_IS_STALE) != 0,
  };
  if (!reader->names)
    return SQLITE_OK;
  sqlite3_free(*reader->names);
  if ((*reader->names = sqlite3_malloc64(size - SKIP_AT_NAMES)) == NULL)
    return SQLITE_NOMEM;
  memcpy(*reader->names, blob + SKIP_AT_NAMES, size - SKIP_AT_NAMES);
  return SQLITE_OK;
}

static int read_state_row(struct skip_state_reader *reader) {
  int rc = bloom_tables_read(&reader->skip->zones, SKIP_READ_STATE, NULL, take_skip_state, reader);
  return rc == SQLITE_OK && reader->states != 1
             ? skip_damaged(reader->skip, "its state is missing or not valid")
             : rc;
}

int bloom_skip_names_read(struct bloom_skip *skip, char **names) {
  struct bloom_skip_state state;
  return read_state_row(&(struct skip_state_reader){skip, &state, .names = names});
}

static int take_tail(void *data, const struct bloom_record *record) {
  struct skip_state_reader *reader = data;
  reader->tails++;
  reader->state->tail_start = record->integers[0];
  reader->state->waiting = record->integers[1];
  return SQLITE_OK;
}

int bloom_skip_state_read(struct bloom_skip *skip, struct bloom_skip_state *state) {
  struct skip_state_reader reader = {.skip = skip, .state = state};
  int rc = read_state_row(&reader);
  if (rc == SQLITE_OK)
    rc = bloom_tables_read(&skip->backlog, TAIL_READ, NULL, take_tail, &reader);
  if (rc == SQLITE_OK && (reader.tails != 1 || state->tail_start > state->zones_end))
    return skip_damaged(skip, "the start of its tail is missing or not valid");
  return rc;
}

static int read_stamps(struct bloom_skip *skip, uint64_t *stamps) {
  int rc = SQLITE_OK;
  for (int i = 0; i < BLOOM_SKIP_STORES; i++) {
    stamps[i] = 0;
    if (skip->stores[i] && rc == SQLITE_OK)
      rc = bloom_stripes_stamp(skip->stores[i], &stamps[i]);
  }
  return rc;
}

int bloom_skip_state_verify(struct bloom_skip *skip, const struct bloom_skip_state *state) {
  uint64_t stamps[BLOOM_SKIP_STORES];
  int64_t waiting = -1;
  int rc = read_stamps(skip, stamps);
  if (rc == SQLITE_OK && memcmp(stamps, state->stamps, sizeof stamps) != 0)
    return skip_damaged(skip, "its filters are not those of its state");
  if (rc == SQLITE_OK)
    rc = bloom_tables_read(&skip->backlog, WAITING_COUNT, NULL, bloom_take_integer, &waiting);
  return rc == SQLITE_OK && waiting != state->waiting
             ? skip_damaged(skip, "its list of waiting rows was changed")
             : rc;
}

static int write_state_row(struct bloom_skip *skip, const struct bloom_skip_state *state) {
  const char *names[2 + BLOOM_MAX_LISTED] = {skip->schema_status.tracking_index,
                                             bloom_skip_base_name(skip)};
  int count = 2 + skip->definition.listed_count;
  size_t size = SKIP_AT_NAMES;
  for (int i = 0; i < count; i++) {
    names[i] = i < 2 ? names[i] : bloom_skip_listed_name(skip, i - 2);
    size += strlen(names[i]) + 1;
  }
  uint8_t *data = sqlite3_malloc64(size + SKIP_CHECKSUM_SIZE);
  if (!data)
    return SQLITE_NOMEM;
  bloom_store64(data + SKIP_AT_ZONES_END, (uint64_t)state->zones_end);
  bloom_store64(data + SKIP_AT_SWEEP, (uint64_t)state->sweep_from);
  for (size_t i = 0; i < BLOOM_SKIP_STORES; i++)
    bloom_store64(data + SKIP_AT_STAMPS + 8 * i, state->stamps[i]);
  data[SKIP_AT_ENCODING] = state->encoding;
  data[SKIP_AT_FLAGS] =
      (uint8_t)(state->is_stale * SKIP_IS_STALE | state->has_long_grams * SKIP_HAS_LONG_GRAMS);
  uint8_t *to = data + SKIP_AT_NAMES;
  for (int i = 0; i < count; to += strlen(names[i++]) + 1)
    memcpy(to, names[i], strlen(names[i]) + 1);
  bloom_store64(data + size, XXH3_64bits(data, size));
  struct bloom_parameters row = {1, {BLOOM_SKIP_VERSION}, data, size + SKIP_CHECKSUM_SIZE};
  int rc = bloom_tables_write(&skip->zones, SKIP_WRITE_STATE, &row);
  sqlite3_free(data);
  return rc;
}

int bloom_skip_state_write(struct bloom_skip *skip, const struct bloom_skip_state *state) {
  BLOOM_ASSERT(state->tail_start <= state->zones_end);
  struct bloom_skip_state stamped = *state;
  int rc = SQLITE_OK;
  for (int i = 0; i < BLOOM_SKIP_STORES && rc == SQLITE_OK; i++)
    rc = skip->stores[i] ? bloom_stripes_merge_all_due(skip->stores[i]) : SQLITE_OK;
  if (rc == SQLITE_OK)
    rc = read_stamps(skip, stamped.stamps);
  if (rc == SQLITE_OK)
    rc = write_state_row(skip, &stamped);
  struct bloom_parameters tail = {2, {state->tail_start, state->waiting}, NULL, 0};
  return rc == SQLITE_OK ? bloom_tables_write(&skip->backlog, TAIL_WRITE, &tail) : rc;
}

static int64_t zone_checksum(const struct bloom_zone *zone) {
  uint8_t bytes[32];
  bloom_store64(bytes, (uint64_t)zone->last);
  bloom_store64(bytes + 8, (uint64_t)zone->first);
  bloom_store64(bytes + 16, (uint64_t)zone->rows);
  bloom_store64(bytes + 24, (uint64_t)zone->text_bytes);
  return (int64_t)XXH3_64bits(bytes, sizeof bytes);
}

/* Far above what a zone can have, and far below overflow in any sum or product of the two. */
#define MAX_IN_ZONE_ROWS (INT64_C(1) << 20)
#define MAX_IN_ZONE_BYTES (INT64_C(1) << 36)

/* Leaves a negative number of rows if the zone is not valid. */
static int take_zone(void *data, const struct bloom_record *record) {
  const int64_t *field = record->integers;
  struct bloom_zone *zone = data;
  *zone = (struct bloom_zone){
      .last = field[0], .first = field[1], .rows = field[2], .text_bytes = field[3]};
  if (field[4] != zone_checksum(zone) || zone->first > zone->last || zone->last == INT64_MAX ||
      zone->rows < 1 || zone->rows > MAX_IN_ZONE_ROWS || zone->text_bytes < 0 ||
      zone->text_bytes > MAX_IN_ZONE_BYTES)
    zone->rows = -1;
  return SQLITE_OK;
}

static int read_zone(struct bloom_skip *skip, enum zone_query query, int64_t id,
                     struct bloom_zone *zone) {
  struct bloom_parameters which = {1, {id}, NULL, 0};
  *zone = (struct bloom_zone){0};
  int rc = bloom_tables_read(&skip->zones, query, &which, take_zone, zone);
  return rc == SQLITE_OK && zone->rows < 0 ? skip_damaged(skip, "a zone is not valid") : rc;
}

int bloom_zone_from(struct bloom_skip *skip, int64_t id, struct bloom_zone *zone) {
  return read_zone(skip, ZONE_FROM, id, zone);
}

int bloom_zone_below(struct bloom_skip *skip, int64_t id, struct bloom_zone *zone) {
  return read_zone(skip, ZONE_BELOW, id, zone);
}

int bloom_zone_named(struct bloom_skip *skip, int64_t last, struct bloom_zone *zone) {
  int rc = bloom_zone_from(skip, last, zone);
  return rc == SQLITE_OK && (zone->rows == 0 || zone->last != last)
             ? skip_damaged(skip, "a zone is missing")
             : rc;
}

int bloom_zones_count(struct bloom_skip *skip, struct bloom_range ids, int64_t *count) {
  struct bloom_parameters range = {2, {ids.first, ids.last}, NULL, 0};
  *count = 0;
  return bloom_tables_read(&skip->zones, ZONE_COUNT, &range, bloom_take_integer, count);
}

int bloom_zone_write(struct bloom_skip *skip, const struct bloom_zone *zone,
                     uint8_t *const *filters) {
  BLOOM_ASSERT(zone->rows > 0 && zone->first <= zone->last && zone->last < INT64_MAX);
  struct bloom_parameters row = {
      5, {zone->last, zone->first, zone->rows, zone->text_bytes, zone_checksum(zone)}, NULL, 0};
  int rc = bloom_tables_write(&skip->zones, ZONE_WRITE, &row);
  for (int i = 0; i < BLOOM_SKIP_STORES && rc == SQLITE_OK; i++) {
    if (skip->stores[i])
      rc = bloom_stripes_put(skip->stores[i], zone->last, filters[i]);
  }
  return rc;
}

int bloom_zone_drop(struct bloom_skip *skip, const struct bloom_zone *zone) {
  struct bloom_parameters which = {1, {zone->last}, NULL, 0};
  int rc = bloom_tables_write(&skip->zones, ZONE_DELETE, &which);
  for (int i = 0; i < BLOOM_SKIP_STORES && rc == SQLITE_OK; i++) {
    if (skip->stores[i])
      rc = bloom_stripes_delete(skip->stores[i], zone->last);
  }
  return rc;
}

int bloom_waiting_read(struct bloom_skip *skip, struct bloom_range ids, bool is_descending,
                       bloom_record_reader *reader, void *data) {
  struct bloom_parameters range = {2, {ids.first, ids.last}, NULL, 0};
  return bloom_tables_read(&skip->backlog, is_descending ? WAITING_DOWN : WAITING_UP, &range,
                           reader, data);
}

int bloom_waiting_at(struct bloom_skip *skip, int64_t position, int64_t *id) {
  struct bloom_parameters which = {1, {position}, NULL, 0};
  return bloom_tables_read(&skip->backlog, WAITING_AT, &which, bloom_take_integer, id);
}

int bloom_waiting_forget(struct bloom_skip *skip, struct bloom_skip_state *state,
                         struct bloom_range ids) {
  struct bloom_parameters range = {2, {ids.first, ids.last}, NULL, 0};
  if (state->waiting == 0)
    return SQLITE_OK;
  int rc = bloom_tables_write(&skip->backlog, WAITING_DELETE, &range);
  if (rc == SQLITE_OK)
    state->waiting -= sqlite3_changes(bloom_skip_shadow(skip)->db);
  return rc;
}
