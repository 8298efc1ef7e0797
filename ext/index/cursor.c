/* Reading an index. A cursor walks windows of matches in rowid order. If the index has changed
 * since its window was filled, it looks each remaining row up again as it gets there. */
#include "../core/number.h"
#include "module.h"
#include "readback.h"

#include <math.h>

/* Some matches, and the filters read back for them. */
struct view {
  struct bloom_window window;
  struct bloom_batch batch;
};

struct cursor {
  sqlite3_vtab_cursor base;
  struct bloom_search search;
  struct bloom_sought keys[BLOOM_MOST_TERMS];
  struct view all;
  size_t at;       /* in `all` */
  struct view one; /* the current row alone, once `all` is out of date */
  struct bloom_group group;
};

static struct bloom_store *cursor_store(struct cursor *cursor) {
  return bloom_store_of(cursor->base.pVtab);
}

int bloom_cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **opened) {
  (void)table;
  struct cursor *cursor = sqlite3_malloc64(sizeof *cursor);
  if (!cursor)
    return SQLITE_NOMEM;
  memset(cursor, 0, offsetof(struct cursor, group));
  *opened = &cursor->base;
  return SQLITE_OK;
}

static void free_view(struct view *view) {
  bloom_batch_clear(&view->batch);
  sqlite3_free(view->window.matches);
}

int bloom_cursor_close(sqlite3_vtab_cursor *base) {
  struct cursor *cursor = (struct cursor *)base;
  free_view(&cursor->all);
  free_view(&cursor->one);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

static int fill_view(struct cursor *cursor, struct view *view, const struct bloom_search *search) {
  struct bloom_table *table = bloom_table_of(cursor->base.pVtab);
  bloom_batch_clear(&view->batch);
  return bloom_lookup(&table->store, &table->cache, search, &cursor->group, &view->window);
}

static int64_t clamp_to_rowid(double real) {
  if (real >= 0x1p63)
    return INT64_MAX;
  return real <= -0x1p63 ? INT64_MIN : (int64_t)real;
}

/* The lowest rowid that is not below a value, and the highest that is not above it. */
static void rowids_around(sqlite3_value *from, const struct bloom_value *value, int64_t *first,
                          int64_t *last) {
  struct bloom_number number;
  size_t length = value->type == BLOOM_TEXT ? strlen((const char *)value->bytes) : 0;
  bool is_number = length > 0 && bloom_parse_number(value->bytes, length, &number);
  *first = INT64_MAX; /* other text, and every BLOB, is above all rowids */
  *last = value->type == BLOOM_NULL ? INT64_MIN : INT64_MAX;
  if (is_number && length < value->size) {
    *first = INT64_MIN; /* it has a NUL, so only some versions take it for a number */
  } else if (value->type == BLOOM_INTEGER) {
    *first = *last = value->integer;
  } else if (is_number && number.is_integer && !number.has_point && !number.has_exponent) {
    *first = *last = number.integer;
  } else if (is_number || value->type == BLOOM_REAL) {
    *first = clamp_to_rowid(ceil(sqlite3_value_double(from)));
    *last = clamp_to_rowid(floor(sqlite3_value_double(from)));
  }
}

/* Narrows the search to the rowids that a term can match. */
static int narrow_search(struct bloom_search *search, char term, sqlite3_value *from) {
  struct bloom_value value;
  int64_t first;
  int64_t last;
  if (!bloom_read_value(from, &value))
    return SQLITE_NOMEM;
  rowids_around(from, &value, &first, &last);
  if (term != BLOOM_TERM_AT_MOST && first > search->first_row)
    search->first_row = first;
  if (term != BLOOM_TERM_AT_LEAST && last < search->last_row)
    search->last_row = last;
  return SQLITE_OK;
}

static int read_sought(sqlite3_value *value, struct bloom_sought *key) {
  bool read = bloom_read_key(value, BLOOM_FOLDED, &key->under[BLOOM_FOLDED]) &&
              bloom_read_key(value, BLOOM_BINARY, &key->under[BLOOM_BINARY]);
  return read ? SQLITE_OK : SQLITE_NOMEM;
}

int bloom_cursor_start(sqlite3_vtab_cursor *base, int plan_number, const char *plan, int argc,
                       sqlite3_value **argv) {
  (void)plan_number;
  struct cursor *cursor = (struct cursor *)base;
  struct bloom_search *search = &cursor->search;
  *search = (struct bloom_search){INT64_MIN, INT64_MAX, cursor->keys, 0};
  cursor->at = 0;
  /* The plan is the string that the planner allocated, so the verdict can be kept in it. */
  int rc = bloom_judge_keys(bloom_table_of(base->pVtab), (char *)plan);
  for (int i = 0; i < argc && rc == SQLITE_OK; i++) {
    if (plan[i] == BLOOM_TERM_KEY || plan[i] == BLOOM_TERM_SAFE_KEY)
      rc = read_sought(argv[i], &cursor->keys[search->key_count++]);
    else if (plan[i] != BLOOM_TERM_IGNORED_KEY)
      rc = narrow_search(search, plan[i], argv[i]);
  }
  if (rc == SQLITE_OK)
    rc = fill_view(cursor, &cursor->all, search);
  return bloom_table_result(base->pVtab, rc);
}

int bloom_cursor_at_end(sqlite3_vtab_cursor *base) {
  struct cursor *cursor = (struct cursor *)base;
  return cursor->at >= cursor->all.window.count;
}

int bloom_cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  struct cursor *cursor = (struct cursor *)base;
  *rowid = cursor->all.window.matches[cursor->at].rowid;
  return SQLITE_OK;
}

