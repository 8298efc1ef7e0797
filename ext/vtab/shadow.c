/* Creates, drops, reads and writes shadow tables, and tells damage from an authorizer's refusal. */
#include "shadow.h"

#include <stdarg.h>

int bloom_shadow_fail(struct bloom_shadow *shadow, int rc, const char *format, ...) {
  struct bloom_message why; /* an argument may be the last reason */
  va_list arguments;
  va_start(arguments, format);
  sqlite3_vsnprintf(sizeof why.text, why.text, format, arguments);
  va_end(arguments);
  shadow->why = why;
  return rc;
}

int bloom_shadow_refused(struct bloom_shadow *shadow, int rc) {
  shadow->was_refused |= rc == SQLITE_AUTH;
  return bloom_shadow_fail(shadow, rc, "%s", sqlite3_errmsg(shadow->db));
}

int bloom_shadow_execute(struct bloom_shadow *shadow, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  if (!sql)
    return SQLITE_NOMEM;
  int rc = sqlite3_exec(shadow->db, sql, NULL, NULL, NULL);
  sqlite3_free(sql);
  shadow->has_written |= rc == SQLITE_OK;
  return rc == SQLITE_OK ? rc : bloom_shadow_refused(shadow, rc);
}

#define TABLE_NAME "\"%w\".\"%w_%s%s\""
#define TABLE_NAME_OF(tables, table)                                                               \
  (tables)->shadow->schema, (tables)->shadow->name, (tables)->prefix, (table)->suffix
#define EACH_TABLE(table, set)                                                                     \
  const struct bloom_shadow_table *table = (set)->schema->tables;                                  \
  (table) < (set)->schema->tables + (set)->schema->table_count;                                    \
  (table)++

/* SQLITE_ERROR if the table or one of its columns is gone. Neither a limit nor an authorizer has
 * a say in this. */
static int find_columns(const struct bloom_tables *tables, const struct bloom_shadow_table *table) {
  struct bloom_shadow *shadow = tables->shadow;
  char *name = sqlite3_mprintf("%s_%s%s", shadow->name, tables->prefix, table->suffix);
  int rc = name ? SQLITE_OK : SQLITE_NOMEM;
  for (const char *at = table->columns; at && rc == SQLITE_OK; at = strchr(at, ',')) {
    char column[32];
    const char *type = NULL;
    at += strspn(at, ", ");
    sqlite3_snprintf(sizeof column, column, "%.*s", (int)strcspn(at, " "), at);
    rc = sqlite3_table_column_metadata(shadow->db, shadow->schema, name, column, &type, NULL, NULL,
                                       NULL, NULL);
    if (rc == SQLITE_OK && !type)
      rc = SQLITE_ERROR;
  }
  sqlite3_free(name);
  return rc;
}

/* An authorizer that ignores a column puts a NULL, which has no declared type, in its place. One
 * that ignores the SELECT leaves no columns. */
static bool shows_all_columns(sqlite3_stmt *statement) {
  int count = sqlite3_column_count(statement);
#ifndef SQLITE_OMIT_DECLTYPE
  const char *(*declared_type)(sqlite3_stmt *, int) = sqlite3_column_decltype; /* may be NULL */
  for (int i = 0; i < count && declared_type; i++) {
    if (!declared_type(statement, i))
      return false;
  }
#endif
  return count > 0;
}

static bool is_hidden(const struct bloom_tables *tables, const struct bloom_shadow_table *table) {
  sqlite3_stmt *statement = NULL;
  char *sql = sqlite3_mprintf("SELECT * FROM " TABLE_NAME, TABLE_NAME_OF(tables, table));
  bool hidden = sql && find_columns(tables, table) == SQLITE_OK &&
                sqlite3_prepare_v3(tables->shadow->db, sql, -1, SQLITE_PREPARE_NO_VTAB, &statement,
                                   NULL) == SQLITE_OK &&
                !shows_all_columns(statement);
  sqlite3_finalize(statement);
  sqlite3_free(sql);
  return hidden;
}

