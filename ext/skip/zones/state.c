/* A skip table's state, and its boundary, which is the part of the state that the triggers read.
 * The boundary has the state's checksum, so a change to either without the other is noticed.
 * FORMAT.md defines the bytes. */
#include "../schema/names.h"
#include "queries.h"

enum skip_state_word {
  SKIP_TAIL_START,
  SKIP_SWEEP_FROM,
  SKIP_REWRITE_FROM,
  SKIP_REWRITE_END,
  SKIP_ZONES,
  SKIP_ROWS,
  SKIP_TEXT_BYTES,
  SKIP_TOKEN,
  SKIP_FINGERPRINT,
  SKIP_ENCODING,
  SKIP_SUMMARIES, /* two words for each, with room for at least two, and then the checksum */
  MAX_STATE_WORDS = SKIP_SUMMARIES + 2 * BLOOM_MAX_SUMMARIES + 1
};
#define SKIP_WORD_SIZE sizeof(uint64_t)

static size_t checksum_word(const struct bloom_zones *zones) {
  return SKIP_SUMMARIES + 2 * (size_t)(zones->summaries.count > 2 ? zones->summaries.count : 2);
}

/* No sum over the zones comes near this, and arithmetic on anything below it cannot overflow. */
#define MAX_STATE_SUM (UINT64_C(1) << 56)

struct state_reading {
  struct bloom_shadow *shadow;
  struct bloom_skip_state *state;
  size_t checksum_at;
  bool is_valid;
  uint64_t checksum;
  int boundaries;
  int64_t rowid, start, stamp, fault; /* the boundary's */
};

static int take_skip_state(void *data, const struct bloom_record *record) {
  struct state_reading *reading = data;
  struct bloom_skip_state *state = reading->state;
  int64_t format = record->integers[0];
  if (format > BLOOM_SKIP_FORMAT)
    return bloom_shadow_fail(reading->shadow, SQLITE_ERROR,
                             "%!.40s is from a newer bloom: this one reads skip format %d, "
                             "got format %lld",
                             reading->shadow->name, BLOOM_SKIP_FORMAT, (sqlite3_int64)format);
  state->format = format == 1 ? 1 : BLOOM_SKIP_FORMAT;
  if (format < 2 || record->size != (reading->checksum_at + 1) * SKIP_WORD_SIZE)
    return SQLITE_DONE;
  uint64_t words[MAX_STATE_WORDS] = {0};
  for (size_t i = 0; i <= reading->checksum_at; i++)
    words[i] = bloom_load64(record->blob + i * SKIP_WORD_SIZE);
  reading->checksum = XXH3_64bits(record->blob, reading->checksum_at * SKIP_WORD_SIZE);
  reading->is_valid =
      words[reading->checksum_at] == reading->checksum &&
      (words[SKIP_ZONES] | words[SKIP_ROWS] | words[SKIP_TEXT_BYTES]) < MAX_STATE_SUM &&
      (int64_t)words[SKIP_REWRITE_FROM] <= (int64_t)words[SKIP_REWRITE_END] &&
      (int64_t)words[SKIP_REWRITE_END] <= (int64_t)words[SKIP_TAIL_START];
  if (!reading->is_valid)
    return SQLITE_DONE;
  state->tail_start = (int64_t)words[SKIP_TAIL_START];
  state->sweep_from = (int64_t)words[SKIP_SWEEP_FROM];
  state->rewrite_from = (int64_t)words[SKIP_REWRITE_FROM];
  state->rewrite_end = (int64_t)words[SKIP_REWRITE_END];
  state->zones = (int64_t)words[SKIP_ZONES];
  state->rows = (int64_t)words[SKIP_ROWS];
  state->text_bytes = (int64_t)words[SKIP_TEXT_BYTES];
  state->token = (int64_t)words[SKIP_TOKEN];
  state->fingerprint = words[SKIP_FINGERPRINT];
  state->encoding = (uint8_t)words[SKIP_ENCODING];
  for (int i = 0; i < BLOOM_MAX_SUMMARIES; i++)
    state->summaries[i] = (struct bloom_summary_state){words[SKIP_SUMMARIES + 2 * i],
                                                       words[SKIP_SUMMARIES + 2 * i + 1]};
  return SQLITE_DONE;
}

