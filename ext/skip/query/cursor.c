/* Reading a skip table. A cursor runs one statement on the base table for each span of candidates,
 * or just once if nothing prunes. */
#include "../../vtab/inspect.h"
#include "../schema/scans.h"
#include "../schema/status.h"
#include "clauses.h"
#include "pushdown.h"

/* The last bit of colUsed stands for that column and all after it. */
#define LAST_USED_BIT 63

struct skip_cursor {
  sqlite3_vtab_cursor base;
  struct bloom_skip *skip;
  struct bloom_skip_plan plan;
  sqlite3_value *arguments[BLOOM_MAX_TEXTS]; /* the call's, to be read back */
  struct bloom_search_texts search_texts;
  struct bloom_candidates candidates;
  struct bloom_last_search search;
  bool has_highest_id;
  int64_t highest_id;

  /* Its columns are the id, those that the query uses, and for a call the text once more. */
  sqlite3_stmt *rows;
  int places[LAST_USED_BIT + 1]; /* in `rows`, by declared column; 0 for one that is not there */
  int text_place;
  bool is_at_end;
};

int bloom_skip_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
  struct skip_cursor *cursor = sqlite3_malloc64(sizeof *cursor);
  if (!cursor)
    return SQLITE_NOMEM;
  struct bloom_skip *skip = bloom_skip_of(base);
  *cursor = (struct skip_cursor){.skip = skip, .candidates.skip = skip, .is_at_end = true};
  *opened = &cursor->base;
  return SQLITE_OK;
}

/* A scan in order of id that was not read to its end has read only so far. */
static void note_early_end(struct skip_cursor *cursor) {
  if (cursor->is_at_end || cursor->search.how != BLOOM_SCANNED ||
      cursor->plan.order == BLOOM_ANY_ORDER)
    return;
  struct bloom_range *ids = &cursor->search.ids;
  *(cursor->candidates.is_descending ? &ids->first : &ids->last) =
      sqlite3_column_int64(cursor->rows, 0);
  cursor->skip->last_search = cursor->search;
}

static void end_search(struct skip_cursor *cursor) {
  note_early_end(cursor);
  bloom_statement_give_back(&cursor->skip->statements, cursor->rows);
  cursor->rows = NULL;
  cursor->is_at_end = true;
  bloom_search_texts_clear(&cursor->search_texts);
  for (int i = 0; i < BLOOM_MAX_TEXTS; i++) {
    sqlite3_value_free(cursor->arguments[i]);
    cursor->arguments[i] = NULL;
  }
}

int bloom_skip_close(sqlite3_vtab_cursor *base) {
  struct skip_cursor *cursor = (struct skip_cursor *)base;
  end_search(cursor);
  bloom_candidates_free(&cursor->candidates);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

static int refuse_other_columns(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  if (!skip->schema_status.base.name)
    return bloom_shadow_fail(
        shadow, SQLITE_ERROR,
        "%!.40s has lost its table; if that has a new name, drop %!.40s and create it again: %s",
        shadow->name, shadow->name, skip->schema_status.unfit.text);
  if (skip->undeclared.text[0])
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "%!.40s cannot have the columns of %!.40s (%s); mend that and open "
                             "the database again",
                             shadow->name, skip->schema_status.base.name, skip->undeclared.text);
  return bloom_shadow_fail(shadow, SQLITE_ERROR,
                           "%!.40s now has other columns; send %!.40s the command 'rebuild', or "
                           "open the database again",
                           skip->schema_status.base.name, shadow->name);
}

