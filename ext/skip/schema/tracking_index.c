#include "tracking_index.h"

#include <stdlib.h>

#define TRACKING_INDEX_SUFFIX "_columns"
#define WITNESS "%w_seen%d"

struct tracking_index_reader {
  struct bloom_schema_status *schema_status;
  int count;
};

/* seqno, cid. An expression's cid is negative. */
static int take_marked_column(void *data, const char *const *fields) {
  struct tracking_index_reader *reader = data;
  long column = strtol(fields[1], NULL, 10);
  if (column >= 0 && column < reader->schema_status->base.count &&
      reader->count++ < BLOOM_MAX_LISTED)
    reader->schema_status->listed[reader->count - 1] = (int)column;
  return SQLITE_OK;
}

/* Leaves `*names` NULL if the state cannot be read, which the next search reports. The tracking
 * index then has its usual name. */
static int read_stored_names(struct bloom_skip *skip, char **names) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  int rc = bloom_skip_names_read(skip, names);
  if (rc != SQLITE_OK && rc != SQLITE_CORRUPT_VTAB && rc != SQLITE_ERROR)
    return rc;
  shadow->why.text[0] = '\0';
  sqlite3_free(skip->schema_status.tracking_index);
  skip->schema_status.tracking_index =
      *names ? sqlite3_mprintf("%s", *names)
             : sqlite3_mprintf("%s" TRACKING_INDEX_SUFFIX, shadow->name);
  return skip->schema_status.tracking_index ? SQLITE_OK : SQLITE_NOMEM;
}

static int follow_tracking_index(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  struct bloom_schema_status *schema_status = &skip->schema_status;
  struct tracking_index_reader reader = {schema_status, 0};
  char *table = NULL;
  int rc = bloom_ask_schema(shadow, bloom_copy_field, &table,
                            "SELECT tbl_name FROM \"%w\".sqlite_master WHERE type = 'index' AND "
                            "name = %Q AND substr(sql, -8) = ' WHERE 0'",
                            shadow->schema, schema_status->tracking_index);
  if (rc == SQLITE_OK && table)
    rc = bloom_base_read(&schema_status->base, shadow, table, &schema_status->unfit);
  if (rc == SQLITE_OK && table)
    rc = bloom_ask_schema(shadow, take_marked_column, &reader, "PRAGMA \"%w\".index_info(%Q)",
                          shadow->schema, schema_status->tracking_index);
  schema_status->has_tracking_index = reader.count == skip->definition.listed_count;
  sqlite3_free(table);
  return rc;
}

static const char *next_name(const char *name) {
  return name ? name + strlen(name) + 1 : NULL;
}

/* With no tracking index, the names that were last seen come before those that were given at first.
 */
static int follow_names(struct bloom_skip *skip, const char *names) {
  struct bloom_schema_status *schema_status = &skip->schema_status;
  const char *name = next_name(names);
  const char *tables[] = {name, skip->definition.table};
  int rc = SQLITE_OK;
  bloom_base_free(&schema_status->base);
  for (size_t i = name ? 0 : 1;
       i < BLOOM_COUNT(tables) && rc == SQLITE_OK && !schema_status->base.name; i++) {
    schema_status->unfit.text[0] = '\0';
    rc = bloom_base_read(&schema_status->base, bloom_skip_shadow(skip), tables[i],
                         &schema_status->unfit);
  }
  for (int i = 0; i < skip->definition.listed_count; i++) {
    name = next_name(name);
    int column = name ? bloom_base_find(&schema_status->base, name) : -1;
    schema_status->listed[i] =
        column >= 0 ? column : bloom_base_find(&schema_status->base, skip->definition.listed[i]);
  }
  return rc;
}

static int look_for_witness(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  bool has_witness = false;
  int rc = bloom_ask_schema(
      shadow, bloom_note_row, &has_witness,
      "SELECT 1 FROM \"%w\".sqlite_master WHERE type = 'table' AND (name = '%q_state' COLLATE "
      "NOCASE"
      " OR rtrim(name, '0123456789') = '%q_seen' COLLATE NOCASE) AND rowid > "
      "(SELECT rowid FROM \"%w\".sqlite_master WHERE type = 'table' AND name = %Q)",
      shadow->schema, shadow->name, shadow->name, shadow->schema, skip->schema_status.base.name);
  skip->schema_status.is_newer = !has_witness;
  return rc;
}

int bloom_tracking_index_follow(struct bloom_skip *skip) {
  skip->schema_status.has_tracking_index = false;
  skip->schema_status.unfit.text[0] = '\0';
  if (skip->is_being_created)
    return follow_names(skip, NULL);
  char *names = NULL;
  int rc = read_stored_names(skip, &names);
  if (rc == SQLITE_OK)
    rc = follow_tracking_index(skip);
  if (rc == SQLITE_OK && !skip->schema_status.has_tracking_index)
    rc = follow_names(skip, names);
  sqlite3_free(names);
  return rc == SQLITE_OK ? look_for_witness(skip) : rc;
}

