/* Sharing a connection's log of writes, and noting the rows that a transaction has summarized. */
#include "write_log.h"

#include "../../host/array.h"
#include "../../host/newer_api.h"

#define BITMAP_IDS (UINT64_C(1) << 20)

int bloom_write_log_find(struct bloom_shadow *shadow, struct bloom_write_log **log) {
  if (*log && !(*log)->is_abandoned)
    return SQLITE_OK;
  bloom_write_log_release(*log);
  *log = NULL;
  int rc = bloom_run_with_pointer(shadow->db, sqlite3_mprintf("SELECT char(?, 0, 0, 0, 0, 0, 0)"),
                                  log, BLOOM_WRITE_LOG_POINTER);
  return rc == SQLITE_OK ? rc : bloom_shadow_refused(shadow, rc);
}

static void forget_summarized_rows(struct bloom_write_log *log) {
  sqlite3_free(log->stopped_waiting);
  sqlite3_free(log->schema);
  log->left_tail = BLOOM_NO_ROWIDS;
  log->stopped_waiting = NULL;
  log->schema = NULL;
}

void bloom_write_log_release(struct bloom_write_log *log) {
  if (!log || --log->references > 0)
    return;
  forget_summarized_rows(log);
  sqlite3_free(log);
}

static bool is_same_transaction(struct bloom_write_log *log, sqlite3 *db) {
  unsigned version;
  if (!log->schema || !bloom_data_version(db, log->schema, &version) ||
      version != log->data_version)
    forget_summarized_rows(log);
  return log->schema != NULL;
}

int bloom_write_log_note_summarized(struct bloom_write_log *log, const struct bloom_shadow *shadow,
                                    struct bloom_range ids, bool were_waiting) {
  if (!is_same_transaction(log, shadow->db) || strcmp(log->schema, shadow->schema) != 0) {
    char *schema = sqlite3_mprintf("%s", shadow->schema);
    if (!schema)
      return SQLITE_NOMEM;
    sqlite3_free(log->schema);
    log->schema = schema;
    bloom_data_version(shadow->db, schema, &log->data_version);
  }
  if (!were_waiting) {
    log->left_tail = bloom_range_hull(log->left_tail, ids);
    return SQLITE_OK;
  }
  BLOOM_ASSERT(ids.first == ids.last);
  if (!log->stopped_waiting && !(log->stopped_waiting = bloom_allocate_zeros(BITMAP_IDS / 8)))
    return SQLITE_NOMEM;
  uint64_t bit = (uint64_t)ids.first % BITMAP_IDS;
  log->stopped_waiting[bit / 8] |= (uint8_t)(1U << bit % 8);
  return SQLITE_OK;
}

bool bloom_write_log_was_summarized(struct bloom_write_log *log, sqlite3 *db, int64_t id) {
  uint64_t bit = (uint64_t)id % BITMAP_IDS;
  bool is_noted = bloom_range_has(log->left_tail, id) ||
                  (log->stopped_waiting && (log->stopped_waiting[bit / 8] >> bit % 8 & 1));
  return is_noted && is_same_transaction(log, db);
}
