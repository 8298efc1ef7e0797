/* The row of the state table that holds the names. FORMAT.md defines its bytes. */
#include "names.h"

#define NAMES_CHECKSUM_SIZE 8U
/* Format 1 kept the same names, without the columns, after the other fields of its state. */
#define FORMAT_1_NAMES_AT 34U

enum { NAMES_READ, NAMES_WRITE };

void bloom_names_open(struct bloom_tracker *tracker) {
  static const struct bloom_query queries[] = {
      [NAMES_READ] = {"SELECT id, version, data FROM {state} WHERE id IN (1, 2)", 2},
      [NAMES_WRITE] = {"REPLACE INTO {state} VALUES (2, ?, ?)", 0}};
  static const struct bloom_shadow_table no_tables[1];
  static const struct bloom_schema schema = {no_tables, 0, queries, BLOOM_COUNT(queries), false};
  bloom_tables_open(&tracker->names_row, tracker->shadow, &schema, "");
}

/* Gives the name at `*at` and moves past it, or gives NULL at the end. */
static const char *next_stored_name(const char **at, const char *end) {
  const char *name = *at;
  if (name == end)
    return NULL;
  *at += strlen(name) + 1;
  return name;
}

static int take_names(void *data, const struct bloom_record *record) {
  struct bloom_tracker *tracker = data;
  int64_t row = record->integers[0];
  size_t start = row == 1 ? FORMAT_1_NAMES_AT : 0;
  int64_t format = record->integers[1];
  if ((row == 1 ? format != 1 : format < 2 || format > BLOOM_SKIP_FORMAT) ||
      record->size <= start + NAMES_CHECKSUM_SIZE)
    return SQLITE_OK;
  size_t size = record->size - NAMES_CHECKSUM_SIZE;
  struct bloom_stored_names names = {.checksum = XXH3_64bits(record->blob, size)};
  if (bloom_load64(record->blob + size) != names.checksum || record->blob[size - 1] != '\0')
    return SQLITE_OK;
  if ((names.block = sqlite3_malloc64(size - start)) == NULL)
    return SQLITE_NOMEM;
  names.columns = memcpy(names.block, record->blob + start, size - start);
  names.end = names.block + (size - start);
  names.index = next_stored_name(&names.columns, names.end);
  const char *last = names.table = next_stored_name(&names.columns, names.end);
  for (int i = 0; i < tracker->definition.listed_count; i++)
    last = names.listed[i] = next_stored_name(&names.columns, names.end);
  if (last)
    tracker->status.stored = names;
  else
    sqlite3_free(names.block);
  return SQLITE_DONE;
}

int bloom_names_read(struct bloom_tracker *tracker) {
  sqlite3_free(tracker->status.stored.block);
  tracker->status.stored = (struct bloom_stored_names){0};
  if (tracker->is_being_created)
    return SQLITE_OK;
  int rc = bloom_tables_read(&tracker->names_row, NAMES_READ, NULL, take_names, tracker);
  return rc == SQLITE_CORRUPT_VTAB || rc == SQLITE_ERROR ? SQLITE_OK : rc;
}

static void append_stored_name(sqlite3_str *text, const char *name) {
  sqlite3_str_append(text, name, (int)strlen(name) + 1);
}

int bloom_names_write(struct bloom_tracker *tracker, bool always) {
  struct bloom_schema_status *status = &tracker->status;
  sqlite3_str *text = sqlite3_str_new(NULL);
  append_stored_name(text, status->tracking.name);
  append_stored_name(text, status->base.name);
  for (int i = 0; i < tracker->definition.listed_count; i++)
    append_stored_name(text, bloom_listed_name(tracker, i));
  for (int i = 0; i < status->base.count; i++) {
    append_stored_name(text, status->base.columns[i].name);
    append_stored_name(text, status->base.columns[i].type);
    append_stored_name(text, status->base.columns[i].collation);
  }
  size_t size = (size_t)sqlite3_str_length(text);
  sqlite3_str_appendchar(text, NAMES_CHECKSUM_SIZE, ' ');
  uint8_t *bytes = (uint8_t *)sqlite3_str_finish(text);
  if (!bytes)
    return SQLITE_NOMEM;
  uint64_t checksum = XXH3_64bits(bytes, size);
  bloom_store64(bytes + size, checksum);
  struct bloom_parameters row = {1, {BLOOM_SKIP_FORMAT}, bytes, size + NAMES_CHECKSUM_SIZE};
  int rc = always || checksum != status->stored.checksum
               ? bloom_tables_write(&tracker->names_row, NAMES_WRITE, &row)
               : SQLITE_OK;
  status->stored.checksum = checksum;
  sqlite3_free(bytes);
  return rc;
}

int bloom_names_columns(const struct bloom_stored_names *names, struct bloom_base *columns) {
  int rc = SQLITE_OK;
  for (const char *at = names->columns; at != names->end && rc == SQLITE_OK;) {
    const char *name = next_stored_name(&at, names->end);
    const char *type = next_stored_name(&at, names->end);
    const char *collation = next_stored_name(&at, names->end);
    if (collation)
      rc = bloom_base_add_column(columns, name, type, collation);
  }
  return rc;
}
