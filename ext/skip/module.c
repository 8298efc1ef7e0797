/* The life of a bloom_skip table: create, connect, rename and drop. */
#include "module.h"

#include "query/estimates.h"
#include "schema/format1.h"
#include "schema/tracking_index.h"
#include "skip.h"

static int open_skip(struct bloom_table *table, bool create) {
  struct bloom_skip *skip = bloom_skip_of(table);
  struct bloom_tracker *tracker = &skip->tracker;
  bloom_tracker_open(tracker, &table->shadow, create);
  skip->queries = (struct bloom_queries){tracker, &skip->declaration, .zones = &skip->zones};
  table->shadow.may_lack_tables = table->option_error.text[0] != '\0';
  int rc = bloom_definition_check(&tracker->definition, &table->shadow);
  if (rc == SQLITE_OK)
    rc = bloom_zones_open(&skip->zones, tracker);
  if (rc == SQLITE_OK)
    rc = bloom_tracker_update(tracker);
  if (rc == SQLITE_SCHEMA && !create)
    return bloom_declare_for_old_schema(&skip->declaration, table, tracker);
  if (rc == SQLITE_OK && create && bloom_status_of(tracker)->why_unusable.text[0])
    rc = bloom_shadow_fail(&table->shadow, SQLITE_ERROR, "%s",
                           bloom_status_of(tracker)->why_unusable.text);
  if (rc == SQLITE_OK)
    rc = bloom_declare_columns(&skip->declaration, table, tracker);
  if (rc == SQLITE_OK && create && (rc = bloom_zones_claim_names(&skip->zones)) == SQLITE_OK)
    rc = bloom_skip_build(skip);
  return rc == SQLITE_OK && !create ? bloom_estimate_table(&skip->queries) : rc;
}

static void close_skip(struct bloom_table *table) {
  struct bloom_skip *skip = bloom_skip_of(table);
  bloom_zones_close(&skip->zones);
  bloom_tracker_close(&skip->tracker);
  sqlite3_free(skip->queries.last_search.ranges);
}

static int drop_skip(struct bloom_table *table) {
  struct bloom_tracker *tracker = &bloom_skip_of(table)->tracker;
  int rc = bloom_tracker_update(tracker);
  if (rc == SQLITE_OK)
    rc = bloom_triggers_drop(tracker);
  if (rc == SQLITE_OK)
    rc = bloom_format1_move_witnesses(tracker->shadow, NULL);
  return rc == SQLITE_OK ? bloom_tracking_index_drop(tracker) : rc;
}

/* The triggers name the skip table and its tables, so they are made again. Not if the table was
 * scanning because of them: new triggers would hide that writes were missed. */
static int rename_skip(struct bloom_table *table, const char *name) {
  struct bloom_tracker *tracker = &bloom_skip_of(table)->tracker;
  int rc = bloom_tracker_update(tracker);
  bool keeps_triggers = bloom_status_of(tracker)->problem.text[0] == '\0';
  if (rc == SQLITE_OK)
    rc = bloom_triggers_claim_names(tracker->shadow, name);
  if (rc == SQLITE_OK)
    rc = bloom_triggers_drop(tracker);
  if (rc == SQLITE_OK)
    rc = bloom_format1_move_witnesses(tracker->shadow, name);
  if (rc == SQLITE_OK)
    rc = bloom_shadow_rename(tracker->shadow, name);
  return rc == SQLITE_OK && keeps_triggers ? bloom_triggers_create(tracker, name) : rc;
}

static int check_skip_integrity(struct bloom_table *table) {
  return bloom_zones_check_integrity(&bloom_skip_of(table)->zones);
}

static int plan_skip_query(sqlite3_vtab *base, sqlite3_index_info *info) {
  int rc = bloom_plan_query(&bloom_skip_of(base)->queries, info);
  return rc == SQLITE_CONSTRAINT ? rc : bloom_method_result(base, rc);
}

static int open_skip_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
  return bloom_skip_open(&bloom_skip_of(base)->queries, opened);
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
            .methods.xBestIndex = plan_skip_query,
            .methods.xFindFunction = bloom_skip_find_function,
            .methods.xOpen = open_skip_cursor,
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
