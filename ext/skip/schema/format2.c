/* Writing the triggers and the tracking index as format 2 did, in order to recognize them. */
#include "format2.h"

#include "triggers.h"

static void append_format2_values(sqlite3_str *sql, const struct bloom_tracker *tracker,
                                  const char *before, const char *row, const char *collation) {
  const struct bloom_base *base = &tracker->status.base;
  sqlite3_str_appendf(sql, " %s (%s.\"%w\"", before, row, base->id_name);
  for (int i = 0; i < tracker->definition.listed_count; i++) {
    const struct bloom_column *column = &base->columns[tracker->status.listed[i]];
    sqlite3_str_appendf(sql, ", %s.\"%w\"%s", row, column->name, collation);
    if (column->affinity != BLOOM_TEXT_AFFINITY)
      sqlite3_str_appendf(sql, ", typeof(%s.\"%w\")", row, column->name);
  }
  sqlite3_str_appendall(sql, ")");
}

void bloom_format2_append_recording(sqlite3_str *sql, const struct bloom_tracker *tracker,
                                    const char *name, bool is_update) {
  const struct bloom_base *base = &tracker->status.base;
  const struct bloom_definition *definition = &tracker->definition;
  if (is_update) {
    append_format2_values(sql, tracker, "WHEN", "new", "");
    append_format2_values(sql, tracker, "IS NOT", "old", " COLLATE BINARY");
    sqlite3_str_appendf(sql, " OR char(%lld, 0, 0, 0, new.\"%w\", 0, 0) IS NULL",
                        (sqlite3_int64)BLOOM_MARK, base->id_name);
  }
  sqlite3_str_appendf(sql, " BEGIN INSERT INTO \"%w_waiting\" SELECT ", name);
  sqlite3_str_appendf(sql,
                      base->id == BLOOM_ID_COLUMN ? "CAST(new.\"%w\" AS INTEGER)" : "new.\"%w\"",
                      base->id_name);
  sqlite3_str_appendf(sql,
                      " FROM \"%w_boundary\" WHERE new.\"%w\" < bloom_start + (char(%lld, %Q, "
                      "bloom_token, bloom_start, new.\"%w\", ",
                      name, base->id_name, (sqlite3_int64)BLOOM_MARK, name, base->id_name);
  sqlite3_str_appendf(sql, definition->listed_count > definition->first_long ? "new.\"%w\"" : "0",
                      bloom_listed_name(tracker, definition->listed_count - 1));
  sqlite3_str_appendall(sql, ", 1) IS NULL) ON CONFLICT DO NOTHING; END");
}

/* SQLite cannot drop an index while a statement runs, and a command is one. But the index is empty
 * under either text, so this is a change that SQLite's page on ALTER TABLE allows to be made in
 * sqlite_master. Defensive mode refuses that, and the old text then stays. */
int bloom_format2_replace_index(struct bloom_tracker *tracker, const char *sql,
                                bool *needs_reload) {
  struct bloom_shadow *shadow = tracker->shadow;
  const struct bloom_schema_status *status = &tracker->status;
  int is_defensive = 0;
  sqlite3_db_config(shadow->db, SQLITE_DBCONFIG_DEFENSIVE, -1, &is_defensive);
  if (is_defensive)
    return SQLITE_OK;
  sqlite3_str *text = sqlite3_str_new(NULL);
  bool has_generated = false;
  sqlite3_str_appendf(text, "CREATE INDEX \"%w\" ON \"%w\"(", status->tracking.name,
                      status->base.name);
  for (int i = 0; i < tracker->definition.listed_count; i++) {
    sqlite3_str_appendf(text, "%s\"%w\" COLLATE BINARY", i ? ", " : "",
                        bloom_listed_name(tracker, i));
    has_generated |= status->base.columns[status->listed[i]].is_generated;
  }
  sqlite3_str_appendf(text, "%s)" BLOOM_FORMAT2_HOLDS_NO_ROWS, has_generated ? ", 0 + 0" : "");
  char *old_sql = sqlite3_str_finish(text);
  if (!old_sql)
    return SQLITE_NOMEM;
  int was_writable = 0;
  sqlite3_db_config(shadow->db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, -1, &was_writable);
  sqlite3_db_config(shadow->db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
  int rc = bloom_shadow_execute(shadow, "UPDATE \"%w\".sqlite_master SET sql = %Q WHERE sql = %Q",
                                shadow->schema, sql, old_sql);
  *needs_reload = rc == SQLITE_OK && sqlite3_changes(shadow->db) > 0;
  sqlite3_db_config(shadow->db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, was_writable, NULL);
  sqlite3_free(old_sql);
  return rc == SQLITE_ERROR || rc == SQLITE_AUTH ? SQLITE_OK : rc;
}