/* SQLITE_AUTH if an authorizer hides any of the tables. */
static int expect_visible(struct bloom_shadow *shadow) {
  int rc = SQLITE_OK;
  for (struct bloom_tables *tables = shadow->tables; tables; tables = tables->next) {
    for (EACH_TABLE(table, tables)) {
      if (!is_hidden(tables, table))
        continue;
      tables->was_hidden = true;
      rc = bloom_shadow_fail(shadow, SQLITE_AUTH, "the authorizer hides %!.40s_%s%s", shadow->name,
                             tables->prefix, table->suffix);
    }
  }
  return rc;
}

int bloom_shadow_damaged(struct bloom_shadow *shadow, const char *format, ...) {
  struct bloom_message what;
  va_list arguments;
  va_start(arguments, format);
  sqlite3_vsnprintf(sizeof what.text, what.text, format, arguments);
  va_end(arguments);
  int rc = expect_visible(shadow);
  return rc != SQLITE_OK ? rc
                         : bloom_shadow_fail(shadow, SQLITE_CORRUPT_VTAB, "%!.40s is damaged: %s",
                                             shadow->name, what.text);
}

/* A statement also finds no row when a column in its WHERE is hidden. A new authorizer makes SQLite
 * compile it again, so one look after each compilation is enough. */
static int confirm_empty_result(struct bloom_tables *tables, unsigned query) {
  int compiled = 1 + sqlite3_stmt_status(tables->statements[query], SQLITE_STMTSTATUS_REPREPARE, 0);
  int rc =
      tables->empty_confirmed_at[query] == compiled ? SQLITE_OK : expect_visible(tables->shadow);
  tables->empty_confirmed_at[query] = rc == SQLITE_OK ? compiled : 0;
  return rc;
}

/* A plain error in our fixed SQL is damage if a table or a column is gone. Otherwise a limit or
 * an authorizer has stopped it. */
static int query_failed(struct bloom_tables *tables, int rc) {
  struct bloom_shadow *shadow = tables->shadow;
  bloom_shadow_refused(shadow, rc);
  if ((rc & 0xFF) != SQLITE_ERROR)
    return rc;
  for (EACH_TABLE(table, tables)) {
    int found = find_columns(tables, table);
    if (found != SQLITE_OK)
      return found == SQLITE_ERROR ? bloom_shadow_damaged(shadow, "%s", shadow->why.text) : found;
  }
  return rc;
}

void bloom_tables_open(struct bloom_tables *tables, struct bloom_shadow *shadow,
                       const struct bloom_schema *schema, const char *prefix) {
  BLOOM_ASSERT(schema->query_count <= BLOOM_MAX_QUERIES);
  *tables = (struct bloom_tables){shadow, schema, prefix, .next = shadow->tables};
  shadow->tables = tables;
}

static void forget_statements(struct bloom_tables *tables) {
  for (size_t i = 0; i < BLOOM_MAX_QUERIES; i++) {
    sqlite3_finalize(tables->statements[i]);
    tables->statements[i] = NULL;
    tables->empty_confirmed_at[i] = 0;
  }
  sqlite3_finalize(tables->lock);
  tables->lock = NULL;
}

void bloom_tables_close(struct bloom_tables *tables) {
  if (!tables->shadow)
    return;
  forget_statements(tables);
  struct bloom_tables **link = &tables->shadow->tables;
  while (*link != tables)
    link = &(*link)->next;
  *link = tables->next;
  tables->shadow = NULL;
}

/* Says whether the table has no other columns, and has the primary key that we would give it. One
 * whose columns are named after bloom is ours even if an upgrade has added another. */
