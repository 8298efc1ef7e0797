/* Reading rows of the base table into the summaries. */
#include "building.h"

#include "../schema/scans.h"

#define LARGE_LATE_ROW_BYTES 4096

struct zone_build {
  struct bloom_refresher *refresher;
  int64_t from; /* the lowest id that the new zones have not reached yet */
};

static int note_summarized(struct bloom_refresher *refresher, struct bloom_range ids,
                           bool were_waiting) {
  struct bloom_tracker *tracker = refresher->zones->tracker;
  int rc = SQLITE_OK;
  if (!refresher->has_asked_for_log && !tracker->is_being_created) {
    bool can_nest = false;
    if ((rc = bloom_tracker_can_nest_writes(tracker, &can_nest)) == SQLITE_OK && can_nest)
      rc = bloom_write_log_find(tracker->shadow, &tracker->log);
    refresher->log = can_nest ? tracker->log : NULL;
    refresher->has_asked_for_log = true;
  }
  return rc == SQLITE_OK && refresher->log
             ? bloom_write_log_note_summarized(refresher->log, tracker->shadow, ids, were_waiting)
             : rc;
}

static int note_waiting_row(void *refresher, const struct bloom_record *record) {
  return note_summarized(refresher, (struct bloom_range){record->integers[0], record->integers[0]},
                         true);
}

/* For waiting rows that the summaries now have. */
static int stop_waiting(struct bloom_refresher *refresher, struct bloom_range ids) {
  int rc = bloom_waiting_read(refresher->zones, ids, false, note_waiting_row, refresher);
  return rc == SQLITE_OK ? bloom_waiting_forget(refresher->zones, ids) : rc;
}

/* Drops the old zones that end between `from` and `last`. One that reaches beyond stays, with its
 * filter, for the rest of its ids. None may start below `from`: its first rows would have no zone.
 */
static int supersede_zones(struct zone_build *build, int64_t last) {
  struct bloom_refresher *refresher = build->refresher;
  struct bloom_zone old = {0};
  int rc = SQLITE_OK;
  while (rc == SQLITE_OK && build->from < refresher->state.tail_start &&
         (rc = bloom_zone_from(refresher->zones, build->from, &old)) == SQLITE_OK && old.rows > 0 &&
         old.last <= last)
    rc = old.first >= build->from
             ? bloom_zone_drop(refresher->zones, &refresher->state, &old)
             : bloom_shadow_damaged(refresher->zones->tracker->shadow, "two zones overlap");
  if (rc != SQLITE_OK || old.rows == 0 || old.first > last)
    return rc;
  return bloom_recount_zone(refresher, &old, last + 1);
}

int bloom_recount_zone(struct bloom_refresher *refresher, const struct bloom_zone *old,
                       int64_t first) {
  struct bloom_zone zone = {first, old->last, 0, 0};
  int rc = bloom_count_rows(refresher->zones->tracker, (struct bloom_range){first, old->last},
                            old->rows, &zone.rows);
  if (rc != SQLITE_OK || (zone.rows == old->rows && first == old->first))
    return rc;
  refresher->has_changed = true;
  zone.text_bytes = old->text_bytes * zone.rows / old->rows;
  return zone.rows == 0 ? bloom_zone_drop(refresher->zones, &refresher->state, old)
                        : bloom_zone_write(refresher->zones, &refresher->state, old, &zone);
}

static int finish_zone(struct zone_build *build, const struct bloom_zone *zone) {
  struct bloom_refresher *refresher = build->refresher;
  const struct bloom_summaries *summaries = &refresher->zones->summaries;
  int rc = supersede_zones(build, zone->last);
  if (rc == SQLITE_OK)
    rc = bloom_zone_write(refresher->zones, &refresher->state, NULL, zone);
  for (int i = 0; i < summaries->count && rc == SQLITE_OK; i++)
    rc = summaries->list[i]->store->finish_zone(summaries->list[i], zone);
  build->from = zone->last + 1;
  struct bloom_range left_tail = {refresher->state.tail_start, zone->last};
  if (rc != SQLITE_OK || bloom_range_is_empty(left_tail))
    return rc;
  refresher->state.tail_start = build->from;
  return note_summarized(refresher, left_tail, false);
}

/* Reads rows until the zone is full. SQLITE_DONE if the scan ended first. */
static int fill_zone(const struct zone_build *build, sqlite3_stmt *scan, struct bloom_zone *zone) {
  const struct bloom_tracker *tracker = build->refresher->zones->tracker;
  const struct bloom_summaries *summaries = &build->refresher->zones->summaries;
  int rc = SQLITE_OK;
  while (rc == SQLITE_OK && zone->rows < tracker->definition.zone_rows &&
         zone->text_bytes < BLOOM_ZONE_TEXT) {
    if ((rc = bloom_statement_step(tracker->shadow, scan)) != SQLITE_ROW)
      break;
    zone->last = bloom_row_id(scan);
    if (zone->rows++ == 0)
      zone->first = zone->last;
    rc = SQLITE_OK;
    for (int i = 0; i < summaries->count && rc == SQLITE_OK; i++)
      rc = summaries->list[i]->store->add_row(summaries->list[i], scan, zone);
  }
  return rc;
}