/* Finds the view that shows the current row as it is now: `all` if nothing has changed, otherwise
 * `one`, which is empty if the row is gone or fails one of the first `key_count` keys. */
static int current_view(struct cursor *cursor, size_t key_count, struct view **view) {
  struct bloom_state state;
  *view = &cursor->all;
  int rc = bloom_state_read(cursor_store(cursor), &state);
  if (rc != SQLITE_OK || state.ledger == cursor->all.window.ledger)
    return rc;
  int64_t rowid = cursor->all.window.matches[cursor->at].rowid;
  bloom_batch_clear(&cursor->all.batch);
  *view = &cursor->one;
  return fill_view(cursor, *view, &(struct bloom_search){rowid, rowid, cursor->keys, key_count});
}

int bloom_cursor_next(sqlite3_vtab_cursor *base) {
  struct cursor *cursor = (struct cursor *)base;
  const struct bloom_window *window = &cursor->all.window;
  while (++cursor->at < window->count) {
    struct view *view;
    int rc = current_view(cursor, cursor->search.key_count, &view);
    if (rc != SQLITE_OK || view->window.count > 0)
      return bloom_table_result(base->pVtab, rc);
  }
  if (!window->has_more)
    return SQLITE_OK;
  cursor->search.first_row = window->matches[window->count - 1].rowid + 1;
  cursor->at = 0;
  return bloom_table_result(base->pVtab, fill_view(cursor, &cursor->all, &cursor->search));
}

int bloom_cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  (void)column;
  struct cursor *cursor = (struct cursor *)base;
  struct view *view;
  int rc = current_view(cursor, 0, &view);
  size_t match = view == &cursor->all ? cursor->at : 0;
  const uint8_t *blob = NULL;
  if (rc == SQLITE_OK && match < view->window.count)
    rc = bloom_batch_filter(cursor_store(cursor), &view->batch, &view->window, match,
                            &cursor->group, &blob);
  if (blob)
    sqlite3_result_blob64(context, blob, view->window.matches[match].size, SQLITE_TRANSIENT);
  return bloom_table_result(base->pVtab, rc);
}
