#include "group.h"

static struct bloom_summary summary_of(const struct bloom_record *record) {
  const int64_t *field = record->integers;
  return (struct bloom_summary){field[0], field[1], field[2], field[3], field[4]};
}

struct group_lister {
  bloom_group_visitor *visitor;
  void *data;
  uint64_t ledger;
};

static int take_summary(void *data, const struct bloom_record *record) {
  struct group_lister *lister = data;
  struct bloom_summary summary = summary_of(record);
  lister->ledger += bloom_ledger_share(&summary);
  return lister->visitor(lister->data, &summary);
}

int bloom_group_list(struct bloom_store *store, const struct bloom_state *state,
                     bloom_group_visitor *visitor, void *data) {
  struct group_lister lister = {visitor, data, 0};
  int rc = bloom_store_read(store, BLOOM_LIST_GROUPS, NULL, take_summary, &lister);
  if (rc == SQLITE_OK && lister.ledger != state->ledger)
    return bloom_store_damaged(store, "its groups do not match its ledger", 0);
  return rc;
}

static int copy_summary(void *summary, const struct bloom_record *record) {
  *(struct bloom_summary *)summary = summary_of(record);
  return SQLITE_OK;
}

int bloom_group_read_summary(struct bloom_store *store, int64_t id, struct bloom_summary *summary) {
  struct bloom_parameters which = {1, {id}, NULL, 0};
  *summary = (struct bloom_summary){.id = id};
  return bloom_store_read(store, BLOOM_READ_SUMMARY, &which, copy_summary, summary);
}

static int take_directory(void *data, const struct bloom_record *record) {
  struct bloom_group *group = data;
  group->summary = summary_of(record);
  if (!bloom_layout_parse(group, record->blob, record->size))
    group->count = 0;
  return SQLITE_OK;
}

int bloom_group_read(struct bloom_store *store, int64_t id, struct bloom_group *group) {
  struct bloom_parameters which = {1, {id}, NULL, 0};
  group->count = 0;
  int rc = bloom_store_read(store, BLOOM_READ_GROUP, &which, take_directory, group);
  if (rc == SQLITE_OK && group->count == 0)
    return bloom_store_damaged(store, "group %lld is missing or not valid", id);
  return rc;
}

int bloom_group_find_member(struct bloom_store *store, struct bloom_group *group, int64_t rowid,
                            struct bloom_member **member) {
  *member = bloom_layout_find(group, rowid);
  return *member ? SQLITE_OK : bloom_store_damaged(store, "row %lld is not in its group", rowid);
}

int bloom_group_read_member(struct bloom_store *store, int64_t id, int64_t rowid,
                            struct bloom_group *group, struct bloom_member **member) {
  int rc = bloom_group_read(store, id, group);
  return rc == SQLITE_OK ? bloom_group_find_member(store, group, rowid, member) : rc;
}

struct stripe_walk {
  const struct bloom_group *group;
  int64_t next, last;
  bloom_stripe_reader *reader;
  void *data;
};

/* Anything but the next sound stripe leaves `next` behind, which the caller reports. */
static int take_stripe(void *data, const struct bloom_record *record) {
  struct stripe_walk *walk = data;
  if (walk->next <= walk->last &&
      record->integers[0] == bloom_stripe_id(walk->group->summary.id, walk->next) &&
      bloom_stripe_is_sound(walk->group, walk->next, record->blob, record->size))
    walk->reader(walk->data, walk->next++, record->blob);
  return SQLITE_OK;
}

static int walk_stripes(struct bloom_store *store, struct stripe_walk walk) {
  int64_t id = walk.group->summary.id;
  bool single = walk.next == walk.last;
  struct bloom_parameters range = {
      single ? 1 : 2, {bloom_stripe_id(id, walk.next), bloom_stripe_id(id, walk.last)}, NULL, 0};
  int rc = bloom_store_read(store, single ? BLOOM_READ_STRIPE : BLOOM_READ_STRIPES, &range,
                            take_stripe, &walk);
  if (rc == SQLITE_OK && walk.next <= walk.last)
    return bloom_store_damaged(store, "stripe %lld is missing or not valid",
                               bloom_stripe_id(id, walk.next));
  return rc;
}

int bloom_group_read_stripe(struct bloom_store *store, const struct bloom_group *group,
                            int64_t stripe, bloom_stripe_reader *reader, void *data) {
  return walk_stripes(store, (struct stripe_walk){group, stripe, stripe, reader, data});
}

static int take_count(void *count, const struct bloom_record *record) {
  *(int64_t *)count = record->integers[0];
  return SQLITE_OK;
}

/* A directory can claim a filter of any size, so a very large one is shown to be in the file
 * before memory is taken for it. */