static int has_only_our_columns(const struct bloom_tables *tables,
                                const struct bloom_shadow_table *table, const char *name,
                                bool *is_ours) {
  struct bloom_shadow *shadow = tables->shadow;
  int columns = 1;
  for (const char *at = table->columns; *at; at++)
    columns += *at == ',';
  int is_key = 0;
  sqlite3_stmt *statement = NULL;
  char *sql = sqlite3_mprintf("SELECT * FROM " TABLE_NAME, TABLE_NAME_OF(tables, table));
  int rc = sql ? sqlite3_prepare_v3(shadow->db, sql, -1, SQLITE_PREPARE_NO_VTAB, &statement, NULL)
               : SQLITE_NOMEM;
  char first[32];
  sqlite3_snprintf(sizeof first, first, "%.*s", (int)strcspn(table->columns, " "), table->columns);
  if (rc == SQLITE_OK)
    rc = sqlite3_table_column_metadata(shadow->db, shadow->schema, name, first, NULL, NULL, NULL,
                                       &is_key, NULL);
  *is_ours = (sqlite3_column_count(statement) == columns || strstr(first, "bloom_")) &&
             (is_key != 0) == (strstr(table->columns, "PRIMARY KEY") != NULL);
  if (rc != SQLITE_OK)
    bloom_shadow_refused(shadow, rc);
  sqlite3_finalize(statement);
  sqlite3_free(sql);
  return rc;
}

int bloom_tables_owner(const struct bloom_tables *tables, size_t i, enum bloom_name_owner *owner) {
  struct bloom_shadow *shadow = tables->shadow;
  const struct bloom_shadow_table *table = &tables->schema->tables[i];
  char *name = sqlite3_mprintf("%s_%s%s", shadow->name, tables->prefix, table->suffix);
  int rc = name ? sqlite3_table_column_metadata(shadow->db, shadow->schema, name, NULL, NULL, NULL,
                                                NULL, NULL, NULL)
                : SQLITE_NOMEM;
  bool exists = rc == SQLITE_OK;
  bool is_ours = false;
  if (exists)
    rc = find_columns(tables, table);
  if (rc == SQLITE_OK)
    rc = has_only_our_columns(tables, table, name, &is_ours);
  else if (rc == SQLITE_ERROR)
    rc = SQLITE_OK;
  *owner = is_ours ? BLOOM_NAME_IS_OURS : exists ? BLOOM_NAME_IS_TAKEN : BLOOM_NAME_IS_FREE;
  sqlite3_free(name);
  return rc;
}

/* Runs a statement for each table, until one fails. */
static int for_each_table(struct bloom_tables *tables, const char *command, bool with_columns) {
  for (EACH_TABLE(table, tables)) {
    int rc = bloom_shadow_execute(tables->shadow,
                                  with_columns ? "%s " TABLE_NAME "(%s)" : "%s " TABLE_NAME,
                                  command, TABLE_NAME_OF(tables, table), table->columns);
    if (rc != SQLITE_OK)
      return rc;
  }
  return SQLITE_OK;
}

int bloom_tables_create(struct bloom_tables *tables) {
  return for_each_table(tables, "CREATE TABLE", true);
}

int bloom_tables_clear(struct bloom_tables *tables) {
  int rc = for_each_table(tables, "CREATE TABLE IF NOT EXISTS", true);
  return rc == SQLITE_OK ? for_each_table(tables, "DELETE FROM", false) : rc;
}

/* Renames the tables, or without a new name drops them. */
static int move_tables(struct bloom_tables *tables, const char *name) {
  forget_statements(tables);
  int rc = SQLITE_OK;
  for (size_t i = 0; i < tables->schema->table_count && rc == SQLITE_OK; i++) {
    const struct bloom_shadow_table *table = &tables->schema->tables[i];
    enum bloom_name_owner owner = BLOOM_NAME_IS_OURS;
    if (tables->schema->may_be_absent || tables->shadow->may_lack_tables)
      rc = bloom_tables_owner(tables, i, &owner);
    if (rc == SQLITE_OK && owner == BLOOM_NAME_IS_OURS)
      rc = bloom_shadow_execute(tables->shadow,
                                name ? "ALTER TABLE " TABLE_NAME " RENAME TO \"%w_%s%s\""
                                     : "DROP TABLE IF EXISTS " TABLE_NAME,
                                TABLE_NAME_OF(tables, table), name, tables->prefix, table->suffix);
  }
  return rc;
}