static int take_boundary(void *data, const struct bloom_record *record) {
  struct state_reading *reading = data;
  reading->rowid = record->integers[0];
  reading->start = record->integers[1];
  reading->stamp = record->integers[2];
  reading->fault = record->integers[3];
  reading->state->has_waiting = record->integers[4] != 0;
  return ++reading->boundaries == 1 ? SQLITE_OK : SQLITE_DONE;
}

static const char *find_damage(const struct state_reading *reading) {
  if (!reading->is_valid)
    return "its state is missing or has changed";
  if (reading->boundaries == 1 && reading->fault == BLOOM_MISSED_WRITES)
    return NULL;
  if (reading->boundaries == 1 && reading->fault == BLOOM_MET_DAMAGE)
    return "a write found its tables damaged";
  if (reading->boundaries != 1 || reading->fault != BLOOM_NO_FAULT ||
      reading->start != reading->state->tail_start || (uint64_t)reading->stamp != reading->checksum)
    return "something emptied or changed its own tables";
  return NULL;
}

static const char *find_other_problem(const struct bloom_schema_status *status,
                                      const struct state_reading *reading) {
  if (status->problem.text[0])
    return status->problem.text;
  if (reading->fault == BLOOM_MISSED_WRITES)
    return "its table was written while it could not see every write";
  if (status->base.id == BLOOM_ID_COLUMN && reading->rowid != BLOOM_BOUNDARY_ROWID)
    return "the database was copied in a way that changes rowids";
  if (reading->state->encoding != status->encoding)
    return "its filters were built in a database of another encoding";
  if (reading->state->fingerprint != status->fingerprint)
    return "a listed column has a new type or default";
  return NULL;
}

int bloom_state_read(struct bloom_zones *zones, struct bloom_skip_state *state) {
  struct state_reading reading = {zones->tracker->shadow, state,
                                  .checksum_at = checksum_word(zones)};
  *state = (struct bloom_skip_state){.tail_start = INT64_MIN, .format = BLOOM_SKIP_FORMAT};
  int rc = bloom_tracker_update(zones->tracker);
  if (rc != SQLITE_OK)
    return rc;
  rc = bloom_tables_read(&zones->shadow_tables, BLOOM_STATE_READ, NULL, take_skip_state, &reading);
  if (rc == SQLITE_OK && reading.is_valid)
    rc = bloom_tables_read(&zones->trigger_tables, BLOOM_BOUNDARY_READ, NULL, take_boundary,
                           &reading);
  if (rc != SQLITE_OK && rc != SQLITE_CORRUPT_VTAB)
    return rc;
  if (rc == SQLITE_CORRUPT_VTAB)
    reading.boundaries = 0;
  state->problem = state->format == 1 ? "it is still in format 1" : find_damage(&reading);
  if (bloom_status_of(zones->tracker)->has_format2_triggers)
    state->format = 2;
  state->is_damaged = state->problem && state->format != 1;
  if (!state->problem)
    state->problem = find_other_problem(bloom_status_of(zones->tracker), &reading);
  return SQLITE_OK;
}

int bloom_summary_load(const struct bloom_skip_state *state, struct bloom_summary *summary) {
  return summary->store->load(summary, state->summaries[summary->number]);
}

int bloom_summaries_load(struct bloom_zones *zones, const struct bloom_skip_state *state) {
  int rc = SQLITE_OK;
  for (int i = 0; i < zones->summaries.count && rc == SQLITE_OK; i++)
    rc = bloom_summary_load(state, zones->summaries.list[i]);
  return rc;
}