static int is_taken(struct bloom_shadow *shadow, const char *name, const char *condition,
                    bool *taken) {
  *taken = false;
  return name ? bloom_ask_schema(shadow, bloom_note_row, taken,
                                 "SELECT 1 FROM \"%w\".sqlite_master "
                                 "WHERE name = %Q COLLATE NOCASE AND %s",
                                 shadow->schema, name, condition)
              : SQLITE_NOMEM;
}

/* A skip table that was renamed still has the tracking index of its old name. */
static int choose_tracking_index_name(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  char **tracking_index = &skip->schema_status.tracking_index;
  bool taken = true;
  int rc = SQLITE_OK;
  for (int number = 1; taken && rc == SQLITE_OK; number++) {
    sqlite3_free(*tracking_index);
    *tracking_index =
        sqlite3_mprintf(number == 1 ? "%s" TRACKING_INDEX_SUFFIX : "%s" TRACKING_INDEX_SUFFIX "%d",
                        shadow->name, number);
    rc = is_taken(shadow, *tracking_index, "1", &taken);
  }
  return rc;
}

/* An expression in an index stops sqlite3_blob_write on every column, and so on the inputs of a
 * generated one. BINARY spares writers the need for a custom collation. */
static int place_tracking_index(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  const struct bloom_schema_status *schema_status = &skip->schema_status;
  int rc = choose_tracking_index_name(skip);
  if (rc != SQLITE_OK)
    return rc;
  sqlite3_str *list = sqlite3_str_new(NULL);
  for (int i = 0; i < skip->definition.listed_count; i++) {
    const struct bloom_column *column = &schema_status->base.columns[schema_status->listed[i]];
    sqlite3_str_appendf(list, "%s\"%w\" COLLATE BINARY", i ? ", " : "", column->name);
  }
  sqlite3_str_appendall(list, bloom_skip_lists_generated(skip) ? ", 0 + 0" : "");
  char *columns = sqlite3_str_finish(list);
  rc = columns ? bloom_shadow_execute(shadow, "CREATE INDEX \"%w\".\"%w\" ON \"%w\"(%s) WHERE 0",
                                      shadow->schema, schema_status->tracking_index,
                                      schema_status->base.name, columns)
               : SQLITE_NOMEM;
  sqlite3_free(columns);
  return rc;
}

static int count_witnesses(struct bloom_shadow *shadow, int *count) {
  for (*count = 0;; ++*count) {
    bool taken;
    char *name = sqlite3_mprintf("%s_seen%d", shadow->name, *count + 1);
    int rc = is_taken(shadow, name, "instr(sql, 'bloom_witness')", &taken);
    sqlite3_free(name);
    if (rc != SQLITE_OK || !taken)
      return rc;
  }
}

/* SQLite connects its virtual tables again after an ALTER TABLE, which is how it comes to know of
 * the new base table's columns. */
static int place_witness(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  int count;
  int rc = count_witnesses(shadow, &count);
  if (rc == SQLITE_OK)
    rc = bloom_shadow_execute(shadow, "CREATE TABLE \"%w\".\"" WITNESS "\"(bloom_witness)",
                              shadow->schema, shadow->name, count + 1);
  if (rc == SQLITE_OK)
    rc = bloom_shadow_execute(shadow, "ALTER TABLE \"%w\".\"" WITNESS "\" ADD COLUMN unused",
                              shadow->schema, shadow->name, count + 1);
  return rc;
}

int bloom_tracking_index_place(struct bloom_skip *skip) {
  int rc = skip->schema_status.has_tracking_index ? SQLITE_OK : place_tracking_index(skip);
  bool needs_witness = skip->schema_status.is_newer || !skip->schema_status.is_as_declared;
  return rc == SQLITE_OK && needs_witness && !skip->is_being_created ? place_witness(skip) : rc;
}

int bloom_tracking_index_move(struct bloom_skip *skip, const char *name) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  int count;
  int rc = count_witnesses(shadow, &count);
  for (int i = 1; i <= count && rc == SQLITE_OK; i++)
    rc = name ? bloom_shadow_execute(shadow,
                                     "ALTER TABLE \"%w\".\"" WITNESS "\" RENAME TO \"" WITNESS "\"",
                                     shadow->schema, shadow->name, i, name, i)
              : bloom_shadow_execute(shadow, "DROP TABLE \"%w\".\"" WITNESS "\"", shadow->schema,
                                     shadow->name, i);
  if (rc == SQLITE_OK && !name && skip->schema_status.has_tracking_index)
    rc = bloom_shadow_execute(shadow, "DROP INDEX \"%w\".\"%w\"", shadow->schema,
                              skip->schema_status.tracking_index);
  return rc;
}
