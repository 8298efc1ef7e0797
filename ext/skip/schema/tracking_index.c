/* Finding, creating and dropping the tracking index and the rowid sentinel. */
#include "tracking_index.h"

#include "../../vtab/tokens.h"
#include "format2.h"

/* A condition that no query has. SQLite would take the index for one that serves a query with the
 * same condition, and some versions then give wrong rows for `RIGHT JOIN ... ON 0`. */
#define HOLDS_NO_ROWS " WHERE 'bloom' < ''"

static bool text_ends_with(const char *text, const char *ending) {
  size_t length = strlen(text);
  return length > strlen(ending) && sqlite3_stricmp(text + length - strlen(ending), ending) == 0;
}

const struct bloom_object *bloom_tracking_index_find(const struct bloom_tracker *tracker,
                                                     const struct bloom_objects *objects) {
  const struct bloom_object *index =
      bloom_objects_find(objects, tracker->status.tracking.name, false);
  return index && index->type == BLOOM_INDEX &&
                 (text_ends_with(index->sql, HOLDS_NO_ROWS) ||
                  text_ends_with(index->sql, BLOOM_FORMAT2_HOLDS_NO_ROWS))
             ? index
             : NULL;
}

/* Each name in the parentheses is followed by its COLLATE. Returns how many there are. */
static int read_tracked_columns(const struct bloom_base *base, const char *sql, int *columns) {
  int count = 0;
  while (*sql && *sql != '(')
    sql = bloom_next_token(sql);
  for (; *sql && count <= BLOOM_MAX_LISTED; sql = bloom_next_token(sql)) {
    for (int i = 0; i < base->count && bloom_token_is(bloom_next_token(sql), "COLLATE"); i++) {
      if (bloom_token_names(sql, base->columns[i].name)) {
        columns[count++] = i;
        break;
      }
    }
  }
  return count;
}

/* A new skip table takes over an earlier one's index only if it is on the same columns. */
void bloom_tracking_index_follow(struct bloom_tracker *tracker, const struct bloom_objects *objects,
                                 const struct bloom_object *index, int *listed) {
  struct bloom_schema_status *status = &tracker->status;
  int columns[BLOOM_MAX_LISTED + 1];
  size_t size = (size_t)tracker->definition.listed_count * sizeof *columns;
  status->tracking.exists = tracker->shadow->may_lack_tables;
  if (read_tracked_columns(&status->base, index->sql, columns) !=
          tracker->definition.listed_count ||
      (tracker->is_being_created && memcmp(columns, listed, size) != 0))
    return;
  memcpy(listed, columns, size);
  status->tracking.exists = true;
  status->tracking.is_format2 = !text_ends_with(index->sql, HOLDS_NO_ROWS);
  for (const struct bloom_object *it = index; it < objects->list + objects->count; it++)
    status->tracking.has_rowid_sentinel |=
        it->type == BLOOM_INDEX && bloom_is_own_name(tracker->shadow, it->table, "boundary");
}

/* SQLite cannot rename an index, or drop one while a statement runs. So the usual name may still
 * belong to an older index of ours, and then gets a number. */
static int choose_index_name(struct bloom_shadow *shadow, const char *suffix, char **name) {
  bool is_taken = true;
  int rc = SQLITE_OK;
  for (int number = 1; is_taken && rc == SQLITE_OK; number++) {
    sqlite3_free(*name);
    *name = sqlite3_mprintf(number == 1 ? "%s%s" : "%s%s%d", shadow->name, suffix, number);
    is_taken = false;
    rc = *name
             ? bloom_ask_schema(shadow, bloom_note_row, &is_taken,
                                "SELECT 1 FROM \"%w\".sqlite_master WHERE name = %Q COLLATE NOCASE",
                                shadow->schema, *name)
             : SQLITE_NOMEM;
  }
  return rc;
}

/* Without a schema, this is the text that SQLite stores. BINARY spares writers the need for a
 * custom collation.
 *
 * A generated column stands in `0 AND column`. SQLite follows renames in that but compiles it as 0,
 * so a DELETE needs none of the column's functions. And an expression in an index stops
 * sqlite3_blob_write on every column, so also on the inputs of the generated one. */
static char *tracking_index_sql(const struct bloom_tracker *tracker, const char *schema) {
  const struct bloom_schema_status *status = &tracker->status;
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql, schema ? "CREATE INDEX \"%w\"." : "CREATE INDEX ", schema);
  sqlite3_str_appendf(sql, "\"%w\" ON \"%w\"(", status->tracking.name, status->base.name);
  for (int i = 0; i < tracker->definition.listed_count; i++) {
    const struct bloom_column *column = &status->base.columns[status->listed[i]];
    sqlite3_str_appendf(sql, "%s%s\"%w\" COLLATE BINARY", i ? ", " : "",
                        column->is_generated ? "0 AND " : "", column->name);
  }
  sqlite3_str_appendall(sql, ")" HOLDS_NO_ROWS);
  return sqlite3_str_finish(sql);
}

static int create_tracking_index(struct bloom_tracker *tracker) {
  int rc =
      choose_index_name(tracker->shadow, BLOOM_TRACKING_SUFFIX, &tracker->status.tracking.name);
  if (rc != SQLITE_OK)
    return rc;
  char *sql = tracking_index_sql(tracker, tracker->shadow->schema);
  rc = sql ? bloom_shadow_execute(tracker->shadow, "%s", sql) : SQLITE_NOMEM;
  sqlite3_free(sql);
  return rc;
}

int bloom_tracking_index_upgrade(struct bloom_tracker *tracker, bool *needs_reload) {
  char *sql = tracking_index_sql(tracker, NULL);
  int rc = sql ? bloom_format2_replace_index(tracker, sql, needs_reload) : SQLITE_NOMEM;
  sqlite3_free(sql);
  return rc;
}

static int create_rowid_sentinel(struct bloom_shadow *shadow) {
  char *name = NULL;
  int rc = choose_index_name(shadow, "_rowids", &name);
  if (rc == SQLITE_OK)
    rc = bloom_shadow_execute(
        shadow, "CREATE INDEX \"%w\".\"%w\" ON \"%w_boundary\"(bloom_token)" HOLDS_NO_ROWS,
        shadow->schema, name, shadow->name);
  sqlite3_free(name);
  return rc;
}

int bloom_tracking_index_place(struct bloom_tracker *tracker) {
  const struct bloom_schema_status *status = &tracker->status;
  int rc = status->tracking.exists ? SQLITE_OK : create_tracking_index(tracker);
  if (rc == SQLITE_OK && status->base.id == BLOOM_ID_COLUMN && !status->tracking.has_rowid_sentinel)
    rc = create_rowid_sentinel(tracker->shadow);
  return rc;
}

int bloom_tracking_index_drop(struct bloom_tracker *tracker) {
  if (!tracker->status.tracking.exists)
    return SQLITE_OK;
  return bloom_shadow_execute(tracker->shadow, "DROP INDEX \"%w\".\"%w\"", tracker->shadow->schema,
                              tracker->status.tracking.name);
}
