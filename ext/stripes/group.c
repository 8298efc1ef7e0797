/* Reads and writes the rows that store a group: its directory and its stripes. */
#include "group.h"

_Static_assert(BLOOM_SUMMARY_FIELDS <= BLOOM_MAX_INTEGERS, "a summary is read as one record");

static struct bloom_group_summary summary_of(const struct bloom_record *record) {
  struct bloom_group_summary summary;
  memcpy(&summary, record->integers, sizeof summary);
  return summary;
}

struct group_lister {
  bloom_group_visitor *visitor;
  void *data;
  uint64_t groups_checksum;
};

static int take_summary(void *data, const struct bloom_record *record) {
  struct group_lister *lister = data;
  struct bloom_group_summary summary = summary_of(record);
  lister->groups_checksum += bloom_summary_checksum(&summary);
  return lister->visitor(lister->data, &summary);
}

int bloom_group_list(struct bloom_tables *tables, uint64_t groups_checksum,
                     bloom_group_visitor *visitor, void *data) {
  struct group_lister lister = {visitor, data, 0};
  int rc = bloom_tables_read(tables, BLOOM_LIST_GROUPS, NULL, take_summary, &lister);
  if (rc == SQLITE_OK && lister.groups_checksum != groups_checksum)
    return bloom_shadow_damaged(tables->shadow, "its groups do not match its state");
  return rc;
}

static int copy_summary(void *summary, const struct bloom_record *record) {
  *(struct bloom_group_summary *)summary = summary_of(record);
  return SQLITE_OK;
}

int bloom_group_read_summary(struct bloom_tables *tables, int64_t id,
                             struct bloom_group_summary *summary) {
  struct bloom_parameters which = {1, {id}, NULL, 0};
  *summary = (struct bloom_group_summary){.id = id};
  return bloom_tables_read(tables, BLOOM_READ_SUMMARY, &which, copy_summary, summary);
}

static int take_directory(void *data, const struct bloom_record *record) {
  struct bloom_group *group = data;
  group->summary = summary_of(record);
  if (!bloom_layout_parse(group, record->blob, record->size))
    group->count = 0;
  return SQLITE_OK;
}

int bloom_group_read(struct bloom_tables *tables, int64_t id, struct bloom_group *group) {
  struct bloom_parameters which = {1, {id}, NULL, 0};
  group->count = 0;
  int rc = bloom_tables_read(tables, BLOOM_READ_GROUP, &which, take_directory, group);
  if (rc == SQLITE_OK && group->count == 0)
    return bloom_shadow_damaged(tables->shadow, "group %lld is missing or not valid", id);
  return rc;
}

int bloom_group_read_listed(struct bloom_tables *tables, const struct bloom_group_summary *summary,
                            struct bloom_group *group) {
  int rc = bloom_group_read(tables, summary->id, group);
  if (rc == SQLITE_OK && memcmp(&group->summary, summary, sizeof *summary) != 0)
    return bloom_shadow_damaged(tables->shadow, "group %lld changed while it was being read",
                                summary->id);
  return rc;
}

int bloom_group_find_member(struct bloom_tables *tables, struct bloom_group *group, int64_t rowid,
                            struct bloom_member **member) {
  *member = bloom_layout_find(group, rowid);
  return *member ? SQLITE_OK
                 : bloom_shadow_damaged(tables->shadow, "row %lld is not in its group", rowid);
}

struct stripe_walk {
  const struct bloom_group *group;
  int64_t next, last;
  bloom_stripe_reader *reader;
  void *data;
};

/* Passes on the next expected stripe. For a missing or invalid one `next` does not advance, and
 * walk_stripes reports the damage. */
static int take_stripe(void *data, const struct bloom_record *record) {
  struct stripe_walk *walk = data;
  if (walk->next <= walk->last &&
      record->integers[0] == bloom_stripe_id(walk->group->summary.id, walk->next) &&
      bloom_stripe_is_valid(walk->group, walk->next, record->blob, record->size))
    walk->reader(walk->data, walk->next++, record->blob);
  return SQLITE_OK;
}

static int walk_stripes(struct bloom_tables *tables, struct stripe_walk walk) {
  int64_t id = walk.group->summary.id;
  bool single = walk.next == walk.last;
  struct bloom_parameters range = {
      single ? 1 : 2, {bloom_stripe_id(id, walk.next), bloom_stripe_id(id, walk.last)}, NULL, 0};
  int rc = bloom_tables_read(tables, single ? BLOOM_READ_STRIPE : BLOOM_READ_STRIPES, &range,
                             take_stripe, &walk);
  if (rc == SQLITE_OK && walk.next <= walk.last)
    return bloom_shadow_damaged(tables->shadow, "stripe %lld is missing or not valid",
                                bloom_stripe_id(id, walk.next));
  return rc;
}

int bloom_group_read_stripe(struct bloom_tables *tables, const struct bloom_group *group,
                            int64_t stripe, bloom_stripe_reader *reader, void *data) {
  return walk_stripes(tables, (struct stripe_walk){group, stripe, stripe, reader, data});
}

/* Checks that all of a group's stripes exist. A damaged directory can claim a filter of any size,
 * so this runs before memory is allocated for a very large one. */
static int expect_all_stripes(struct bloom_tables *tables, const struct bloom_group *group) {
  const struct bloom_group_summary *summary = &group->summary;
  struct bloom_parameters range = {3,
                                   {bloom_stripe_id(summary->id, 0),
                                    bloom_stripe_id(summary->id, summary->stripes - 1),
                                    (int64_t)group->stripe_size},
                                   NULL,
                                   0};
  int64_t count = 0;
  int rc = bloom_tables_read(tables, BLOOM_COUNT_STRIPES, &range, bloom_take_integer, &count);
  if (rc == SQLITE_OK && count != summary->stripes)
    return bloom_shadow_damaged(tables->shadow, "stripes of group %lld are missing or not valid",
                                summary->id);
  return rc;
}

