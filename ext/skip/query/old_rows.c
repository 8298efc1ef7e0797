/* Listing the base table's ids at the start of an INSERT that reads the skip table. */
#include "old_rows.h"

#include "../schema/scans.h"

static int list_old_rows(struct bloom_id_list *ids, struct bloom_tracker *tracker) {
  sqlite3_stmt *scan;
  int rc = bloom_id_scan(tracker, &scan);
  while (rc == SQLITE_OK && (rc = bloom_statement_step(tracker->shadow, scan)) == SQLITE_ROW)
    rc = bloom_id_list_add(ids, sqlite3_column_int64(scan, 0));
  bloom_statement_give_back(&tracker->statements, scan);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

int bloom_old_rows_hold(struct bloom_old_rows *old, struct bloom_tracker *tracker, bool *is_held) {
  struct bloom_shadow *shadow = tracker->shadow;
  const struct bloom_base *base = bloom_base_of(tracker);
  bool is_inserting = false;
  int rc = *is_held || bloom_status_of(tracker)->has_insert_trigger
               ? SQLITE_OK
               : bloom_tracker_may_be_written(tracker, BLOOM_INSERT_OF_SEVERAL, &is_inserting);
  if (rc != SQLITE_OK || !is_inserting)
    return rc;
  if (!bloom_running_insert_starts_from(shadow->db, shadow->name, base->may_replace) ||
      bloom_count_running_writes_to(shadow->db, shadow->schema, base->name,
                                    BLOOM_INSERT_OF_SEVERAL) == 0)
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "%!.40s has lost its triggers, so this INSERT into %!.40s could read "
                             "its own rows; send %!.40s 'refresh' first",
                             shadow->name, base->name, shadow->name);
  *is_held = true;
  return old->cursors++ == 0 ? list_old_rows(&old->ids, tracker) : SQLITE_OK;
}

void bloom_old_rows_release(struct bloom_old_rows *old) {
  if (--old->cursors > 0)
    return;
  sqlite3_free(old->ids.ids);
  old->ids = (struct bloom_id_list){0};
}
