/* The statements that read the base table's ids and listed columns. */
#include "scans.h"

/* Sparse ids would make an estimate absurd, so it is kept below this. */
#define MAX_ESTIMATED_ROWS (INT64_C(1) << 20)

/* Ends a SELECT with its table and its range of ids, and then with `ending`. */
static int take_range_scan(struct bloom_tracker *tracker, sqlite3_str *sql, const char *ending,
                           struct bloom_range ids, sqlite3_stmt **statement) {
  const struct bloom_base *base = &tracker->status.base;
  sqlite3_str_appendf(sql, " FROM \"%w\".\"%w\" t NOT INDEXED WHERE t.\"%w\" BETWEEN ?1 AND ?2%s",
                      tracker->shadow->schema, base->name, base->id_name, ending);
  int rc = bloom_statement_take(&tracker->statements, sql, statement);
  if (rc == SQLITE_OK)
    bloom_bind_range(*statement, ids);
  return rc;
}

/* Reads the first value, if there is a row, and gives the statement back. */
static int read_one_integer(struct bloom_tracker *tracker, sqlite3_stmt *statement,
                            int64_t *value) {
  int rc = bloom_statement_step(tracker->shadow, statement);
  if (rc == SQLITE_ROW)
    *value = sqlite3_column_int64(statement, 0);
  bloom_statement_give_back(&tracker->statements, statement);
  return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static sqlite3_str *select_id(const struct bloom_tracker *tracker) {
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql, "SELECT t.\"%w\"", tracker->status.base.id_name);
  return sql;
}

int bloom_listed_scan(struct bloom_tracker *tracker, struct bloom_range ids, sqlite3_stmt **scan) {
  BLOOM_ASSERT(tracker->status.why_unusable.text[0] == '\0');
  sqlite3_str *sql = select_id(tracker);
  for (int i = 0; i < tracker->definition.listed_count; i++)
    sqlite3_str_appendf(sql, ", t.\"%w\"", bloom_listed_name(tracker, i));
  return take_range_scan(tracker, sql, " ORDER BY 1", ids, scan);
}

int64_t bloom_long_value_bytes(const struct bloom_tracker *tracker, sqlite3_stmt *scan) {
  int64_t bytes = 0;
  for (int i = tracker->definition.first_long; i < tracker->definition.listed_count; i++)
    bytes += sqlite3_column_bytes(scan, 1 + i);
  return bytes;
}

int bloom_id_scan(struct bloom_tracker *tracker, sqlite3_stmt **scan) {
  return take_range_scan(tracker, select_id(tracker), " ORDER BY 1", BLOOM_ALL_ROWIDS, scan);
}

/* A hidden id reads as NULL, which an id never is. */
static int id_is_hidden(struct bloom_tracker *tracker, bool *is_hidden) {
  const struct bloom_base *base = &tracker->status.base;
  return bloom_ask_schema(
      tracker->shadow, bloom_note_row, is_hidden,
      "SELECT 1 FROM (SELECT t.\"%w\" AS id FROM \"%w\".\"%w\" t LIMIT 1) WHERE id IS NULL",
      base->id_name, tracker->shadow->schema, base->name);
}

/* The scan is run on no rows, because a kept statement meets a new authorizer only when it runs.
 * Under PRAGMA short_column_names = OFF every column looks hidden, so the id is then asked for. */
int bloom_scans_allowed(struct bloom_tracker *tracker) {
  sqlite3_stmt *scan;
  int rc = bloom_listed_scan(tracker, (struct bloom_range){1, 0}, &scan);
  if (rc == SQLITE_OK && (rc = bloom_statement_step(tracker->shadow, scan)) == SQLITE_DONE)
    rc = SQLITE_OK;
  int first_hidden = rc == SQLITE_OK ? bloom_statement_first_hidden(scan) : -1;
  bool is_hidden = first_hidden > 0;
  bloom_statement_give_back(&tracker->statements, scan);
  if (first_hidden == 0)
    rc = id_is_hidden(tracker, &is_hidden);
  return is_hidden ? bloom_shadow_fail(tracker->shadow, SQLITE_AUTH,
                                       "the authorizer hides a listed column of %!.40s, or its id",
                                       tracker->status.base.name)
                   : rc;
}

