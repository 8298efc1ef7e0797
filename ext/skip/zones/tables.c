/* A skip table's own tables: creating them, and reading and writing zones and waiting rows. */
#include "../../host/random.h"
#include "../schema/format1.h"
#include "queries.h"

static const struct bloom_shadow_table zone_tables[] = {
    {"state", "id INTEGER PRIMARY KEY, version INTEGER, data BLOB"},
    {"zones", "last INTEGER PRIMARY KEY, first INTEGER, row_count INTEGER, text_bytes INTEGER, "
              "checksum INTEGER"},
};

#define ZONE_FIELDS "last, first, row_count, text_bytes, checksum"
#define ZONES_FROM "SELECT " ZONE_FIELDS " FROM {zones} WHERE last >= ? ORDER BY last LIMIT 1"
static const struct bloom_query zone_queries[] = {
    [BLOOM_STATE_READ] = {"SELECT version, data FROM {state} WHERE id = 1", 1},
    [BLOOM_STATE_WRITE] = {"REPLACE INTO {state} VALUES (1, ?, ?)", 0},
    [BLOOM_ZONE_FROM] = {ZONES_FROM, 5},
    [BLOOM_ZONE_BELOW] = {"SELECT " ZONE_FIELDS
                          " FROM {zones} WHERE last < ? ORDER BY last DESC LIMIT 1",
                          5},
    [BLOOM_ZONE_AFTER] = {ZONES_FROM " OFFSET ?", 5},
    [BLOOM_ZONE_WRITE] = {"REPLACE INTO {zones}(" ZONE_FIELDS ") VALUES (?, ?, ?, ?, ?)", 0},
    [BLOOM_ZONE_DELETE] = {"DELETE FROM {zones} WHERE last = ?", 0},
};

/* These are ordinary tables, as a trigger may not write shadow tables. The boundary has no primary
 * key: that keeps it out of changesets, and lets its rowid show when rowids were renumbered. Its
 * CHECK makes VACUUM INTO renumber it whenever that renumbers the base table. */
static const struct bloom_shadow_table trigger_tables[] = {
    {"boundary", "bloom_start INTEGER, bloom_token INTEGER, bloom_stamp INTEGER, "
                 "bloom_fault INTEGER CHECK (1)"},
    {"waiting", "id INTEGER PRIMARY KEY"},
};

#define WAITING_IN_RANGE "FROM {waiting} WHERE id BETWEEN ? AND ?"
static const struct bloom_query trigger_queries[] = {
    [BLOOM_BOUNDARY_READ] = {"SELECT rowid, bloom_start, bloom_stamp, bloom_fault, "
                             "EXISTS (SELECT 1 FROM {waiting}) FROM {boundary}",
                             5},
    [BLOOM_BOUNDARY_INSERT] =
        {"INSERT INTO {boundary}(rowid, bloom_start, bloom_token, bloom_stamp, bloom_fault) "
         "VALUES (?, ?, ?, 0, 0)",
         0},
    [BLOOM_BOUNDARY_WRITE] =
        {"UPDATE {boundary} SET bloom_start = ?, bloom_stamp = ?, bloom_fault = 0", 0},
    [BLOOM_BOUNDARY_FAULT] =
        {"UPDATE {boundary} SET bloom_start = ?, bloom_fault = ? WHERE bloom_fault = 0", 0},
    [BLOOM_WAITING_UP] = {"SELECT id " WAITING_IN_RANGE " ORDER BY id", 1},
    [BLOOM_WAITING_DOWN] = {"SELECT id " WAITING_IN_RANGE " ORDER BY id DESC", 1},
    [BLOOM_WAITING_COUNT] = {"SELECT count(*) FROM (SELECT 1 " WAITING_IN_RANGE " LIMIT ?)", 1},
    [BLOOM_WAITING_AT] = {"SELECT id FROM {waiting} ORDER BY id LIMIT 1 OFFSET ?", 1},
    [BLOOM_WAITING_DELETE] = {"DELETE " WAITING_IN_RANGE, 0},
};

static const struct bloom_schema zone_schema = {zone_tables, BLOOM_COUNT(zone_tables), zone_queries,
                                                BLOOM_COUNT(zone_queries), false};
static const struct bloom_schema trigger_schema = {trigger_tables, BLOOM_COUNT(trigger_tables),
                                                   trigger_queries, BLOOM_COUNT(trigger_queries),
                                                   .may_be_absent = true};

static int find_zone(void *zones, int64_t id, struct bloom_zone *zone) {
  return bloom_zone_from(zones, id, zone);
}

int bloom_zones_open(struct bloom_zones *zones, struct bloom_tracker *tracker) {
  zones->tracker = tracker;
  bloom_tables_open(&zones->shadow_tables, tracker->shadow, &zone_schema, "");
  bloom_tables_open(&zones->trigger_tables, tracker->shadow, &trigger_schema, "");
  bloom_format1_open(&zones->format1_tables, tracker->shadow);
  return bloom_summaries_open(&zones->summaries, tracker,
                              (struct bloom_zone_finder){find_zone, zones});
}

