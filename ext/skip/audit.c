/* The integrity check of a skip table. It reads all that is stored, and every row of the base table
 * below the tail: each must be waiting, or be in a zone whose filters hold it. */
#include "grams.h"
#include "keys.h"
#include "scans.h"
#include "survey.h"

struct skip_audit {
  struct bloom_skip *skip;
  struct bloom_skip_state state;
  struct bloom_search *searches[BLOOM_SKIP_STORES];
  struct bloom_zone zone;
  const uint8_t *filters[BLOOM_SKIP_STORES];
  struct bloom_header headers[BLOOM_SKIP_STORES];
};

static bool filter_holds(const struct skip_audit *audit, enum bloom_skip_store store,
                         uint64_t hash) {
  return bloom_test(audit->filters[store] + BLOOM_HEADER_SIZE, audit->headers[store].shape, hash);
}

static bool filter_has_flags(const struct skip_audit *audit, enum bloom_skip_store store,
                             uint64_t flags) {
  return (flags & ~audit->headers[store].flags) == 0;
}

static int holds_text(const struct skip_audit *audit, sqlite3_value *column, bool *holds) {
  int type = sqlite3_value_type(column);
  struct bloom_value text;
  if (type == SQLITE_FLOAT || type == SQLITE_NULL) {
    *holds = type == SQLITE_NULL || filter_has_flags(audit, BLOOM_TEXT_STORE, BLOOM_HOLDS_REAL);
    return SQLITE_OK;
  }
  if (!bloom_read_typed(column, SQLITE_TEXT, &text))
    return SQLITE_NOMEM;
  *holds = bloom_is_regular(text.bytes, text.size) ||
           filter_has_flags(audit, BLOOM_TEXT_STORE, BLOOM_HOLDS_IRREGULAR);
  enum bloom_gram_size size =
      filter_has_flags(audit, BLOOM_TEXT_STORE, bloom_gram_flag(BLOOM_LONG_GRAM))
          ? BLOOM_LONG_GRAM
          : BLOOM_SHORT_GRAM;
  *holds &= filter_has_flags(audit, BLOOM_TEXT_STORE, bloom_gram_flag(size));
  uint64_t window = 0;
  for (size_t at = 0; at < text.size && *holds; at++) {
    window = bloom_slide(window, text.bytes[at]);
    *holds = at + 1 < size ||
             filter_holds(audit, BLOOM_TEXT_STORE, bloom_gram_hash(bloom_gram(window, size)));
  }
  return SQLITE_OK;
}

static int holds_row(const struct skip_audit *audit, sqlite3_stmt *scan, bool *holds) {
  const struct bloom_skip *skip = audit->skip;
  *holds = sqlite3_column_int64(scan, 0) >= audit->zone.first;
  for (int slot = 0; slot < skip->definition.key_count && *holds; slot++) {
    struct bloom_value value;
    if (!bloom_read_value(sqlite3_column_value(scan, 1 + slot), &value))
      return SQLITE_NOMEM;
    const struct bloom_column *column = &skip->survey.base.columns[skip->survey.listed[slot]];
    struct bloom_key key = bloom_column_key(&value, slot, bloom_column_rule(column));
    *holds = filter_holds(audit, BLOOM_KEY_STORE, key.hash) &&
             filter_has_flags(audit, BLOOM_KEY_STORE, key.flags);
  }
  if (!*holds || !bloom_has_substrings(&skip->definition))
    return SQLITE_OK;
  return holds_text(audit, sqlite3_column_value(scan, skip->definition.listed_count), holds);
}

static int audit_row(struct skip_audit *audit, sqlite3_stmt *scan) {
  int64_t id = sqlite3_column_int64(scan, 0);
  int64_t waiting = BLOOM_UNCHOSEN_ID;
  bool holds;
  int rc = holds_row(audit, scan, &holds);
  if (rc != SQLITE_OK || holds)
    return rc;
  rc = bloom_waiting_read(audit->skip, (struct bloom_range){id, id}, false, bloom_take_integer,
                          &waiting);
  if (rc == SQLITE_OK && waiting != id)
    return bloom_shadow_damaged(bloom_skip_shadow(audit->skip),
                                "row %lld of %!.40s is not in its filters; its 'rebuild' command "
                                "mends that",
                                (sqlite3_int64)id, audit->skip->survey.base.name);
  return rc;
}

