#include "refresh.h"

#include "../schema/scans.h"
#include "../summaries/builder.h"

/* In `auto`, a zone's rows divided by this may wait, within these bounds. */
#define ROWS_FOR_EACH_WAITING 8
#define MIN_WAITING 2
#define MAX_WAITING 128

#define LOOKS_FOR_A_ZONE 16

/* What one write does at most. */
#define ZONES_MADE_BY_WRITE 2
#define ZONES_SWEPT_BY_WRITE 2
#define ZONES_DROPPED_BY_WRITE 64
/* No trigger sees a delete, so a refresh counts the rows of the next zones, this many in all. */
#define ROWS_SWEPT_BY_REFRESH (INT64_C(1) << 20)
#define MAX_JOINED_ZONES 64

#define UNLIMITED INT64_MAX
/* There is no id above the highest for the tail to start at, so no zone has that one. */
#define HIGHEST_ZONED_ID (INT64_MAX - 1)

struct refresher {
  struct bloom_skip *skip;
  struct bloom_skip_state state;
  struct bloom_builder builder;
  bool has_changed;
};

struct zone_limits {
  int64_t rows, text_bytes, zones;
};

/* Makes zones of the rows in a range, which has none. */
static int make_zones(struct refresher *it, struct bloom_range ids, struct zone_limits limits) {
  struct bloom_builder *builder = &it->builder;
  sqlite3_stmt *scan;
  int64_t last = INT64_MAX;
  int rc = bloom_listed_scan(it->skip, ids, &scan);
  for (bool has_row = true; rc == SQLITE_OK && has_row && limits.zones > 0;) {
    rc = bloom_statement_step(bloom_skip_shadow(it->skip), scan);
    has_row = rc == SQLITE_ROW;
    if (has_row || rc == SQLITE_DONE)
      rc = has_row ? bloom_builder_add(builder, scan) : SQLITE_OK;
    const struct bloom_zone *zone = &builder->zone;
    if (rc == SQLITE_OK && zone->rows > 0 &&
        (!has_row || zone->rows >= limits.rows || zone->text_bytes >= limits.text_bytes)) {
      last = zone->last;
      limits.zones--;
      it->has_changed = true;
      rc = bloom_builder_finish(builder);
    }
  }
  bloom_statement_give_back(&it->skip->statements, scan);
  if (last != INT64_MAX && last >= it->state.zones_end)
    it->state.zones_end = it->state.tail_start = last + 1;
  return rc;
}

static int drop_zone(struct refresher *it, const struct bloom_zone *zone) {
  it->has_changed = true;
  return bloom_zone_drop(it->skip, zone);
}

/* After the top zone has shrunk or gone, what it no longer covers is tail. */
static int find_zones_end(struct refresher *it, struct bloom_zone *top) {
  struct bloom_skip_state *state = &it->state;
  int rc = bloom_zone_below(it->skip, state->zones_end, top);
  if (rc != SQLITE_OK)
    return rc;
  state->zones_end = top->rows > 0 ? top->last + 1 : INT64_MIN;
  if (state->tail_start > state->zones_end)
    state->tail_start = state->zones_end;
  return bloom_waiting_forget(it->skip, state, (struct bloom_range){state->tail_start, INT64_MAX});
}

/* Drops the zones that the tail has been lowered into. */
static int drop_overtaken_zones(struct refresher *it, int64_t limit) {
  struct bloom_zone top;
  if (it->state.tail_start == it->state.zones_end)
    return SQLITE_OK;
  it->has_changed = true;
  int rc = find_zones_end(it, &top);
  while (rc == SQLITE_OK && it->state.tail_start < it->state.zones_end && limit-- > 0) {
    rc = drop_zone(it, &top);
    if (rc == SQLITE_OK)
      rc = find_zones_end(it, &top);
  }
  return rc;
}

/* Builds anew all from the end of the zone below `first` to the end of `last`. Late rows make a
 * zone grow, and it is split when it has doubled. */
static int build_again(struct refresher *it, struct bloom_zone first, int64_t last) {
  struct bloom_skip *skip = it->skip;
  struct bloom_zone below;
  int rc = bloom_zone_below(skip, first.last, &below);
  struct bloom_range ids = {below.rows > 0 ? below.last + 1 : INT64_MIN, last};
  for (struct bloom_zone zone = first; rc == SQLITE_OK && zone.rows > 0 && zone.last <= last;) {
    rc = drop_zone(it, &zone);
    if (rc == SQLITE_OK)
      rc = bloom_zone_from(skip, zone.last + 1, &zone);
  }
  int64_t rows = 0;
  if (rc == SQLITE_OK)
    rc = bloom_waiting_forget(skip, &it->state, ids);
  if (rc == SQLITE_OK)
    rc = bloom_count_rows(skip, ids, UNLIMITED, &rows);
  int64_t parts = rows < skip->definition.zone_rows ? 1 : rows / skip->definition.zone_rows;
  if (rc == SQLITE_OK && rows > 0)
    rc = make_zones(
        it, ids, (struct zone_limits){(rows + parts - 1) / parts, 2 * BLOOM_ZONE_TEXT, UNLIMITED});
  return rc == SQLITE_OK && last + 1 >= it->state.zones_end ? find_zones_end(it, &below) : rc;
}