static int take_argument(struct skip_cursor *cursor, int position, sqlite3_value *argument) {
  struct bloom_skip *skip = cursor->skip;
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  if (!bloom_has_substrings(&skip->definition))
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "%!.40s has no substrings(column) for a call to search; create it "
                             "with one, or search its columns with WHERE",
                             shadow->name);
  if (bloom_skip_text_column(skip) < 0)
    return bloom_shadow_fail(shadow, SQLITE_ERROR, "%s", skip->schema_status.unfit.text);
  if ((cursor->arguments[position] = sqlite3_value_dup(argument)) == NULL)
    return SQLITE_NOMEM;
  int type = sqlite3_value_type(argument);
  if (type == SQLITE_NULL)
    return bloom_range_narrow(&cursor->candidates.left, BLOOM_BOUND_EQUAL, argument);
  /* A copy has no connection to say how a number is written, and the original must keep its
   * encoding for the next search. */
  bool is_number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
  sqlite3_value *copy = is_number ? NULL : sqlite3_value_dup(argument);
  int rc = copy || is_number ? bloom_search_texts_add(&cursor->search_texts, copy ? copy : argument)
                             : SQLITE_NOMEM;
  sqlite3_value_free(copy);
  return rc;
}

static int take_terms(struct skip_cursor *cursor, sqlite3_value **argv,
                      struct bloom_pushdown *pushdown) {
  struct bloom_skip *skip = cursor->skip;
  int rc = SQLITE_OK;
  cursor->search_texts.is_utf16 = skip->schema_status.encoding != SQLITE_UTF8;
  for (int i = 0; i < cursor->plan.count && rc == SQLITE_OK; i++) {
    const struct bloom_skip_term *term = &cursor->plan.terms[i];
    if (term->test == BLOOM_TEST_CONTAINS) {
      rc = take_argument(cursor, term->column, argv[i]);
      continue;
    }
    if (term->collation == 'N' && skip->schema_status.has_own_nocase)
      continue;
    if (term->column != BLOOM_ID_COLUMN)
      rc = bloom_pushdown_add(pushdown, &skip->schema_status.base.columns[term->column], term,
                              argv[i]);
    if (rc == SQLITE_OK && bloom_term_prunes(skip, term))
      rc = bloom_prune_by_term(&cursor->candidates, term, argv[i]);
  }
  return rc == SQLITE_OK ? bloom_prune_by_search_texts(&cursor->candidates, &cursor->search_texts)
                         : rc;
}

static void append_result_columns(struct skip_cursor *cursor, sqlite3_str *sql) {
  const struct bloom_base *base = &cursor->skip->schema_status.base;
  int place = 1;
  memset(cursor->places, 0, sizeof cursor->places);
  sqlite3_str_appendf(sql, "SELECT t.\"%w\"", bloom_base_id(base));
  for (int column = 0; column < base->count; column++) {
    int declared = BLOOM_HIDDEN_COLUMNS + column;
    if ((cursor->plan.columns_used >> (declared < LAST_USED_BIT ? declared : LAST_USED_BIT) & 1) ==
        0)
      continue;
    if (declared <= LAST_USED_BIT)
      cursor->places[declared] = place;
    place++;
    sqlite3_str_appendf(sql, ", t.\"%w\"", base->columns[column].name);
  }
  cursor->text_place = place;
  if (cursor->search_texts.count > 0)
    sqlite3_str_appendf(sql, ", t.\"%w\"",
                        base->columns[bloom_skip_text_column(cursor->skip)].name);
}

/* A scan has only the bounds that it needs, so that SQLite may use an index of the base table. */
static void append_source(const struct skip_cursor *cursor, sqlite3_str *sql) {
  const struct bloom_base *base = &cursor->skip->schema_status.base;
  const char *schema = bloom_skip_shadow(cursor->skip)->schema;
  const char *id = bloom_base_id(base);
  bool prunes = cursor->search.how == BLOOM_PRUNED;
  sqlite3_str_appendf(sql, " FROM \"%w\".\"%w\" t%s WHERE 1", schema, base->name,
                      prunes ? " NOT INDEXED" : "");
  if (prunes || cursor->search.ids.first != INT64_MIN)
    sqlite3_str_appendf(sql, " AND t.\"%w\" >= ?1", id);
  if (prunes || cursor->search.ids.last != INT64_MAX)
    sqlite3_str_appendf(sql, " AND t.\"%w\" <= ?2", id);
}

