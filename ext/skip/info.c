/* A skip table's part of bloom_table_info. */
#include "../host/json.h"
#include "schema/scans.h"
#include "schema/status.h"

static void append_definition(const struct bloom_skip *skip, sqlite3_str *json) {
  const struct bloom_definition *it = &skip->definition;
  sqlite3_str_appendf(json, ",\"format\":%d,\"table\":", BLOOM_SKIP_VERSION);
  bloom_json_string(json, bloom_skip_base_name(skip));
  sqlite3_str_appendall(json, ",\"columns\":[");
  for (int i = 0; i < it->key_count; i++) {
    sqlite3_str_appendall(json, i > 0 ? "," : "");
    bloom_json_string(json, bloom_skip_listed_name(skip, i));
  }
  sqlite3_str_appendall(json, "],\"substrings\":");
  bloom_json_string(json,
                    bloom_has_substrings(it) ? bloom_skip_listed_name(skip, it->key_count) : NULL);
  sqlite3_str_appendf(json, ",\"rows\":%lld,\"fp\":", (sqlite3_int64)it->zone_rows);
  bloom_json_real(json, it->fp);
  sqlite3_str_appendf(json, ",\"refresh\":\"%s\"", it->is_manual ? "manual" : "auto");
}

static int append_sizes(struct bloom_skip *skip, const struct bloom_skip_state *state,
                        sqlite3_str *json) {
  int64_t zones;
  int64_t tail_rows = 0;
  int64_t bytes = 0;
  int rc = bloom_zones_count(skip, BLOOM_ALL_ROWIDS, &zones);
  bool has_table = !skip->schema_status.unfit.text[0];
  if (rc == SQLITE_OK && has_table)
    rc = bloom_scans_allowed(skip);
  if (rc == SQLITE_OK && has_table)
    rc = bloom_count_rows(skip, (struct bloom_range){state->tail_start, INT64_MAX}, INT64_MAX,
                          &tail_rows);
  for (int i = 0; i < BLOOM_SKIP_STORES && rc == SQLITE_OK; i++) {
    struct bloom_stripes_size size = {0};
    if (skip->stores[i])
      rc = bloom_stripes_measure(skip->stores[i], &size);
    bytes += size.bytes;
  }
  sqlite3_str_appendf(json,
                      ",\"zones\":%lld,\"tail_rows\":%lld,\"waiting_rows\":%lld,\"bytes\":%lld",
                      (sqlite3_int64)zones, (sqlite3_int64)tail_rows, (sqlite3_int64)state->waiting,
                      (sqlite3_int64)bytes);
  return rc;
}

static int append_last_search(struct bloom_skip *skip, sqlite3_str *json) {
  const struct bloom_last_search *search = &skip->last_search;
  int64_t zones = search->zones_read;
  bool has_scanned = search->how == BLOOM_SCANNED && search->ids.first <= search->ids.last;
  int rc = has_scanned ? bloom_zones_count(skip, search->ids, &zones) : SQLITE_OK;
  if (search->how == BLOOM_NO_SEARCH)
    sqlite3_str_appendall(json, ",\"zones_read\":null");
  else
    sqlite3_str_appendf(json, ",\"zones_read\":%lld", (sqlite3_int64)zones);
  return rc;
}

int bloom_skip_describe(struct bloom_table *table, sqlite3_str *json) {
  struct bloom_skip *skip = bloom_skip_of(&table->base);
  struct bloom_skip_state state;
  const char *problem;
  int rc = bloom_schema_status_state(skip, &state, &problem);
  if (rc != SQLITE_OK)
    return rc;
  append_definition(skip, json);
  sqlite3_str_appendf(json, ",\"intact\":%s,\"problem\":", bloom_json_boolean(!problem));
  bloom_json_string(json, problem);
  rc = append_sizes(skip, &state, json);
  return rc == SQLITE_OK ? append_last_search(skip, json) : rc;
}
