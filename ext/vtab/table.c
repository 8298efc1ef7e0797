/* Creates, connects, renames and drops a virtual table, and starts and ends its writes. */
#include "table.h"

/* No row of a shadow table is longer. */
#define LONGEST_ROW (1 << 16)

static struct bloom_table *table_of_base(sqlite3_vtab *base) {
  return (struct bloom_table *)base;
}

static char *take_reason(struct bloom_table *table, int rc) {
  char *why = table->shadow.why.text;
  bool has_reason = why[0] != '\0' && rc != SQLITE_NOMEM;
  char *reason = has_reason ? sqlite3_mprintf("%s: %s", table->kind->name, why) : NULL;
  why[0] = '\0';
  return reason;
}

int bloom_method_result(sqlite3_vtab *base, int rc) {
  if (rc != SQLITE_OK) {
    sqlite3_free(base->zErrMsg);
    base->zErrMsg = take_reason(table_of_base(base), rc);
  }
  table_of_base(base)->shadow.why.text[0] = '\0';
  return rc;
}

/* SQLite does not collect the message of every method: that of xDestroy stays here. */
int bloom_table_disconnect(sqlite3_vtab *base) {
  struct bloom_table *table = table_of_base(base);
  table->kind->close(table);
  BLOOM_ASSERT(table->shadow.tables == NULL);
  sqlite3_free(table->shadow.schema);
  sqlite3_free(table->shadow.name);
  sqlite3_free(table->allowed_returning);
  sqlite3_free(base->zErrMsg);
  sqlite3_free(table);
  return SQLITE_OK;
}

