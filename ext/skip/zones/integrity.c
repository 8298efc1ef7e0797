/* The integrity check of a skip table. It reads all that is stored, and every row of the base table
 * below the tail: each must be waiting, or be in a zone whose filters hold it. */
#include "../schema/scans.h"
#include "../schema/status.h"
#include "../summaries/grams.h"
#include "../summaries/keys.h"

struct skip_integrity_check {
  struct bloom_skip *skip;
  struct bloom_skip_state state;
  struct bloom_search *searches[BLOOM_SKIP_STORES];
  struct bloom_zone zone;
  const uint8_t *filters[BLOOM_SKIP_STORES];
  struct bloom_header headers[BLOOM_SKIP_STORES];
};

static bool filter_holds(const struct skip_integrity_check *integrity_check,
                         enum bloom_skip_store store, uint64_t hash) {
  return bloom_test(integrity_check->filters[store] + BLOOM_HEADER_SIZE,
                    integrity_check->headers[store].shape, hash);
}

static bool filter_has_flags(const struct skip_integrity_check *integrity_check,
                             enum bloom_skip_store store, uint64_t flags) {
  return (flags & ~integrity_check->headers[store].flags) == 0;
}

static int holds_text(const struct skip_integrity_check *integrity_check, sqlite3_value *column,
                      bool *holds) {
  int type = sqlite3_value_type(column);
  struct bloom_value text;
  if (type == SQLITE_FLOAT || type == SQLITE_NULL) {
    *holds = type == SQLITE_NULL ||
             filter_has_flags(integrity_check, BLOOM_TEXT_STORE, BLOOM_HOLDS_REAL);
    return SQLITE_OK;
  }
  if (!bloom_read_typed(column, SQLITE_TEXT, &text))
    return SQLITE_NOMEM;
  *holds = bloom_is_regular(text.bytes, text.size) ||
           filter_has_flags(integrity_check, BLOOM_TEXT_STORE, BLOOM_HOLDS_IRREGULAR);
  enum bloom_gram_size size =
      filter_has_flags(integrity_check, BLOOM_TEXT_STORE, bloom_gram_flag(BLOOM_LONG_GRAM))
          ? BLOOM_LONG_GRAM
          : BLOOM_SHORT_GRAM;
  *holds &= filter_has_flags(integrity_check, BLOOM_TEXT_STORE, bloom_gram_flag(size));
  uint64_t window = 0;
  for (size_t at = 0; at < text.size && *holds; at++) {
    window = bloom_slide(window, text.bytes[at]);
    *holds = at + 1 < size || filter_holds(integrity_check, BLOOM_TEXT_STORE,
                                           bloom_gram_hash(bloom_gram(window, size)));
  }
  return SQLITE_OK;
}

static int holds_row(const struct skip_integrity_check *integrity_check, sqlite3_stmt *scan,
                     bool *holds) {
  const struct bloom_skip *skip = integrity_check->skip;
  *holds = sqlite3_column_int64(scan, 0) >= integrity_check->zone.first;
  for (int slot = 0; slot < skip->definition.key_count && *holds; slot++) {
    struct bloom_value value;
    if (!bloom_read_value(sqlite3_column_value(scan, 1 + slot), &value))
      return SQLITE_NOMEM;
    const struct bloom_column *column =
        &skip->schema_status.base.columns[skip->schema_status.listed[slot]];
    struct bloom_key key = bloom_column_key(&value, slot, bloom_column_rule(column));
    *holds = filter_holds(integrity_check, BLOOM_KEY_STORE, key.hash) &&
             filter_has_flags(integrity_check, BLOOM_KEY_STORE, key.flags);
  }
  if (!*holds || !bloom_has_substrings(&skip->definition))
    return SQLITE_OK;
  return holds_text(integrity_check, sqlite3_column_value(scan, skip->definition.listed_count),
                    holds);
}

static int verify_row(struct skip_integrity_check *integrity_check, sqlite3_stmt *scan) {
  int64_t id = sqlite3_column_int64(scan, 0);
  int64_t waiting = BLOOM_UNCHOSEN_ID;
  bool holds;
  int rc = holds_row(integrity_check, scan, &holds);
  if (rc != SQLITE_OK || holds)
    return rc;
  rc = bloom_waiting_read(integrity_check->skip, (struct bloom_range){id, id}, false,
                          bloom_take_integer, &waiting);
  if (rc == SQLITE_OK && waiting != id)
    return bloom_shadow_damaged(bloom_skip_shadow(integrity_check->skip),
                                "row %lld of %!.40s is not in its filters; its 'rebuild' command "
                                "mends that",
                                (sqlite3_int64)id, integrity_check->skip->schema_status.base.name);
  return rc;
}