/* Skipping rows takes a third of the time of counting them, and most counts reach their limit. */
static int has_rows(struct bloom_tracker *tracker, struct bloom_range ids, int64_t rows,
                    bool *has) {
  const struct bloom_base *base = &tracker->status.base;
  sqlite3_stmt *statement;
  sqlite3_str *sql = select_id(tracker);
  sqlite3_str_appendf(
      sql, " FROM \"%w\".\"%w\" t NOT INDEXED WHERE t.\"%w\" >= ?1 ORDER BY 1 LIMIT 1 OFFSET ?2",
      tracker->shadow->schema, base->name, base->id_name);
  int rc = bloom_statement_take(&tracker->statements, sql, &statement);
  if (rc != SQLITE_OK)
    return rc;
  sqlite3_bind_int64(statement, 1, ids.first);
  sqlite3_bind_int64(statement, 2, rows - 1);
  rc = bloom_statement_step(tracker->shadow, statement);
  *has = rc == SQLITE_ROW && sqlite3_column_int64(statement, 0) <= ids.last;
  bloom_statement_give_back(&tracker->statements, statement);
  return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : rc;
}

/* The id is selected so that the statement is not kept if an authorizer hides it. */
int bloom_count_rows(struct bloom_tracker *tracker, struct bloom_range ids, int64_t limit,
                     int64_t *count) {
  BLOOM_ASSERT(limit > 0);
  bool has_room = (uint64_t)ids.last - (uint64_t)ids.first >= (uint64_t)limit - 1;
  bool is_full = false;
  int rc = has_room ? has_rows(tracker, ids, limit, &is_full) : SQLITE_OK;
  *count = is_full ? limit : 0;
  if (rc != SQLITE_OK || is_full)
    return rc;
  sqlite3_stmt *statement;
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql, "SELECT count(*), t.\"%w\"", tracker->status.base.id_name);
  rc = take_range_scan(tracker, sql, "", ids, &statement);
  return rc == SQLITE_OK ? read_one_integer(tracker, statement, count) : rc;
}

static int read_end_id(struct bloom_tracker *tracker, const char *order, int64_t *id) {
  sqlite3_stmt *statement;
  int rc = take_range_scan(tracker, select_id(tracker), order, BLOOM_ALL_ROWIDS, &statement);
  return rc == SQLITE_OK ? read_one_integer(tracker, statement, id) : rc;
}

int bloom_existing_ids(struct bloom_tracker *tracker, struct bloom_range *ids) {
  *ids = BLOOM_NO_ROWIDS;
  int rc = read_end_id(tracker, " ORDER BY 1", &ids->first);
  return rc == SQLITE_OK ? read_end_id(tracker, " ORDER BY 1 DESC", &ids->last) : rc;
}

int bloom_estimate_rows(struct bloom_tracker *tracker, struct bloom_range ids, int64_t counted,
                        int64_t *rows) {
  struct bloom_range existing;
  *rows = 0;
  int rc = bloom_existing_ids(tracker, &existing);
  ids = bloom_range_overlap(ids, existing);
  if (rc != SQLITE_OK || bloom_range_is_empty(ids))
    return rc;
  uint64_t span = (uint64_t)ids.last - (uint64_t)ids.first;
  if (span >= (uint64_t)counted)
    rc = bloom_count_rows(tracker, ids, counted, rows);
  if (span < (uint64_t)counted || *rows == counted)
    *rows = span < MAX_ESTIMATED_ROWS ? (int64_t)span + 1 : MAX_ESTIMATED_ROWS;
  return rc;
}
