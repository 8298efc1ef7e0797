/* Declaring the skip table's columns, and checking later that they are still the base table's. */
#include "declaration.h"

#include "names.h"

uint64_t bloom_columns_signature(const struct bloom_base *base) {
  uint64_t hash = 0;
  for (const struct bloom_column *it = base->columns; it && it < base->columns + base->count;
       it++) {
    hash = XXH3_64bits_withSeed(it->name, strlen(it->name), hash + it->affinity);
    for (const char *at = it->collation; *at; at++)
      hash = (hash + (uint8_t)(*at | 0x20)) * BLOOM_GOLDEN;
  }
  return hash | 1;
}

struct declarer {
  struct bloom_declaration *declaration;
  struct bloom_table *table;
  const struct bloom_definition *definition;
};

static int declare_as(struct declarer declarer, const struct bloom_base *base,
                      bool with_collations) {
  const struct bloom_definition *definition = declarer.definition;
  bool has_room = base->count + definition->parameter_count + 2 <=
                  sqlite3_limit(declarer.table->shadow.db, SQLITE_LIMIT_COLUMN, -1);
  declarer.declaration->hidden_count = definition->parameter_count + 1 + has_room;
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendall(text, "CREATE TABLE x(bloom_argument HIDDEN, ");
  for (int i = 1; i < definition->parameter_count; i++)
    sqlite3_str_appendf(text, "%s HIDDEN, ", definition->parameters[i]);
  sqlite3_str_appendf(text, has_room ? "bloom_command HIDDEN, %s HIDDEN" : "bloom_command HIDDEN",
                      definition->parameters[0]);
  for (const struct bloom_column *it = base->columns; it && it < base->columns + base->count;
       it++) {
    sqlite3_str_appendf(text, *it->type ? ", \"%w\" \"%w\"" : ", \"%w\"", it->name, it->type);
    if (with_collations)
      sqlite3_str_appendf(text, " COLLATE \"%w\"", it->collation);
  }
  sqlite3_str_appendall(text, base->count > 0 ? ")" : ", bloom_no_table)");
  char *sql = sqlite3_str_finish(text);
  int rc = sql ? bloom_table_declare(declarer.table, sql) : SQLITE_NOMEM;
  sqlite3_free(sql);
  return rc;
}

static int declare_placeholders(struct declarer declarer, const struct bloom_base *base) {
  int rc = declare_as(declarer, base, false);
  return (rc & 0xFF) == SQLITE_ERROR ? declare_as(declarer, &(struct bloom_base){0}, false) : rc;
}

/* SQLite may refuse the real columns: the connection may lack a collation, or a new column may have
 * the name of a hidden one. */
static int declare_or_fall_back(struct declarer declarer, const struct bloom_base *base,
                                bool must_be_real) {
  struct bloom_declaration *declaration = declarer.declaration;
  struct bloom_table *table = declarer.table;
  int hidden = declarer.definition->parameter_count + 1;
  int max_columns = sqlite3_limit(table->shadow.db, SQLITE_LIMIT_COLUMN, -1) - hidden;
  int rc = base->count <= max_columns
               ? declare_as(declarer, base, true)
               : bloom_shadow_fail(&table->shadow, SQLITE_ERROR,
                                   "its table has %d columns, and can have at most %d: a skip "
                                   "table needs %d more of its own",
                                   base->count, max_columns, hidden);
  declaration->signature = rc == SQLITE_OK ? bloom_columns_signature(base) : 0;
  if ((rc & 0xFF) != SQLITE_ERROR || must_be_real)
    return rc;
  declaration->refusal = table->shadow.why;
  return declare_placeholders(declarer, base);
}

int bloom_declare_columns(struct bloom_declaration *declaration, struct bloom_table *table,
                          struct bloom_tracker *tracker) {
  struct declarer declarer = {declaration, table, &tracker->definition};
  if (tracker->status.base.name)
    return declare_or_fall_back(declarer, &tracker->status.base, tracker->is_being_created);
  struct bloom_base stored = {0};
  int rc = bloom_names_columns(&tracker->status.stored, &stored);
  if (rc == SQLITE_OK)
    rc = declare_or_fall_back(declarer, &stored, false);
  bloom_base_free(&stored);
  return rc;
}

