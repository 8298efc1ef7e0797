#include "store.h"

#include <stdarg.h>

/* No table has a constraint beyond its rowid: that spares each write a statement journal. */
static const struct shadow_table {
  const char *suffix, *columns;
} shadow_tables[] = {
    {"state", "id INTEGER PRIMARY KEY, version INTEGER, data BLOB"},
    {"rows", "id INTEGER PRIMARY KEY, group_id INTEGER"},
    {"groups", "id INTEGER PRIMARY KEY, first_row INTEGER, last_row INTEGER, stripes INTEGER, "
               "checksum INTEGER, directory BLOB"},
    {"stripes", "id INTEGER PRIMARY KEY, data BLOB"},
};

#define SHADOW(suffix) "\"%w\".\"%w_" suffix "\""
#define STATE SHADOW("state")
#define ROWS SHADOW("rows")
#define GROUPS SHADOW("groups")
#define STRIPES SHADOW("stripes")
#define SUMMARY "id, first_row, last_row, stripes, checksum"
#define IN_RANGE " WHERE id BETWEEN ? AND ?"

static const struct query {
  const char *sql; /* takes the schema and the name, once or twice */
  int integers;    /* result columns; any column after them is a BLOB */
} queries[BLOOM_QUERIES] = {
    [BLOOM_READ_STATE] = {"SELECT id, version, data FROM " STATE, 2},
    [BLOOM_READ_ROW] = {"SELECT group_id FROM " ROWS " WHERE id = ?", 1},
    [BLOOM_LIST_GROUPS] = {"SELECT " SUMMARY " FROM " GROUPS, 5},
    [BLOOM_READ_SUMMARY] = {"SELECT " SUMMARY " FROM " GROUPS " WHERE id = ?", 5},
    [BLOOM_READ_GROUP] = {"SELECT " SUMMARY ", directory FROM " GROUPS " WHERE id = ?", 5},
    [BLOOM_READ_STRIPE] = {"SELECT id, data FROM " STRIPES " WHERE id = ?", 1},
    [BLOOM_READ_STRIPES] = {"SELECT id, data FROM " STRIPES IN_RANGE " ORDER BY id", 1},
    [BLOOM_COUNT_STRIPES] = {"SELECT count(*) FROM " STRIPES IN_RANGE " AND length(data) = ?", 1},
    [BLOOM_COUNT_ROWS] = {"SELECT count(*), (SELECT count(*) FROM " STRIPES ") FROM " ROWS, 2},
    [BLOOM_LOCK_STATE] = {"DELETE FROM " STATE " WHERE 0", 0},
    [BLOOM_WRITE_STATE] = {"REPLACE INTO " STATE " VALUES (1, ?, ?)", 0},
    [BLOOM_WRITE_ROW] = {"REPLACE INTO " ROWS "(group_id, id) VALUES (?, ?)", 0},
    [BLOOM_WRITE_GROUP] = {"REPLACE INTO " GROUPS " VALUES (?, ?, ?, ?, ?, ?)", 0},
    [BLOOM_WRITE_STRIPE] = {"REPLACE INTO " STRIPES " VALUES (?, ?)", 0},
    [BLOOM_DELETE_ROW] = {"DELETE FROM " ROWS " WHERE id = ?", 0},
    [BLOOM_DELETE_GROUPS] = {"DELETE FROM " GROUPS IN_RANGE, 0},
    [BLOOM_DELETE_STRIPES] = {"DELETE FROM " STRIPES IN_RANGE, 0},
};

int bloom_store_fail(struct bloom_store *store, int rc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  sqlite3_vsnprintf(sizeof store->why.text, store->why.text, format, arguments);
  va_end(arguments);
  return rc;
}

int bloom_store_damaged(struct bloom_store *store, const char *what, int64_t id) {
  struct bloom_message detail;
  sqlite3_snprintf(sizeof detail.text, detail.text, what, (sqlite3_int64)id);
  return bloom_store_fail(store, SQLITE_CORRUPT_VTAB, "%!.40s is damaged: %s", store->name,
                          detail.text);
}

