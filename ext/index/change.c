#include "change.h"

#include "../core/number.h"

/* A row to remove: the one being updated or deleted, or the one in the new row's way. */
struct removal {
  int64_t rowid;
  int64_t group_id; /* 0 if there is no such row */
};

struct change {
  struct removal old_row, replaced;
  bool inserts, has_rowid;
  struct bloom_row new_row;
};

/* Reads the new rowid by a table's rule: it must be an integer, however it is written. */
static int read_rowid(struct bloom_store *store, sqlite3_value *from, int64_t *rowid) {
  struct bloom_value value;
  struct bloom_number number;
  if (!bloom_read_value(from, &value))
    return SQLITE_NOMEM;
  if (value.type == BLOOM_INTEGER)
    *rowid = value.integer;
  else if (value.type == BLOOM_REAL && bloom_real_is_integer(value.real))
    *rowid = (int64_t)value.real;
  else if (value.type == BLOOM_TEXT && bloom_parse_number(value.bytes, value.size, &number) &&
           number.is_integer)
    *rowid = number.integer;
  else
    return bloom_store_fail(store, SQLITE_MISMATCH, "rowid must be an integer, got %s",
                            bloom_show(from).text);
  return SQLITE_OK;
}

/* Looks the row up, and reads its group so that damage shows before anything changes. */
static int find_removal(struct bloom_writer *writer, int64_t rowid, struct removal *removal) {
  struct bloom_member *member;
  removal->rowid = rowid;
  int rc = bloom_store_find_row(writer->store, rowid, &removal->group_id);
  if (rc != SQLITE_OK || removal->group_id == 0)
    return rc;
  return bloom_group_read_member(writer->store, removal->group_id, rowid, &writer->group, &member);
}

static int prepare_change(struct bloom_writer *writer, int argc, sqlite3_value **argv,
                          struct change *change) {
  struct bloom_store *store = writer->store;
  bool replaces = sqlite3_vtab_on_conflict(store->db) == SQLITE_REPLACE;
  bool has_old = sqlite3_value_type(argv[0]) != SQLITE_NULL;
  int rc = bloom_state_read(store, &writer->state);
  if (rc == SQLITE_OK && !bloom_state_has_room(&writer->state))
    return bloom_store_fail(store, SQLITE_FULL,
                            "%!.40s can take no more writes; copy its rows to a new index",
                            store->name);
  if (rc == SQLITE_OK && has_old)
    rc = find_removal(writer, sqlite3_value_int64(argv[0]), &change->old_row);
  /* An UPDATE skips a row that the REPLACE of an earlier row has removed. */
  if (rc != SQLITE_OK || argc == 1 || (has_old && change->old_row.group_id == 0))
    return rc;

  struct bloom_filter filter;
  if ((rc = bloom_read_filter(argv[2], &filter, &store->why)) != SQLITE_OK)
    return rc;
  change->new_row.blob = (uint8_t *)filter.blob; /* only read */
  change->inserts = true;
  change->has_rowid = has_old || sqlite3_value_type(argv[1]) != SQLITE_NULL;
  if (!change->has_rowid)
    return SQLITE_OK;

  rc = read_rowid(store, argv[1], &change->new_row.rowid);
  if (rc == SQLITE_OK && !(has_old && change->new_row.rowid == change->old_row.rowid))
    rc = find_removal(writer, change->new_row.rowid, &change->replaced);
  if (rc == SQLITE_OK && change->replaced.group_id != 0 && !replaces)
    return bloom_store_fail(store, SQLITE_CONSTRAINT_ROWID,
                            "UNIQUE constraint failed: %!.40s.rowid", store->name);
  return rc;
}

static bool is_emptied_by(const struct bloom_group *group, const struct bloom_member *member) {
  for (const struct bloom_member *it = group->members; it < group->members + group->count; it++) {
    if (it != member && !it->is_deleted)
      return false;
  }
  return true;
}

/* Leaves the removal's group_id set only if that group should now be rewritten. */
static int remove_row(struct bloom_writer *writer, struct removal *removal) {
  struct bloom_store *store = writer->store;
  struct bloom_group *group = &writer->group;
  struct bloom_member *member;
  if (removal->group_id == 0)
    return SQLITE_OK;
  int rc = bloom_group_read_member(store, removal->group_id, removal->rowid, group, &member);
  if (rc != SQLITE_OK)
    return rc;
  bool emptied = is_emptied_by(group, member);
  rc = emptied ? bloom_group_drop(store, &writer->state, &group->summary, 1)
               : bloom_group_delete_member(store, &writer->state, group, member);
  if (emptied || !bloom_merge_is_wasteful(group))
    removal->group_id = 0;
  struct bloom_parameters row = {1, {removal->rowid}, NULL, 0};
  return rc == SQLITE_OK ? bloom_store_write(store, BLOOM_DELETE_ROW, &row) : rc;
}

static int insert_row(struct bloom_writer *writer, struct change *change) {
  struct bloom_row *row = &change->new_row;
  int64_t id = writer->state.last_group + 1;
  struct bloom_parameters placement = {2, {id, row->rowid}, NULL, 0};
  int rc = change->has_rowid ? bloom_store_write(writer->store, BLOOM_WRITE_ROW, &placement)
                             : bloom_store_new_row(writer->store, id, &row->rowid);
  if (rc != SQLITE_OK)
    return rc;
  bloom_layout_create(&writer->group, id, row, 1); /* one verified filter always fits */
  return bloom_merge_admit(writer);
}

static int apply_change(struct bloom_writer *writer, struct change *change) {
  bool same_group = change->old_row.group_id == change->replaced.group_id;
  int rc = remove_row(writer, &change->old_row);
  if (same_group)
    change->old_row.group_id = 0; /* the second removal has the last word on that group */
  if (rc == SQLITE_OK)
    rc = remove_row(writer, &change->replaced);
  if (rc == SQLITE_OK && change->inserts)
    rc = insert_row(writer, change);
  if (rc == SQLITE_OK)
    rc = bloom_state_write(writer->store, &writer->state);

  if (rc == SQLITE_OK && change->old_row.group_id != 0)
    rc = bloom_merge_rewrite(writer, change->old_row.group_id);
  if (rc == SQLITE_OK && change->replaced.group_id != 0)
    rc = bloom_merge_rewrite(writer, change->replaced.group_id);
  return rc;
}

int bloom_change_row(struct bloom_writer *writer, int argc, sqlite3_value **argv,
                     sqlite3_int64 *rowid) {
  struct change change = {0};
  int rc = prepare_change(writer, argc, argv, &change);
  if (rc == SQLITE_OK)
    rc = apply_change(writer, &change);
  *rowid = change.new_row.rowid;
  return rc;
}