int bloom_shadow_drop(struct bloom_shadow *shadow) {
  int rc = SQLITE_OK;
  for (struct bloom_tables *it = shadow->tables; it && rc == SQLITE_OK; it = it->next)
    rc = move_tables(it, NULL);
  return rc;
}

int bloom_shadow_rename(struct bloom_shadow *shadow, const char *name) {
  char *copy = sqlite3_mprintf("%s", name);
  int rc = copy ? SQLITE_OK : SQLITE_NOMEM;
  for (struct bloom_tables *it = shadow->tables; it && rc == SQLITE_OK; it = it->next)
    rc = move_tables(it, name);
  sqlite3_free(rc == SQLITE_OK ? shadow->name : copy);
  if (rc == SQLITE_OK)
    shadow->name = copy;
  return rc;
}

bool bloom_schema_has(const struct bloom_schema *schema, const char *prefix, const char *suffix) {
  size_t length = strlen(prefix);
  if (sqlite3_strnicmp(suffix, prefix, (int)length) != 0)
    return false;
  for (size_t i = 0; i < schema->table_count; i++) {
    if (sqlite3_stricmp(suffix + length, schema->tables[i].suffix) == 0)
      return true;
  }
  return false;
}

static int prepare_query(struct bloom_tables *tables, const char *template,
                         sqlite3_stmt **statement) {
  struct bloom_shadow *shadow = tables->shadow;
  sqlite3_str *text = sqlite3_str_new(NULL);
  for (const char *open; (open = strchr(template, '{')) != NULL;) {
    const char *close = strchr(open, '}');
    sqlite3_str_appendf(text, "%.*s\"%w\".\"%w_%s%.*s\"", (int)(open - template), template,
                        shadow->schema, shadow->name, tables->prefix, (int)(close - open - 1),
                        open + 1);
    template = close + 1;
  }
  sqlite3_str_appendall(text, template);
  char *sql = sqlite3_str_finish(text);
  if (!sql)
    return SQLITE_NOMEM;
  /* NO_VTAB: a view or trigger planted on a shadow table must not call back into us. */
  int rc = sqlite3_prepare_v3(shadow->db, sql, -1,
                              SQLITE_PREPARE_PERSISTENT | SQLITE_PREPARE_NO_VTAB, statement, NULL);
  sqlite3_free(sql);
  return rc == SQLITE_OK ? rc : query_failed(tables, rc);
}

/* Removing an authorizer does not make every SQLite compile statements again. */
static void forget_hidden(struct bloom_tables *tables) {
  for (size_t i = 0; i < BLOOM_MAX_QUERIES; i++) {
    if (sqlite3_stmt_busy(tables->statements[i]))
      return;
  }
  forget_statements(tables);
  tables->was_hidden = false;
}

static int bind_query(struct bloom_tables *tables, unsigned query,
                      const struct bloom_parameters *parameters) {
  BLOOM_ASSERT(query < tables->schema->query_count);
  if (tables->was_hidden)
    forget_hidden(tables);
  sqlite3_stmt **statement = &tables->statements[query];
  int rc =
      *statement ? SQLITE_OK : prepare_query(tables, tables->schema->queries[query].sql, statement);
  if (rc != SQLITE_OK || !parameters)
    return rc;
  for (int i = 0; i < parameters->count && rc == SQLITE_OK; i++)
    rc = sqlite3_bind_int64(*statement, i + 1, parameters->integers[i]);
  if (parameters->blob && rc == SQLITE_OK)
    rc = sqlite3_bind_blob64(*statement, parameters->count + 1, parameters->blob, parameters->size,
                             SQLITE_STATIC);
  return rc == SQLITE_OK ? rc : query_failed(tables, rc);
}

