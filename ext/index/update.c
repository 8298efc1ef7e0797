/* How writes fit into SQLite's transactions: locking, when to merge, and errors midway. */
#include "change.h"
#include "module.h"

/* SQLite keeps no statement journal for a one-row write, so after most errors it would let a
 * transaction commit a half-written index. After these four it always rolls back. */
static int force_rollback(struct bloom_store *store, int rc) {
  int primary = rc & 0xFF;
  if (primary == SQLITE_NOMEM || primary == SQLITE_FULL || primary == SQLITE_IOERR ||
      primary == SQLITE_INTERRUPT)
    return rc;
  struct bloom_message cause = store->why;
  return bloom_store_fail(store, SQLITE_IOERR, "a write stopped midway and was rolled back: %s",
                          cause.text);
}

static struct bloom_writer *start_write(struct bloom_store *store) {
  struct bloom_writer *writer = sqlite3_malloc64(sizeof *writer);
  if (writer) {
    writer->store = store;
    writer->last_insert_rowid = sqlite3_last_insert_rowid(store->db);
    store->has_written = store->half_written = false;
  }
  return writer;
}

static int end_write(sqlite3_vtab *table, struct bloom_writer *writer, int rc) {
  struct bloom_store *store = writer->store;
  /* Damage that a merge meets before it writes keeps its own code: the tables are in order. */
  if (rc != SQLITE_OK && (rc == SQLITE_CORRUPT_VTAB ? store->half_written : store->has_written))
    rc = force_rollback(store, rc);
  sqlite3_set_last_insert_rowid(store->db, writer->last_insert_rowid);
  sqlite3_free(writer);
  return bloom_table_result(table, rc);
}

/* A shared cache locks table by table, and every reader reads the state. Locking that first means
 * that a reader stops a write before it starts, not midway. xBegin would be too early: the lock
 * resets changes(), which the statement may be about to read. */
static int allow_write(struct bloom_table *table) {
  struct bloom_store *store = &table->store;
  const int largest_row = 1 << 16;
  if (sqlite3_limit(store->db, SQLITE_LIMIT_LENGTH, -1) < largest_row)
    return bloom_store_fail(store, SQLITE_TOOBIG, "needs a length limit of at least %d",
                            largest_row);
  int rc = table->has_lock ? SQLITE_OK : bloom_store_write(store, BLOOM_LOCK_STATE, NULL);
  table->has_lock = rc == SQLITE_OK;
  return rc;
}

int bloom_index_update(sqlite3_vtab *table, int argc, sqlite3_value **argv, sqlite3_int64 *rowid) {
  struct bloom_store *store = bloom_store_of(table);
  int rc = allow_write(bloom_table_of(table));
  if (rc != SQLITE_OK)
    return bloom_table_result(table, rc);
  struct bloom_writer *writer = start_write(store);
  if (!writer)
    return SQLITE_NOMEM;

  /* Small merges wait for the end of a statement that is its own transaction. They cannot wait
   * for a COMMIT: changes() would then count their writes instead of the last statement's. */
  bool can_wait = sqlite3_get_autocommit(store->db);
  bloom_table_of(table)->merges_wait |= can_wait;
  rc = bloom_change_row(writer, argc, argv, rowid);
  if (rc == SQLITE_OK)
    rc = bloom_merge_settle(writer, can_wait ? BLOOM_FULL_MERGES : BLOOM_ALL_MERGES);
  return end_write(table, writer, rc);
}

int bloom_index_begin(sqlite3_vtab *table) {
  bloom_table_of(table)->has_lock = bloom_table_of(table)->merges_wait = false;
  return SQLITE_OK;
}

int bloom_index_sync(sqlite3_vtab *table) {
  if (!bloom_table_of(table)->merges_wait)
    return SQLITE_OK;
  struct bloom_writer *writer = start_write(bloom_store_of(table));
  if (!writer)
    return SQLITE_NOMEM;
  int rc = bloom_state_read(writer->store, &writer->state);
  if (rc == SQLITE_OK)
    rc = bloom_merge_settle(writer, BLOOM_ALL_MERGES);
  return end_write(table, writer, rc);
}
