/* The virtual table behind bloom_skip_values. */
#include "value_table.h"

#include "../host/array.h"

#define LIST_POINTER_TYPE "bloom_value_list_1"

enum { LIST_VALUE, LIST_ARGUMENT };

struct list_cursor {
  sqlite3_vtab_cursor base;
  struct bloom_value_list *list; /* NULL at the end */
  size_t taken;
  int64_t id;
  bool was_read; /* the current value */
};

int bloom_bind_value_list(sqlite3_stmt *statement, int parameter, struct bloom_value_list *list) {
  return sqlite3_bind_pointer(statement, parameter, list, LIST_POINTER_TYPE, NULL);
}

static int connect_value_table(sqlite3 *db, void *unused, int argc, const char *const *argv,
                               sqlite3_vtab **opened, char **error) {
  (void)unused, (void)argc, (void)argv, (void)error;
  int rc = sqlite3_declare_vtab(db, "CREATE TABLE x(value, list HIDDEN)");
  if (rc != SQLITE_OK)
    return rc;
  *opened = bloom_allocate_zeros(sizeof **opened);
  return *opened ? SQLITE_OK : SQLITE_NOMEM;
}

static int disconnect_value_table(sqlite3_vtab *base) {
  sqlite3_free(base);
  return SQLITE_OK;
}

static int plan_value_table(sqlite3_vtab *base, sqlite3_index_info *info) {
  (void)base;
  info->estimatedCost = 1e30;
  info->estimatedRows = 2;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->usable && constraint->iColumn == LIST_ARGUMENT &&
        constraint->op == SQLITE_INDEX_CONSTRAINT_EQ) {
      info->aConstraintUsage[i].argvIndex = 1;
      info->aConstraintUsage[i].omit = 1;
      info->estimatedCost = 1;
      break;
    }
  }
  return SQLITE_OK;
}

static int open_value_table(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
  (void)base;
  *opened = bloom_allocate_zeros(sizeof(struct list_cursor));
  return *opened ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_value_table(sqlite3_vtab_cursor *base) {
  sqlite3_free(base);
  return SQLITE_OK;
}

static int advance_value_table(sqlite3_vtab_cursor *base) {
  struct list_cursor *cursor = (struct list_cursor *)base;
  struct bloom_value_list *list = cursor->list;
  if (cursor->taken++ > 0 && !cursor->was_read) {
    base->pVtab->zErrMsg = sqlite3_mprintf("the authorizer hides " BLOOM_VALUE_MODULE ".value");
    return SQLITE_AUTH;
  }
  cursor->was_read = false;
  if (list &&
      !(list->next_id ? list->next_id(list->data, &cursor->id) : cursor->taken <= list->count))
    cursor->list = NULL;
  return SQLITE_OK;
}

static int start_value_table(sqlite3_vtab_cursor *base, int plan, const char *unused, int argc,
                             sqlite3_value **argv) {
  (void)plan, (void)unused;
  struct list_cursor *cursor = (struct list_cursor *)base;
  cursor->list = argc == 1 ? sqlite3_value_pointer(argv[0], LIST_POINTER_TYPE) : NULL;
  cursor->taken = 0;
  return advance_value_table(base);
}

static int value_table_is_at_end(sqlite3_vtab_cursor *base) {
  return ((struct list_cursor *)base)->list == NULL;
}

static int give_list_value(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  struct list_cursor *cursor = (struct list_cursor *)base;
  cursor->was_read = true;
  if (column == LIST_VALUE && cursor->list->next_id)
    sqlite3_result_int64(context, cursor->id);
  else if (column == LIST_VALUE)
    sqlite3_result_value(context, cursor->list->values[cursor->taken - 1]);
  return SQLITE_OK;
}

static int give_list_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = (sqlite3_int64)((struct list_cursor *)base)->taken;
  return SQLITE_OK;
}

int bloom_register_value_table(sqlite3 *db) {
  static const sqlite3_module module = {.xConnect = connect_value_table,
                                        .xBestIndex = plan_value_table,
                                        .xDisconnect = disconnect_value_table,
                                        .xOpen = open_value_table,
                                        .xClose = close_value_table,
                                        .xFilter = start_value_table,
                                        .xNext = advance_value_table,
                                        .xEof = value_table_is_at_end,
                                        .xColumn = give_list_value,
                                        .xRowid = give_list_rowid};
  return sqlite3_create_module_v2(db, BLOOM_VALUE_MODULE, &module, NULL, NULL);
}