/* count() and a rowid are NULL only when an authorizer ignores them. */
static int wrong_type(struct bloom_tables *tables, sqlite3_stmt *statement, int column) {
  const char *name = sqlite3_column_name(statement, column);
  if (!name || !(strstr(name, "count(") || strcmp(name, "rowid") == 0) ||
      sqlite3_column_type(statement, column) != SQLITE_NULL)
    return bloom_shadow_damaged(tables->shadow, "a shadow table holds a value of the wrong type");
  tables->was_hidden = true;
  return bloom_shadow_fail(tables->shadow, SQLITE_AUTH, "the authorizer hides %s", name);
}

static int read_record(struct bloom_tables *tables, unsigned query, struct bloom_record *record) {
  sqlite3_stmt *statement = tables->statements[query];
  int integers = tables->schema->queries[query].integers;
  for (int i = 0, columns = sqlite3_column_count(statement); i < columns; i++) {
    /* We are called inside a statement, so we hold the mutex that these values need. */
    sqlite3_value *from = sqlite3_column_value(statement, i);
    int type = i < integers ? SQLITE_INTEGER : SQLITE_BLOB;
    struct bloom_value value;
    if (sqlite3_value_type(from) != type)
      return wrong_type(tables, statement, i);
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

int bloom_tables_read(struct bloom_tables *tables, unsigned query,
                      const struct bloom_parameters *parameters, bloom_record_reader *reader,
                      void *data) {
  int rc = bind_query(tables, query, parameters);
  bool has_rows = false;
  while (rc == SQLITE_OK) {
    struct bloom_record record = {0};
    int step = sqlite3_step(tables->statements[query]);
    if (step == SQLITE_DONE)
      break;
    has_rows = true;
    rc = step == SQLITE_ROW ? read_record(tables, query, &record) : query_failed(tables, step);
    if (rc == SQLITE_OK)
      rc = reader(data, &record);
  }
  sqlite3_reset(tables->statements[query]);
  if (rc == SQLITE_OK && !has_rows)
    return confirm_empty_result(tables, query);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

int bloom_take_integer(void *data, const struct bloom_record *record) {
  *(int64_t *)data = record->integers[0];
  return SQLITE_OK;
}

static int run_write(struct bloom_tables *tables, sqlite3_stmt *statement) {
  int rc;
  /* A row comes back under PRAGMA count_changes. */
  while ((rc = sqlite3_step(statement)) == SQLITE_ROW)
    continue;
  rc = rc == SQLITE_DONE ? SQLITE_OK : query_failed(tables, rc);
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return rc;
}

int bloom_tables_write(struct bloom_tables *tables, unsigned query,
                       const struct bloom_parameters *parameters) {
  struct bloom_shadow *shadow = tables->shadow;
  int changes = sqlite3_total_changes(shadow->db);
  int rc = bind_query(tables, query, parameters);
  if (rc == SQLITE_OK)
    rc = run_write(tables, tables->statements[query]);
  if (rc != SQLITE_OK)
    return rc;
  char verb = tables->schema->queries[query].sql[0];
  bool has_changed = sqlite3_total_changes(shadow->db) != changes;
  if ((verb == 'I' || verb == 'R') && !has_changed)
    return bloom_shadow_fail(shadow, SQLITE_AUTH,
                             "an authorizer or a trigger ignored a write to the tables of %!.40s",
                             shadow->name);
  shadow->has_written = true;
  return has_changed ? SQLITE_OK : confirm_empty_result(tables, query);
}

int bloom_tables_lock(struct bloom_tables *tables) {
  char sql[64];
  sqlite3_snprintf(sizeof sql, sql, "DELETE FROM {%s} WHERE 0", tables->schema->tables[0].suffix);
  int rc = tables->lock ? SQLITE_OK : prepare_query(tables, sql, &tables->lock);
  return rc == SQLITE_OK ? run_write(tables, tables->lock) : rc;
}
