#include "module.h"

#include "../host/json.h"
#include "methods.h"

static int open_set(struct bloom_table *base, bool create) {
  struct bloom_set_table *table = bloom_set_table_of(base);
  bloom_tables_open(&table->set.tables, &base->shadow, bloom_set_schema(), "");
  int rc = bloom_table_declare(base, BLOOM_SET_DECLARATION);
  if (rc != SQLITE_OK || !create)
    return rc;
  rc = bloom_tables_create(&table->set.tables);
  return rc == SQLITE_OK ? bloom_set_start(&table->set, table->fp, table->n) : rc;
}

static void close_set(struct bloom_table *base) {
  bloom_tables_close(&bloom_set_table_of(base)->set.tables);
}

static int verify_set(struct bloom_table *base) {
  return bloom_set_check_integrity(&bloom_set_table_of(base)->set);
}

static int describe_set(struct bloom_table *base, sqlite3_str *json) {
  struct bloom_set_table *table = bloom_set_table_of(base);
  struct bloom_set_state state = {0};
  struct bloom_layers layers = {0};
  int rc = bloom_set_read_layers(&table->set, &state, &layers);
  if (rc != SQLITE_OK)
    return rc;
  sqlite3_str_appendf(json,
                      ",\"format\":%d,\"collation\":\"%s\",\"n\":%llu,\"fp\":", BLOOM_SET_FORMAT,
                      bloom_collation_name(table->set.collation), (sqlite3_uint64)state.n);
  bloom_json_real(json, bloom_rate_to_real(state.fp));
  sqlite3_str_appendf(json, ",\"keys\":%llu,\"layers\":%u,\"bytes\":%llu,\"current_fp\":",
                      (sqlite3_uint64)state.keys, layers.count, (sqlite3_uint64)state.bytes);
  bloom_json_real(json, bloom_layers_rate(&layers));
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
                 .methods.xShadowName = is_set_shadow_name}};
  return bloom_table_register(db, &kind);
}