int bloom_table_declare(struct bloom_table *table, const char *sql) {
  sqlite3 *db = table->shadow.db;
  int rc = sqlite3_declare_vtab(db, sql);
  if (bloom_parser_was_interrupted(db, rc))
    return SQLITE_INTERRUPT;
  if (rc == SQLITE_OK)
    rc = sqlite3_vtab_config(db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
  if (rc == SQLITE_OK)
    rc = sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
  return rc == SQLITE_OK ? rc : bloom_shadow_refused(&table->shadow, rc);
}

int bloom_table_usable(struct bloom_table *table) {
  if (table->option_error.text[0] == '\0')
    return SQLITE_OK;
  return bloom_shadow_fail(&table->shadow, SQLITE_ERROR, "%s", table->option_error.text);
}

/* argv is the module's name, the schema, the table's name, then the arguments. */
static int open_table(sqlite3 *db, const struct bloom_table_kind *kind, bool create, int argc,
                      const char *const *argv, sqlite3_vtab **opened, char **error) {
  struct bloom_table *table = sqlite3_malloc64(kind->size);
  if (!table)
    return SQLITE_NOMEM;
  memset(table, 0, kind->size);
  table->kind = kind;
  table->shadow = (struct bloom_shadow){db, .schema = sqlite3_mprintf("%s", argv[1]),
                                        .name = sqlite3_mprintf("%s", argv[2])};
  sqlite3_int64 last_rowid = sqlite3_last_insert_rowid(db);
  int rc = table->shadow.schema && table->shadow.name ? SQLITE_OK : SQLITE_NOMEM;
  if (rc == SQLITE_OK)
    rc = bloom_options_read(kind->options(), table, &table->shadow, create, argc - 3, argv + 3);
  if (rc == SQLITE_ERROR && !create) {
    table->option_error = table->shadow.why;
    rc = SQLITE_OK;
  }
  if (rc == SQLITE_OK)
    rc = kind->open(table, create);
  sqlite3_set_last_insert_rowid(db, last_rowid);
  if (rc == SQLITE_OK) {
    *opened = &table->base;
  } else {
    *error = take_reason(table, rc);
    bloom_table_disconnect(&table->base);
  }
  return rc;
}

int bloom_table_create(sqlite3 *db, void *kind, int argc, const char *const *argv,
                       sqlite3_vtab **opened, char **error) {
  return open_table(db, kind, true, argc, argv, opened, error);
}

int bloom_table_connect(sqlite3 *db, void *kind, int argc, const char *const *argv,
                        sqlite3_vtab **opened, char **error) {
  return open_table(db, kind, false, argc, argv, opened, error);
}

int bloom_table_destroy(sqlite3_vtab *base) {
  struct bloom_table *table = table_of_base(base);
  int rc = table->kind->drop ? table->kind->drop(table) : SQLITE_OK;
  if (rc == SQLITE_OK)
    rc = bloom_shadow_drop(&table->shadow);
  return rc == SQLITE_OK ? bloom_table_disconnect(base) : bloom_method_result(base, rc);
}

int bloom_table_rename(sqlite3_vtab *base, const char *name) {
  struct bloom_table *table = table_of_base(base);
  int rc = bloom_table_usable(table);
  if (rc == SQLITE_OK)
    rc = table->kind->rename ? table->kind->rename(table, name)
                             : bloom_shadow_rename(&table->shadow, name);
  return bloom_method_result(base, rc);
}

int bloom_table_integrity(sqlite3_vtab *base, const char *schema, const char *name, int quick,
                          char **report) {
  (void)schema;
  (void)name;
  (void)quick;
  struct bloom_table *table = table_of_base(base);
  int rc = bloom_table_usable(table);
  if (rc == SQLITE_OK)
    rc = table->kind->check_integrity(table);
  if (rc != SQLITE_CORRUPT_VTAB && rc != SQLITE_ERROR)
    return bloom_method_result(base, rc == SQLITE_NOTICE ? SQLITE_OK : rc);
  if (rc == SQLITE_ERROR)
    bloom_shadow_fail(&table->shadow, rc, "%!.40s could not be checked: %s", table->shadow.name,
                      table->shadow.why.text);
  *report = take_reason(table, rc);
  return *report ? SQLITE_OK : SQLITE_NOMEM;
}

int bloom_table_register(sqlite3 *db, const struct bloom_table_kind *kind) {
  return sqlite3_create_module_v2(db, kind->name, &kind->module.methods, (void *)kind, NULL);
}

int bloom_table_forget_lock(sqlite3_vtab *base) {
  table_of_base(base)->has_lock = false;
  table_of_base(base)->has_checked_statement = false;
  return SQLITE_OK;
}

/* A shared cache locks table by table. Locking first what every reader reads means that a reader
 * stops a write before it starts, not midway. xBegin would be too early: the lock resets
 * changes(), which the statement may be about to read. */
int bloom_write_start(struct bloom_write *write, struct bloom_table *table,
                      struct bloom_tables *tables) {
  struct bloom_shadow *shadow = &table->shadow;
  *write = (struct bloom_write){table, sqlite3_last_insert_rowid(shadow->db), false};
  shadow->has_written = false;
  if (bloom_table_usable(table) != SQLITE_OK)
    return SQLITE_ERROR;
  if (sqlite3_limit(shadow->db, SQLITE_LIMIT_LENGTH, -1) < LONGEST_ROW)
    return bloom_shadow_fail(shadow, SQLITE_TOOBIG, "needs a length limit of at least %d",
                             LONGEST_ROW);
  int rc = table->has_lock ? SQLITE_OK : bloom_tables_lock(tables);
  table->has_lock = rc == SQLITE_OK;
  return rc;
}

/* SQLite keeps no statement journal for a one-row write, so after most errors it would let a
 * transaction commit half of one. */
int bloom_write_end(const struct bloom_write *write, int rc) {
  struct bloom_shadow *shadow = &write->table->shadow;
  if (rc != SQLITE_OK && shadow->has_written && !write->has_journal && !bloom_forces_rollback(rc))
    rc = bloom_shadow_fail(shadow, SQLITE_IOERR, "a write stopped midway and was rolled back: %s",
                           shadow->why.text);
  sqlite3_set_last_insert_rowid(shadow->db, write->last_insert_rowid);
  return bloom_method_result(&write->table->base, rc);
}
