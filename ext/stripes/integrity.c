/* The store's integrity check. It reads every byte, one group at a time. */
#include "store.h"

struct stripes_check {
  struct bloom_tables *tables;
  struct bloom_manifest manifest;
  int64_t rows, stripes; /* counted from the groups */
  unsigned open_groups;
  struct bloom_group group;
};

static int verify_member(struct stripes_check *check, struct bloom_member *member) {
  int64_t group_id;
  check->rows++;
  int rc = bloom_row_find(check->tables, member->rowid, &group_id);
  if (rc == SQLITE_OK && group_id != check->group.summary.id)
    return bloom_shadow_damaged(check->tables->shadow, "row %lld is not listed under its group",
                                member->rowid);
  return rc == SQLITE_OK ? bloom_group_want_filter(check->tables, &check->group, member) : rc;
}

/* Merges rely on the sizes that the manifest lists. */
static int verify_listing(struct stripes_check *check) {
  const struct bloom_group *group = &check->group;
  for (unsigned i = 0; i < check->manifest.open_count; i++) {
    const struct bloom_open_group *listed = &check->manifest.open[i];
    if (listed->id != group->summary.id)
      continue;
    if (listed->members != group->count || listed->bytes != bloom_layout_bytes(group))
      return bloom_shadow_damaged(check->tables->shadow, "its state is wrong about group %lld",
                                  listed->id);
    check->open_groups++;
  }
  return SQLITE_OK;
}

static int verify_group(void *data, const struct bloom_group_summary *summary) {
  struct stripes_check *check = data;
  struct bloom_group *group = &check->group;
  if (summary->id < 1 || summary->id > check->manifest.last_group)
    return bloom_shadow_damaged(check->tables->shadow, "group %lld was never made", summary->id);
  int rc = bloom_group_read(check->tables, summary->id, group);
  if (rc != SQLITE_OK)
    return rc;
  check->stripes += group->summary.stripes;
  rc = verify_listing(check);

  int64_t rows_before = check->rows;
  for (unsigned i = 0; i < group->count && rc == SQLITE_OK; i++) {
    if (!group->members[i].is_deleted)
      rc = verify_member(check, &group->members[i]);
  }
  if (rc == SQLITE_OK && check->rows == rows_before)
    rc = bloom_shadow_damaged(check->tables->shadow, "group %lld has no rows", summary->id);
  if (rc == SQLITE_OK)
    rc = bloom_group_read_filters(check->tables, group);
  for (unsigned i = 0; i < group->count; i++)
    sqlite3_free(group->members[i].blob);
  return rc;
}

static int verify_counts(void *data, const struct bloom_record *record) {
  struct stripes_check *check = data;
  if (record->integers[0] != check->rows)
    return bloom_shadow_damaged(check->tables->shadow, "it lists rows that are in no group");
  if (record->integers[1] != check->stripes)
    return bloom_shadow_damaged(check->tables->shadow, "it has stripes that belong to no group");
  if (check->open_groups != check->manifest.open_count)
    return bloom_shadow_damaged(check->tables->shadow, "its state lists a group that is missing");
  return SQLITE_OK;
}

int bloom_stripes_check_integrity(struct bloom_stripes *stripes) {
  struct bloom_tables *tables = &stripes->tables;
  struct stripes_check *check = sqlite3_malloc64(sizeof *check);
  if (!check)
    return SQLITE_NOMEM;
  memset(check, 0, offsetof(struct stripes_check, group));
  check->tables = tables;
  int rc = bloom_manifest_read(tables, &check->manifest);
  if (rc == SQLITE_OK)
    rc = bloom_group_list(tables, check->manifest.groups_checksum, verify_group, check);
  if (rc == SQLITE_OK)
    rc = bloom_tables_read(tables, BLOOM_COUNT_ROWS, NULL, verify_counts, check);
  sqlite3_free(check);
  return rc;
}
