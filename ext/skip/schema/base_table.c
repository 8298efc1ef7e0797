#include "base_table.h"

#include "../../vtab/tokens.h"

struct base_reader {
  struct bloom_base *base;
  struct bloom_shadow *shadow;
  const char *kind; /* what the name is, if not an ordinary table */
  char *sql;
  bool is_strict;
  int key_columns;
};

static bool type_has(const char *type, const char *part) {
  for (; *type; type++) {
    if (sqlite3_strnicmp(type, part, (int)strlen(part)) == 0)
      return true;
  }
  return false;
}

/* A name for the affinity of a type, by the rules in SQLite's "Datatypes" page. */
static const char *plain_type(const char *type) {
  if (type_has(type, "INT"))
    return "INTEGER";
  if (type_has(type, "CHAR") || type_has(type, "CLOB") || type_has(type, "TEXT"))
    return "TEXT";
  if (type_has(type, "BLOB") || *type == '\0')
    return "BLOB";
  return type_has(type, "REAL") || type_has(type, "FLOA") || type_has(type, "DOUB") ? "REAL"
                                                                                    : "NUMERIC";
}

static enum bloom_affinity affinity_of(const char *type) {
  const char *plain = plain_type(type);
  if (strcmp(plain, "BLOB") == 0)
    return BLOOM_NO_AFFINITY;
  return strcmp(plain, "TEXT") == 0 ? BLOOM_TEXT_AFFINITY : BLOOM_NUMERIC_AFFINITY;
}

/* Three types would mean something else on a virtual table. NULL is no type, and "" an empty name.
 */
static const char *type_to_declare(const char *type, bool is_strict) {
  if (!type || (is_strict && sqlite3_stricmp(type, "ANY") == 0))
    return "";
  if (*type == '\0')
    return "NUMERIC";
  return type_has(type, "HIDDEN") ? plain_type(type) : type;
}

/* STRICT follows the last parenthesis. */
static bool declares_strict(const char *sql) {
  bool is_strict = false;
  for (const char *at = sql; *at; at = bloom_next_token(at))
    is_strict = *at != ')' && (is_strict || bloom_token_is(at, "STRICT"));
  return is_strict;
}

/* name, type, rootpage, sql */
static int take_table(void *data, const char *const *fields) {
  struct base_reader *reader = data;
  if (strcmp(fields[1], "view") == 0)
    reader->kind = "view";
  else if (strcmp(fields[2], "0") == 0)
    reader->kind = "virtual table";
  reader->is_strict = declares_strict(fields[3]);
  int rc = reader->kind ? SQLITE_OK : bloom_copy_field(&reader->base->name, fields);
  return rc == SQLITE_OK ? bloom_copy_field(&reader->sql, fields + 3) : rc;
}

/* cid, name, type, notnull, dflt_value, pk, hidden */
static int take_column(void *data, const char *const *fields) {
  struct base_reader *reader = data;
  struct bloom_base *base = reader->base;
  const char *given_type;
  const char *collation;
  int rc = sqlite3_table_column_metadata(reader->shadow->db, reader->shadow->schema, base->name,
                                         fields[1], &given_type, &collation, NULL, NULL, NULL);
  if (rc != SQLITE_OK)
    return bloom_shadow_refused(reader->shadow, rc);
  struct bloom_column *columns =
      sqlite3_realloc64(base->columns, ((size_t)base->count + 1) * sizeof *columns);
  if (!columns)
    return SQLITE_NOMEM;
  base->columns = columns;
  if (strcmp(fields[5], "0") != 0)
    base->id = reader->key_columns++ == 0 ? base->count : -1;
  const char *type = type_to_declare(given_type, reader->is_strict);
  struct bloom_column *column = &columns[base->count++];
  *column = (struct bloom_column){sqlite3_mprintf("%s", fields[1]), sqlite3_mprintf("%s", type),
                                  sqlite3_mprintf("%s", collation), affinity_of(type),
                                  strcmp(fields[6], "0") != 0,      false};
  return column->name && column->type && column->collation ? SQLITE_OK : SQLITE_NOMEM;
}

/* seq, name, unique, origin. Every primary key but the rowid has an index. */
static int take_index(void *data, const char *const *fields) {
  struct bloom_base *base = data;
  base->has_unique_index |= strcmp(fields[2], "0") != 0;
  if (strcmp(fields[3], "pk") == 0)
    base->id = -1;
  return SQLITE_OK;
}

/* Each generated column has AS (expression). */
static int mark_inputs(struct bloom_base *base, const char *sql) {
  int depth = 0;
  bool follows_as = false;
  for (const char *at = sql; *at; at = bloom_next_token(at)) {
    if (depth > 0 || follows_as)
      depth += (*at == '(') - (*at == ')');
    follows_as = bloom_token_is(at, "AS");
    if (depth <= 0 || !bloom_token_is_name(at) || *at == '\'' || *bloom_next_token(at) == '(')
      continue;
    char *name = bloom_unquote(at, bloom_token_end(at));
    if (!name)
      return SQLITE_NOMEM;
    int column = bloom_base_find(base, name);
    if (column >= 0)
      base->columns[column].is_input = true;
    sqlite3_free(name);
  }
  return SQLITE_OK;
}

