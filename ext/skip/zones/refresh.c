/* Deciding what a refresh does. A write does a bounded share of each job, and 'refresh' all of it.
 */
#include "refresh.h"

#include "../schema/scans.h"
#include "building.h"

/* How many rows may wait is up to the stores, but small zones allow fewer. Each costs every search
 * a seek. */
#define MIN_WAITING 2
#define ZONE_ROWS_FOR_EACH_WAITING 8

/* There is no id above the highest for the tail to start at, so no zone has that one. */
#define HIGHEST_ZONED_ID (INT64_MAX - 1)

/* The most that one refresh does of each job. */
struct refresh_limits {
  int64_t zones_made, zones_rewritten, zones_dropped, zones_swept;
  int64_t rows_swept;
  int64_t late_batches;
};
#define LATE_ROWS_IN_BATCH 1024
#define BYTES_REWRITTEN_FOR_LATE_BYTE 4
#define COST_OF_ROW_IN_BYTES 32

/* The sweep and a rewrite both go faster than the table grows, so that they come to an end. */
static const struct refresh_limits limits_of_write = {.zones_made = 2,
                                                      .zones_rewritten = 2,
                                                      .zones_dropped = 64,
                                                      .zones_swept = 2,
                                                      .rows_swept = BLOOM_UNLIMITED,
                                                      .late_batches = 2};
static const struct refresh_limits limits_of_command = {BLOOM_UNLIMITED,  BLOOM_UNLIMITED,
                                                        BLOOM_UNLIMITED,  BLOOM_UNLIMITED,
                                                        INT64_C(1) << 20, BLOOM_UNLIMITED};

static int64_t zone_rows_of(const struct bloom_refresher *refresher) {
  return refresher->zones->tracker->definition.zone_rows;
}

static int drop_zone(struct bloom_refresher *refresher, const struct bloom_zone *zone) {
  refresher->has_changed = true;
  return bloom_zone_drop(refresher->zones, &refresher->state, zone);
}

/* Reopening the last zones, after their rows are deleted or while they are small */

/* Once the top rows are deleted, SQLite gives their ids to new rows. Those would all be waiting
 * rows, so the zones that have lost their last row go back to the tail. */
static int reopen_deleted_zones(struct bloom_refresher *refresher, int64_t max_zones,
                                bool *is_done) {
  struct bloom_skip_state *state = &refresher->state;
  struct bloom_range existing;
  struct bloom_zone top;
  int rc = bloom_existing_ids(refresher->zones->tracker, &existing);
  int64_t start = state->tail_start;
  *is_done = true;
  if (rc != SQLITE_OK || start == INT64_MIN || existing.last >= start - 1)
    return rc;
  while ((rc = bloom_zone_below(refresher->zones, start, &top)) == SQLITE_OK && top.rows > 0 &&
         top.last > existing.last && (*is_done = max_zones-- > 0)) {
    if ((rc = drop_zone(refresher, &top)) != SQLITE_OK)
      return rc;
    start = top.first;
  }
  if (*is_done && existing.last < start)
    start = bloom_range_is_empty(existing) && top.rows == 0 ? INT64_MIN : existing.last + 1;
  return rc == SQLITE_OK ? bloom_lower_tail(refresher, start) : rc;
}

/* A small zone at the top, as 'refresh' leaves one, becomes the start of the next. */
static int make_tail_zones(struct bloom_refresher *refresher, int64_t max_zones) {
  struct bloom_skip_state *state = &refresher->state;
  struct bloom_zone top;
  int rc = bloom_zone_below(refresher->zones, state->tail_start, &top);
  if (rc == SQLITE_OK && top.rows > 0 && top.last + 1 == state->tail_start &&
      top.rows <= zone_rows_of(refresher) / 2 && top.text_bytes <= BLOOM_ZONE_TEXT / 2 &&
      (rc = drop_zone(refresher, &top)) == SQLITE_OK)
    rc = bloom_lower_tail(refresher, top.first);
  struct bloom_range tail = {state->tail_start, HIGHEST_ZONED_ID};
  return rc == SQLITE_OK ? bloom_build_zones(refresher, tail, max_zones, &tail) : rc;
}

/* Waiting rows */

static int64_t max_waiting(const struct bloom_refresher *refresher) {
  const struct bloom_summaries *summaries = &refresher->zones->summaries;
  int64_t limit = MIN_WAITING;
  for (int i = 0; i < summaries->count; i++) {
    if (summaries->list[i]->store->max_waiting > limit)
      limit = summaries->list[i]->store->max_waiting;
  }
  int64_t share = zone_rows_of(refresher) / ZONE_ROWS_FOR_EACH_WAITING;
  return share < MIN_WAITING ? MIN_WAITING : share < limit ? share : limit;
}

