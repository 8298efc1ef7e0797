/* The virtual table behind bloom_skip_values. */
#include "feed.h"

#include "../../host/array.h"

#define FEED_POINTER_TYPE "bloom_feed_1"

enum { FEED_VALUE, FEED_ARGUMENT };

struct feed_cursor {
  sqlite3_vtab_cursor base;
  struct bloom_feed *feed; /* NULL at the end */
  size_t taken;
  int64_t id;
  bool was_read; /* the current value */
};

int bloom_bind_feed(sqlite3_stmt *statement, int parameter, struct bloom_feed *feed) {
  return sqlite3_bind_pointer(statement, parameter, feed, FEED_POINTER_TYPE, NULL);
}

static int connect_feed(sqlite3 *db, void *unused, int argc, const char *const *argv,
                        sqlite3_vtab **opened, char **error) {
  (void)unused, (void)argc, (void)argv, (void)error;
  int rc = sqlite3_declare_vtab(db, "CREATE TABLE x(value, feed HIDDEN)");
  if (rc != SQLITE_OK)
    return rc;
  *opened = bloom_allocate_zeros(sizeof **opened);
  return *opened ? SQLITE_OK : SQLITE_NOMEM;
}

static int disconnect_feed(sqlite3_vtab *base) {
  sqlite3_free(base);
  return SQLITE_OK;
}

static int plan_feed(sqlite3_vtab *base, sqlite3_index_info *info) {
  (void)base;
  info->estimatedCost = 1e30;
  info->estimatedRows = 2;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->usable && constraint->iColumn == FEED_ARGUMENT &&
        constraint->op == SQLITE_INDEX_CONSTRAINT_EQ) {
      info->aConstraintUsage[i].argvIndex = 1;
      info->aConstraintUsage[i].omit = 1;
      info->estimatedCost = 1;
      break;
    }
  }
  return SQLITE_OK;
}

static int open_feed(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
  (void)base;
  *opened = bloom_allocate_zeros(sizeof(struct feed_cursor));
  return *opened ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_feed(sqlite3_vtab_cursor *base) {
  sqlite3_free(base);
  return SQLITE_OK;
}

static int advance_feed(sqlite3_vtab_cursor *base) {
  struct feed_cursor *cursor = (struct feed_cursor *)base;
  struct bloom_feed *feed = cursor->feed;
  if (cursor->taken++ > 0 && !cursor->was_read) {
    base->pVtab->zErrMsg = sqlite3_mprintf("the authorizer hides " BLOOM_FEED_MODULE ".value");
    return SQLITE_AUTH;
  }
  cursor->was_read = false;
  if (feed &&
      !(feed->next_id ? feed->next_id(feed->data, &cursor->id) : cursor->taken <= feed->count))
    cursor->feed = NULL;
  return SQLITE_OK;
}

static int start_feed(sqlite3_vtab_cursor *base, int plan, const char *unused, int argc,
                      sqlite3_value **argv) {
  (void)plan, (void)unused;
  struct feed_cursor *cursor = (struct feed_cursor *)base;
  cursor->feed = argc == 1 ? sqlite3_value_pointer(argv[0], FEED_POINTER_TYPE) : NULL;
  cursor->taken = 0;
  return advance_feed(base);
}

static int feed_is_at_end(sqlite3_vtab_cursor *base) {
  return ((struct feed_cursor *)base)->feed == NULL;
}

static int give_feed_value(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  struct feed_cursor *cursor = (struct feed_cursor *)base;
  cursor->was_read = true;
  if (column == FEED_VALUE && cursor->feed->next_id)
    sqlite3_result_int64(context, cursor->id);
  else if (column == FEED_VALUE)
    sqlite3_result_value(context, cursor->feed->values[cursor->taken - 1]);
  return SQLITE_OK;
}

static int give_feed_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = (sqlite3_int64)((struct feed_cursor *)base)->taken;
  return SQLITE_OK;
}

int bloom_register_feed(sqlite3 *db) {
  static const sqlite3_module module = {.xConnect = connect_feed,
                                        .xBestIndex = plan_feed,
                                        .xDisconnect = disconnect_feed,
                                        .xOpen = open_feed,
                                        .xClose = close_feed,
                                        .xFilter = start_feed,
                                        .xNext = advance_feed,
                                        .xEof = feed_is_at_end,
                                        .xColumn = give_feed_value,
                                        .xRowid = give_feed_rowid};
  return sqlite3_create_module_v2(db, BLOOM_FEED_MODULE, &module, NULL, NULL);
}