/* Another connection has changed the schema, so SQLite will prepare its statement again, and
 * connect again, before it runs. Until then the names of the columns are enough. An error would
 * serve as well, except that SQLite then fails to reload the schema if a trigger brought it here.
 */
int bloom_declare_for_old_schema(struct bloom_declaration *declaration, struct bloom_table *table,
                                 struct bloom_tracker *tracker) {
  struct bloom_base guess = {0};
  sqlite3_stmt *statement = NULL;
  char *sql = sqlite3_mprintf("SELECT * FROM \"%w\".\"%w\"", table->shadow.schema,
                              tracker->definition.table);
  int rc =
      sql ? sqlite3_prepare_v3(table->shadow.db, sql, -1, SQLITE_PREPARE_NO_VTAB, &statement, NULL)
          : SQLITE_NOMEM;
  for (int i = 0; i < sqlite3_column_count(statement) && rc == SQLITE_OK; i++) {
    const char *name = sqlite3_column_name(statement, i);
    rc = name ? bloom_base_add_column(&guess, name, "", "") : SQLITE_NOMEM;
  }
  sqlite3_finalize(statement);
  sqlite3_free(sql);
  if (rc != SQLITE_NOMEM)
    rc = declare_placeholders((struct declarer){declaration, table, &tracker->definition}, &guess);
  bloom_base_free(&guess);
  return rc;
}

struct declared_columns {
  struct bloom_shadow *shadow;
  struct bloom_base columns;
};

/* cid, name, type, notnull, dflt_value, pk, hidden */
static int take_declared_column(void *data, const char *const *fields) {
  struct declared_columns *held = data;
  const char *collation;
  if (strcmp(fields[6], "0") != 0)
    return SQLITE_OK;
  int rc = sqlite3_table_column_metadata(held->shadow->db, held->shadow->schema, held->shadow->name,
                                         fields[1], NULL, &collation, NULL, NULL, NULL);
  return rc == SQLITE_OK ? bloom_base_add_column(&held->columns, fields[1], fields[2], collation)
                         : bloom_shadow_refused(held->shadow, rc);
}

/* In a shared cache, SQLite keeps the columns that the first connection declared, whatever the
 * later ones say. So ask it once which columns it has. */
static int confirm_declaration(struct bloom_declaration *declaration, struct bloom_shadow *shadow) {
  struct declared_columns held = {shadow, {0}};
  int rc = bloom_ask_schema(shadow, take_declared_column, &held, "PRAGMA \"%w\".table_xinfo(%Q)",
                            shadow->schema, shadow->name);
  declaration->is_confirmed =
      rc == SQLITE_OK && bloom_columns_signature(&held.columns) == declaration->signature;
  bloom_base_free(&held.columns);
  return rc;
}

int bloom_declaration_check(struct bloom_declaration *declaration, struct bloom_tracker *tracker) {
  struct bloom_shadow *shadow = tracker->shadow;
  const struct bloom_schema_status *status = &tracker->status;
  bool is_current = bloom_declaration_is_current(declaration, tracker);
  int rc = is_current && !declaration->is_confirmed ? confirm_declaration(declaration, shadow)
                                                    : SQLITE_OK;
  if (rc != SQLITE_OK || (is_current && declaration->is_confirmed))
    return rc;
  if (!status->base.name)
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "%!.40s cannot find its table %!.40s; if that is gone or has a new "
                             "name, drop %!.40s and create it again",
                             shadow->name, bloom_base_name(tracker), shadow->name);
  if (!status->base.id_name)
    return bloom_shadow_fail(shadow, SQLITE_ERROR, "%!.40s must be dropped: %s", shadow->name,
                             status->why_unusable.text);
  if (declaration->refusal.text[0])
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "%!.40s cannot have the columns of %!.40s (%s); change that and open "
                             "the database again",
                             shadow->name, status->base.name, declaration->refusal.text);
  return bloom_shadow_fail(shadow, SQLITE_ERROR,
                           "%!.40s now has other columns; send %!.40s the command 'refresh', or "
                           "open the database again",
                           status->base.name, shadow->name);
}