int bloom_base_read(struct bloom_base *base, struct bloom_shadow *shadow, const char *name,
                    struct bloom_message *why) {
  struct base_reader reader = {.base = base, .shadow = shadow};
  const char *schema = shadow->schema;
  base->id = -1;
  int rc = bloom_ask_schema(shadow, take_table, &reader,
                            "SELECT name, type, rootpage, sql FROM \"%w\".sqlite_master "
                            "WHERE type IN ('table', 'view') AND name = %Q COLLATE NOCASE",
                            schema, name);
  if (rc == SQLITE_OK && base->name)
    rc = bloom_ask_schema(shadow, take_column, &reader, "PRAGMA \"%w\".table_xinfo(%Q)", schema,
                          name);
  if (rc == SQLITE_OK && base->name)
    rc = bloom_ask_schema(shadow, take_index, base, "PRAGMA \"%w\".index_list(%Q)", schema, name);
  if (rc == SQLITE_OK && base->name)
    rc = mark_inputs(base, reader.sql);
  sqlite3_free(reader.sql);
  if (rc == SQLITE_OK && base->count > 0)
    return rc;
  bloom_base_free(base);
  if (reader.kind)
    sqlite3_snprintf(sizeof why->text, why->text,
                     "%!.40s is a %s, whose changes no trigger can see; name an ordinary table",
                     name, reader.kind);
  else
    sqlite3_snprintf(sizeof why->text, why->text,
                     "schema %!.40s has no table named %!.40s; a skip table must be in the schema "
                     "of its table",
                     schema, name);
  return rc;
}

int bloom_base_guess(struct bloom_base *base, struct bloom_shadow *shadow, const char *name) {
  sqlite3_stmt *statement = NULL;
  char *sql = sqlite3_mprintf("SELECT * FROM \"%w\".\"%w\"", shadow->schema, name);
  int rc = sql ? sqlite3_prepare_v3(shadow->db, sql, -1, SQLITE_PREPARE_NO_VTAB, &statement, NULL)
               : SQLITE_NOMEM;
  int count = sqlite3_column_count(statement);
  if (count > 0 &&
      (base->columns = sqlite3_malloc64((size_t)count * sizeof *base->columns)) == NULL)
    rc = SQLITE_NOMEM;
  while (rc == SQLITE_OK && base->count < count) {
    const char *column = sqlite3_column_name(statement, base->count);
    char *copy = column ? sqlite3_mprintf("%s", column) : NULL;
    base->columns[base->count++] = (struct bloom_column){.name = copy};
    rc = copy ? SQLITE_OK : SQLITE_NOMEM;
  }
  sqlite3_finalize(statement);
  sqlite3_free(sql);
  return rc == SQLITE_NOMEM ? rc : SQLITE_OK;
}

struct mirror_check {
  const struct bloom_base *base;
  struct bloom_shadow *shadow;
  int count;
  bool differs;
};

/* As for take_column. */
static int take_mirrored(void *data, const char *const *fields) {
  struct mirror_check *check = data;
  const char *collation = "";
  if (strcmp(fields[6], "0") != 0 || check->count++ >= check->base->count)
    return SQLITE_OK;
  const struct bloom_column *column = &check->base->columns[check->count - 1];
  int rc =
      sqlite3_table_column_metadata(check->shadow->db, check->shadow->schema, check->shadow->name,
                                    fields[1], NULL, &collation, NULL, NULL, NULL);
  check->differs |= rc != SQLITE_OK || strcmp(fields[1], column->name) != 0 ||
                    affinity_of(fields[2]) != column->affinity ||
                    sqlite3_stricmp(collation, column->collation) != 0;
  return rc == SQLITE_OK ? rc : bloom_shadow_refused(check->shadow, rc);
}

int bloom_base_is_mirrored(const struct bloom_base *base, struct bloom_shadow *shadow,
                           bool *is_mirrored) {
  struct mirror_check check = {.base = base, .shadow = shadow};
  int rc = bloom_ask_schema(shadow, take_mirrored, &check, "PRAGMA \"%w\".table_xinfo(%Q)",
                            shadow->schema, shadow->name);
  *is_mirrored = rc == SQLITE_OK && !check.differs && check.count == base->count;
  return rc;
}

void bloom_base_free(struct bloom_base *base) {
  for (int i = 0; i < base->count; i++) {
    sqlite3_free(base->columns[i].name);
    sqlite3_free(base->columns[i].type);
    sqlite3_free(base->columns[i].collation);
  }
  sqlite3_free(base->columns);
  sqlite3_free(base->name);
  *base = (struct bloom_base){.id = -1};
}

int bloom_base_find(const struct bloom_base *base, const char *name) {
  for (int i = 0; i < base->count; i++) {
    if (sqlite3_stricmp(base->columns[i].name, name) == 0)
      return i;
  }
  return -1;
}

char *bloom_base_declaration(const struct bloom_base *base, bool with_collations) {
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendall(sql, "CREATE TABLE x(");
  for (int i = 1; i <= BLOOM_MAX_TEXTS; i++)
    sqlite3_str_appendf(sql, "bloom_text%d HIDDEN, ", i);
  sqlite3_str_appendall(sql, "bloom_command HIDDEN");
  for (const struct bloom_column *it = base->columns; it && it < base->columns + base->count;
       it++) {
    sqlite3_str_appendf(sql, ", \"%w\"", it->name);
    if (it->type && *it->type)
      sqlite3_str_appendf(sql, " \"%w\"", it->type);
    if (with_collations)
      sqlite3_str_appendf(sql, " COLLATE \"%w\"", it->collation);
  }
  /* Plans depend on which column is the id, so a change in that is one of the declaration. */
  sqlite3_str_appendf(sql, base->count > 0 ? " /* id %d */)" : ", bloom_no_table)", base->id);
  return sqlite3_str_finish(sql);
}
