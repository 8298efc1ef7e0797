/* The life of a bloom_skip table: create, connect, rename and drop. */
#include "schema/status.h"
#include "schema/tracking_index.h"
#include "schema/triggers.h"

static const char *const store_prefixes[BLOOM_SKIP_STORES] = {"key", "text"};

static int open_stores(struct bloom_skip *skip) {
  const bool is_needed[BLOOM_SKIP_STORES] = {skip->definition.key_count > 0,
                                             bloom_has_substrings(&skip->definition)};
  for (int i = 0; i < BLOOM_SKIP_STORES; i++) {
    if (is_needed[i] &&
        (skip->stores[i] = bloom_stripes_open(bloom_skip_shadow(skip), store_prefixes[i])) == NULL)
      return SQLITE_NOMEM;
  }
  return SQLITE_OK;
}

static int declare_as(struct bloom_skip *skip, const struct bloom_base *base,
                      bool with_collations) {
  char *sql = bloom_base_declaration(base, with_collations);
  int rc = sql ? bloom_table_declare(&skip->table, sql) : SQLITE_NOMEM;
  if (rc == SQLITE_OK && with_collations && base->name)
    skip->declaration = sql;
  else
    sqlite3_free(sql);
  return rc;
}

/* The connection may lack a collation, or a new column may have the name of a hidden one. The table
 * must open all the same, or it could not be dropped; each query then gives the reason. */
static int declare_columns(struct bloom_skip *skip) {
  const struct bloom_base *base = &skip->schema_status.base;
  int rc = declare_as(skip, base, true);
  skip->schema_status.is_as_declared = skip->declaration != NULL;
  if ((rc & 0xFF) != SQLITE_ERROR || skip->is_being_created)
    return rc;
  skip->undeclared = bloom_skip_shadow(skip)->why;
  rc = declare_as(skip, base, false);
  return (rc & 0xFF) == SQLITE_ERROR ? declare_as(skip, &(struct bloom_base){0}, false) : rc;
}

/* Another connection has changed the schema, so SQLite will prepare its statement again, and
 * connect again, before it runs. An error would serve as well, except that SQLite then fails to
 * reload the schema if it came to us through a trigger. */
static int declare_for_old_schema(struct bloom_skip *skip) {
  struct bloom_base guess = {0};
  int rc = bloom_base_guess(&guess, bloom_skip_shadow(skip), skip->definition.table);
  if (rc == SQLITE_OK && ((rc = declare_as(skip, &guess, false)) & 0xFF) == SQLITE_ERROR)
    rc = declare_as(skip, &(struct bloom_base){0}, false);
  bloom_base_free(&guess);
  return rc;
}

static int open_skip(struct bloom_table *table, bool create) {
  struct bloom_skip *skip = bloom_skip_of(&table->base);
  skip->statements.shadow = &table->shadow;
  skip->is_being_created = create;
  bloom_zones_open(skip);
  int rc = bloom_definition_check(&skip->definition, &table->shadow);
  if (rc == SQLITE_OK)
    rc = open_stores(skip);
  if (rc == SQLITE_OK)
    rc = bloom_schema_status_update(skip);
  if (rc == SQLITE_SCHEMA && !create)
    return declare_for_old_schema(skip);
  if (rc == SQLITE_OK && create && skip->schema_status.unfit.text[0])
    rc = bloom_shadow_fail(&table->shadow, SQLITE_ERROR, "%s", skip->schema_status.unfit.text);
  if (rc == SQLITE_OK)
    rc = declare_columns(skip);
  if (rc == SQLITE_OK && create)
    rc = bloom_skip_build(skip);
  skip->is_being_created = false;
  return rc;
}

static void close_skip(struct bloom_table *table) {
  struct bloom_skip *skip = bloom_skip_of(&table->base);
  for (int i = 0; i < BLOOM_SKIP_STORES; i++)
    bloom_stripes_close(skip->stores[i]);
  bloom_tables_close(&skip->zones);
  bloom_tables_close(&skip->backlog);
  bloom_schema_status_free(&skip->schema_status);
  bloom_statements_free(&skip->statements);
  bloom_definition_free(&skip->definition);
  sqlite3_free(skip->declaration);
}

static int drop_skip(struct bloom_table *table) {
  struct bloom_skip *skip = bloom_skip_of(&table->base);
  int rc = bloom_schema_status_update(skip);
  if (rc == SQLITE_OK)
    rc = bloom_triggers_drop(skip);
  return rc == SQLITE_OK ? bloom_tracking_index_move(skip, NULL) : rc;
}

/* Triggers that were missing or changed stay away, or the new ones would hide that. */
static int rename_skip(struct bloom_table *table, const char *name) {
  struct bloom_skip *skip = bloom_skip_of(&table->base);
  int rc = bloom_schema_status_update(skip);
  bool are_there = false;
  if (rc == SQLITE_OK && !skip->schema_status.unfit.text[0])
    rc = bloom_triggers_check(skip, name, &are_there);
  if (rc == SQLITE_OK)
    rc = bloom_triggers_drop(skip);
  if (rc == SQLITE_OK && are_there)
    rc = bloom_triggers_create(skip, name);
  return rc == SQLITE_OK ? bloom_tracking_index_move(skip, name) : rc;
}

static int is_skip_shadow(const char *suffix) {
  return bloom_zones_are_shadow(suffix) ||
         bloom_stripes_is_suffix(store_prefixes[BLOOM_KEY_STORE], suffix) ||
         bloom_stripes_is_suffix(store_prefixes[BLOOM_TEXT_STORE], suffix);
}

static const struct bloom_table_kind skip_kind = {
    .name = "bloom_skip",
    .size = sizeof(struct bloom_skip),
    .options = bloom_skip_options,
    .open = open_skip,
    .close = close_skip,
    .drop = drop_skip,
    .rename = rename_skip,
    .check_integrity = bloom_skip_check_integrity,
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
            .methods.xShadowName = is_skip_shadow,
        },
};

int bloom_register_skip(sqlite3 *db) {
  return bloom_table_register(db, &skip_kind);
}
