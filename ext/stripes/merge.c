/* Decides which groups are due to be merged, and merges them. */
#include "merge.h"

#include <stdlib.h>

/* Open groups are sorted into tiers by size: tier 0 has those of under 8 members, tier 1 those of
 * under 64, and tier 2 the rest. A tier is merged when it has FAN_IN groups. */
#define FAN_IN 8U
#define TIERS 3
/* A tier is also merged when it holds this many members or bytes. A group with half as many is
 * full, and is never merged again. */
#define TIER_MEMBERS 384U
#define TIER_BYTES (UINT64_C(16) << 20)
/* A group is rewritten once more than 1/WASTE_PARTS of it is deleted. */
#define WASTE_PARTS 5U

int bloom_merge_add_group(struct bloom_writer *writer) {
  const struct bloom_group *group = &writer->group;
  struct bloom_manifest *manifest = &writer->manifest;
  uint64_t bytes = bloom_layout_bytes(group);
  BLOOM_ASSERT(group->summary.id == manifest->last_group + 1);
  manifest->last_group = group->summary.id;
  /* The list of open groups fills up only if merges keep failing. A group that is left off it is
   * never merged, but searches still find it. */
  if (group->count < TIER_MEMBERS / 2 && bytes < TIER_BYTES / 2 &&
      manifest->open_count < BLOOM_OPEN_GROUPS)
    manifest->open[manifest->open_count++] =
        (struct bloom_open_group){group->summary.id, group->count, (uint32_t)bytes};
  return bloom_group_write(writer->tables, manifest, group);
}

bool bloom_merge_is_wasteful(const struct bloom_group *group, const struct bloom_member *leaving) {
  uint64_t total = 0;
  uint64_t deleted = 0;
  for (unsigned i = 0; i < group->count; i++) {
    uint64_t size = BLOOM_ENTRY_SIZE + (uint64_t)group->members[i].bytes;
    total += size;
    deleted += group->members[i].is_deleted || &group->members[i] == leaving ? size : 0;
  }
  return deleted * WASTE_PARTS > total;
}

struct merge {
  const int64_t *without_rowid; /* or NULL */
  unsigned count;
  uint64_t bytes;
  struct bloom_new_member rows[BLOOM_GROUP_MEMBERS];
  struct bloom_group_summary sources[TIER_MEMBERS];
};

static int gather_rows(struct bloom_writer *writer, struct merge *merge, int64_t id) {
  struct bloom_group *group = &writer->group;
  int rc = bloom_group_read(writer->tables, id, group);
  for (unsigned i = 0; i < group->count && rc == SQLITE_OK; i++) {
    struct bloom_member *member = &group->members[i];
    if (member->is_deleted || (merge->without_rowid && member->rowid == *merge->without_rowid))
      continue;
    merge->bytes += member->bytes;
    if (merge->count == BLOOM_GROUP_MEMBERS || merge->bytes > BLOOM_GROUP_BYTES)
      return bloom_shadow_damaged(writer->tables->shadow,
                                  "group %lld is larger than its state says", id);
    rc = bloom_group_want_filter(writer->tables, group, member);
    merge->rows[merge->count++] = (struct bloom_new_member){member->rowid, member->blob};
  }
  return rc == SQLITE_OK ? bloom_group_read_filters(writer->tables, group) : rc;
}

static int compare_rows(const void *a, const void *b) {
  int64_t left = ((const struct bloom_new_member *)a)->rowid;
  int64_t right = ((const struct bloom_new_member *)b)->rowid;
  return (left > right) - (left < right);
}

/* Drop the old groups before writing the new one, so that it reuses their pages and the file does
 * not grow. */
static int run_merge(struct bloom_writer *writer, struct merge *merge, const int64_t *ids,
                     unsigned count) {
  struct bloom_tables *tables = writer->tables;
  int rc = SQLITE_OK;
  for (unsigned i = 0; i < count; i++) {
    if ((rc = gather_rows(writer, merge, ids[i])) != SQLITE_OK)
      return rc;
    merge->sources[i] = writer->group.summary;
  }
  qsort(merge->rows, merge->count, sizeof merge->rows[0], compare_rows);
  int64_t id = writer->manifest.last_group + 1;
  if (!bloom_layout_create(&writer->group, id, merge->rows, merge->count))
    return bloom_shadow_damaged(tables->shadow, "group %lld is empty or shares a row with another",
                                ids[0]);

  rc = bloom_group_drop(tables, &writer->manifest, merge->sources, count);
  if (rc == SQLITE_OK)
    rc = bloom_merge_add_group(writer);
  for (unsigned i = 0; i < merge->count && rc == SQLITE_OK; i++)
    rc = bloom_row_write(tables, merge->rows[i].rowid, id);
  return rc == SQLITE_OK ? bloom_manifest_write(tables, &writer->manifest) : rc;
}

static int merge_groups(struct bloom_writer *writer, const int64_t *ids, unsigned count,
                        const int64_t *without_rowid) {
  BLOOM_ASSERT(count >= 1 && count <= TIER_MEMBERS);
  struct merge *merge = sqlite3_malloc64(sizeof *merge);
  if (!merge)
    return SQLITE_NOMEM;
  merge->without_rowid = without_rowid;
  merge->count = 0;
  merge->bytes = 0;
  int rc = run_merge(writer, merge, ids, count);
  for (unsigned i = 0; i < merge->count; i++)
    sqlite3_free(merge->rows[i].blob);
  sqlite3_free(merge);
  return rc;
}

int bloom_merge_rewrite(struct bloom_writer *writer, int64_t group_id, int64_t without_rowid) {
  return merge_groups(writer, &group_id, 1, &without_rowid);
}

static int tier_of(const struct bloom_open_group *group) {
  return (group->members >= FAN_IN) + (group->members >= FAN_IN * FAN_IN);
}

/* Puts the ids of the tier's groups that should be merged now in `ids`, and returns their number,
 * or 0. Those are the oldest that make up a full group, or with BLOOM_ALL_MERGES all of the
 * tier. */
static unsigned groups_due(const struct bloom_manifest *manifest, int tier, enum bloom_merges which,
                           int64_t *ids) {
  unsigned count = 0;
  uint64_t members = 0;
  uint64_t bytes = 0;
  for (const struct bloom_open_group *it = manifest->open;
       it < manifest->open + manifest->open_count; it++) {
    if (tier_of(it) != tier)
      continue;
    ids[count++] = it->id;
    members += it->members;
    bytes += it->bytes;
    /* The test of `count` keeps `ids` in bounds if a damaged manifest lists groups with no
     * members. */
    if (count > 1 && (count == TIER_MEMBERS || members >= TIER_MEMBERS || bytes >= TIER_BYTES))
      return count;
  }
  return which == BLOOM_ALL_MERGES && count >= FAN_IN ? count : 0;
}

int bloom_merge_due_groups(struct bloom_writer *writer, enum bloom_merges which) {
  struct bloom_shadow *shadow = writer->tables->shadow;
  bool had_written = shadow->has_written;
  int64_t ids[TIER_MEMBERS];
  for (int tier = 0; tier < TIERS;) {
    unsigned count = groups_due(&writer->manifest, tier, which, ids);
    int rc = count > 0 ? merge_groups(writer, ids, count, NULL) : SQLITE_OK;
    if (rc != SQLITE_OK)
      return rc;
    shadow->has_written = had_written;
    tier = count > 0 ? 0 : tier + 1; /* after deletes, a merged group can land in any tier */
  }
  return SQLITE_OK;
}
