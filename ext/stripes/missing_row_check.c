/* Looks in a few groups for a member that the table of rows should list but does not. */
#include "missing_row_check.h"

struct missing_row_check {
  struct bloom_stripes *stripes;
  struct bloom_range gap;
  struct bloom_group *group;
  int64_t neighbours_group; /* the last neighbour's group that was checked, or 0 */
};

static bool ranges_meet(struct bloom_range a, struct bloom_range b) {
  return a.first <= b.last && b.first <= a.last;
}

static struct bloom_range span_of(const struct bloom_group_summary *summary) {
  return (struct bloom_range){summary->first_row, summary->last_row};
}

static int expect_no_member(void *data, const struct bloom_group_summary *summary) {
  const struct missing_row_check *check = data;
  struct bloom_tables *tables = &check->stripes->tables;
  const struct bloom_group *group = check->group;
  if (!ranges_meet(span_of(summary), check->gap))
    return SQLITE_OK;
  int rc = bloom_cache_read(&check->stripes->cache, tables, summary, check->group);
  if (rc != SQLITE_OK)
    return rc;
  for (unsigned slot = bloom_layout_seek(group, check->gap.first);
       slot < group->count && group->members[slot].rowid <= check->gap.last; slot++) {
    if (!group->members[slot].is_deleted)
      return bloom_shadow_damaged(tables->shadow, "row %lld is not listed under its group",
                                  group->members[slot].rowid);
  }
  return SQLITE_OK;
}

static int look_in_group(struct missing_row_check *check, int64_t id) {
  struct bloom_group_summary summary;
  int rc = bloom_group_read_summary(&check->stripes->tables, id, &summary);
  return rc == SQLITE_OK ? expect_no_member(check, &summary) : rc;
}

static int look_in_neighbour(void *data, const struct bloom_record *record) {
  struct missing_row_check *check = data;
  if (record->integers[1] == check->neighbours_group)
    return SQLITE_OK;
  check->neighbours_group = record->integers[1];
  return look_in_group(check, check->neighbours_group);
}

static int look_in_open_groups(struct missing_row_check *check,
                               const struct bloom_manifest *manifest) {
  struct bloom_open_spans *spans = &check->stripes->open_spans;
  if (spans->stamp != manifest->groups_checksum)
    spans->count = 0;
  spans->stamp = manifest->groups_checksum;
  unsigned count =
      manifest->open_count < BLOOM_SPANNED_GROUPS ? manifest->open_count : BLOOM_SPANNED_GROUPS;
  int rc = SQLITE_OK;
  for (; spans->count < count; spans->count++) {
    struct bloom_group_summary summary;
    rc = bloom_group_read_summary(&check->stripes->tables, manifest->open[spans->count].id,
                                  &summary);
    if (rc != SQLITE_OK)
      return rc;
    spans->of[spans->count] = span_of(&summary);
  }
  for (unsigned i = 0; i < count && rc == SQLITE_OK; i++) {
    if (ranges_meet(spans->of[i], check->gap))
      rc = look_in_group(check, manifest->open[i].id);
  }
  return rc;
}

int bloom_check_for_missing_row(struct bloom_stripes *stripes, struct bloom_range gap,
                                struct bloom_group *group) {
  struct bloom_tables *tables = &stripes->tables;
  struct missing_row_check check = {stripes, gap, group, 0};
  struct bloom_parameters below = {2, {INT64_MIN, gap.first}, NULL, 0};
  struct bloom_parameters above = {2, {gap.last, INT64_MAX}, NULL, 0};
  struct bloom_manifest manifest;
  int rc = bloom_manifest_read(tables, &manifest);
  if (rc == SQLITE_OK)
    rc = bloom_tables_read(tables, BLOOM_READ_HIGHEST_ROW, &below, look_in_neighbour, &check);
  if (rc == SQLITE_OK)
    rc = bloom_tables_read(tables, BLOOM_READ_LOWEST_ROW, &above, look_in_neighbour, &check);
  /* With no rows at all, a valid store has no groups either. */
  if (rc == SQLITE_OK && check.neighbours_group == 0)
    return bloom_group_list(tables, manifest.groups_checksum, expect_no_member, &check);
  return rc == SQLITE_OK ? look_in_open_groups(&check, &manifest) : rc;
}
