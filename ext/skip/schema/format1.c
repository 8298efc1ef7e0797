/* Removing the triggers and tables of format 1. Each is known by its text or its columns as well as
 * by its name, so that nothing of the user's is touched. */
#include "format1.h"

/* The first is an ordinary table, and the others are shadow tables. */
static const struct bloom_shadow_table format1_tables[] = {
    {"tail", "id INTEGER PRIMARY KEY, start INTEGER, waiting INTEGER"},
    {"keystate", "id INTEGER PRIMARY KEY, version INTEGER, data BLOB"},
    {"keyrows", "id INTEGER PRIMARY KEY, group_id INTEGER"},
    {"keygroups", "id INTEGER PRIMARY KEY, first_row INTEGER, last_row INTEGER, stripes INTEGER, "
                  "checksum INTEGER, directory BLOB"},
    {"keystripes", "id INTEGER PRIMARY KEY, data BLOB"},
};

static const struct bloom_schema format1_schema = {format1_tables, BLOOM_COUNT(format1_tables),
                                                   .may_be_absent = true};

void bloom_format1_open(struct bloom_tables *tables, struct bloom_shadow *shadow) {
  bloom_tables_open(tables, shadow, &format1_schema, "");
}

bool bloom_format1_is_shadow(const char *suffix) {
  return sqlite3_stricmp(suffix, "tail") != 0 && bloom_schema_has(&format1_schema, "", suffix);
}

int bloom_format1_has_leftovers(const struct bloom_tables *tables, bool *has) {
  enum bloom_name_owner owner;
  int rc = bloom_tables_owner(tables, 0, &owner);
  *has = owner == BLOOM_NAME_IS_OURS;
  return rc;
}

bool bloom_format1_is_trigger(const char *sql) {
  return strstr(sql, "_inbox\" VALUES (new.") || strstr(sql, " WHEN 0 BEGIN SELECT 0");
}

/* type, name, sql, schema. Appends a DROP statement if the text is format 1's. */
static int take_format1_object(void *data, const char *const *fields) {
  if (bloom_format1_is_trigger(fields[2]) ||
      strstr(fields[2], " AS SELECT 0 AS id, 0 AS next, 0 AS size WHERE 0"))
    sqlite3_str_appendf(data, "DROP %s IF EXISTS \"%w\".\"%w\"; ",
                        strcmp(fields[0], "view") == 0 ? "VIEW" : "TRIGGER", fields[3], fields[1]);
  return SQLITE_OK;
}

/* The view's own trigger goes with it. */
int bloom_format1_drop_triggers(struct bloom_shadow *shadow) {
  const char *name = shadow->name;
  sqlite3_str *drops = sqlite3_str_new(NULL);
  int rc = bloom_ask_schema(
      shadow, take_format1_object, drops,
      "SELECT type, name, sql, %Q FROM \"%w\".sqlite_master WHERE type = 'trigger' AND name "
      "COLLATE NOCASE IN ('%q_before_insert', '%q_before_update', '%q_before_null', '%q_inputs') "
      "OR "
      "type = 'view' AND name = '%q_inbox' COLLATE NOCASE",
      shadow->schema, shadow->schema, name, name, name, name, name);
  if (rc == SQLITE_OK)
    rc = sqlite3_str_errcode(drops);
  char *sql = sqlite3_str_finish(drops);
  if (rc == SQLITE_OK && sql)
    rc = bloom_shadow_execute(shadow, "%s", sql);
  sqlite3_free(sql);
  return rc;
}

int bloom_format1_empty_tables(struct bloom_tables *tables) {
  struct bloom_shadow *shadow = tables->shadow;
  bool has_leftovers;
  int rc = bloom_format1_has_leftovers(tables, &has_leftovers);
  for (size_t i = 0; i < BLOOM_COUNT(format1_tables) && has_leftovers && rc == SQLITE_OK; i++) {
    enum bloom_name_owner owner;
    if ((rc = bloom_tables_owner(tables, i, &owner)) == SQLITE_OK && owner == BLOOM_NAME_IS_OURS)
      rc = bloom_shadow_execute(shadow, "DELETE FROM \"%w\".\"%w_%s\"", shadow->schema,
                                shadow->name, format1_tables[i].suffix);
  }
  return rc;
}

int bloom_format1_move_witnesses(struct bloom_shadow *shadow, const char *name) {
  for (int number = 1;; number++) {
    char *table = sqlite3_mprintf("%s_seen%d", shadow->name, number);
    int rc = table ? sqlite3_table_column_metadata(shadow->db, shadow->schema, table,
                                                   "bloom_witness", NULL, NULL, NULL, NULL, NULL)
                   : SQLITE_NOMEM;
    bool exists = rc == SQLITE_OK;
    if (exists)
      rc = bloom_shadow_execute(shadow,
                                name ? "ALTER TABLE \"%w\".\"%w\" RENAME TO \"%w_seen%d\""
                                     : "DROP TABLE \"%w\".\"%w\"",
                                shadow->schema, table, name, number);
    sqlite3_free(table);
    if (rc != SQLITE_OK)
      return !exists && rc == SQLITE_ERROR ? SQLITE_OK : rc;
  }
}
