/* The cursor of a bloom_index. It turns a query plan and its values into a search of the store. */
#include "../vtab/inspect.h"
#include "module.h"

struct index_cursor {
  sqlite3_vtab_cursor base;
  struct bloom_search *search;
  bool has_answered;       /* it served a request from vtab/inspect.h, and has no rows */
  bool is_for_update;      /* an UPDATE reads every column, hidden ones too */
  sqlite3_value *argument; /* a copy of the key in index(key), or NULL */
  struct bloom_search_key keys[BLOOM_MAX_TERMS];
};

static struct index_cursor *index_cursor_of(sqlite3_vtab_cursor *base) {
  return (struct index_cursor *)base;
}

int bloom_index_open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
  struct index_cursor *cursor = sqlite3_malloc64(sizeof *cursor);
  struct bloom_search *search = cursor ? bloom_search_open(bloom_index_of(base)->stripes) : NULL;
  if (!search) {
    sqlite3_free(cursor);
    return SQLITE_NOMEM;
  }
  *cursor = (struct index_cursor){.search = search};
  *opened = &cursor->base;
  return SQLITE_OK;
}

int bloom_index_close_cursor(sqlite3_vtab_cursor *base) {
  struct index_cursor *cursor = index_cursor_of(base);
  bloom_search_close(cursor->search);
  sqlite3_value_free(cursor->argument);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

static int take_index_term(struct index_cursor *cursor, struct bloom_criteria *criteria, char term,
                           sqlite3_value *value) {
  if (term != BLOOM_INDEX_CALL && term != BLOOM_INDEX_CHECK)
    return bloom_range_narrow(&criteria->range, term, value);
  if (term == BLOOM_INDEX_CALL && (cursor->argument = sqlite3_value_dup(value)) == NULL)
    return SQLITE_NOMEM;
  return bloom_search_key_read(value, &cursor->keys[criteria->key_count++]);
}

int bloom_index_start(sqlite3_vtab_cursor *base, int flags, const char *plan, int argc,
                      sqlite3_value **argv) {
  BLOOM_ASSERT(argc <= BLOOM_MAX_TERMS && strlen(plan) == (size_t)argc);
  struct index_cursor *cursor = index_cursor_of(base);
  cursor->has_answered = bloom_table_answer_request(base->pVtab, argc, argv);
  if (cursor->has_answered)
    return SQLITE_OK;
  cursor->is_for_update = flags & BLOOM_INDEX_UPDATES;
  sqlite3_value_free(cursor->argument);
  cursor->argument = NULL;
  struct bloom_criteria criteria = {BLOOM_ALL_ROWIDS, cursor->keys,
                                    .is_descending = flags & BLOOM_INDEX_DESCENDING,
                                    .may_stop_early = flags & BLOOM_INDEX_ORDERED};
  int rc = bloom_table_usable(&bloom_index_of(base->pVtab)->table);
  for (int i = 0; i < argc && rc == SQLITE_OK; i++)
    rc = take_index_term(cursor, &criteria, plan[i], argv[i]);
  if (rc == SQLITE_OK)
    rc = bloom_search_start(cursor->search, &criteria);
  return bloom_method_result(base->pVtab, rc);
}

int bloom_index_next(sqlite3_vtab_cursor *base) {
  return bloom_method_result(base->pVtab, bloom_search_next(index_cursor_of(base)->search));
}

int bloom_index_at_end(sqlite3_vtab_cursor *base) {
  struct index_cursor *cursor = index_cursor_of(base);
  return cursor->has_answered || bloom_search_at_end(cursor->search);
}

int bloom_index_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = bloom_search_rowid(index_cursor_of(base)->search);
  return SQLITE_OK;
}

static int return_row_filter(struct index_cursor *cursor, sqlite3_context *context) {
  const uint8_t *filter;
  size_t size;
  int rc = bloom_search_filter(cursor->search, &filter, &size);
  if (filter)
    sqlite3_result_blob64(context, filter, size, SQLITE_TRANSIENT);
  return rc;
}

/* Gives the hidden key column. SQLite reads it when it tests `column = key` itself. That test would
 * silently drop every row if the key is NULL or was never passed to the cursor, so both cases are
 * errors. */
static int return_argument(struct index_cursor *cursor, sqlite3_context *context) {
  struct bloom_shadow *shadow = &bloom_index_of(cursor->base.pVtab)->table.shadow;
  if (cursor->is_for_update)
    return SQLITE_OK;
  if (!cursor->argument || sqlite3_value_type(cursor->argument) == SQLITE_NULL)
    return bloom_shadow_fail(
        shadow, SQLITE_ERROR,
        "SQLite cannot pass the key to %!.40s in this query; CROSS JOIN the call after the "
        "key's table, put it in a subquery, or use bloom_check(filter, key)",
        shadow->name);
  sqlite3_result_value(context, cursor->argument);
  return SQLITE_OK;
}

int bloom_index_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  struct index_cursor *cursor = index_cursor_of(base);
  int rc = SQLITE_OK;
  if (column == BLOOM_INDEX_ROWID)
    sqlite3_result_int64(context, bloom_search_rowid(cursor->search));
  else if (column == BLOOM_INDEX_FILTER)
    rc = return_row_filter(cursor, context);
  else
    rc = return_argument(cursor, context);
  return bloom_method_result(base->pVtab, rc);
}
