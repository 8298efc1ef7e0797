/* The bloom_index module: opening, closing, checking and describing a table, and its list of
 * methods. */
#include "module.h"

#include "../vtab/returning.h"

#define AS_SQL(name, definition) definition

static const struct bloom_options *index_options(void) {
  static const struct bloom_options options = {
      .usage = "takes no arguments (its columns are rowid and filter)"};
  return &options;
}

static int open_index(struct bloom_table *table, bool create) {
  struct bloom_index *index = bloom_index_of(&table->base);
  index->stripes = bloom_stripes_open(&table->shadow, "");
  if (!index->stripes)
    return SQLITE_NOMEM;
  int rc = bloom_table_declare(table, "CREATE TABLE x(" BLOOM_INDEX_COLUMNS(AS_SQL) ")");
  return rc == SQLITE_OK && create ? bloom_stripes_create(index->stripes) : rc;
}

static void close_index(struct bloom_table *table) {
  bloom_stripes_close(bloom_index_of(&table->base)->stripes);
}

static int verify_index(struct bloom_table *table) {
  return bloom_stripes_check_integrity(bloom_index_of(&table->base)->stripes);
}

static int describe_index(struct bloom_table *table, sqlite3_str *json) {
  struct bloom_stripes_size size;
  int rc = bloom_stripes_measure(bloom_index_of(&table->base)->stripes, &size);
  sqlite3_str_appendf(json, ",\"format\":%d,\"filters\":%lld,\"groups\":%lld,\"bytes\":%lld",
                      BLOOM_STRIPES_FORMAT, size.filters, size.groups, size.bytes);
  return rc;
}

static int is_index_suffix(const char *suffix) {
  return bloom_stripes_is_suffix("", suffix);
}

static const struct bloom_table_kind index_kind = {
    .name = "bloom_index",
    .size = sizeof(struct bloom_index),
    .options = index_options,
    .open = open_index,
    .close = close_index,
    .check_integrity = verify_index,
    .describe = describe_index,
    .module =
        {
            BLOOM_SHARED_METHODS,
            .methods.xBestIndex = bloom_index_plan,
            .methods.xFindFunction = bloom_index_overload,
            .methods.xOpen = bloom_index_open_cursor,
            .methods.xClose = bloom_index_close_cursor,
            .methods.xFilter = bloom_index_start,
            .methods.xNext = bloom_index_next,
            .methods.xEof = bloom_index_at_end,
            .methods.xColumn = bloom_index_column,
            .methods.xRowid = bloom_index_rowid,
            .methods.xUpdate = bloom_index_update,
            .methods.xSync = bloom_index_sync,
            .methods.xRollback = bloom_index_rollback,
            .methods.xSavepoint = bloom_table_note_statement,
            .methods.xShadowName = is_index_suffix,
        },
};

int bloom_register_index(sqlite3 *db) {
  return bloom_table_register(db, &index_kind);
}