static int take_in_batch(struct bloom_refresher *refresher) {
  int64_t tail_start = refresher->state.tail_start;
  int64_t id = INT64_MAX;
  int rc = bloom_waiting_at(refresher->zones, LATE_ROWS_IN_BATCH - 1, &id);
  /* A row can be recorded just as upkeep moves the tail down over it. */
  if (rc == SQLITE_OK && id >= tail_start)
    rc = bloom_waiting_forget(refresher->zones, (struct bloom_range){tail_start, INT64_MAX});
  return rc == SQLITE_OK ? bloom_take_late_rows(refresher, (struct bloom_range){INT64_MIN, id})
                         : rc;
}

/* Takes in rows until at most `allowed` are waiting, and says how many are, up to one too many. */
static int take_in_waiting_rows(struct bloom_refresher *refresher, int64_t allowed,
                                int64_t max_batches, int64_t *count) {
  int rc;
  while ((rc = bloom_waiting_count(refresher->zones, BLOOM_ALL_ROWIDS, allowed + 1, count)) ==
             SQLITE_OK &&
         *count > allowed && max_batches-- > 0 && (rc = take_in_batch(refresher)) == SQLITE_OK)
    continue;
  return rc;
}

/* Deleted rows. No trigger sees a delete, since it only leaves false positives. */

/* Most deletes are of the oldest rows, so those zones do not wait for their turn in the sweep. */
static int drop_expired_zones(struct bloom_refresher *refresher, int64_t max_zones) {
  struct bloom_range existing;
  struct bloom_zone zone;
  int64_t dropped = 0;
  int rc = bloom_existing_ids(refresher->zones->tracker, &existing);
  while (rc == SQLITE_OK && dropped < max_zones &&
         (rc = bloom_zone_from(refresher->zones, INT64_MIN, &zone)) == SQLITE_OK && zone.rows > 0 &&
         zone.last < existing.first) {
    rc = drop_zone(refresher, &zone);
    dropped++;
  }
  return rc == SQLITE_OK && dropped > 0
             ? bloom_keep_only(refresher, (struct bloom_range){existing.first, INT64_MAX})
             : rc;
}

/* The sweep counts the rows of the next zones, going on from where it last stopped, and at most
 * once round the table. A zone that has lost rows does not count against `rows_swept`. */
static int sweep_zones(struct bloom_refresher *refresher, struct refresh_limits limits) {
  struct bloom_skip_state *state = &refresher->state;
  int64_t zones_left = limits.zones_swept < state->zones ? limits.zones_swept : state->zones;
  int rc = SQLITE_OK;
  for (; rc == SQLITE_OK && zones_left > 0 && limits.rows_swept > 0; zones_left--) {
    struct bloom_zone zone;
    if ((rc = bloom_zone_from(refresher->zones, state->sweep_from, &zone)) == SQLITE_OK &&
        zone.rows == 0)
      rc = bloom_zone_from(refresher->zones, INT64_MIN, &zone);
    if (rc != SQLITE_OK || zone.rows == 0)
      break;
    int64_t rows_before = state->rows;
    state->sweep_from = zone.last + 1;
    rc = bloom_recount_zone(refresher, &zone, zone.first);
    limits.rows_swept -= state->rows == rows_before ? zone.rows : 0;
  }
  return rc;
}

/* A rewrite builds every zone again, which sheds all that deletes and changes have left behind. It
 * is due only after a good share of the rows has changed, so each change pays for a few rows. */
static bool needs_rewrite(const struct bloom_refresher *refresher) {
  const struct bloom_skip_state *state = &refresher->state;
  int64_t full_zones = state->rows / zone_rows_of(refresher) + state->text_bytes / BLOOM_ZONE_TEXT;
  bool is_due = state->zones > full_zones + full_zones / 2 + 3;
  for (int i = 0; i < refresher->zones->summaries.count; i++) {
    const struct bloom_summary *summary = refresher->zones->summaries.list[i];
    is_due |= summary->store->is_wasteful(summary, state->rows, state->zones);
  }
  return is_due && state->tail_start > INT64_MIN;
}

static bool is_rewriting(const struct bloom_skip_state *state) {
  return state->rewrite_from < state->rewrite_end;
}