static int take_in_row(struct refresher *it, int64_t id) {
  struct bloom_zone zone;
  int rc = bloom_zone_from(it->skip, id, &zone);
  it->has_changed = true;
  if (rc == SQLITE_OK)
    rc = zone.rows > 0 ? build_again(it, zone, zone.last) : find_zones_end(it, &zone);
  return rc;
}

static int take_in_waiting_row(struct refresher *it, int64_t position) {
  int64_t waiting = it->state.waiting;
  int64_t id = INT64_MAX;
  int rc = bloom_waiting_at(it->skip, position, &id);
  if (rc == SQLITE_OK)
    rc = take_in_row(it, id);
  if (rc == SQLITE_OK && it->state.waiting >= waiting)
    return bloom_shadow_fail(bloom_skip_shadow(it->skip), SQLITE_ERROR,
                             "something keeps row %lld waiting", (sqlite3_int64)id);
  return rc;
}

static bool is_small_zone(const struct bloom_skip *skip, const struct bloom_zone *zone) {
  return zone->rows <= skip->definition.zone_rows / 2 && zone->text_bytes <= BLOOM_ZONE_TEXT / 2;
}

/* A small zone at the top, as a refresh leaves it, is taken into the next one. */
static int make_tail_zones(struct refresher *it, int64_t limit) {
  struct bloom_skip *skip = it->skip;
  struct bloom_zone top;
  BLOOM_ASSERT(it->state.tail_start == it->state.zones_end);
  int rc = find_zones_end(it, &top);
  if (rc == SQLITE_OK && top.rows > 0 && is_small_zone(skip, &top) &&
      (rc = drop_zone(it, &top)) == SQLITE_OK)
    rc = find_zones_end(it, &top);
  struct bloom_range tail = {it->state.tail_start, HIGHEST_ZONED_ID};
  struct zone_limits limits = {skip->definition.zone_rows, BLOOM_ZONE_TEXT, limit};
  return rc == SQLITE_OK ? make_zones(it, tail, limits) : rc;
}

/* A zone as deletes have left it. Its text is an estimate. */
static int read_shrunk_zone(struct bloom_skip *skip, const struct bloom_zone *zone,
                            struct bloom_zone *now) {
  *now = *zone;
  int rc =
      bloom_count_rows(skip, (struct bloom_range){zone->first, zone->last}, UNLIMITED, &now->rows);
  if (now->rows < zone->rows)
    now->text_bytes = zone->text_bytes * now->rows / zone->rows;
  return rc;
}

/* Builds the next zone again if it has lost half of its rows, or if it is small and those after it
 * fit in. Adds the rows that it looked at for nothing to `*idle_rows`. */
static int sweep_zone(struct refresher *it, const struct bloom_zone *zone, int64_t *idle_rows) {
  struct bloom_skip *skip = it->skip;
  struct bloom_zone run;
  int rc = read_shrunk_zone(skip, zone, &run);
  bool has_shrunk = run.rows <= zone->rows / 2;
  bool may_join = is_small_zone(skip, &run);
  for (int joined = 1; rc == SQLITE_OK && may_join && joined < MAX_JOINED_ZONES; joined++) {
    struct bloom_zone stored;
    struct bloom_zone next;
    if ((rc = bloom_zone_from(skip, run.last + 1, &stored)) != SQLITE_OK || stored.rows == 0)
      break;
    rc = read_shrunk_zone(skip, &stored, &next);
    may_join = run.rows + next.rows <= skip->definition.zone_rows &&
               run.text_bytes + next.text_bytes <= BLOOM_ZONE_TEXT &&
               (run.rows > 0 || next.rows <= stored.rows / 2);
    if (may_join)
      run = (struct bloom_zone){run.first, next.last, run.rows + next.rows,
                                run.text_bytes + next.text_bytes};
  }
  it->state.sweep_from = run.last + 1;
  if (rc == SQLITE_OK && (has_shrunk || run.last != zone->last))
    return build_again(it, *zone, run.last);
  *idle_rows += zone->rows;
  return rc;
}

