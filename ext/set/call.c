/* Reading a set. `FROM seen(key)` has one row if the set may hold the key, and none if not. */
#include "../vtab/inspect.h"
#include "methods.h"

/* Every plan but the first is an error. xFilter reports it, not xBestIndex, because SQLite also
 * asks for plans that it will not use, such as one for each side of an OR. */
enum set_plan { SET_CALLED, SET_CALLED_WITH_TWO, SET_COMPARED, SET_LISTED };

struct set_cursor {
  sqlite3_vtab_cursor base;
  sqlite3_value *key; /* NULL when there is no row */
  uint64_t hash;
};

/* `key = x` is refused. SQLite may compare under an affinity that makes 7 equal to '007' without
 * telling us, and a set cannot search for every spelling of a number. */
int bloom_set_best_index(sqlite3_vtab *base, sqlite3_index_info *info) {
  (void)base;
  bool has_term[BLOOM_SET_COMMAND + 1] = {false};
  int argument = -1;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *term = &info->aConstraint[i];
    if (term->op != SQLITE_INDEX_CONSTRAINT_EQ || term->iColumn < 0)
      continue;
    has_term[term->iColumn] = true;
    if (term->iColumn == BLOOM_SET_SOUGHT && term->usable && argument < 0)
      argument = i;
  }
  if (!has_term[BLOOM_SET_SOUGHT]) {
    info->idxNum = has_term[BLOOM_SET_KEY] ? SET_COMPARED : SET_LISTED;
    info->estimatedCost = 1e30;
    return SQLITE_OK;
  }
  if (argument < 0)
    return SQLITE_CONSTRAINT;
  info->idxNum = has_term[BLOOM_SET_COMMAND] ? SET_CALLED_WITH_TWO : SET_CALLED;
  info->aConstraintUsage[argument].argvIndex = 1;
  info->aConstraintUsage[argument].omit = 1;
  info->estimatedCost = 10;
  info->estimatedRows = 1;
  return SQLITE_OK;
}

static int refuse_set_plan(struct bloom_shadow *shadow, enum set_plan plan) {
  const char *name = shadow->name;
  if (plan == SET_CALLED_WITH_TWO)
    return bloom_shadow_fail(
        shadow, SQLITE_ERROR,
        "%!.40s takes one key; for several parts write %!.40s(bloom_key(a, b))", name, name);
  if (plan == SET_COMPARED)
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "%!.40s stores no keys to compare, update or delete; in place of "
                             "WHERE key = x, write FROM %!.40s(x)",
                             name, name);
  return bloom_shadow_fail(
      shadow, SQLITE_ERROR,
      "%!.40s stores no keys to list, count, update or delete; test one with "
      "FROM %!.40s(t.x), or empty it by inserting 'clear' as its bloom_command",
      name, name);
}

int bloom_set_open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
  (void)base;
  struct set_cursor *cursor = sqlite3_malloc64(sizeof *cursor);
  if (!cursor)
    return SQLITE_NOMEM;
  *cursor = (struct set_cursor){0};
  *opened = &cursor->base;
  return SQLITE_OK;
}

int bloom_set_next(sqlite3_vtab_cursor *base) {
  struct set_cursor *cursor = (struct set_cursor *)base;
  sqlite3_value_free(cursor->key);
  cursor->key = NULL;
  return SQLITE_OK;
}

int bloom_set_close_cursor(sqlite3_vtab_cursor *base) {
  bloom_set_next(base);
  sqlite3_free(base);
  return SQLITE_OK;
}

static int seek_set_key(struct set_cursor *cursor, struct bloom_key_set *set,
                        sqlite3_value *value) {
  struct bloom_value key;
  bool found = false;
  if (!bloom_read_value(value, &key))
    return SQLITE_NOMEM;
  int rc = bloom_set_find(set, &key, &found, &cursor->hash);
  if (rc != SQLITE_OK || !found)
    return rc;
  cursor->key = sqlite3_value_dup(value);
  return cursor->key ? SQLITE_OK : SQLITE_NOMEM;
}

int bloom_set_filter(sqlite3_vtab_cursor *base, int plan, const char *unused, int argc,
                     sqlite3_value **argv) {
  (void)unused;
  struct bloom_set_table *table = bloom_set_table_of(base->pVtab);
  bloom_set_next(base);
  if (bloom_table_answer_request(base->pVtab, argc, argv))
    return SQLITE_OK;
  int rc = plan == SET_CALLED ? bloom_table_usable(&table->table)
                              : refuse_set_plan(&table->table.shadow, (enum set_plan)plan);
  if (rc == SQLITE_OK)
    rc = seek_set_key((struct set_cursor *)base, &table->set, argv[0]);
  return bloom_method_result(base->pVtab, rc);
}

int bloom_set_eof(sqlite3_vtab_cursor *base) {
  return ((struct set_cursor *)base)->key == NULL;
}

/* The hidden argument column gives the key too, as SQLite may ignore `omit` and compare them. */
int bloom_set_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  struct set_cursor *cursor = (struct set_cursor *)base;
  if (column != BLOOM_SET_COMMAND && cursor->key)
    sqlite3_result_value(context, cursor->key);
  return SQLITE_OK;
}

/* The rowid is the hash. SQLite uses it to tell rows apart under OR and RIGHT JOIN. */
int bloom_set_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = (sqlite3_int64)((struct set_cursor *)base)->hash;
  return SQLITE_OK;
}
