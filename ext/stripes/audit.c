/* The integrity check. It reads every byte, one group at a time. */
#include "store.h"

struct audit {
  struct bloom_tables *tables;
  struct bloom_manifest manifest;
  int64_t rows, stripes; /* as the groups have them */
  unsigned open_groups;
  struct bloom_group group;
};

static int audit_member(struct audit *audit, struct bloom_member *member) {
  int64_t group_id;
  audit->rows++;
  int rc = bloom_row_find(audit->tables, member->rowid, &group_id);
  if (rc == SQLITE_OK && group_id != audit->group.summary.id)
    return bloom_shadow_damaged(audit->tables->shadow, "row %lld is not listed under its group",
                                member->rowid);
  return rc == SQLITE_OK ? bloom_group_want_filter(audit->tables, &audit->group, member) : rc;
}

/* Merges rely on the sizes that the manifest lists. */
static int audit_listing(struct audit *audit) {
  const struct bloom_group *group = &audit->group;
  for (unsigned i = 0; i < audit->manifest.open_count; i++) {
    const struct bloom_open_group *listed = &audit->manifest.open[i];
    if (listed->id != group->summary.id)
      continue;
    if (listed->members != group->count || listed->bytes != bloom_layout_bytes(group))
      return bloom_shadow_damaged(audit->tables->shadow, "its state is wrong about group %lld",
                                  listed->id);
    audit->open_groups++;
  }
  return SQLITE_OK;
}

static int audit_group(void *data, const struct bloom_summary *summary) {
  struct audit *audit = data;
  struct bloom_group *group = &audit->group;
  if (summary->id < 1 || summary->id > audit->manifest.last_group)
    return bloom_shadow_damaged(audit->tables->shadow, "group %lld was never made", summary->id);
  int rc = bloom_group_read(audit->tables, summary->id, group);
  if (rc != SQLITE_OK)
    return rc;
  audit->stripes += group->summary.stripes;
  rc = audit_listing(audit);

  int64_t rows_before = audit->rows;
  for (unsigned i = 0; i < group->count && rc == SQLITE_OK; i++) {
    if (!group->members[i].is_deleted)
      rc = audit_member(audit, &group->members[i]);
  }
  if (rc == SQLITE_OK && audit->rows == rows_before)
    rc = bloom_shadow_damaged(audit->tables->shadow, "group %lld has no rows", summary->id);
  if (rc == SQLITE_OK)
    rc = bloom_group_read_filters(audit->tables, group);
  for (unsigned i = 0; i < group->count; i++)
    sqlite3_free(group->members[i].blob);
  return rc;
}

static int audit_counts(void *data, const struct bloom_record *record) {
  struct audit *audit = data;
  if (record->integers[0] != audit->rows)
    return bloom_shadow_damaged(audit->tables->shadow, "it lists rows that are in no group");
  if (record->integers[1] != audit->stripes)
    return bloom_shadow_damaged(audit->tables->shadow, "it has stripes that belong to no group");
  if (audit->open_groups != audit->manifest.open_count)
    return bloom_shadow_damaged(audit->tables->shadow, "its state lists a group that is missing");
  return SQLITE_OK;
}

int bloom_stripes_audit(struct bloom_stripes *stripes) {
  struct bloom_tables *tables = &stripes->tables;
  struct audit *audit = sqlite3_malloc64(sizeof *audit);
  if (!audit)
    return SQLITE_NOMEM;
  memset(audit, 0, offsetof(struct audit, group));
  audit->tables = tables;
  int rc = bloom_manifest_read(tables, &audit->manifest);
  if (rc == SQLITE_OK)
    rc = bloom_group_list(tables, audit->manifest.groups_checksum, audit_group, audit);
  if (rc == SQLITE_OK)
    rc = bloom_tables_read(tables, BLOOM_COUNT_ROWS, NULL, audit_counts, audit);
  sqlite3_free(audit);
  return rc;
}
