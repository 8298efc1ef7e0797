/* Opens, creates, empties and measures a store. */
#include "store.h"

struct bloom_stripes *bloom_stripes_open(struct bloom_shadow *shadow, const char *prefix) {
  struct bloom_stripes *stripes = sqlite3_malloc64(sizeof *stripes);
  if (stripes) {
    memset(stripes, 0, sizeof *stripes);
    bloom_tables_open(&stripes->tables, shadow, bloom_stripes_schema(), prefix);
  }
  return stripes;
}

void bloom_stripes_close(struct bloom_stripes *stripes) {
  if (!stripes)
    return;
  bloom_tables_close(&stripes->tables);
  bloom_cache_free(&stripes->cache);
  sqlite3_free(stripes);
}

int bloom_stripes_create(struct bloom_stripes *stripes) {
  int rc = bloom_tables_create(&stripes->tables);
  return rc == SQLITE_OK ? bloom_manifest_write(&stripes->tables, &(struct bloom_manifest){0}) : rc;
}

int bloom_stripes_clear(struct bloom_stripes *stripes) {
  int rc = bloom_tables_clear(&stripes->tables);
  return rc == SQLITE_OK ? bloom_manifest_write(&stripes->tables, &(struct bloom_manifest){0}) : rc;
}

struct bloom_tables *bloom_stripes_tables(struct bloom_stripes *stripes) {
  return &stripes->tables;
}

bool bloom_stripes_is_suffix(const char *prefix, const char *suffix) {
  return bloom_schema_has(bloom_stripes_schema(), prefix, suffix);
}

int bloom_stripes_stamp(struct bloom_stripes *stripes, uint64_t *stamp) {
  struct bloom_manifest manifest;
  int rc = bloom_manifest_read(&stripes->tables, &manifest);
  *stamp = rc == SQLITE_OK ? manifest.groups_checksum : 0;
  return rc;
}

int bloom_stripes_has(struct bloom_stripes *stripes, int64_t rowid, bool *has) {
  int64_t group_id;
  int rc = bloom_row_find(&stripes->tables, rowid, &group_id);
  *has = group_id != 0;
  return rc;
}

struct measurement {
  struct bloom_tables *tables;
  struct bloom_stripes_size *size;
  struct bloom_group *group;
};

static int measure_group(void *data, const struct bloom_group_summary *summary) {
  const struct measurement *measurement = data;
  const struct bloom_group *group = measurement->group;
  int rc = bloom_group_read(measurement->tables, summary->id, measurement->group);
  if (rc != SQLITE_OK)
    return rc;
  measurement->size->groups++;
  measurement->size->bytes +=
      (int64_t)bloom_directory_size(group) + group->summary.stripes * (int64_t)group->stripe_size;
  for (unsigned slot = 0; slot < group->count; slot++)
    measurement->size->filters += !group->members[slot].is_deleted;
  return SQLITE_OK;
}

int bloom_stripes_measure(struct bloom_stripes *stripes, struct bloom_stripes_size *size) {
  struct measurement measurement = {&stripes->tables, size,
                                    sqlite3_malloc64(sizeof *measurement.group)};
  uint64_t stamp;
  *size = (struct bloom_stripes_size){0};
  int rc = measurement.group ? bloom_stripes_stamp(stripes, &stamp) : SQLITE_NOMEM;
  if (rc == SQLITE_OK)
    rc = bloom_group_list(&stripes->tables, stamp, measure_group, &measurement);
  sqlite3_free(measurement.group);
  return rc;
}