/* Our SQL is fixed, so a plain error in it means that a table or a column is gone. */
static int query_failed(struct bloom_store *store, int rc) {
  if ((rc & 0xFF) == SQLITE_ERROR)
    return bloom_store_fail(store, SQLITE_CORRUPT_VTAB, "%!.40s is damaged: %s", store->name,
                            sqlite3_errmsg(store->db));
  return bloom_store_fail(store, rc, "%s", sqlite3_errmsg(store->db));
}

int bloom_store_open(struct bloom_store *store, sqlite3 *db, const char *schema, const char *name) {
  *store = (struct bloom_store){db, .schema = sqlite3_mprintf("%s", schema),
                                .name = sqlite3_mprintf("%s", name)};
  return store->schema && store->name ? SQLITE_OK : SQLITE_NOMEM;
}

static void forget_statements(struct bloom_store *store) {
  for (int i = 0; i < BLOOM_QUERIES; i++) {
    sqlite3_finalize(store->statements[i]);
    store->statements[i] = NULL;
  }
}

void bloom_store_close(struct bloom_store *store) {
  forget_statements(store);
  sqlite3_free(store->schema);
  sqlite3_free(store->name);
}

/* Runs and frees SQL from sqlite3_mprintf. */
static int change_schema(struct bloom_store *store, char *sql) {
  if (!sql)
    return SQLITE_NOMEM;
  int rc = sqlite3_exec(store->db, sql, NULL, NULL, NULL);
  sqlite3_free(sql);
  return rc == SQLITE_OK ? rc : bloom_store_fail(store, rc, "%s", sqlite3_errmsg(store->db));
}

int bloom_store_create(struct bloom_store *store) {
  int rc = SQLITE_OK;
  for (size_t i = 0; i < BLOOM_COUNT(shadow_tables) && rc == SQLITE_OK; i++)
    rc = change_schema(store, sqlite3_mprintf("CREATE TABLE " SHADOW("%s") "(%s)", store->schema,
                                              store->name, shadow_tables[i].suffix,
                                              shadow_tables[i].columns));
  return rc;
}

int bloom_store_drop(struct bloom_store *store) {
  int rc = SQLITE_OK;
  for (size_t i = 0; i < BLOOM_COUNT(shadow_tables) && rc == SQLITE_OK; i++)
    rc = change_schema(store, sqlite3_mprintf("DROP TABLE IF EXISTS " SHADOW("%s"), store->schema,
                                              store->name, shadow_tables[i].suffix));
  return rc;
}

int bloom_store_rename(struct bloom_store *store, const char *name) {
  char *copy = sqlite3_mprintf("%s", name);
  int rc = copy ? SQLITE_OK : SQLITE_NOMEM;
  for (size_t i = 0; i < BLOOM_COUNT(shadow_tables) && rc == SQLITE_OK; i++) {
    const char *suffix = shadow_tables[i].suffix;
    rc = change_schema(store, sqlite3_mprintf("ALTER TABLE " SHADOW("%s") " RENAME TO \"%w_%s\"",
                                              store->schema, store->name, suffix, name, suffix));
  }
  if (rc != SQLITE_OK) {
    sqlite3_free(copy);
    return rc;
  }
  forget_statements(store);
  sqlite3_free(store->name);
  store->name = copy;
  return SQLITE_OK;
}

int bloom_is_shadow_name(const char *suffix) {
  for (size_t i = 0; i < BLOOM_COUNT(shadow_tables); i++) {
    if (sqlite3_stricmp(suffix, shadow_tables[i].suffix) == 0)
      return 1;
  }
  return 0;
}

static int prepare_query(struct bloom_store *store, enum bloom_query query) {
  char *sql =
      sqlite3_mprintf(queries[query].sql, store->schema, store->name, store->schema, store->name);
  if (!sql)
    return SQLITE_NOMEM;
  /* NO_VTAB: a view or trigger planted on a shadow table must not call back into the index. */
  int rc =
      sqlite3_prepare_v3(store->db, sql, -1, SQLITE_PREPARE_PERSISTENT | SQLITE_PREPARE_NO_VTAB,
                         &store->statements[query], NULL);
  sqlite3_free(sql);
  return rc == SQLITE_OK ? rc : query_failed(store, rc);
}

