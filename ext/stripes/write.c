/* Adds, replaces or removes one row.
 *
 * SQLite does not always roll back a failed statement that writes a single row. So the steps are
 * ordered in such a way that, if a merge finds damage, either no row has changed yet or this code
 * can undo the change. */
#include "merge.h"
#include "store.h"

/* Reads the group of a row. `*member` is NULL if there is no such row. */
static int find_member(struct bloom_writer *writer, int64_t rowid, struct bloom_member **member) {
  int64_t group_id;
  *member = NULL;
  int rc = bloom_row_find(writer->tables, rowid, &group_id);
  if (rc != SQLITE_OK || group_id == 0)
    return rc;
  rc = bloom_group_read(writer->tables, group_id, &writer->group);
  return rc == SQLITE_OK ? bloom_group_find_member(writer->tables, &writer->group, rowid, member)
                         : rc;
}

static bool is_emptied_by(const struct bloom_group *group, const struct bloom_member *member) {
  for (const struct bloom_member *it = group->members; it < group->members + group->count; it++) {
    if (it != member && !it->is_deleted)
      return false;
  }
  return true;
}

static int remove_row(struct bloom_writer *writer, int64_t rowid) {
  struct bloom_group *group = &writer->group;
  struct bloom_member *member;
  int rc = find_member(writer, rowid, &member);
  if (rc != SQLITE_OK || !member)
    return rc;
  if (is_emptied_by(group, member))
    rc = bloom_group_drop(writer->tables, &writer->manifest, &group->summary, 1);
  else if (bloom_merge_is_wasteful(group, member))
    rc = bloom_merge_rewrite(writer, group->summary.id, rowid);
  else
    rc = bloom_group_delete_member(writer->tables, &writer->manifest, group, member);
  return rc == SQLITE_OK ? bloom_row_delete(writer->tables, rowid) : rc;
}

static int add_new_row(struct bloom_writer *writer, struct bloom_edit *edit) {
  int64_t id = writer->manifest.last_group + 1;
  int rc = edit->picks_rowid ? bloom_row_append(writer->tables, id, &edit->rowid)
                             : bloom_row_write(writer->tables, edit->rowid, id);
  if (rc != SQLITE_OK)
    return rc;
  struct bloom_new_member row = {edit->rowid, (uint8_t *)edit->filter}; /* only read */
  bool fits = bloom_layout_create(&writer->group, id, &row, 1);
  BLOOM_ASSERT(fits);
  return bloom_merge_add_group(writer);
}

/* Undoes an insert, and keeps the error message of the failure that made it necessary. */
static bool undo_insert(struct bloom_writer *writer, int64_t rowid) {
  struct bloom_shadow *shadow = writer->tables->shadow;
  struct bloom_message why = shadow->why;
  bool is_gone = remove_row(writer, rowid) == SQLITE_OK &&
                 bloom_manifest_write(writer->tables, &writer->manifest) == SQLITE_OK;
  shadow->why = why;
  return is_gone;
}

/* Inserts and then merges. If a merge finds damage, the insert is undone. */
static int insert_row(struct bloom_writer *writer, struct bloom_edit *edit,
                      enum bloom_merges merges) {
  struct bloom_shadow *shadow = writer->tables->shadow;
  bool had_written = shadow->has_written;
  int rc = add_new_row(writer, edit);
  if (rc == SQLITE_OK)
    rc = bloom_manifest_write(writer->tables, &writer->manifest);
  if (rc != SQLITE_OK)
    return rc;
  shadow->has_written = false;
  rc = bloom_merge_due_groups(writer, merges);
  bool is_undone =
      rc == SQLITE_CORRUPT_VTAB && !shadow->has_written && undo_insert(writer, edit->rowid);
  shadow->has_written = had_written || !is_undone;
  return rc;
}

/* Merges first and then changes the rows, as a removed row cannot be restored. Any merges that this
 * edit makes due are left for the next one. */
static int replace_rows(struct bloom_writer *writer, struct bloom_edit *edit, bool displaces,
                        enum bloom_merges merges) {
  int rc = bloom_merge_due_groups(writer, merges);
  if (rc == SQLITE_OK && edit->removes)
    rc = remove_row(writer, edit->old_rowid);
  if (rc == SQLITE_OK && displaces)
    rc = remove_row(writer, edit->rowid);
  if (rc == SQLITE_OK && edit->adds)
    rc = add_new_row(writer, edit);
  return rc == SQLITE_OK ? bloom_manifest_write(writer->tables, &writer->manifest) : rc;
}

static int apply_edit(struct bloom_stripes *stripes, struct bloom_writer *writer,
                      struct bloom_edit *edit, enum bloom_merges merges) {
  struct bloom_shadow *shadow = writer->tables->shadow;
  if (!bloom_manifest_has_room(&writer->manifest))
    return bloom_shadow_fail(shadow, SQLITE_FULL,
                             "%!.40s can take no more writes; copy its rows to a new index",
                             shadow->name);
  bool has_old = false;
  int rc = edit->removes ? bloom_stripes_has(stripes, edit->old_rowid, &has_old) : SQLITE_OK;
  if (rc != SQLITE_OK || has_old != edit->removes)
    return rc;
  bool displaces = false;
  if (edit->adds && !edit->picks_rowid && !(has_old && edit->rowid == edit->old_rowid))
    rc = bloom_stripes_has(stripes, edit->rowid, &displaces);
  if (rc != SQLITE_OK)
    return rc;
  if (displaces && !edit->replaces)
    return bloom_shadow_fail(shadow, SQLITE_CONSTRAINT_ROWID,
                             "UNIQUE constraint failed: %!.40s.rowid", shadow->name);
  return has_old || displaces ? replace_rows(writer, edit, displaces, merges)
                              : insert_row(writer, edit, merges);
}

/* Allocates a writer and reads the manifest. The caller frees the writer, even after an error. */
static int start_writer(struct bloom_stripes *stripes, struct bloom_writer **writer) {
  *writer = sqlite3_malloc64(sizeof **writer);
  if (!*writer)
    return SQLITE_NOMEM;
  (*writer)->tables = &stripes->tables;
  return bloom_manifest_read(&stripes->tables, &(*writer)->manifest);
}

int bloom_stripes_edit(struct bloom_stripes *stripes, struct bloom_edit *edit,
                       enum bloom_merges merges) {
  BLOOM_ASSERT(edit->adds || edit->removes);
  struct bloom_writer *writer;
  int rc = start_writer(stripes, &writer);
  if (rc == SQLITE_OK)
    rc = apply_edit(stripes, writer, edit, merges);
  sqlite3_free(writer);
  return rc;
}

int bloom_stripes_merge_all_due(struct bloom_stripes *stripes) {
  struct bloom_writer *writer;
  int rc = start_writer(stripes, &writer);
  if (rc == SQLITE_OK)
    rc = bloom_merge_due_groups(writer, BLOOM_ALL_MERGES);
  sqlite3_free(writer);
  return rc;
}
