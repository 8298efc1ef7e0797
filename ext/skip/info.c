/* A skip table's part of bloom_table_info. */
#include "../host/json.h"
#include "schema/scans.h"
#include "skip.h"

static void append_definition(const struct bloom_tracker *tracker, sqlite3_str *json) {
  const struct bloom_definition *definition = &tracker->definition;
  sqlite3_str_appendall(json, ",\"table\":");
  bloom_json_string(json, bloom_base_name(tracker));
  bloom_describe_listed_columns(tracker, json);
  sqlite3_str_appendf(json, ",\"rows\":%lld,\"fp\":", (sqlite3_int64)definition->zone_rows);
  bloom_json_real(json, definition->fp);
  sqlite3_str_appendf(json, ",\"refresh\":\"%s\"", definition->is_manual ? "manual" : "auto");
}

static int measure_summaries(struct bloom_zones *zones, const struct bloom_skip_state *state,
                             int64_t *bytes) {
  int rc = bloom_summaries_load(zones, state);
  for (int i = 0; i < zones->summaries.count && rc == SQLITE_OK; i++) {
    int64_t size = 0;
    rc = zones->summaries.list[i]->store->measure(zones->summaries.list[i], &size);
    *bytes += size;
  }
  return rc;
}

/* Without a valid state a table has no zones, and every row is in its tail. */
static int append_sizes(struct bloom_skip *skip, const struct bloom_skip_state *state,
                        sqlite3_str *json) {
  int64_t tail_rows = 0;
  int64_t waiting_rows = 0;
  int64_t bytes = 0;
  bool has_zones = state->zones > 0 && !state->is_damaged;
  int64_t tail_start = state->is_damaged ? INT64_MIN : state->tail_start;
  int rc = has_zones ? measure_summaries(&skip->zones, state, &bytes) : SQLITE_OK;
  if (rc == SQLITE_OK && state->has_waiting && tail_start > INT64_MIN)
    rc = bloom_waiting_count(&skip->zones, (struct bloom_range){INT64_MIN, tail_start - 1},
                             INT64_MAX, &waiting_rows);
  if (rc == SQLITE_OK && !bloom_status_of(&skip->tracker)->why_unusable.text[0] &&
      (rc = bloom_scans_allowed(&skip->tracker)) == SQLITE_OK)
    rc = bloom_count_rows(&skip->tracker, (struct bloom_range){tail_start, INT64_MAX}, INT64_MAX,
                          &tail_rows);
  sqlite3_str_appendf(json,
                      ",\"zones\":%lld,\"tail_rows\":%lld,\"waiting_rows\":%lld,\"bytes\":%lld",
                      (sqlite3_int64)(has_zones ? state->zones : 0), (sqlite3_int64)tail_rows,
                      (sqlite3_int64)waiting_rows, (sqlite3_int64)bytes);
  return rc;
}

static int append_last_search(struct bloom_skip *skip, const struct bloom_skip_state *state,
                              sqlite3_str *json) {
  static const char *const methods[] = {[BLOOM_BY_SCAN] = "scan",
                                        [BLOOM_BY_FILTERS] = "filters",
                                        [BLOOM_BY_BASE_INDEX] = "index",
                                        [BLOOM_BY_HASH_JOIN] = "join index"};
  struct bloom_last_search *last = &skip->queries.last_search;
  int rc = state->zones > 0 && !state->is_damaged ? bloom_count_zones_read(last, &skip->zones)
                                                  : SQLITE_OK;
  sqlite3_str_appendf(
      json, last->method == BLOOM_NO_SEARCH ? ",\"zones_read\":null" : ",\"zones_read\":%lld",
      (sqlite3_int64)last->zones_counted);
  sqlite3_str_appendall(json, ",\"last_search\":");
  bloom_json_string(json, methods[last->method]);
  return rc;
}

int bloom_skip_describe(struct bloom_table *table, sqlite3_str *json) {
  struct bloom_skip *skip = bloom_skip_of(table);
  struct bloom_skip_state state;
  int rc = bloom_state_read(&skip->zones, &state);
  if (rc != SQLITE_OK)
    return rc;
  sqlite3_str_appendf(json, ",\"format\":%d", state.format);
  append_definition(&skip->tracker, json);
  sqlite3_str_appendf(json, ",\"intact\":%s,\"problem\":", bloom_json_boolean(!state.problem));
  bloom_json_string(json, state.problem);
  rc = append_sizes(skip, &state, json);
  if (rc == SQLITE_OK)
    rc = append_last_search(skip, &state, json);
  return bloom_zones_note_result(&skip->zones, rc);
}
