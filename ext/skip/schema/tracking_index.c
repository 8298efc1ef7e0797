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

const struct bloom_object *bloom_tracking_index_find(const struct bloom_source *source,
                                                     const struct bloom_objects *objects) {
  const struct bloom_object *index =
      bloom_objects_find(objects, source->status.tracking_index, false);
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
void bloom_tracking_index_follow(struct bloom_source *source, const struct bloom_objects *objects,
                                 const struct bloom_object *index) {
  struct bloom_schema_status *status = &source->status;
  int columns[BLOOM_MAX_LISTED + 1];
  size_t size = (size_t)source->definition.listed_count * sizeof *columns;
  status->has_tracking_index = source->definition.is_incomplete;
  if (read_tracked_columns(&status->base, index->sql, columns) != source->definition.listed_count ||
      (source->is_being_created && memcmp(columns, status->listed, size) != 0))
    return;
  memcpy(status->listed, columns, size);
  status->has_tracking_index = true;
  status->has_format2_index = !text_ends_with(index->sql, HOLDS_NO_ROWS);
  for (const struct bloom_object *it = index; it < objects->list + objects->count; it++)
    status->has_rowid_sentinel |=
        it->type == BLOOM_INDEX && bloom_is_own_name(source->shadow, it->table, "boundary");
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
static char *tracking_index_sql(const struct bloom_source *source, const char *schema) {
  const struct bloom_schema_status *status = &source->status;
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql, schema ? "CREATE INDEX \"%w\"." : "CREATE INDEX ", schema);
  sqlite3_str_appendf(sql, "\"%w\" ON \"%w\"(", status->tracking_index, status->base.name);
  for (int i = 0; i < source->definition.listed_count; i++) {
    const struct bloom_column *column = &status->base.columns[status->listed[i]];
    sqlite3_str_appendf(sql, "%s%s\"%w\" COLLATE BINARY", i ? ", " : "",
                        column->is_generated ? "0 AND " : "", column->name);
  }
  sqlite3_str_appendall(sql, ")" HOLDS_NO_ROWS);
  return sqlite3_str_finish(sql);
}

static int create_tracking_index(struct bloom_source *source) {
  int rc = choose_index_name(source->shadow, BLOOM_TRACKING_SUFFIX, &source->status.tracking_index);
  if (rc != SQLITE_OK)
    return rc;
  char *sql = tracking_index_sql(source, source->shadow->schema);
  rc = sql ? bloom_shadow_execute(source->shadow, "%s", sql) : SQLITE_NOMEM;
  sqlite3_free(sql);
  return rc;
}

int bloom_tracking_index_upgrade(struct bloom_source *source, bool *is_edited) {
  char *sql = tracking_index_sql(source, NULL);
  int rc = sql ? bloom_format2_replace_index(source, sql, is_edited) : SQLITE_NOMEM;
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

int bloom_tracking_index_place(struct bloom_source *source) {
  const struct bloom_schema_status *status = &source->status;
  int rc = status->has_tracking_index ? SQLITE_OK : create_tracking_index(source);
  if (rc == SQLITE_OK && status->base.id == BLOOM_ID_COLUMN && !status->has_rowid_sentinel)
    rc = create_rowid_sentinel(source->shadow);
  return rc;
}

int bloom_tracking_index_drop(struct bloom_source *source) {
  if (!source->status.has_tracking_index)
    return SQLITE_OK;
  return bloom_shadow_execute(source->shadow, "DROP INDEX \"%w\".\"%w\"", source->shadow->schema,
                              source->status.tracking_index);
}