/* The stores list their filters in the zones' order, and end where the zones do. */
static int read_zone_filters(struct skip_integrity_check *integrity_check) {
  const struct bloom_zone *zone = &integrity_check->zone;
  for (int i = 0; i < BLOOM_SKIP_STORES; i++) {
    struct bloom_search *search = integrity_check->searches[i];
    size_t size = 0;
    if (!search || (zone->rows == 0 && bloom_search_at_end(search)))
      continue;
    integrity_check->filters[i] = NULL;
    if (zone->rows > 0 && !bloom_search_at_end(search) &&
        bloom_search_rowid(search) == zone->last) {
      int rc = bloom_search_filter(search, &integrity_check->filters[i], &size);
      if (rc != SQLITE_OK)
        return rc;
    }
    if (!integrity_check->filters[i] ||
        bloom_parse(integrity_check->filters[i], size, &integrity_check->headers[i]) != BLOOM_VALID)
      return bloom_shadow_damaged(bloom_skip_shadow(integrity_check->skip),
                                  "its zones and its filters do not match");
  }
  return SQLITE_OK;
}

/* Checks the rows from `first` to the end of the zone. */
static int verify_zone(struct skip_integrity_check *integrity_check, int64_t first) {
  struct bloom_skip *skip = integrity_check->skip;
  int64_t tail = integrity_check->state.tail_start;
  if (integrity_check->zone.first < first)
    return bloom_shadow_damaged(bloom_skip_shadow(skip), "two of its zones overlap");
  if (first >= tail)
    return SQLITE_OK;
  sqlite3_stmt *scan;
  struct bloom_range ids = {first, integrity_check->zone.last < tail ? integrity_check->zone.last
                                                                     : tail - 1};
  int rc = bloom_listed_scan(skip, ids, &scan);
  while (rc == SQLITE_OK &&
         (rc = bloom_statement_step(bloom_skip_shadow(skip), scan)) == SQLITE_ROW)
    rc = verify_row(integrity_check, scan);
  bloom_statement_give_back(&skip->statements, scan);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static int verify_zones(struct skip_integrity_check *integrity_check) {
  for (int64_t first = INT64_MIN;; first = integrity_check->zone.last + 1) {
    int rc = bloom_zone_from(integrity_check->skip, first, &integrity_check->zone);
    if (rc == SQLITE_OK)
      rc = read_zone_filters(integrity_check);
    if (rc == SQLITE_OK && integrity_check->zone.rows == 0 &&
        first != integrity_check->state.zones_end)
      rc = bloom_shadow_damaged(bloom_skip_shadow(integrity_check->skip),
                                "its zones do not end where its state says");
    if (rc != SQLITE_OK || integrity_check->zone.rows == 0)
      return rc;
    rc = verify_zone(integrity_check, first);
    for (int i = 0; i < BLOOM_SKIP_STORES && rc == SQLITE_OK; i++)
      rc = integrity_check->searches[i] ? bloom_search_next(integrity_check->searches[i])
                                        : SQLITE_OK;
    if (rc != SQLITE_OK)
      return rc;
  }
}

static int verify_store(struct bloom_stripes *store, struct bloom_search **search) {
  int rc = bloom_stripes_check_integrity(store);
  if (rc != SQLITE_OK)
    return rc;
  *search = bloom_search_open(store);
  return *search ? bloom_search_start(*search, &(struct bloom_criteria){.range = BLOOM_ALL_ROWIDS})
                 : SQLITE_NOMEM;
}

int bloom_skip_check_integrity(struct bloom_table *table) {
  struct bloom_skip *skip = bloom_skip_of(&table->base);
  struct skip_integrity_check integrity_check = {.skip = skip};
  const char *problem;
  int rc = bloom_schema_status_state(skip, &integrity_check.state, &problem);
  bool is_idle = skip->schema_status.has_risky_trigger;
  /* Stale filters may be right all the same, which the rows will show. */
  if (rc == SQLITE_OK && !is_idle && problem &&
      (skip->schema_status.problem.text[0] || !integrity_check.state.is_stale))
    return bloom_shadow_fail(&table->shadow, SQLITE_CORRUPT_VTAB, "%!.40s " BLOOM_SCANS_AS,
                             table->shadow.name, problem);
  for (int i = 0; i < BLOOM_SKIP_STORES && rc == SQLITE_OK; i++)
    rc = skip->stores[i] ? verify_store(skip->stores[i], &integrity_check.searches[i]) : SQLITE_OK;
  if (rc == SQLITE_OK)
    rc = bloom_skip_state_verify(skip, &integrity_check.state);
  if (rc == SQLITE_OK)
    rc = bloom_scans_allowed(skip);
  if (rc == SQLITE_OK && !is_idle)
    rc = verify_zones(&integrity_check);
  for (int i = 0; i < BLOOM_SKIP_STORES; i++)
    bloom_search_close(integrity_check.searches[i]);
  return rc;
}