static int expect_all_stripes(struct bloom_store *store, const struct bloom_group *group) {
  const struct bloom_summary *it = &group->summary;
  struct bloom_parameters range = {3,
                                   {bloom_stripe_id(it->id, 0),
                                    bloom_stripe_id(it->id, it->stripes - 1),
                                    (int64_t)group->stripe_size},
                                   NULL,
                                   0};
  int64_t count = 0;
  int rc = bloom_store_read(store, BLOOM_COUNT_STRIPES, &range, take_count, &count);
  if (rc == SQLITE_OK && count != it->stripes)
    return bloom_store_damaged(store, "stripes of group %lld are missing or not valid", it->id);
  return rc;
}

int bloom_group_want_filter(struct bloom_store *store, const struct bloom_group *group,
                            struct bloom_member *member, uint8_t **blob) {
  *blob = NULL;
  int rc = member->bytes > BLOOM_GROUP_BYTES ? expect_all_stripes(store, group) : SQLITE_OK;
  if (rc != SQLITE_OK || member->is_null)
    return rc;
  *blob = member->blob = sqlite3_malloc64(bloom_member_size(member));
  if (!*blob)
    return SQLITE_NOMEM;
  memcpy(*blob, bloom_member_header(group, member), BLOOM_HEADER_SIZE);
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

int bloom_group_read_filters(struct bloom_store *store, struct bloom_group *group) {
  struct unpacker unpacker = {group, true};
  int rc = walk_stripes(
      store, (struct stripe_walk){group, 0, group->summary.stripes - 1, unpack_stripe, &unpacker});
  if (rc == SQLITE_OK && !unpacker.stripes_agree)
    return bloom_store_damaged(store, "the stripes of group %lld disagree", group->summary.id);
  for (unsigned i = 0; i < group->count && rc == SQLITE_OK; i++) {
    const struct bloom_member *member = &group->members[i];
    struct bloom_header header;
    if (member->blob &&
        bloom_verify(member->blob, bloom_member_size(member), &header) != BLOOM_SOUND)
      rc = bloom_store_damaged(store, "the filter of row %lld has the wrong checksum",
                               member->rowid);
  }
  return rc;
}

static int write_directory(struct bloom_store *store, struct bloom_state *state,
                           const struct bloom_group *group) {
  const struct bloom_summary *it = &group->summary;
  struct bloom_parameters row = {5,
                                 {it->id, it->first_row, it->last_row, it->stripes, it->checksum},
                                 group->directory,
                                 bloom_directory_size(group)};
  state->ledger += bloom_ledger_share(it);
  return bloom_store_write(store, BLOOM_WRITE_GROUP, &row);
}

int bloom_group_write(struct bloom_store *store, struct bloom_state *state,
                      const struct bloom_group *group) {
  uint8_t data[BLOOM_STRIPE_MAX];
  int rc = write_directory(store, state, group);
  for (int64_t stripe = 0; stripe < group->summary.stripes && rc == SQLITE_OK; stripe++) {
    bloom_stripe_pack(group, stripe, data);
    struct bloom_parameters row = {
        1, {bloom_stripe_id(group->summary.id, stripe)}, data, group->stripe_size};
    rc = bloom_store_write(store, BLOOM_WRITE_STRIPE, &row);
  }
  return rc;
}

int bloom_group_delete_member(struct bloom_store *store, struct bloom_state *state,
                              struct bloom_group *group, struct bloom_member *member) {
  state->ledger -= bloom_ledger_share(&group->summary);
  bloom_layout_delete(group, member);
  return write_directory(store, state, group);
}

static void unlist_group(struct bloom_state *state, const struct bloom_summary *summary) {
  state->ledger -= bloom_ledger_share(summary);
  unsigned kept = 0;
  for (unsigned i = 0; i < state->open_count; i++) {
    if (state->open[i].id != summary->id)
      state->open[kept++] = state->open[i];
  }
  state->open_count = kept;
}

static int delete_groups(struct bloom_store *store, int64_t first,
                         const struct bloom_summary *last) {
  struct bloom_parameters groups = {2, {first, last->id}, NULL, 0};
  struct bloom_parameters stripes = {
      2, {bloom_stripe_id(first, 0), bloom_stripe_id(last->id, last->stripes - 1)}, NULL, 0};
  int rc = bloom_store_write(store, BLOOM_DELETE_GROUPS, &groups);
  return rc == SQLITE_OK ? bloom_store_write(store, BLOOM_DELETE_STRIPES, &stripes) : rc;
}

/* New filters get ids in a row, so most merges delete one run. */
int bloom_group_drop(struct bloom_store *store, struct bloom_state *state,
                     const struct bloom_summary *summaries, unsigned count) {
  int rc = SQLITE_OK;
  for (unsigned i = 0, first = 0; i < count && rc == SQLITE_OK; i++) {
    unlist_group(state, &summaries[i]);
    if (i + 1 == count || summaries[i + 1].id != summaries[i].id + 1) {
      rc = delete_groups(store, summaries[first].id, &summaries[i]);
      first = i + 1;
    }
  }
  return rc;
}
