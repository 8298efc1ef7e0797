/* The integrity check. It reads every byte, one group at a time. */
#include "store.h"

struct integrity_check {
  struct bloom_tables *tables;
  struct bloom_manifest manifest;
  int64_t rows, stripes; /* as the groups have them */
  unsigned open_groups;
  struct bloom_group group;
};

static int verify_member(struct integrity_check *integrity_check, struct bloom_member *member) {
  int64_t group_id;
  integrity_check->rows++;
  int rc = bloom_row_find(integrity_check->tables, member->rowid, &group_id);
  if (rc == SQLITE_OK && group_id != integrity_check->group.summary.id)
    return bloom_shadow_damaged(integrity_check->tables->shadow,
                                "row %lld is not listed under its group", member->rowid);
  return rc == SQLITE_OK
             ? bloom_group_want_filter(integrity_check->tables, &integrity_check->group, member)
             : rc;
}

/* Merges rely on the sizes that the manifest lists. */
static int verify_listing(struct integrity_check *integrity_check) {
  const struct bloom_group *group = &integrity_check->group;
  for (unsigned i = 0; i < integrity_check->manifest.open_count; i++) {
    const struct bloom_open_group *listed = &integrity_check->manifest.open[i];
    if (listed->id != group->summary.id)
      continue;
    if (listed->members != group->count || listed->bytes != bloom_layout_bytes(group))
      return bloom_shadow_damaged(integrity_check->tables->shadow,
                                  "its state is wrong about group %lld", listed->id);
    integrity_check->open_groups++;
  }
  return SQLITE_OK;
}

static int verify_group(void *data, const struct bloom_group_summary *summary) {
  struct integrity_check *integrity_check = data;
  struct bloom_group *group = &integrity_check->group;
  if (summary->id < 1 || summary->id > integrity_check->manifest.last_group)
    return bloom_shadow_damaged(integrity_check->tables->shadow, "group %lld was never made",
                                summary->id);
  int rc = bloom_group_read(integrity_check->tables, summary->id, group);
  if (rc != SQLITE_OK)
    return rc;
  integrity_check->stripes += group->summary.stripes;
  rc = verify_listing(integrity_check);

  int64_t rows_before = integrity_check->rows;
  for (unsigned i = 0; i < group->count && rc == SQLITE_OK; i++) {
    if (!group->members[i].is_deleted)
      rc = verify_member(integrity_check, &group->members[i]);
  }
  if (rc == SQLITE_OK && integrity_check->rows == rows_before)
    rc = bloom_shadow_damaged(integrity_check->tables->shadow, "group %lld has no rows",
                              summary->id);
  if (rc == SQLITE_OK)
    rc = bloom_group_read_filters(integrity_check->tables, group);
  for (unsigned i = 0; i < group->count; i++)
    sqlite3_free(group->members[i].blob);
  return rc;
}

static int verify_counts(void *data, const struct bloom_record *record) {
  struct integrity_check *integrity_check = data;
  if (record->integers[0] != integrity_check->rows)
    return bloom_shadow_damaged(integrity_check->tables->shadow,
                                "it lists rows that are in no group");
  if (record->integers[1] != integrity_check->stripes)
    return bloom_shadow_damaged(integrity_check->tables->shadow,
                                "it has stripes that belong to no group");
  if (integrity_check->open_groups != integrity_check->manifest.open_count)
    return bloom_shadow_damaged(integrity_check->tables->shadow,
                                "its state lists a group that is missing");
  return SQLITE_OK;
}

int bloom_stripes_check_integrity(struct bloom_stripes *stripes) {
  struct bloom_tables *tables = &stripes->tables;
  struct integrity_check *integrity_check = sqlite3_malloc64(sizeof *integrity_check);
  if (!integrity_check)
    return SQLITE_NOMEM;
  memset(integrity_check, 0, offsetof(struct integrity_check, group));
  integrity_check->tables = tables;
  int rc = bloom_manifest_read(tables, &integrity_check->manifest);
  if (rc == SQLITE_OK)
    rc = bloom_group_list(tables, integrity_check->manifest.groups_checksum, verify_group,
                          integrity_check);
  if (rc == SQLITE_OK)
    rc = bloom_tables_read(tables, BLOOM_COUNT_ROWS, NULL, verify_counts, integrity_check);
  sqlite3_free(integrity_check);
  return rc;
}
