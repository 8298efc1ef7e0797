/* INSERT, UPDATE and DELETE on a bloom_index: reading their values, and deciding when to merge. */
#include "../vtab/returning.h"
#include "module.h"

#define ADD_AND_LIST_NEW_ROWS                                                                      \
  "INSERT INTO \"%w\"(rowid, filter) SELECT id, filter FROM batch "                                \
  "WHERE NOT EXISTS (SELECT 1 FROM \"%w\" WHERE rowid = batch.id) RETURNING rowid"

/* xUpdate gets the old rowid or NULL and, unless it deletes, the new rowid and the columns. */
enum { INDEX_OLD_ROWID, INDEX_NEW_ROWID, INDEX_NEW_COLUMNS };

/* True if the statement gives a new rowid in `value`. There are two such values: the name "rowid"
 * sets the declared column, while "oid" and "_rowid_" set the real rowid. */
static bool sets_rowid(const struct bloom_edit *edit, sqlite3_value *value) {
  int type = sqlite3_value_type(value);
  return edit->removes ? type != SQLITE_INTEGER || sqlite3_value_int64(value) != edit->old_rowid
                       : type != SQLITE_NULL;
}

static int read_new_rowid(struct bloom_shadow *shadow, sqlite3_value **argv,
                          struct bloom_edit *edit) {
  sqlite3_value *from = argv[INDEX_NEW_COLUMNS + BLOOM_INDEX_ROWID];
  if (!sets_rowid(edit, from))
    from = argv[INDEX_NEW_ROWID];
  else if (sets_rowid(edit, argv[INDEX_NEW_ROWID]))
    return bloom_shadow_fail(shadow, SQLITE_ERROR, "the rowid is given twice, under two names");
  edit->picks_rowid = !edit->removes && sqlite3_value_type(from) == SQLITE_NULL;
  int rc = edit->picks_rowid ? SQLITE_OK : bloom_read_rowid(from, &edit->rowid);
  return rc == SQLITE_MISMATCH ? bloom_shadow_fail(shadow, rc, "rowid must be an integer, got %s",
                                                   bloom_show(from).text)
                               : rc;
}

static int read_edit(struct bloom_shadow *shadow, int argc, sqlite3_value **argv,
                     struct bloom_edit *edit) {
  edit->removes = sqlite3_value_type(argv[INDEX_OLD_ROWID]) != SQLITE_NULL;
  edit->old_rowid = sqlite3_value_int64(argv[INDEX_OLD_ROWID]);
  edit->adds = argc > INDEX_NEW_ROWID;
  if (!edit->adds)
    return SQLITE_OK;
  sqlite3_value **columns = argv + INDEX_NEW_COLUMNS;
  if (sqlite3_value_type(columns[BLOOM_INDEX_KEY]) != SQLITE_NULL ||
      sqlite3_value_type(columns[BLOOM_INDEX_SECOND_KEY]) != SQLITE_NULL)
    return bloom_shadow_fail(shadow, SQLITE_ERROR, "only rowid and filter can be written");
  struct bloom_filter filter;
  int rc = bloom_read_filter(columns[BLOOM_INDEX_FILTER], &filter, &shadow->why);
  if (rc != SQLITE_OK)
    return rc;
  edit->filter = filter.blob;
  edit->replaces = sqlite3_vtab_on_conflict(shadow->db) == SQLITE_REPLACE;
  return read_new_rowid(shadow, argv, edit);
}

int bloom_index_update(sqlite3_vtab *base, int argc, sqlite3_value **argv, sqlite3_int64 *rowid) {
  struct bloom_index *index = bloom_index_of(base);
  struct bloom_write write;
  struct bloom_edit edit = {0};
  int rc = bloom_refuse_ignore_with_returning(&index->table, ADD_AND_LIST_NEW_ROWS);
  if (rc != SQLITE_OK)
    return bloom_method_result(base, rc);
  rc = bloom_write_start(&write, &index->table, bloom_stripes_tables(index->stripes));
  if (rc == SQLITE_OK)
    rc = read_edit(&index->table.shadow, argc, argv, &edit);
  if (rc == SQLITE_OK) {
    /* In autocommit mode, put off small merges until the statement ends. Inside BEGIN they cannot
     * wait for the COMMIT: changes() would then count their writes instead of the last
     * statement's. */
    bool can_wait = sqlite3_get_autocommit(index->table.shadow.db);
    index->merges_wait |= can_wait;
    rc = bloom_stripes_edit(index->stripes, &edit, can_wait ? BLOOM_FULL_MERGES : BLOOM_ALL_MERGES);
  }
  *rowid = edit.rowid;
  return bloom_write_end(&write, rc);
}

int bloom_index_sync(sqlite3_vtab *base) {
  struct bloom_index *index = bloom_index_of(base);
  if (!index->merges_wait)
    return SQLITE_OK;
  index->merges_wait = false;
  struct bloom_write write;
  int rc = bloom_write_start(&write, &index->table, bloom_stripes_tables(index->stripes));
  return bloom_write_end(&write,
                         rc == SQLITE_OK ? bloom_stripes_merge_all_due(index->stripes) : rc);
}

int bloom_index_rollback(sqlite3_vtab *base) {
  bloom_index_of(base)->merges_wait = false;
  return SQLITE_OK;
}
