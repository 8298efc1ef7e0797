#include "scans.h"

static int take_with_range(struct bloom_skip *skip, sqlite3_str *sql, struct bloom_range ids,
                           sqlite3_stmt **statement) {
  int rc = bloom_statement_take(&skip->statements, sql, statement);
  if (rc == SQLITE_OK)
    bloom_bind_range(*statement, ids);
  return rc;
}

static void append_id_range(struct bloom_skip *skip, sqlite3_str *sql) {
  const struct bloom_base *base = &skip->schema_status.base;
  sqlite3_str_appendf(sql, " FROM \"%w\".\"%w\" t NOT INDEXED WHERE t.\"%w\" BETWEEN ?1 AND ?2",
                      bloom_skip_shadow(skip)->schema, base->name, bloom_base_id(base));
}

int bloom_listed_scan(struct bloom_skip *skip, struct bloom_range ids, sqlite3_stmt **scan) {
  const struct bloom_schema_status *schema_status = &skip->schema_status;
  BLOOM_ASSERT(schema_status->unfit.text[0] == '\0');
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql, "SELECT t.\"%w\"", bloom_base_id(&schema_status->base));
  for (int i = 0; i < skip->definition.listed_count; i++)
    sqlite3_str_appendf(sql, ", t.\"%w\"",
                        schema_status->base.columns[schema_status->listed[i]].name);
  append_id_range(skip, sql);
  sqlite3_str_appendall(sql, " ORDER BY 1");
  return take_with_range(skip, sql, ids, scan);
}

/* A hidden id reads as NULL, which an id never is. */
static int id_is_hidden(struct bloom_skip *skip, bool *is_hidden) {
  const struct bloom_base *base = &skip->schema_status.base;
  return bloom_ask_schema(
      bloom_skip_shadow(skip), bloom_note_row, is_hidden,
      "SELECT 1 FROM (SELECT t.\"%w\" AS id FROM \"%w\".\"%w\" t LIMIT 1) WHERE id IS NULL",
      bloom_base_id(base), bloom_skip_shadow(skip)->schema, base->name);
}

/* The scan is run on no rows, as a statement that was kept meets a new authorizer only then. Under
 * PRAGMA short_column_names = OFF every column looks hidden, the id too. */
int bloom_scans_allowed(struct bloom_skip *skip) {
  sqlite3_stmt *scan;
  int rc = bloom_listed_scan(skip, (struct bloom_range){1, 0}, &scan);
  if (rc == SQLITE_OK && (rc = bloom_statement_step(bloom_skip_shadow(skip), scan)) == SQLITE_DONE)
    rc = SQLITE_OK;
  int first_hidden = rc == SQLITE_OK ? bloom_statement_first_hidden(scan) : -1;
  bool is_hidden = first_hidden > 0;
  bloom_statement_give_back(&skip->statements, scan);
  if (first_hidden == 0)
    rc = id_is_hidden(skip, &is_hidden);
  return is_hidden ? bloom_shadow_fail(bloom_skip_shadow(skip), SQLITE_AUTH,
                                       "the authorizer hides a listed column of %!.40s, or its id",
                                       skip->schema_status.base.name)
                   : rc;
}

int bloom_count_rows(struct bloom_skip *skip, struct bloom_range ids, int64_t limit,
                     int64_t *count) {
  bool needs_limit = (uint64_t)ids.last - (uint64_t)ids.first >= (uint64_t)limit;
  sqlite3_stmt *statement;
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendall(sql, needs_limit ? "SELECT count(*) FROM (SELECT 1" : "SELECT count(*)");
  append_id_range(skip, sql);
  sqlite3_str_appendall(sql, needs_limit ? " LIMIT ?3)" : "");
  int rc = take_with_range(skip, sql, ids, &statement);
  if (rc == SQLITE_OK && needs_limit)
    sqlite3_bind_int64(statement, 3, limit);
  if (rc == SQLITE_OK)
    rc = bloom_statement_step(bloom_skip_shadow(skip), statement);
  *count = rc == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
  bloom_statement_give_back(&skip->statements, statement);
  return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : rc;
}

int bloom_highest_id(struct bloom_skip *skip, int64_t *id) {
  sqlite3_stmt *statement;
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql, "SELECT t.\"%w\"", bloom_base_id(&skip->schema_status.base));
  append_id_range(skip, sql);
  sqlite3_str_appendall(sql, " ORDER BY 1 DESC");
  int rc = take_with_range(skip, sql, BLOOM_ALL_ROWIDS, &statement);
  if (rc == SQLITE_OK &&
      (rc = bloom_statement_step(bloom_skip_shadow(skip), statement)) == SQLITE_ROW)
    *id = sqlite3_column_int64(statement, 0);
  bloom_statement_give_back(&skip->statements, statement);
  return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : rc;
}