static int start_rewrite(struct bloom_refresher *refresher) {
  refresher->state.rewrite_from = INT64_MIN;
  refresher->state.rewrite_end = refresher->state.tail_start;
  return bloom_zones_note_change(refresher->zones, BLOOM_REWRITE_STARTED, BLOOM_ALL_ROWIDS);
}

static int rewrite_zones(struct bloom_refresher *refresher, struct refresh_limits limits) {
  const struct bloom_skip_state *state = &refresher->state;
  int rc = !is_rewriting(state) && needs_rewrite(refresher) ? start_rewrite(refresher) : SQLITE_OK;
  if (rc != SQLITE_OK || !is_rewriting(state))
    return rc;
  struct bloom_range ids = {state->rewrite_from, state->rewrite_end - 1};
  struct bloom_zone nearest;
  struct bloom_zone farthest = {0};
  /* In a table of format 2, a zone can reach back over the start. All of that zone is replaced. */
  rc = bloom_zone_from(refresher->zones, ids.first, &nearest);
  if (nearest.rows > 0 && nearest.first < ids.first)
    ids.first = nearest.first;
  if (rc == SQLITE_OK && limits.zones_dropped != BLOOM_UNLIMITED)
    rc = bloom_zone_after(refresher->zones, ids.first, limits.zones_dropped, &farthest);
  if (farthest.rows > 0 && farthest.last < ids.last)
    ids.last = farthest.last;
  if (rc == SQLITE_OK)
    rc = bloom_build_zones(refresher, ids, limits.zones_rewritten, &ids);
  return rc == SQLITE_OK ? bloom_advance_rewrite(refresher, ids.last + 1) : rc;
}

/* A whole refresh */

static int end_refresh(struct bloom_refresher *refresher, bool is_bounded, int rc) {
  return rc == SQLITE_OK && refresher->has_changed
             ? bloom_state_write(refresher->zones, &refresher->state, is_bounded)
             : rc;
}

/* When a good share of the rows is waiting, building everything again is the quicker way. */
static int take_in_everything(struct bloom_refresher *refresher) {
  int64_t many = refresher->state.rows / 4 + LATE_ROWS_IN_BATCH;
  int64_t waiting;
  int rc = bloom_waiting_count(refresher->zones, BLOOM_ALL_ROWIDS, many, &waiting);
  if (rc == SQLITE_OK && waiting == many)
    rc = start_rewrite(refresher);
  if (rc == SQLITE_OK && is_rewriting(&refresher->state))
    rc = rewrite_zones(refresher, limits_of_command);
  return rc == SQLITE_OK ? take_in_waiting_rows(refresher, 0, BLOOM_UNLIMITED, &waiting) : rc;
}

int bloom_refresh_all(struct bloom_zones *zones, const struct bloom_skip_state *state) {
  struct bloom_refresher refresher = {zones, *state, .log = NULL};
  int64_t tail_rows = 0;
  bool is_done;
  int rc = bloom_scans_allowed(zones->tracker);
  if (rc == SQLITE_OK)
    rc = reopen_deleted_zones(&refresher, BLOOM_UNLIMITED, &is_done);
  if (rc == SQLITE_OK)
    rc = drop_expired_zones(&refresher, BLOOM_UNLIMITED);
  if (rc == SQLITE_OK)
    rc = take_in_everything(&refresher);
  if (rc == SQLITE_OK)
    rc = sweep_zones(&refresher, limits_of_command);
  if (rc == SQLITE_OK)
    rc = rewrite_zones(&refresher, limits_of_command);
  if (rc == SQLITE_OK)
    rc = bloom_count_rows(zones->tracker,
                          (struct bloom_range){refresher.state.tail_start, HIGHEST_ZONED_ID}, 1,
                          &tail_rows);
  if (rc == SQLITE_OK && tail_rows > 0)
    rc = make_tail_zones(&refresher, BLOOM_UNLIMITED);
  refresher.has_changed |=
      rc == SQLITE_OK; /* the sweep has moved on, and a merge may be unfinished */
  return end_refresh(&refresher, false, rc);
}

/* One write's share */