static int prepare_rows(struct skip_cursor *cursor, const struct bloom_pushdown *pushdown) {
  if (sqlite3_str_errcode(pushdown->sql) != SQLITE_OK)
    return SQLITE_NOMEM;
  sqlite3_str *sql = sqlite3_str_new(NULL);
  append_result_columns(cursor, sql);
  append_source(cursor, sql);
  if (sqlite3_str_length(pushdown->sql) > 0)
    sqlite3_str_appendall(sql, sqlite3_str_value(pushdown->sql));
  if (cursor->plan.order != BLOOM_ANY_ORDER)
    sqlite3_str_appendall(sql,
                          cursor->candidates.is_descending ? " ORDER BY 1 DESC" : " ORDER BY 1");
  int rc = bloom_statement_take(&cursor->skip->statements, sql, &cursor->rows);
  return rc == SQLITE_OK ? bloom_pushdown_bind(pushdown, cursor->rows) : rc;
}

/* SQLITE_OK with the statement ready for the next span, SQLITE_DONE, or an error. */
static int open_next_span(struct skip_cursor *cursor) {
  struct bloom_span span;
  sqlite3_reset(cursor->rows);
  int rc = cursor->search.how == BLOOM_PRUNED ? bloom_candidates_next(&cursor->candidates, &span)
                                              : SQLITE_DONE;
  if (rc != SQLITE_ROW)
    return rc;
  cursor->search.zones_read += span.zones;
  cursor->skip->last_search = cursor->search;
  bloom_bind_range(cursor->rows, span.ids);
  return SQLITE_OK;
}

/* We are called inside a statement, so we hold the mutex that a column's value needs. */
static int find_row(struct skip_cursor *cursor) {
  for (;;) {
    int rc = bloom_statement_step(bloom_skip_shadow(cursor->skip), cursor->rows);
    bool matches = rc == SQLITE_ROW;
    if (rc == SQLITE_DONE)
      rc = open_next_span(cursor);
    else if (matches && cursor->search_texts.count == 0)
      rc = SQLITE_OK;
    else if (matches)
      rc = bloom_search_texts_find(
          &cursor->search_texts, sqlite3_column_value(cursor->rows, cursor->text_place), &matches);
    if (matches || rc != SQLITE_OK)
      return rc;
  }
}

static int end_move(struct skip_cursor *cursor, int rc) {
  cursor->is_at_end = rc != SQLITE_OK;
  return rc == SQLITE_OK || rc == SQLITE_DONE ? SQLITE_OK
                                              : bloom_method_result(cursor->base.pVtab, rc);
}

static void log_problem(struct bloom_skip *skip, const char *problem) {
  if (problem && !skip->schema_status.was_logged)
    sqlite3_log(SQLITE_WARNING, "bloom_skip: %s " BLOOM_SCANS_AS, bloom_skip_shadow(skip)->name,
                problem);
  skip->schema_status.was_logged |= problem != NULL;
}

/* Without our triggers, SQLite inserts the rows of `INSERT INTO base SELECT ... FROM skip` as they
 * come. So each search of this cursor stops where the table ended at the first. */
static int stop_at_highest_id(struct skip_cursor *cursor) {
  if (!cursor->has_highest_id) {
    cursor->highest_id = INT64_MIN;
    int rc = bloom_highest_id(cursor->skip, &cursor->highest_id);
    if (rc != SQLITE_OK)
      return rc;
  }
  cursor->has_highest_id = true;
  cursor->candidates.left.last = cursor->highest_id;
  return SQLITE_OK;
}