/* Sweeps on from where the last sweep ended, but at most once round. */
static int sweep_zones(struct refresher *it, int64_t max_zones, int64_t max_idle_rows) {
  int64_t start = it->state.sweep_from;
  int64_t idle_rows = 0;
  bool has_wrapped = false;
  int rc = SQLITE_OK;
  while (rc == SQLITE_OK && max_zones > 0 && idle_rows < max_idle_rows) {
    struct bloom_zone zone;
    rc = bloom_zone_from(it->skip, it->state.sweep_from, &zone);
    if (rc != SQLITE_OK || (has_wrapped && (zone.rows == 0 || zone.last >= start)))
      break;
    has_wrapped |= zone.rows == 0;
    max_zones -= zone.rows > 0;
    if (zone.rows == 0)
      it->state.sweep_from = INT64_MIN;
    else
      rc = sweep_zone(it, &zone, &idle_rows);
  }
  return rc;
}

/* Most deletes are of the oldest rows, so those zones do not wait for their turn in a sweep. */
static int drop_expired_zones(struct refresher *it, int64_t limit) {
  struct bloom_zone zone;
  int64_t rows = 0;
  int rc = SQLITE_OK;
  for (; rc == SQLITE_OK && limit > 0; limit--) {
    if ((rc = bloom_zone_from(it->skip, INT64_MIN, &zone)) != SQLITE_OK || zone.rows == 0)
      break;
    rc = bloom_count_rows(it->skip, (struct bloom_range){INT64_MIN, zone.last}, 1, &rows);
    if (rc != SQLITE_OK || rows > 0)
      break;
    rc = build_again(it, zone, zone.last);
  }
  return rc;
}

static int start_refresh(struct refresher *it, struct bloom_skip *skip,
                         const struct bloom_skip_state *state) {
  *it = (struct refresher){skip, *state, .builder.skip = skip};
  it->builder.gram_size = state->has_long_grams ? BLOOM_LONG_GRAM : BLOOM_SHORT_GRAM;
  return bloom_skip_state_verify(skip, state);
}

/* The stores clear has_written where their own rows are as before, which ours need not be. */
static int end_refresh(struct refresher *it, int rc) {
  it->state.has_long_grams = it->builder.gram_size == BLOOM_LONG_GRAM;
  bloom_builder_free(&it->builder);
  if (rc == SQLITE_OK && it->has_changed)
    rc = bloom_skip_state_write(it->skip, &it->state);
  bloom_skip_shadow(it->skip)->has_written |= it->has_changed;
  return rc;
}

int bloom_refresh_all(struct bloom_skip *skip, const struct bloom_skip_state *state) {
  struct refresher it;
  int64_t tail_rows = 0;
  int rc = start_refresh(&it, skip, state);
  if (rc == SQLITE_OK)
    rc = bloom_scans_allowed(skip);
  if (rc == SQLITE_OK)
    rc = drop_overtaken_zones(&it, UNLIMITED);
  while (rc == SQLITE_OK && it.state.waiting > 0)
    rc = take_in_waiting_row(&it, 0);
  if (rc == SQLITE_OK)
    rc = drop_expired_zones(&it, UNLIMITED);
  if (rc == SQLITE_OK)
    rc = sweep_zones(&it, UNLIMITED, ROWS_SWEPT_BY_REFRESH);
  if (rc == SQLITE_OK)
    rc = bloom_count_rows(skip, (struct bloom_range){it.state.tail_start, HIGHEST_ZONED_ID}, 1,
                          &tail_rows);
  if (rc == SQLITE_OK && tail_rows > 0)
    rc = make_tail_zones(&it, UNLIMITED);
  it.has_changed |= rc == SQLITE_OK; /* the state has the names, and how far the sweep got */
  return end_refresh(&it, rc);
}

