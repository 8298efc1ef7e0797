/* Finding, creating and dropping the tracking index and the rowid sentinel. */
#include "tracking_index.h"

#include <stdlib.h>

#define HOLDS_NO_ROWS " WHERE 0"

const struct bloom_object *bloom_tracking_index_find(const struct bloom_source *source,
                                                     const struct bloom_objects *objects) {
  const struct bloom_object *index =
      bloom_objects_find(objects, source->status.tracking_index, false);
  size_t length = index && index->type == BLOOM_INDEX ? strlen(index->sql) : 0;
  size_t ending = strlen(HOLDS_NO_ROWS);
  return length > ending && sqlite3_stricmp(index->sql + length - ending, HOLDS_NO_ROWS) == 0
             ? index
             : NULL;
}

struct tracked_columns {
  int base_columns;
  int count;
  int columns[BLOOM_MAX_LISTED];
};

/* seqno, cid. An expression's cid is negative. */
static int take_tracked_column(void *data, const char *const *fields) {
  struct tracked_columns *tracked = data;
  long column = strtol(fields[1], NULL, 10);
  if (column >= 0 && column < tracked->base_columns && tracked->count++ < BLOOM_MAX_LISTED)
    tracked->columns[tracked->count - 1] = (int)column;
  return SQLITE_OK;
}

/* A new skip table takes over an earlier one's index only if it is on the same columns. */
int bloom_tracking_index_follow(struct bloom_source *source, const struct bloom_objects *objects,
                                const struct bloom_object *index) {
  struct bloom_schema_status *status = &source->status;
  struct tracked_columns tracked = {.base_columns = status->base.count};
  size_t size = (size_t)source->definition.listed_count * sizeof *tracked.columns;
  int rc = bloom_ask_schema(source->shadow, take_tracked_column, &tracked,
                            "PRAGMA \"%w\".index_info(%Q)", source->shadow->schema, index->name);
  status->has_tracking_index = source->definition.is_incomplete;
  if (rc != SQLITE_OK || tracked.count != source->definition.listed_count ||
      (source->is_being_created && memcmp(tracked.columns, status->listed, size) != 0))
    return rc;
  memcpy(status->listed, tracked.columns, size);
  status->has_tracking_index = true;
  for (const struct bloom_object *it = index; it < objects->list + objects->count; it++)
    status->has_rowid_sentinel |=
        it->type == BLOOM_INDEX && bloom_is_own_name(source->shadow, it->table, "boundary");
  return SQLITE_OK;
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

/* An expression in an index stops sqlite3_blob_write on every column, and so on the inputs of a
 * generated one. BINARY spares writers the need for a custom collation. */
static int create_tracking_index(struct bloom_source *source) {
  struct bloom_shadow *shadow = source->shadow;
  struct bloom_schema_status *status = &source->status;
  int rc = choose_index_name(shadow, BLOOM_TRACKING_SUFFIX, &status->tracking_index);
  if (rc != SQLITE_OK)
    return rc;
  sqlite3_str *list = sqlite3_str_new(NULL);
  bool has_generated = false;
  for (int i = 0; i < source->definition.listed_count; i++) {
    const struct bloom_column *column = &status->base.columns[status->listed[i]];
    sqlite3_str_appendf(list, "%s\"%w\" COLLATE BINARY", i ? ", " : "", column->name);
    has_generated |= column->is_generated;
  }
  sqlite3_str_appendall(list, has_generated ? ", 0 + 0" : "");
  char *columns = sqlite3_str_finish(list);
  rc =
      columns
          ? bloom_shadow_execute(shadow, "CREATE INDEX \"%w\".\"%w\" ON \"%w\"(%s)" HOLDS_NO_ROWS,
                                 shadow->schema, status->tracking_index, status->base.name, columns)
          : SQLITE_NOMEM;
  sqlite3_free(columns);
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
