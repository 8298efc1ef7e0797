/* Registers bloom_set, and opens and describes a set. */
#include "module.h"

#include "../host/json.h"
#include "../vtab/returning.h"
#include "methods.h"

static int open_set(struct bloom_table *base, bool create) {
  struct bloom_set_table *table = bloom_set_table_of(base);
  bloom_set_open(&table->set, &base->shadow, table->collation);
  int rc = bloom_table_declare(base, BLOOM_SET_DECLARATION);
  if (rc != SQLITE_OK || !create)
    return rc;
  struct bloom_set_settings settings = bloom_set_new_settings(table);
  rc = bloom_tables_create(&table->set.tables);
  return rc == SQLITE_OK ? bloom_set_start(&table->set, &settings) : rc;
}

static void close_set(struct bloom_table *base) {
  bloom_tables_close(&bloom_set_table_of(base)->set.tables);
}

static int verify_set(struct bloom_table *base) {
  return bloom_set_check_integrity(&bloom_set_table_of(base)->set, true);
}

static void describe_window(const struct bloom_set_state *state, sqlite3_str *json) {
  sqlite3_str_appendf(json, ",\"keep\":%u,\"generations\":", state->settings.keep);
  for (unsigned age = 0; age < state->settings.keep; age++)
    sqlite3_str_appendf(json, "%s%llu", age == 0 ? "[" : ",", (sqlite3_uint64)state->keys[age]);
  sqlite3_str_appendall(json, "]");
}

/* The seed is left out on purpose. */
static int describe_set(struct bloom_table *base, sqlite3_str *json) {
  struct bloom_set_table *table = bloom_set_table_of(base);
  struct bloom_set_state state = {0};
  struct bloom_layers layers = {0};
  int rc = bloom_set_read_layers(&table->set, &state, &layers);
  if (rc != SQLITE_OK)
    return rc;
  const struct bloom_set_settings *settings = &state.settings;
  uint64_t keys = 0;
  for (unsigned age = 0; age < bloom_set_generations(settings); age++)
    keys += state.keys[age];
  uint64_t passed = settings->keep > 0 ? state.sums.passed : bloom_layers_passed(&layers);
  sqlite3_str_appendf(json,
                      ",\"format\":%u,\"collation\":\"%s\",\"n\":%llu,\"fp\":", settings->version,
                      bloom_collation_name(table->collation), (sqlite3_uint64)settings->n);
  bloom_json_real(json, bloom_rate_to_real(settings->fp));
  sqlite3_str_appendf(json, ",\"keys\":%llu,\"layers\":%u,\"bytes\":%llu,\"current_fp\":",
                      (sqlite3_uint64)keys, layers.count, (sqlite3_uint64)state.sums.bytes);
  bloom_json_real(json, (double)passed * 0x1p-64);
  if (settings->keep > 0)
    describe_window(&state, json);
  return SQLITE_OK;
}

static int is_set_shadow_name(const char *suffix) {
  return bloom_schema_has(bloom_set_schema(), "", suffix);
}

int bloom_register_set(sqlite3 *db) {
  static const struct bloom_table_kind kind = {
      .name = "bloom_set",
      .size = sizeof(struct bloom_set_table),
      .options = bloom_set_options,
      .open = open_set,
      .close = close_set,
      .check_integrity = verify_set,
      .describe = describe_set,
      .module = {BLOOM_SHARED_METHODS, .methods.xBestIndex = bloom_set_best_index,
                 .methods.xOpen = bloom_set_open_cursor, .methods.xClose = bloom_set_close_cursor,
                 .methods.xFilter = bloom_set_filter, .methods.xNext = bloom_set_next,
                 .methods.xEof = bloom_set_eof, .methods.xColumn = bloom_set_column,
                 .methods.xRowid = bloom_set_rowid, .methods.xUpdate = bloom_set_update,
                 .methods.xSavepoint = bloom_table_note_statement,
                 .methods.xShadowName = is_set_shadow_name}};
  return bloom_table_register(db, &kind);
}