void bloom_group_want_filter_in(const struct bloom_group *group, struct bloom_member *member,
                                uint8_t *blob) {
  BLOOM_ASSERT(!member->is_null && !member->blob);
  member->blob = memcpy(blob, bloom_member_header(group, member), BLOOM_HEADER_SIZE);
}

int bloom_group_want_filter(struct bloom_tables *tables, const struct bloom_group *group,
                            struct bloom_member *member) {
  int rc = member->bytes > BLOOM_GROUP_BYTES ? expect_all_stripes(tables, group) : SQLITE_OK;
  if (rc != SQLITE_OK || member->is_null)
    return rc;
  uint8_t *blob = sqlite3_malloc64(bloom_member_size(member));
  if (!blob)
    return SQLITE_NOMEM;
  bloom_group_want_filter_in(group, member, blob);
  return SQLITE_OK;
}

struct unpacker {
  struct bloom_group *group;
  bool stripes_agree;
};

static void unpack_stripe(void *data, int64_t stripe, const uint8_t *bytes) {
  struct unpacker *unpacker = data;
  unpacker->stripes_agree &= bloom_stripe_unpack(unpacker->group, stripe, bytes);
}

int bloom_group_read_filters(struct bloom_tables *tables, struct bloom_group *group) {
  struct unpacker unpacker = {group, true};
  int rc = walk_stripes(
      tables, (struct stripe_walk){group, 0, group->summary.stripes - 1, unpack_stripe, &unpacker});
  if (rc == SQLITE_OK && !unpacker.stripes_agree)
    return bloom_shadow_damaged(tables->shadow, "the stripes of group %lld disagree",
                                group->summary.id);
  for (unsigned i = 0; i < group->count && rc == SQLITE_OK; i++) {
    const struct bloom_member *member = &group->members[i];
    struct bloom_header header;
    if (member->blob &&
        bloom_verify(member->blob, bloom_member_size(member), &header) != BLOOM_VALID)
      rc = bloom_shadow_damaged(tables->shadow, "the filter of row %lld has the wrong checksum",
                                member->rowid);
  }
  return rc;
}

static int write_directory(struct bloom_tables *tables, struct bloom_manifest *manifest,
                           const struct bloom_group *group) {
  struct bloom_parameters row = {BLOOM_SUMMARY_FIELDS, .blob = group->directory,
                                 .size = bloom_directory_size(group)};
  memcpy(row.integers, &group->summary, sizeof group->summary);
  manifest->groups_checksum += bloom_summary_checksum(&group->summary);
  return bloom_tables_write(tables, BLOOM_WRITE_GROUP, &row);
}

int bloom_group_write(struct bloom_tables *tables, struct bloom_manifest *manifest,
                      const struct bloom_group *group) {
  uint8_t data[BLOOM_STRIPE_MAX];
  int rc = write_directory(tables, manifest, group);
  for (int64_t stripe = 0; stripe < group->summary.stripes && rc == SQLITE_OK; stripe++) {
    bloom_stripe_pack(group, stripe, data);
    struct bloom_parameters row = {
        1, {bloom_stripe_id(group->summary.id, stripe)}, data, group->stripe_size};
    rc = bloom_tables_write(tables, BLOOM_WRITE_STRIPE, &row);
  }
  return rc;
}

int bloom_group_delete_member(struct bloom_tables *tables, struct bloom_manifest *manifest,
                              struct bloom_group *group, struct bloom_member *member) {
  manifest->groups_checksum -= bloom_summary_checksum(&group->summary);
  bloom_layout_delete(group, member);
  return write_directory(tables, manifest, group);
}

static void unlist_group(struct bloom_manifest *manifest,
                         const struct bloom_group_summary *summary) {
  manifest->groups_checksum -= bloom_summary_checksum(summary);
  unsigned kept = 0;
  for (unsigned i = 0; i < manifest->open_count; i++) {
    if (manifest->open[i].id != summary->id)
      manifest->open[kept++] = manifest->open[i];
  }
  manifest->open_count = kept;
}

static int delete_groups(struct bloom_tables *tables, int64_t first,
                         const struct bloom_group_summary *last) {
  struct bloom_parameters groups = {2, {first, last->id}, NULL, 0};
  struct bloom_parameters stripes = {
      2, {bloom_stripe_id(first, 0), bloom_stripe_id(last->id, last->stripes - 1)}, NULL, 0};
  int rc = bloom_tables_write(tables, BLOOM_DELETE_GROUPS, &groups);
  return rc == SQLITE_OK ? bloom_tables_write(tables, BLOOM_DELETE_STRIPES, &stripes) : rc;
}

/* Deletes each run of consecutive ids at once. New groups get consecutive ids, so most merges have
 * only one run. */
int bloom_group_drop(struct bloom_tables *tables, struct bloom_manifest *manifest,
                     const struct bloom_group_summary *summaries, unsigned count) {
  int rc = SQLITE_OK;
  for (unsigned i = 0, first = 0; i < count && rc == SQLITE_OK; i++) {
    unlist_group(manifest, &summaries[i]);
    if (i + 1 == count || summaries[i + 1].id != summaries[i].id + 1) {
      rc = delete_groups(tables, summaries[first].id, &summaries[i]);
      first = i + 1;
    }
  }
  return rc;
}