int bloom_build_zones(struct bloom_refresher *refresher, struct bloom_range ids, int64_t max_zones,
                      struct bloom_range *done) {
  struct bloom_zones *zones = refresher->zones;
  struct zone_build build = {refresher, .from = ids.first};
  sqlite3_stmt *scan;
  bool is_at_end = false;
  int rc = bloom_listed_scan(zones->tracker, ids, &scan);
  for (int64_t made = 0; rc == SQLITE_OK && !is_at_end && made < max_zones; made++) {
    struct bloom_zone zone = {0};
    rc = fill_zone(&build, scan, &zone);
    is_at_end = rc == SQLITE_DONE;
    if (rc == SQLITE_OK || is_at_end)
      rc = zone.rows > 0 ? finish_zone(&build, &zone) : SQLITE_OK;
  }
  bloom_statement_give_back(&zones->tracker->statements, scan);
  if (rc == SQLITE_OK && is_at_end)
    rc = supersede_zones(&build, ids.last);
  if (rc != SQLITE_OK)
    return rc;
  *done = (struct bloom_range){ids.first, is_at_end ? ids.last : build.from - 1};
  refresher->has_changed = true;
  return refresher->state.has_waiting ? stop_waiting(refresher, *done) : SQLITE_OK;
}

struct late_rows {
  struct bloom_refresher *refresher;
  sqlite3_stmt *scan;
  struct bloom_range ids; /* ends early once the rows have as much text as a zone */
  int64_t text_bytes;
};

/* A waiting row may have been deleted since. */
static int take_late_row(void *data, const struct bloom_record *record) {
  struct late_rows *late = data;
  struct bloom_zones *zones = late->refresher->zones;
  struct bloom_range id = {record->integers[0], record->integers[0]};
  sqlite3_reset(late->scan);
  bloom_bind_range(late->scan, id);
  int rc = bloom_statement_step(zones->tracker->shadow, late->scan);
  if (rc != SQLITE_ROW)
    return rc == SQLITE_DONE ? SQLITE_OK : rc;
  rc = SQLITE_OK;
  for (int i = 0; i < zones->summaries.count && rc == SQLITE_OK; i++)
    rc = zones->summaries.list[i]->store->add_row(zones->summaries.list[i], late->scan, NULL);
  int64_t bytes = bloom_long_value_bytes(zones->tracker, late->scan);
  late->text_bytes += bytes;
  late->refresher->large_late_bytes += bytes >= LARGE_LATE_ROW_BYTES ? bytes : 0;
  if (rc != SQLITE_OK || late->text_bytes < BLOOM_ZONE_TEXT)
    return rc;
  late->ids.last = id.last;
  return SQLITE_DONE;
}

int bloom_take_late_rows(struct bloom_refresher *refresher, struct bloom_range ids) {
  struct bloom_zones *zones = refresher->zones;
  struct late_rows late = {refresher, .ids = ids};
  refresher->has_changed = true;
  int rc = bloom_listed_scan(zones->tracker, ids, &late.scan);
  if (rc == SQLITE_OK)
    rc = bloom_waiting_read(zones, ids, false, take_late_row, &late);
  bloom_statement_give_back(&zones->tracker->statements, late.scan);
  return rc == SQLITE_OK ? stop_waiting(refresher, late.ids) : rc;
}

int bloom_keep_only(struct bloom_refresher *refresher, struct bloom_range ids) {
  refresher->has_changed = true;
  return bloom_zones_note_change(refresher->zones, BLOOM_ONLY_THESE_REMAIN, ids);
}

int bloom_lower_tail(struct bloom_refresher *refresher, int64_t id) {
  struct bloom_skip_state *state = &refresher->state;
  state->tail_start = id;
  int rc = SQLITE_OK;
  if (state->rewrite_end > id) {
    state->rewrite_end = id;
    rc = bloom_advance_rewrite(refresher, state->rewrite_from < id ? state->rewrite_from : id);
  }
  if (rc == SQLITE_OK)
    rc = bloom_keep_only(refresher, id == INT64_MIN ? BLOOM_NO_ROWIDS
                                                    : (struct bloom_range){INT64_MIN, id - 1});
  return rc == SQLITE_OK && state->has_waiting
             ? bloom_waiting_forget(refresher->zones, (struct bloom_range){id, INT64_MAX})
             : rc;
}

int bloom_advance_rewrite(struct bloom_refresher *refresher, int64_t id) {
  struct bloom_skip_state *state = &refresher->state;
  bool is_finished = id >= state->rewrite_end;
  state->rewrite_from = is_finished ? INT64_MIN : id;
  state->rewrite_end = is_finished ? INT64_MIN : state->rewrite_end;
  if (!is_finished && id == INT64_MIN)
    return SQLITE_OK;
  struct bloom_range rewritten = {INT64_MIN, is_finished ? INT64_MAX : id - 1};
  return bloom_zones_note_change(refresher->zones, BLOOM_REWRITTEN, rewritten);
}