/* The stores list their filters in the zones' order, and end where the zones do. */
static int read_zone_filters(struct skip_audit *audit) {
  const struct bloom_zone *zone = &audit->zone;
  for (int i = 0; i < BLOOM_SKIP_STORES; i++) {
    struct bloom_search *search = audit->searches[i];
    size_t size = 0;
    if (!search || (zone->rows == 0 && bloom_search_at_end(search)))
      continue;
    audit->filters[i] = NULL;
    if (zone->rows > 0 && !bloom_search_at_end(search) &&
        bloom_search_rowid(search) == zone->last) {
      int rc = bloom_search_filter(search, &audit->filters[i], &size);
      if (rc != SQLITE_OK)
        return rc;
    }
    if (!audit->filters[i] ||
        bloom_parse(audit->filters[i], size, &audit->headers[i]) != BLOOM_SOUND)
      return bloom_shadow_damaged(bloom_skip_shadow(audit->skip),
                                  "its zones and its filters do not match");
  }
  return SQLITE_OK;
}

/* Checks the rows from `first` to the end of the zone. */
static int audit_zone(struct skip_audit *audit, int64_t first) {
  struct bloom_skip *skip = audit->skip;
  int64_t tail = audit->state.tail_start;
  if (audit->zone.first < first)
    return bloom_shadow_damaged(bloom_skip_shadow(skip), "two of its zones overlap");
  if (first >= tail)
    return SQLITE_OK;
  sqlite3_stmt *scan;
  struct bloom_range ids = {first, audit->zone.last < tail ? audit->zone.last : tail - 1};
  int rc = bloom_listed_scan(skip, ids, &scan);
  while (rc == SQLITE_OK &&
         (rc = bloom_statement_step(bloom_skip_shadow(skip), scan)) == SQLITE_ROW)
    rc = audit_row(audit, scan);
  bloom_statement_give_back(&skip->statements, scan);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static int audit_zones(struct skip_audit *audit) {
  for (int64_t first = INT64_MIN;; first = audit->zone.last + 1) {
    int rc = bloom_zone_from(audit->skip, first, &audit->zone);
    if (rc == SQLITE_OK)
      rc = read_zone_filters(audit);
    if (rc == SQLITE_OK && audit->zone.rows == 0 && first != audit->state.zones_end)
      rc = bloom_shadow_damaged(bloom_skip_shadow(audit->skip),
                                "its zones do not end where its state says");
    if (rc != SQLITE_OK || audit->zone.rows == 0)
      return rc;
    rc = audit_zone(audit, first);
    for (int i = 0; i < BLOOM_SKIP_STORES && rc == SQLITE_OK; i++)
      rc = audit->searches[i] ? bloom_search_next(audit->searches[i]) : SQLITE_OK;
    if (rc != SQLITE_OK)
      return rc;
  }
}

static int audit_store(struct bloom_stripes *store, struct bloom_search **search) {
  int rc = bloom_stripes_audit(store);
  if (rc != SQLITE_OK)
    return rc;
  *search = bloom_search_open(store);
  return *search ? bloom_search_start(*search, &(struct bloom_criteria){.range = BLOOM_ALL_ROWIDS})
                 : SQLITE_NOMEM;
}

int bloom_skip_audit(struct bloom_table *table) {
  struct bloom_skip *skip = bloom_skip_of(&table->base);
  struct skip_audit audit = {.skip = skip};
  const char *problem;
  int rc = bloom_survey_state(skip, &audit.state, &problem);
  bool is_idle = skip->survey.has_risky_trigger;
  /* Stale filters may be right all the same, which the rows will show. */
  if (rc == SQLITE_OK && !is_idle && problem &&
      (skip->survey.problem.text[0] || !audit.state.is_stale))
    return bloom_shadow_fail(&table->shadow, SQLITE_CORRUPT_VTAB, "%!.40s " BLOOM_SCANS_AS,
                             table->shadow.name, problem);
  for (int i = 0; i < BLOOM_SKIP_STORES && rc == SQLITE_OK; i++)
    rc = skip->stores[i] ? audit_store(skip->stores[i], &audit.searches[i]) : SQLITE_OK;
  if (rc == SQLITE_OK)
    rc = bloom_skip_state_verify(skip, &audit.state);
  if (rc == SQLITE_OK)
    rc = bloom_scans_allowed(skip);
  if (rc == SQLITE_OK && !is_idle)
    rc = audit_zones(&audit);
  for (int i = 0; i < BLOOM_SKIP_STORES; i++)
    bloom_search_close(audit.searches[i]);
  return rc;
}
