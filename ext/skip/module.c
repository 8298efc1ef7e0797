/* The life of a bloom_skip table: create, connect, rename and drop. */
#include "module.h"

#include "query/estimates.h"
#include "schema/format1.h"
#include "schema/tracking_index.h"
#include "skip.h"

static int open_skip(struct bloom_table *table, bool create) {
  struct bloom_skip *skip = bloom_skip_of(table);
  struct bloom_source *source = &skip->source;
  bloom_source_open(source, &table->shadow);
  source->is_being_created = create;
  table->shadow.may_lack_tables = source->definition.is_incomplete =
      table->option_error.text[0] != '\0';
  static const char *const texts[] = {"bloom_text1", "bloom_text2", "bloom_text3", "bloom_text4"};
  memcpy(source->definition.parameters, texts, sizeof texts);
  source->definition.parameter_count = BLOOM_COUNT(texts);
  int rc = bloom_definition_check(&source->definition, &table->shadow);
  if (rc == SQLITE_OK)
    rc = bloom_zones_open(&skip->zones, source);
  if (rc == SQLITE_OK)
    rc = bloom_source_update(source);
  if (rc == SQLITE_SCHEMA && !create)
    return bloom_declare_for_old_schema(&skip->declaration, table, source);
  if (rc == SQLITE_OK && create && source->status.unfit.text[0])
    rc = bloom_shadow_fail(&table->shadow, SQLITE_ERROR, "%s", source->status.unfit.text);
  if (rc == SQLITE_OK)
    rc = bloom_declare_columns(&skip->declaration, table, source);
  if (rc == SQLITE_OK && create && (rc = bloom_zones_claim_names(&skip->zones)) == SQLITE_OK)
    rc = bloom_skip_build(skip);
  source->is_being_created = false;
  return rc == SQLITE_OK && !create ? bloom_estimate_table(skip) : rc;
}

static void close_skip(struct bloom_table *table) {
  struct bloom_skip *skip = bloom_skip_of(table);
  bloom_zones_close(&skip->zones);
  bloom_source_close(&skip->source);
  sqlite3_free(skip->last_search.ranges);
}

static int drop_skip(struct bloom_table *table) {
  struct bloom_source *source = &bloom_skip_of(table)->source;
  int rc = bloom_source_update(source);
  if (rc == SQLITE_OK)
    rc = bloom_triggers_drop(source);
  if (rc == SQLITE_OK)
    rc = bloom_format1_move_witnesses(source->shadow, NULL);
  return rc == SQLITE_OK ? bloom_tracking_index_drop(source) : rc;
}

/* The triggers name the skip table and its tables, so they are made again. Not if the table was
 * scanning because of them: new triggers would hide that writes were missed. */
static int rename_skip(struct bloom_table *table, const char *name) {
  struct bloom_source *source = &bloom_skip_of(table)->source;
  int rc = bloom_source_update(source);
  bool keeps_triggers = source->status.problem.text[0] == '\0';
  if (rc == SQLITE_OK)
    rc = bloom_triggers_claim_names(source->shadow, name);
  if (rc == SQLITE_OK)
    rc = bloom_triggers_drop(source);
  if (rc == SQLITE_OK)
    rc = bloom_format1_move_witnesses(source->shadow, name);
  if (rc == SQLITE_OK)
    rc = bloom_shadow_rename(source->shadow, name);
  return rc == SQLITE_OK && keeps_triggers ? bloom_triggers_create(source, name) : rc;
}

static int check_skip_integrity(struct bloom_table *table) {
  return bloom_zones_check_integrity(&bloom_skip_of(table)->zones);
}

static int is_skip_shadow(const char *suffix) {
  return bloom_zones_is_shadow(suffix);
}

static const struct bloom_table_kind skip_kind = {
    .name = "bloom_skip",
    .size = sizeof(struct bloom_skip),
    .options = bloom_skip_options,
    .open = open_skip,
    .close = close_skip,
    .drop = drop_skip,
    .rename = rename_skip,
    .check_integrity = check_skip_integrity,
    .describe = bloom_skip_describe,
    .module =
        {
            BLOOM_SHARED_METHODS,
            .methods.xBestIndex = bloom_skip_plan,
            .methods.xOpen = bloom_skip_open,
            .methods.xClose = bloom_skip_close,
            .methods.xFilter = bloom_skip_start,
            .methods.xNext = bloom_skip_next,
            .methods.xEof = bloom_skip_at_end,
            .methods.xColumn = bloom_skip_column,
            .methods.xRowid = bloom_skip_rowid,
            .methods.xUpdate = bloom_skip_update,
            .methods.xRollback = bloom_table_forget_lock,
            .methods.xShadowName = is_skip_shadow,
        },
};

int bloom_register_skip(sqlite3 *db) {
  return bloom_table_register(db, &skip_kind);
}