/* An UPDATE silently leaves out a column that an authorizer ignores. */
static int confirm_boundary(struct bloom_zones *zones, struct bloom_skip_state *state,
                            uint64_t checksum) {
  struct state_reading reading = {.state = state, .is_valid = true, .checksum = checksum};
  int rc =
      bloom_tables_read(&zones->trigger_tables, BLOOM_BOUNDARY_READ, NULL, take_boundary, &reading);
  if (rc != SQLITE_OK || !find_damage(&reading))
    return rc;
  zones->trigger_tables.was_hidden = true;
  return bloom_shadow_fail(zones->tracker->shadow, SQLITE_AUTH,
                           "an authorizer or a trigger ignored a write to its boundary");
}

int bloom_state_write(struct bloom_zones *zones, struct bloom_skip_state *state, bool is_bounded) {
  uint64_t words[MAX_STATE_WORDS] = {
      [SKIP_TAIL_START] = (uint64_t)state->tail_start,
      [SKIP_SWEEP_FROM] = (uint64_t)state->sweep_from,
      [SKIP_REWRITE_FROM] = (uint64_t)state->rewrite_from,
      [SKIP_REWRITE_END] = (uint64_t)state->rewrite_end,
      [SKIP_ZONES] = (uint64_t)state->zones,
      [SKIP_ROWS] = (uint64_t)state->rows,
      [SKIP_TEXT_BYTES] = (uint64_t)state->text_bytes,
      [SKIP_TOKEN] = (uint64_t)state->token,
      [SKIP_FINGERPRINT] = state->fingerprint,
      [SKIP_ENCODING] = state->encoding,
  };
  if (state->zones < 0 || state->rows < 0 || state->text_bytes < 0)
    return bloom_shadow_damaged(zones->tracker->shadow, "its zones are not those of its state");
  for (int i = 0; i < zones->summaries.count; i++) {
    int rc = zones->summaries.list[i]->store->save(zones->summaries.list[i], is_bounded,
                                                   &state->summaries[i]);
    if (rc != SQLITE_OK)
      return rc;
    words[SKIP_SUMMARIES + 2 * i] = state->summaries[i].stamp;
    words[SKIP_SUMMARIES + 2 * i + 1] = state->summaries[i].detail;
  }
  uint8_t bytes[sizeof words];
  size_t count = checksum_word(zones);
  for (size_t i = 0; i < count; i++)
    bloom_store64(bytes + i * SKIP_WORD_SIZE, words[i]);
  uint64_t checksum = XXH3_64bits(bytes, count * SKIP_WORD_SIZE);
  bloom_store64(bytes + count * SKIP_WORD_SIZE, checksum);
  struct bloom_parameters row = {1, {BLOOM_SKIP_FORMAT}, bytes, (count + 1) * SKIP_WORD_SIZE};
  struct bloom_parameters boundary = {2, {state->tail_start, (int64_t)checksum}, NULL, 0};
  int rc = bloom_tables_write(&zones->shadow_tables, BLOOM_STATE_WRITE, &row);
  if (rc == SQLITE_OK)
    rc = bloom_tables_write(&zones->trigger_tables, BLOOM_BOUNDARY_WRITE, &boundary);
  return rc == SQLITE_OK ? confirm_boundary(zones, state, checksum) : rc;
}

int bloom_state_record_fault(struct bloom_zones *zones, enum bloom_boundary_fault fault) {
  struct bloom_parameters boundary = {2, {INT64_MIN, fault}, NULL, 0};
  return bloom_tables_write(&zones->trigger_tables, BLOOM_BOUNDARY_FAULT, &boundary);
}

int bloom_zones_note_result(struct bloom_zones *zones, int rc) {
  struct bloom_shadow *shadow = zones->tracker->shadow;
  if (rc != SQLITE_CORRUPT_VTAB)
    return rc;
  zones->has_met_damage = true;
  return bloom_shadow_fail(shadow, rc, "%s; its 'rebuild' command repairs that", shadow->why.text);
}
