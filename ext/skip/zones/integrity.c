/* The integrity check of a skip table. It reads all that is stored, and every row of the base table
 * below the tail: each must be waiting, or be held by every summary. */
#include "../schema/scans.h"
#include "zones.h"

struct zones_check {
  struct bloom_zones *zones;
  struct bloom_skip_state state;
  int64_t next_waiting; /* the lowest waiting id that the scan has not passed, or INT64_MAX */
};

static int take_first_id(void *data, const struct bloom_record *record) {
  *(int64_t *)data = record->integers[0];
  return SQLITE_DONE;
}

static int verify_row(struct zones_check *check, sqlite3_stmt *scan) {
  struct bloom_zones *zones = check->zones;
  int64_t id = bloom_row_id(scan);
  int rc = SQLITE_OK;
  if (id > check->next_waiting || id == INT64_MIN) {
    check->next_waiting = INT64_MAX;
    rc = bloom_waiting_read(zones, (struct bloom_range){id, INT64_MAX}, false, take_first_id,
                            &check->next_waiting);
  }
  for (int i = 0; i < zones->summaries.count && rc == SQLITE_OK && id != check->next_waiting; i++)
    rc = zones->summaries.list[i]->store->check_row(zones->summaries.list[i], scan);
  return rc;
}

static int verify_rows(struct zones_check *check, struct bloom_range ids) {
  struct bloom_tracker *tracker = check->zones->tracker;
  sqlite3_stmt *scan;
  int rc = bloom_listed_scan(tracker, ids, &scan);
  while (rc == SQLITE_OK && (rc = bloom_statement_step(tracker->shadow, scan)) == SQLITE_ROW)
    rc = verify_row(check, scan);
  bloom_statement_give_back(&tracker->statements, scan);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static int name_zone(struct bloom_zones *zones, const struct bloom_zone *zone) {
  int rc = SQLITE_OK;
  for (int i = 0; i < zones->summaries.count && rc == SQLITE_OK; i++)
    rc = zones->summaries.list[i]->store->check_zone(zones->summaries.list[i], zone);
  return rc;
}

static int verify_zones(struct zones_check *check) {
  struct bloom_zones *zones = check->zones;
  struct bloom_skip_state left = check->state; /* its sums must come down to 0 */
  struct bloom_zone zone;
  int64_t first = INT64_MIN;
  int rc;
  while ((rc = bloom_zone_from(zones, first, &zone)) == SQLITE_OK && zone.rows > 0) {
    if (zone.first < first || zone.last >= left.tail_start)
      return bloom_shadow_damaged(zones->tracker->shadow, "a zone overlaps another, or the tail");
    if ((rc = name_zone(zones, &zone)) != SQLITE_OK ||
        (rc = verify_rows(check, (struct bloom_range){first, zone.last})) != SQLITE_OK)
      return rc;
    first = zone.last + 1;
    left.zones--;
    left.rows -= zone.rows;
    left.text_bytes -= zone.text_bytes;
  }
  if (rc == SQLITE_OK && first < left.tail_start)
    rc = verify_rows(check, (struct bloom_range){first, left.tail_start - 1});
  if (rc == SQLITE_OK)
    rc = name_zone(zones, &zone);
  if (rc == SQLITE_OK && (left.zones != 0 || left.rows != 0 || left.text_bytes != 0))
    return bloom_shadow_damaged(zones->tracker->shadow, "its zones are not those of its state");
  return rc;
}

int bloom_zones_check_integrity(struct bloom_zones *zones) {
  struct bloom_shadow *shadow = zones->tracker->shadow;
  struct zones_check check = {zones, .next_waiting = INT64_MIN};
  int rc = bloom_state_read(zones, &check.state);
  if (rc == SQLITE_OK && check.state.problem)
    return bloom_shadow_fail(shadow, check.state.is_damaged ? SQLITE_CORRUPT_VTAB : SQLITE_NOTICE,
                             "%!.40s " BLOOM_SCANS_AS, shadow->name, check.state.problem);
  if (rc == SQLITE_OK)
    rc = bloom_scans_allowed(zones->tracker);
  struct bloom_range unrewritten =
      bloom_range_beyond((struct bloom_range){check.state.rewrite_from, INT64_MAX},
                         (struct bloom_range){check.state.rewrite_end, INT64_MAX}, true);
  if (rc == SQLITE_OK)
    rc = bloom_summaries_load(zones, &check.state);
  for (int i = 0; i < zones->summaries.count && rc == SQLITE_OK; i++)
    rc = zones->summaries.list[i]->store->start_check(zones->summaries.list[i], unrewritten);
  if (rc == SQLITE_OK)
    rc = verify_zones(&check);
  for (int i = 0; i < zones->summaries.count; i++)
    zones->summaries.list[i]->store->end_check(zones->summaries.list[i]);
  return bloom_zones_note_result(zones, rc);
}
