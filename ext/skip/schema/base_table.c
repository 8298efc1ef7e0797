/* Reading the base table's columns and indexes from the schema. */
#include "base_table.h"

#include "../../host/array.h"
#include "../../vtab/tokens.h"

#include <stdlib.h>

/* An equality on a column with fewer values than this does little to narrow a search. */
#define MIN_SELECTIVE_VALUES 32

struct base_reader {
  struct bloom_base *base;
  struct bloom_shadow *shadow;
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

static enum bloom_affinity affinity_of_type(const char *type) {
  const char *plain = plain_type(type);
  if (strcmp(plain, "BLOB") == 0)
    return BLOOM_NO_AFFINITY;
  return strcmp(plain, "TEXT") == 0 ? BLOOM_TEXT_AFFINITY : BLOOM_NUMERIC_AFFINITY;
}

/* The type to declare on the skip table, so that its column has the same affinity. Three types
 * would mean something else there: a STRICT table's ANY, an empty name, and one with the word
 * HIDDEN. */
static const char *type_to_declare(const char *type, bool is_strict) {
  if (!type || (is_strict && sqlite3_stricmp(type, "ANY") == 0))
    return "";
  if (*type == '\0')
    return "NUMERIC";
  return type_has(type, "HIDDEN") ? plain_type(type) : type;
}

char bloom_collation_letter(const char *name) {
  static const char *const built_in[] = {"BINARY", "NOCASE", "RTRIM"};
  for (size_t i = 0; i < BLOOM_COUNT(built_in) && name; i++) {
    if (sqlite3_stricmp(name, built_in[i]) == 0)
      return built_in[i][0];
  }
  return 0;
}

/* No pragma of our oldest host gives these. STRICT and WITHOUT ROWID follow the last parenthesis,
 * and SET and CASCADE occur only in a foreign key's action. */
static void read_table_keywords(struct base_reader *reader, const char *sql) {
  struct bloom_base *base = reader->base;
  for (const char *at = sql; *at; at = bloom_next_token(at)) {
    reader->is_strict = *at != ')' && (reader->is_strict || bloom_token_is(at, "STRICT"));
    base->is_without_rowid =
        *at != ')' && (base->is_without_rowid || bloom_token_is(at, "WITHOUT"));
    base->may_replace |=
        bloom_token_is(at, "CONFLICT") && bloom_token_is(bloom_next_token(at), "REPLACE");
    base->has_check |= bloom_token_is(at, "CHECK");
    base->has_foreign_key_action |= bloom_token_is(at, "SET") || bloom_token_is(at, "CASCADE");
  }
}

int bloom_base_add_column(struct bloom_base *base, const char *name, const char *type,
                          const char *collation) {
  struct bloom_column *columns = bloom_reserve(base->columns, (size_t)base->count + 1,
                                               &base->column_capacity, sizeof *columns);
  if (!columns)
    return SQLITE_NOMEM;
  base->columns = columns;
  struct bloom_column *column = &columns[base->count++];
  *column =
      (struct bloom_column){sqlite3_mprintf("%s", name), sqlite3_mprintf("%s", type),
                            sqlite3_mprintf("%s", collation), .affinity = affinity_of_type(type)};
  return column->name && column->type && column->collation ? SQLITE_OK : SQLITE_NOMEM;
}

/* cid, name, type, notnull, dflt_value, pk, hidden */
static int take_column(void *data, const char *const *fields) {
  struct base_reader *reader = data;
  struct bloom_base *base = reader->base;
  const char *type;
  const char *collation;
  int rc = sqlite3_table_column_metadata(reader->shadow->db, reader->shadow->schema, base->name,
                                         fields[1], &type, &collation, NULL, NULL, NULL);
  if (rc != SQLITE_OK)
    return bloom_shadow_refused(reader->shadow, rc);
  if (strcmp(fields[5], "0") != 0)
    base->id = reader->key_columns++ == 0 ? base->count : BLOOM_ID_COLUMN;
  rc = bloom_base_add_column(base, fields[1], type_to_declare(type, reader->is_strict), collation);
  if (rc != SQLITE_OK)
    return rc;
  base->columns[base->count - 1].is_generated = strcmp(fields[6], "0") != 0;
  base->columns[base->count - 1].is_virtual = strcmp(fields[6], "2") == 0;
  base->columns[base->count - 1].default_hash = XXH3_64bits(fields[4], strlen(fields[4]));
  return SQLITE_OK;
}

/* seq, name, unique, origin, partial. A primary key that has an index is not the rowid. */
static int take_index(void *data, const char *const *fields) {
  struct bloom_base *base = data;
  if (strcmp(fields[3], "pk") == 0)
    base->id = BLOOM_ID_COLUMN;
  if (strcmp(fields[4], "0") != 0)
    return SQLITE_OK;
  struct bloom_base_index *indexes =
      bloom_reserve(base->indexes, base->index_count + 1, &base->index_capacity, sizeof *indexes);
  if (!indexes)
    return SQLITE_NOMEM;
  base->indexes = indexes;
  struct bloom_base_index *index = &indexes[base->index_count++];
  *index = (struct bloom_base_index){.is_unique = strcmp(fields[2], "0") != 0};
  return bloom_copy_field(&index->name, fields + 1);
}

struct index_reader {
  const struct bloom_base *base;
  struct bloom_base_index *index;
};

/* seqno, cid, name, desc, coll. The rowid's cid is -1, and an expression's is -2. */
static int take_index_part(void *data, const char *const *fields) {
  const struct index_reader *reader = data;
  struct bloom_base_index *index = reader->index;
  long cid = strtol(fields[1], NULL, 10);
  if (cid < BLOOM_ID_COLUMN || cid >= reader->base->count || index->count == BLOOM_MAX_INDEX_PARTS)
    return SQLITE_DONE;
  int column = bloom_base_column_or_id(reader->base, (int)cid);
  index->parts[index->count++] = (struct bloom_index_part){
      column, strcmp(fields[3], "0") != 0, bloom_collation_letter(fields[4]),
      column == BLOOM_ID_COLUMN ||
          sqlite3_stricmp(fields[4], reader->base->columns[column].collation) == 0};
  return SQLITE_OK;
}

/* idx, stat. That is the number of rows, and then the rows for one value of the first part, of the
 * first two, and so on. */
static int take_statistics(void *data, const char *const *fields) {
  struct bloom_base *base = data;
  for (size_t i = 0; i < base->index_count; i++) {
    struct bloom_base_index *index = &base->indexes[i];
    if (sqlite3_stricmp(index->name, fields[0]) != 0)
      continue;
    char *at;
    long long rows = strtoll(fields[1], &at, 10);
    index->unselective_parts = 0;
    for (long long left; index->unselective_parts < index->count &&
                         (left = strtoll(at, &at, 10)) > 1 && left > rows / MIN_SELECTIVE_VALUES;)
      index->unselective_parts++;
  }
  return SQLITE_OK;
}

/* Statistics matter only for choosing between indexes, and most databases have none. */
static int read_statistics(struct bloom_base *base, struct bloom_shadow *shadow) {
  int rc = base->index_count < 2
               ? SQLITE_ERROR
               : sqlite3_table_column_metadata(shadow->db, shadow->schema, "sqlite_stat1", NULL,
                                               NULL, NULL, NULL, NULL, NULL);
  if (rc == SQLITE_OK)
    rc = bloom_ask_schema(shadow, take_statistics, base,
                          "SELECT idx, stat FROM \"%w\".sqlite_stat1 WHERE tbl = %Q",
                          shadow->schema, base->name);
  return rc == SQLITE_ERROR || rc == SQLITE_AUTH ? SQLITE_OK : rc;
}

/* Only speed depends on the parts, so an authorizer may withhold them. */
static int read_indexes(struct bloom_base *base, struct bloom_shadow *shadow) {
  int rc = bloom_ask_schema(shadow, take_index, base, "PRAGMA \"%w\".index_list(%Q)",
                            shadow->schema, base->name);
  for (size_t i = 0; i < base->index_count && rc == SQLITE_OK; i++) {
    struct index_reader reader = {base, &base->indexes[i]};
    rc = bloom_ask_schema(shadow, take_index_part, &reader, "PRAGMA \"%w\".index_xinfo(%Q)",
                          shadow->schema, reader.index->name);
    rc = rc == SQLITE_AUTH ? SQLITE_OK : rc;
  }
  return rc == SQLITE_OK ? read_statistics(base, shadow) : rc;
}

static const char *choose_id_name(const struct bloom_base *base) {
  static const char *const aliases[] = {"_rowid_", "rowid", "oid"};
  if (base->id != BLOOM_ID_COLUMN)
    return base->columns[base->id].name;
  for (size_t i = 0; i < BLOOM_COUNT(aliases); i++) {
    if (bloom_base_find(base, aliases[i]) < 0)
      return aliases[i];
  }
  return NULL;
}

int bloom_base_read(struct bloom_base *base, struct bloom_shadow *shadow,
                    const struct bloom_object *table) {
  struct base_reader reader = {.base = base, .shadow = shadow};
  bloom_base_free(base);
  read_table_keywords(&reader, table->sql);
  base->name = sqlite3_mprintf("%s", table->name);
  int rc = base->name
               ? bloom_ask_schema(shadow, take_column, &reader, "PRAGMA \"%w\".table_xinfo(%Q)",
                                  shadow->schema, base->name)
               : SQLITE_NOMEM;
  if (rc == SQLITE_OK)
    rc = read_indexes(base, shadow);
  if (rc != SQLITE_OK || base->count == 0)
    bloom_base_free(base);
  else if (!base->is_without_rowid)
    base->id_name = choose_id_name(base);
  return rc;
}

void bloom_base_free(struct bloom_base *base) {
  for (int i = 0; i < base->count; i++) {
    sqlite3_free(base->columns[i].name);
    sqlite3_free(base->columns[i].type);
    sqlite3_free(base->columns[i].collation);
  }
  for (size_t i = 0; i < base->index_count; i++)
    sqlite3_free(base->indexes[i].name);
  sqlite3_free(base->indexes);
  sqlite3_free(base->columns);
  sqlite3_free(base->name);
  *base = (struct bloom_base){.id = BLOOM_ID_COLUMN};
}

int bloom_base_find(const struct bloom_base *base, const char *name) {
  for (int i = 0; i < base->count; i++) {
    if (sqlite3_stricmp(base->columns[i].name, name) == 0)
      return i;
  }
  return -1;
}

bool bloom_base_has_index_on(const struct bloom_base *base, int column) {
  bool has = false;
  for (size_t i = 0; i < base->index_count; i++) {
    for (int part = 0; part < base->indexes[i].count; part++)
      has |= base->indexes[i].parts[part].column == column;
  }
  return has;
}