/* Sets the refresh budget to what the tail lacks of a full zone. */
static int measure_tail(struct refresher *it) {
  struct bloom_skip *skip = it->skip;
  struct bloom_refresh_budget *refresh_budget = &skip->refresh_budget;
  struct bloom_range tail = {it->state.tail_start, HIGHEST_ZONED_ID};
  int64_t rows;
  int rc = bloom_count_rows(skip, tail, skip->definition.zone_rows, &rows);
  refresh_budget->rows_left = skip->definition.zone_rows - rows;
  /* An UPDATE in the tail counts as a row too, and must not lead to a look each time. */
  if (refresh_budget->rows_left > 0 &&
      refresh_budget->rows_left < skip->definition.zone_rows / LOOKS_FOR_A_ZONE)
    refresh_budget->rows_left = skip->definition.zone_rows / LOOKS_FOR_A_ZONE;
  refresh_budget->bytes_left = BLOOM_ZONE_TEXT;
  if (rc != SQLITE_OK || refresh_budget->rows_left == 0 || rows == 0 ||
      !bloom_has_substrings(&skip->definition))
    return rc;
  sqlite3_stmt *scan;
  rc = bloom_listed_scan(skip, tail, &scan);
  while (rc == SQLITE_OK && refresh_budget->bytes_left > 0 &&
         (rc = bloom_statement_step(bloom_skip_shadow(skip), scan)) == SQLITE_ROW) {
    refresh_budget->bytes_left -= sqlite3_column_bytes(scan, skip->definition.listed_count);
    rc = SQLITE_OK;
  }
  bloom_statement_give_back(&skip->statements, scan);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

/* Sweeping goes along with growing, and is the faster of the two. */
static int keep_tail_short(struct refresher *it) {
  int made = 0;
  int rc = measure_tail(it);
  while (rc == SQLITE_OK && bloom_refresh_budget_is_due(&it->skip->refresh_budget) &&
         made++ < ZONES_MADE_BY_WRITE) {
    rc = make_tail_zones(it, 1);
    if (rc == SQLITE_OK)
      rc = measure_tail(it);
  }
  if (rc == SQLITE_OK && made > 0)
    rc = drop_expired_zones(it, ZONES_DROPPED_BY_WRITE);
  return rc == SQLITE_OK && made > 0 ? sweep_zones(it, ZONES_SWEPT_BY_WRITE, UNLIMITED) : rc;
}

static int64_t max_waiting(const struct bloom_skip *skip) {
  int64_t limit = skip->definition.zone_rows / ROWS_FOR_EACH_WAITING;
  return limit < MIN_WAITING ? MIN_WAITING : limit > MAX_WAITING ? MAX_WAITING : limit;
}

/* A waiting row is picked as if at random, which favours the zones that have the most. */
static int keep_waiting_few(struct refresher *it) {
  int rc = SQLITE_OK;
  for (int i = 0; i < ZONES_MADE_BY_WRITE && rc == SQLITE_OK; i++) {
    if (it->state.waiting <= max_waiting(it->skip))
      break;
    uint64_t pick = it->state.stamps[BLOOM_KEY_STORE] ^ it->state.stamps[BLOOM_TEXT_STORE];
    rc = take_in_waiting_row(it, (int64_t)(pick % MAX_WAITING % (uint64_t)it->state.waiting));
  }
  return rc;
}

int bloom_refresh_some(struct bloom_skip *skip, const struct bloom_skip_state *state) {
  struct refresher it;
  if (skip->refresh_budget.tail_start != state->tail_start)
    skip->refresh_budget.rows_left = 0;
  skip->refresh_budget.tail_start = state->tail_start;
  skip->refresh_budget.has_heavy_row &= skip->refresh_budget.heavy_id < state->tail_start;
  bool has_work = skip->refresh_budget.has_heavy_row ||
                  bloom_refresh_budget_is_due(&skip->refresh_budget) ||
                  state->waiting > max_waiting(skip) || state->tail_start != state->zones_end;
  int rc = has_work ? bloom_scans_allowed(skip) : SQLITE_OK;
  if (!has_work || rc != SQLITE_OK)
    return rc == SQLITE_AUTH ? SQLITE_OK : rc; /* this writer leaves the work to the next one */
  rc = start_refresh(&it, skip, state);
  if (rc == SQLITE_OK)
    rc = drop_overtaken_zones(&it, ZONES_DROPPED_BY_WRITE);
  if (rc != SQLITE_OK || it.state.tail_start != it.state.zones_end) {
    skip->refresh_budget.rows_left = 0;
    return end_refresh(&it, rc);
  }
  if (skip->refresh_budget.has_heavy_row)
    rc = take_in_row(&it, skip->refresh_budget.heavy_id);
  if (rc == SQLITE_OK)
    rc = keep_waiting_few(&it);
  if (rc == SQLITE_OK && (bloom_refresh_budget_is_due(&skip->refresh_budget) ||
                          it.state.tail_start != state->tail_start))
    rc = keep_tail_short(&it);
  /* The triggers do not call for the next ids, so the count of calls would fall behind. */
  if (it.state.tail_start != state->tail_start)
    skip->refresh_budget.rows_left = 0;
  skip->refresh_budget.tail_start = it.state.tail_start;
  return end_refresh(&it, rc);
}

void bloom_refresh_budget_allow_for_others(struct bloom_skip *skip) {
  struct bloom_refresh_budget *refresh_budget = &skip->refresh_budget;
  if (refresh_budget->rows_left > skip->definition.zone_rows / LOOKS_FOR_A_ZONE)
    refresh_budget->rows_left = skip->definition.zone_rows / LOOKS_FOR_A_ZONE;
  if (refresh_budget->bytes_left > BLOOM_ZONE_TEXT / LOOKS_FOR_A_ZONE)
    refresh_budget->bytes_left = BLOOM_ZONE_TEXT / LOOKS_FOR_A_ZONE;
}