void bloom_zones_close(struct bloom_zones *zones) {
  bloom_summaries_close(&zones->summaries);
  bloom_tables_close(&zones->shadow_tables);
  bloom_tables_close(&zones->trigger_tables);
  bloom_tables_close(&zones->format1_tables);
}

bool bloom_zones_is_shadow(const char *suffix) {
  return bloom_schema_has(&zone_schema, "", suffix) || bloom_summaries_have_shadow(suffix) ||
         bloom_format1_is_shadow(suffix);
}

/* No user would give a table the columns of our boundary, or of format 1's tail. Only where one of
 * those shows that a skip table had this name are tables with our other columns taken for ours. */
static int has_leftovers(struct bloom_zones *zones, bool *has) {
  enum bloom_name_owner owner;
  int rc = bloom_tables_owner(&zones->trigger_tables, 0, &owner);
  *has = owner == BLOOM_NAME_IS_OURS;
  return rc == SQLITE_OK && !*has ? bloom_format1_has_leftovers(&zones->format1_tables, has) : rc;
}

static int claim_names(const struct bloom_tables *tables, bool may_be_ours) {
  struct bloom_shadow *shadow = tables->shadow;
  int rc = SQLITE_OK;
  for (size_t i = 0; i < tables->schema->table_count && rc == SQLITE_OK; i++) {
    enum bloom_name_owner owner;
    rc = bloom_tables_owner(tables, i, &owner);
    bool is_taken = owner != BLOOM_NAME_IS_FREE && !(owner == BLOOM_NAME_IS_OURS && may_be_ours);
    if (rc == SQLITE_OK &&
        owner == BLOOM_NAME_IS_FREE) /* no table has it, but a view or an index may */
      rc = bloom_ask_schema(shadow, bloom_note_row, &is_taken,
                            "SELECT 1 FROM \"%w\".sqlite_master WHERE type <> 'trigger' AND "
                            "name = '%q_%q%q' COLLATE NOCASE",
                            shadow->schema, shadow->name, tables->prefix,
                            tables->schema->tables[i].suffix);
    if (rc == SQLITE_OK && is_taken)
      rc = bloom_shadow_fail(
          shadow, SQLITE_ERROR,
          "%!.40s needs the name %!.40s_%s%s, which another table has; rename or "
          "drop that one",
          shadow->name, shadow->name, tables->prefix, tables->schema->tables[i].suffix);
  }
  return rc;
}

int bloom_zones_claim_names(struct bloom_zones *zones) {
  bool may_be_ours = true;
  int rc = zones->tracker->is_being_created ? has_leftovers(zones, &may_be_ours) : SQLITE_OK;
  for (struct bloom_tables *it = zones->tracker->shadow->tables; it && rc == SQLITE_OK;
       it = it->next)
    rc = it == &zones->format1_tables ? SQLITE_OK : claim_names(it, may_be_ours);
  struct bloom_shadow *shadow = zones->tracker->shadow;
  return rc == SQLITE_OK ? bloom_triggers_claim_names(shadow, shadow->name) : rc;
}

