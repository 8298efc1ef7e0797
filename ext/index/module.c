/* The life of a bloom_index table: create, connect, rename and drop. */
#include "module.h"

#include "state.h"

static char *take_reason(struct bloom_store *store, int rc) {
  bool has_reason = store->why.text[0] != '\0' && rc != SQLITE_NOMEM;
  char *reason = has_reason ? sqlite3_mprintf("bloom_index: %s", store->why.text) : NULL;
  store->why.text[0] = '\0';
  return reason;
}

int bloom_table_result(sqlite3_vtab *table, int rc) {
  if (rc != SQLITE_OK) {
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = take_reason(bloom_store_of(table), rc);
  }
  return rc;
}

/* SQLite does not collect the message of every method: that of xDestroy stays here. */
static int disconnect_table(sqlite3_vtab *table) {
  bloom_store_close(bloom_store_of(table));
  bloom_cache_free(&bloom_table_of(table)->cache);
  sqlite3_free(table->zErrMsg);
  sqlite3_free(table);
  return SQLITE_OK;
}

static int declare_table(sqlite3 *db) {
  int rc = sqlite3_declare_vtab(db, "CREATE TABLE x(\"filter\" BLOB)");
  /* SQLite calls every failure to parse that SQLITE_ERROR. Only the message shows an interrupt. */
  if (rc == SQLITE_ERROR && strcmp(sqlite3_errmsg(db), sqlite3_errstr(SQLITE_INTERRUPT)) == 0)
    return SQLITE_INTERRUPT;
  if (rc == SQLITE_OK)
    rc = sqlite3_vtab_config(db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
  return rc == SQLITE_OK ? sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS) : rc;
}

static int create_shadow_tables(struct bloom_store *store) {
  sqlite3_int64 last_rowid = sqlite3_last_insert_rowid(store->db);
  int rc = bloom_store_create(store);
  if (rc == SQLITE_OK)
    rc = bloom_state_write(store, &(struct bloom_state){0});
  sqlite3_set_last_insert_rowid(store->db, last_rowid);
  return rc;
}

/* argv is the module's name, the schema, the table's name, then the arguments. */
static int open_table(sqlite3 *db, bool create, int argc, const char *const *argv,
                      sqlite3_vtab **opened, char **error) {
  struct bloom_table *table = sqlite3_malloc64(sizeof *table);
  if (!table)
    return SQLITE_NOMEM;
  *table = (struct bloom_table){0};
  int rc = bloom_store_open(&table->store, db, argv[1], argv[2]);
  if (rc == SQLITE_OK && argc > 3)
    rc = bloom_store_fail(&table->store, SQLITE_ERROR,
                          "takes no arguments (its columns are rowid and filter), got %!.40s",
                          argv[3]);
  if (rc == SQLITE_OK)
    rc = declare_table(db);
  if (rc == SQLITE_OK && create)
    rc = create_shadow_tables(&table->store);
  if (rc == SQLITE_OK) {
    *opened = &table->base;
  } else {
    *error = take_reason(&table->store, rc);
    disconnect_table(&table->base);
  }
  return rc;
}

static int create_table(sqlite3 *db, void *data, int argc, const char *const *argv,
                        sqlite3_vtab **opened, char **error) {
  (void)data;
  return open_table(db, true, argc, argv, opened, error);
}

static int connect_table(sqlite3 *db, void *data, int argc, const char *const *argv,
                         sqlite3_vtab **opened, char **error) {
  (void)data;
  return open_table(db, false, argc, argv, opened, error);
}

static int destroy_table(sqlite3_vtab *table) {
  int rc = bloom_store_drop(bloom_store_of(table));
  return rc == SQLITE_OK ? disconnect_table(table) : bloom_table_result(table, rc);
}

static int rename_table(sqlite3_vtab *table, const char *name) {
  return bloom_table_result(table, bloom_store_rename(bloom_store_of(table), name));
}

/* Version 4 of sqlite3_module (SQLite 3.44) added xIntegrity at its end. With older headers the
 * method goes right after the struct, which is where a newer host looks for it. */
static const struct {
  sqlite3_module methods;
#if SQLITE_VERSION_NUMBER < 3044000
  int (*integrity)(sqlite3_vtab *, const char *, const char *, int, char **);
#endif
} index_module = {
    .methods.iVersion = 4,
    .methods.xCreate = create_table,
    .methods.xConnect = connect_table,
    .methods.xBestIndex = bloom_index_plan,
    .methods.xDisconnect = disconnect_table,
    .methods.xDestroy = destroy_table,
    .methods.xOpen = bloom_cursor_open,
    .methods.xClose = bloom_cursor_close,
    .methods.xFilter = bloom_cursor_start,
    .methods.xNext = bloom_cursor_next,
    .methods.xEof = bloom_cursor_at_end,
    .methods.xColumn = bloom_cursor_column,
    .methods.xRowid = bloom_cursor_rowid,
    .methods.xUpdate = bloom_index_update,
    .methods.xBegin = bloom_index_begin,
    .methods.xSync = bloom_index_sync,
    .methods.xFindFunction = bloom_index_overload,
    .methods.xRename = rename_table,
    .methods.xShadowName = bloom_is_shadow_name,
#if SQLITE_VERSION_NUMBER < 3044000
    .integrity = bloom_index_integrity,
#else
    .methods.xIntegrity = bloom_index_integrity,
#endif
};

int bloom_register_index(sqlite3 *db) {
  return sqlite3_create_module_v2(db, "bloom_index", &index_module.methods, NULL, NULL);
}