static int measure_tail_text(struct bloom_tracker *tracker, struct bloom_range tail,
                             int64_t *room) {
  sqlite3_stmt *scan;
  int rc = bloom_listed_scan(tracker, tail, &scan);
  while (rc == SQLITE_OK && *room > 0 &&
         (rc = bloom_statement_step(tracker->shadow, scan)) == SQLITE_ROW) {
    *room -= bloom_long_value_bytes(tracker, scan);
    rc = SQLITE_OK;
  }
  bloom_statement_give_back(&tracker->statements, scan);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

/* Sets the budget to what the tail lacks of a full zone. */
static int measure_tail(struct bloom_refresher *refresher, struct bloom_refresh_budget *budget) {
  struct bloom_tracker *tracker = refresher->zones->tracker;
  struct bloom_range tail = {refresher->state.tail_start, HIGHEST_ZONED_ID};
  int64_t rows;
  int rc = bloom_count_rows(tracker, tail, zone_rows_of(refresher), &rows);
  budget->tail_start = tail.first;
  budget->rows = zone_rows_of(refresher) - rows;
  budget->bytes = BLOOM_ZONE_TEXT;
  return rc == SQLITE_OK && rows > 0 && budget->rows > 0 &&
                 tracker->definition.first_long < tracker->definition.listed_count
             ? measure_tail_text(tracker, tail, &budget->bytes)
             : rc;
}

static bool is_tail_full(const struct bloom_refresh_budget *budget) {
  return budget->rows <= 0 || budget->bytes <= 0;
}

static int keep_tail_short(struct bloom_refresher *refresher, struct bloom_refresh_budget *budget) {
  int rc = SQLITE_OK;
  int64_t made = 0;
  for (; rc == SQLITE_OK && is_tail_full(budget) && made < limits_of_write.zones_made; made++) {
    if ((rc = make_tail_zones(refresher, 1)) == SQLITE_OK)
      rc = measure_tail(refresher, budget);
  }
  if (rc == SQLITE_OK && made > 0)
    rc = drop_expired_zones(refresher, limits_of_write.zones_dropped);
  return rc == SQLITE_OK && made > 0 ? sweep_zones(refresher, limits_of_write) : rc;
}

/* `*waiting` is how many rows are, up to one more than may. */
static int keep_waiting_few(struct bloom_refresher *refresher, struct bloom_upkeep *upkeep,
                            int64_t *waiting) {
  int64_t tail_start = refresher->state.tail_start;
  bool is_done;
  int rc = reopen_deleted_zones(refresher, limits_of_write.zones_dropped, &is_done);
  if (rc == SQLITE_OK && refresher->state.tail_start != tail_start)
    rc = measure_tail(refresher, &upkeep->budget);
  if (rc != SQLITE_OK || !is_done)
    return rc;
  return take_in_waiting_rows(refresher, upkeep->has_large_row ? 0 : max_waiting(refresher),
                              limits_of_write.late_batches, waiting);
}

/* Large late rows pile up while a rewrite is under way, so they speed it up. */
static struct refresh_limits limits_of_rewrite(const struct bloom_refresher *refresher) {
  const struct bloom_skip_state *state = &refresher->state;
  struct refresh_limits limits = limits_of_write;
  int64_t zone_bytes = zone_rows_of(refresher) * COST_OF_ROW_IN_BYTES;
  if (state->zones > 0 && state->text_bytes > 0) /* damage can take either below zero */
    zone_bytes += state->text_bytes / (state->zones + 1);
  limits.zones_rewritten +=
      refresher->large_late_bytes * BYTES_REWRITTEN_FOR_LATE_BYTE / zone_bytes;
  return limits;
}

int bloom_refresh_some(struct bloom_zones *zones, const struct bloom_skip_state *state,
                       struct bloom_upkeep *upkeep) {
  struct bloom_refresher refresher = {zones, *state, .log = NULL};
  struct bloom_refresh_budget *budget = &upkeep->budget;
  int64_t allowed = max_waiting(&refresher);
  int64_t waiting = 0;
  int rc = measure_tail(&refresher, budget);
  if (rc == SQLITE_OK && state->has_waiting)
    rc = bloom_waiting_count(zones, BLOOM_ALL_ROWIDS, allowed + 1, &waiting);
  bool has_too_many = waiting > allowed || upkeep->has_large_row;
  if (rc == SQLITE_OK && (has_too_many || is_tail_full(budget)) &&
      (rc = bloom_scans_allowed(zones->tracker)) == SQLITE_OK)
    rc = bloom_summaries_load(zones, state);
  if (rc == SQLITE_OK && has_too_many)
    rc = keep_waiting_few(&refresher, upkeep, &waiting);
  if (rc == SQLITE_OK)
    rc = keep_tail_short(&refresher, budget);
  if (rc == SQLITE_OK && refresher.has_changed)
    rc = rewrite_zones(&refresher, limits_of_rewrite(&refresher));
  budget->waiting = allowed - waiting;
  budget->zone_rows = zone_rows_of(&refresher);
  return end_refresh(&refresher, true, rc);
}