int bloom_zones_reset(struct bloom_zones *zones, struct bloom_skip_state *state) {
  const struct bloom_schema_status *status = bloom_status_of(zones->tracker);
  int rc = bloom_triggers_drop(zones->tracker);
  if (rc == SQLITE_OK)
    rc = bloom_format1_empty_tables(&zones->format1_tables);
  if (rc == SQLITE_OK)
    rc = bloom_tables_clear(&zones->shadow_tables);
  if (rc == SQLITE_OK)
    rc = bloom_tables_clear(&zones->trigger_tables);
  for (int i = 0; i < zones->summaries.count && rc == SQLITE_OK; i++)
    rc = zones->summaries.list[i]->store->reset(zones->summaries.list[i]);

  *state = (struct bloom_skip_state){INT64_MIN,
                                     INT64_MIN,
                                     INT64_MIN,
                                     INT64_MIN,
                                     .fingerprint = status->fingerprint,
                                     .encoding = status->encoding};
  state->token = (int64_t)bloom_random_word();
  struct bloom_parameters boundary = {3, {BLOOM_BOUNDARY_ROWID, INT64_MIN, state->token}, NULL, 0};
  return rc == SQLITE_OK
             ? bloom_tables_write(&zones->trigger_tables, BLOOM_BOUNDARY_INSERT, &boundary)
             : rc;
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

static int read_zone(struct bloom_zones *zones, unsigned query, struct bloom_parameters which,
                     struct bloom_zone *zone) {
  *zone = (struct bloom_zone){0};
  int rc = bloom_tables_read(&zones->shadow_tables, query, &which, take_zone, zone);
  return rc == SQLITE_OK && zone->rows < 0
             ? bloom_shadow_damaged(zones->tracker->shadow, "a zone is not valid")
             : rc;
}

int bloom_zone_from(struct bloom_zones *zones, int64_t id, struct bloom_zone *zone) {
  return read_zone(zones, BLOOM_ZONE_FROM, (struct bloom_parameters){1, {id}, NULL, 0}, zone);
}

int bloom_zone_below(struct bloom_zones *zones, int64_t id, struct bloom_zone *zone) {
  return read_zone(zones, BLOOM_ZONE_BELOW, (struct bloom_parameters){1, {id}, NULL, 0}, zone);
}

int bloom_zone_after(struct bloom_zones *zones, int64_t id, int64_t offset,
                     struct bloom_zone *zone) {
  return read_zone(zones, BLOOM_ZONE_AFTER, (struct bloom_parameters){2, {id, offset}, NULL, 0},
                   zone);
}

static void count_zone(struct bloom_skip_state *state, const struct bloom_zone *zone, int sign) {
  state->zones += sign;
  state->rows += sign * zone->rows;
  state->text_bytes += sign * zone->text_bytes;
}

int bloom_zone_write(struct bloom_zones *zones, struct bloom_skip_state *state,
                     const struct bloom_zone *old, const struct bloom_zone *zone) {
  BLOOM_ASSERT(zone->rows > 0 && zone->first <= zone->last && zone->last < INT64_MAX);
  struct bloom_parameters row = {
      5, {zone->last, zone->first, zone->rows, zone->text_bytes, zone_checksum(zone)}, NULL, 0};
  if (old)
    count_zone(state, old, -1);
  count_zone(state, zone, 1);
  return bloom_tables_write(&zones->shadow_tables, BLOOM_ZONE_WRITE, &row);
}

int bloom_zone_drop(struct bloom_zones *zones, struct bloom_skip_state *state,
                    const struct bloom_zone *zone) {
  struct bloom_parameters which = {1, {zone->last}, NULL, 0};
  count_zone(state, zone, -1);
  int rc = bloom_tables_write(&zones->shadow_tables, BLOOM_ZONE_DELETE, &which);
  if (rc == SQLITE_OK && sqlite3_changes(zones->tracker->shadow->db) != 1)
    return bloom_shadow_fail(zones->tracker->shadow, SQLITE_AUTH,
                             "an authorizer or a trigger keeps a zone from being deleted");
  struct bloom_range ids = {zone->first, zone->last};
  return rc == SQLITE_OK ? bloom_zones_note_change(zones, BLOOM_ZONE_DROPPED, ids) : rc;
}

int bloom_zones_note_change(struct bloom_zones *zones, enum bloom_zone_change change,
                            struct bloom_range ids) {
  int rc = SQLITE_OK;
  for (int i = 0; i < zones->summaries.count && rc == SQLITE_OK; i++)
    rc = zones->summaries.list[i]->store->note_change(zones->summaries.list[i], change, ids);
  return rc;
}

int bloom_waiting_read(struct bloom_zones *zones, struct bloom_range ids, bool is_descending,
                       bloom_record_reader *reader, void *data) {
  struct bloom_parameters range = {2, {ids.first, ids.last}, NULL, 0};
  return bloom_tables_read(&zones->trigger_tables,
                           is_descending ? BLOOM_WAITING_DOWN : BLOOM_WAITING_UP, &range, reader,
                           data);
}

int bloom_waiting_count(struct bloom_zones *zones, struct bloom_range ids, int64_t limit,
                        int64_t *count) {
  struct bloom_parameters range = {3, {ids.first, ids.last, limit}, NULL, 0};
  *count = 0;
  return bloom_tables_read(&zones->trigger_tables, BLOOM_WAITING_COUNT, &range, bloom_take_integer,
                           count);
}

int bloom_waiting_at(struct bloom_zones *zones, int64_t position, int64_t *id) {
  struct bloom_parameters which = {1, {position}, NULL, 0};
  return bloom_tables_read(&zones->trigger_tables, BLOOM_WAITING_AT, &which, bloom_take_integer,
                           id);
}

int bloom_waiting_forget(struct bloom_zones *zones, struct bloom_range ids) {
  struct bloom_parameters range = {2, {ids.first, ids.last}, NULL, 0};
  int64_t left = 0;
  int rc = bloom_tables_write(&zones->trigger_tables, BLOOM_WAITING_DELETE, &range);
  if (rc == SQLITE_OK)
    rc = bloom_waiting_count(zones, ids, 1, &left);
  return left == 0 ? rc
                   : bloom_shadow_fail(zones->tracker->shadow, SQLITE_AUTH,
                                       "an authorizer or a trigger keeps rows waiting");
}