static int start_search(struct skip_cursor *cursor, sqlite3_value **argv) {
  struct bloom_skip *skip = cursor->skip;
  struct bloom_candidates *candidates = &cursor->candidates;
  struct bloom_skip_state state;
  const char *problem;
  int rc = bloom_schema_status_state(skip, &state, &problem);
  if (rc == SQLITE_OK && skip->schema_status.is_as_declared && !skip->is_mirrored)
    rc = bloom_base_is_mirrored(&skip->schema_status.base, bloom_skip_shadow(skip),
                                &skip->is_mirrored);
  if (rc != SQLITE_OK || !skip->schema_status.is_as_declared || !skip->is_mirrored)
    return rc == SQLITE_OK ? refuse_other_columns(skip) : rc;
  log_problem(skip, problem);

  struct bloom_pushdown pushdown = {.sql = sqlite3_str_new(NULL)};
  bloom_candidates_reset(candidates, cursor->plan.order == BLOOM_DESCENDING);
  rc = problem ? stop_at_highest_id(cursor) : SQLITE_OK;
  if (rc == SQLITE_OK)
    rc = take_terms(cursor, argv, &pushdown);
  struct bloom_range ids = candidates->left;
  bool prunes = !problem && candidates->clause_count > 0 && ids.first != ids.last;
  cursor->search = (struct bloom_last_search){prunes ? BLOOM_PRUNED : BLOOM_SCANNED, ids, 0};
  skip->last_search = cursor->search;
  if (rc == SQLITE_OK)
    rc = ids.first <= ids.last ? prepare_rows(cursor, &pushdown) : SQLITE_DONE;
  sqlite3_free(sqlite3_str_finish(pushdown.sql));
  bloom_pushdown_free(&pushdown);

  if (rc == SQLITE_OK && prunes)
    rc = open_next_span(cursor);
  else if (rc == SQLITE_OK)
    bloom_bind_range(cursor->rows, ids);
  return rc == SQLITE_OK ? find_row(cursor) : rc;
}

int bloom_skip_start(sqlite3_vtab_cursor *base, int offset, const char *plan_text, int argc,
                     sqlite3_value **argv) {
  struct skip_cursor *cursor = (struct skip_cursor *)base;
  end_search(cursor);
  if (bloom_table_answer_request(base->pVtab, argc, argv))
    return SQLITE_OK;
  bloom_plan_read(plan_text + offset, argc, &cursor->plan);
  int rc = bloom_table_usable(&cursor->skip->table);
  return end_move(cursor, rc == SQLITE_OK ? start_search(cursor, argv) : rc);
}

int bloom_skip_next(sqlite3_vtab_cursor *base) {
  struct skip_cursor *cursor = (struct skip_cursor *)base;
  return end_move(cursor, find_row(cursor));
}

int bloom_skip_at_end(sqlite3_vtab_cursor *base) {
  return ((struct skip_cursor *)base)->is_at_end;
}

int bloom_skip_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = sqlite3_column_int64(((struct skip_cursor *)base)->rows, 0);
  return SQLITE_OK;
}

/* An UPDATE asks for every column, on its way to being refused. */
static int give_other_column(struct skip_cursor *cursor, sqlite3_context *context, int column) {
  if (column < BLOOM_MAX_TEXTS && cursor->arguments[column])
    sqlite3_result_value(context, cursor->arguments[column]);
  else if (column != BLOOM_COMMAND_COLUMN && !sqlite3_vtab_nochange(context))
    return bloom_method_result(cursor->base.pVtab,
                               bloom_shadow_fail(bloom_skip_shadow(cursor->skip), SQLITE_ERROR,
                                                 "a hidden column has a value only in a call, and "
                                                 "SQLite did not pass one to this search"));
  return SQLITE_OK;
}

int bloom_skip_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  struct skip_cursor *cursor = (struct skip_cursor *)base;
  int beyond = column > LAST_USED_BIT ? column - LAST_USED_BIT : 0;
  int place = cursor->places[column - beyond];
  if (place == 0)
    return give_other_column(cursor, context, column);
  sqlite3_result_value(context, sqlite3_column_value(cursor->rows, place + beyond));
  return SQLITE_OK;
}