static int bind_query(struct bloom_store *store, enum bloom_query query,
                      const struct bloom_parameters *parameters) {
  int rc = store->statements[query] ? SQLITE_OK : prepare_query(store, query);
  if (rc != SQLITE_OK || !parameters)
    return rc;
  sqlite3_stmt *statement = store->statements[query];
  for (int i = 0; i < parameters->count && rc == SQLITE_OK; i++)
    rc = sqlite3_bind_int64(statement, i + 1, parameters->integers[i]);
  if (parameters->blob && rc == SQLITE_OK)
    rc = sqlite3_bind_blob64(statement, parameters->count + 1, parameters->blob, parameters->size,
                             SQLITE_STATIC);
  return rc == SQLITE_OK ? rc : query_failed(store, rc);
}

static int read_record(struct bloom_store *store, enum bloom_query query,
                       struct bloom_record *record) {
  sqlite3_stmt *statement = store->statements[query];
  for (int i = 0, columns = sqlite3_column_count(statement); i < columns; i++) {
    /* We are called inside a statement, so we hold the mutex that these values need. */
    sqlite3_value *from = sqlite3_column_value(statement, i);
    int type = i < queries[query].integers ? SQLITE_INTEGER : SQLITE_BLOB;
    struct bloom_value value;
    if (sqlite3_value_type(from) != type)
      return bloom_store_damaged(store, "a shadow table holds a value of the wrong type", 0);
    if (!bloom_read_typed(from, type, &value))
      return SQLITE_NOMEM;
    if (type == SQLITE_INTEGER) {
      record->integers[i] = value.integer;
    } else {
      record->blob = value.bytes;
      record->size = value.size;
    }
  }
  return SQLITE_OK;
}

int bloom_store_read(struct bloom_store *store, enum bloom_query query,
                     const struct bloom_parameters *parameters, bloom_record_reader *reader,
                     void *data) {
  int rc = bind_query(store, query, parameters);
  while (rc == SQLITE_OK) {
    struct bloom_record record = {0};
    int step = sqlite3_step(store->statements[query]);
    if (step == SQLITE_DONE)
      break;
    rc = step == SQLITE_ROW ? read_record(store, query, &record) : query_failed(store, step);
    if (rc == SQLITE_OK)
      rc = reader(data, &record);
  }
  sqlite3_reset(store->statements[query]);
  return rc;
}

int bloom_store_write(struct bloom_store *store, enum bloom_query query,
                      const struct bloom_parameters *parameters) {
  int rc = bind_query(store, query, parameters);
  if (rc != SQLITE_OK)
    return rc;
  sqlite3_stmt *statement = store->statements[query];
  /* A row comes back under PRAGMA count_changes. */
  while ((rc = sqlite3_step(statement)) == SQLITE_ROW)
    continue;
  rc = rc == SQLITE_DONE ? SQLITE_OK : query_failed(store, rc);
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  if (rc == SQLITE_OK) {
    store->has_written = true;
    store->half_written = query != BLOOM_WRITE_STATE;
  }
  return rc;
}

static int take_group_id(void *group_id, const struct bloom_record *record) {
  /* Ids start at 1. Any other names a group that reading will find missing. */
  *(int64_t *)group_id = record->integers[0] != 0 ? record->integers[0] : -1;
  return SQLITE_OK;
}

int bloom_store_find_row(struct bloom_store *store, int64_t rowid, int64_t *group_id) {
  *group_id = 0;
  struct bloom_parameters row = {1, {rowid}, NULL, 0};
  return bloom_store_read(store, BLOOM_READ_ROW, &row, take_group_id, group_id);
}

int bloom_store_new_row(struct bloom_store *store, int64_t group_id, int64_t *rowid) {
  struct bloom_parameters without_id = {1, {group_id}, NULL, 0};
  int rc = bloom_store_write(store, BLOOM_WRITE_ROW, &without_id);
  *rowid = sqlite3_last_insert_rowid(store->db);
  return rc;
}
