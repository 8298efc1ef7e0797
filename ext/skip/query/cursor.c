/* A cursor on a skip table: it turns a plan's values into a search, and gives SQLite its rows. */
#include "../../vtab/inspect.h"
#include "../schema/scans.h"
#include "clauses.h"
#include "estimates.h"
#include "index_probes.h"
#include "join_index.h"
#include "query.h"
#include "search.h"

struct skip_cursor {
  sqlite3_vtab_cursor base;
  struct bloom_skip *skip;
  const char *plan_text; /* the sides of an OR take turns on one cursor, each with its own plan */
  unsigned generation;   /* of the status that the statements and the join index were made for */
  struct bloom_skip_plan plan;
  sqlite3_value *arguments[BLOOM_MAX_HIDDEN]; /* the call's, to be read back */
  bool may_have_lost_row, has_read_command;   /* as explained at give_hidden_column */
  struct bloom_skip_search search;
  struct bloom_join_index join_index;
  bool is_searching, is_at_end, has_scanned, holds_old_rows;
};

int bloom_skip_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
  struct skip_cursor *cursor = bloom_allocate_zeros(sizeof *cursor);
  if (!cursor)
    return SQLITE_NOMEM;
  struct bloom_skip *skip = cursor->skip = bloom_skip_of(base);
  cursor->search.rows.pushdown.source = &skip->source;
  cursor->search.rows.declaration = &skip->declaration;
  cursor->search.rows.pushdown.plan = &cursor->plan;
  cursor->search.candidates.zones = &skip->zones;
  cursor->search.last_search = &skip->last_search;
  cursor->is_at_end = true;
  *opened = &cursor->base;
  return SQLITE_OK;
}

static void end_search(struct skip_cursor *cursor) {
  if (cursor->is_searching)
    bloom_join_index_note_search(&cursor->join_index, bloom_skip_search_end(&cursor->search));
  cursor->is_searching = false;
  cursor->is_at_end = true;
  for (int i = 0; i < BLOOM_MAX_HIDDEN; i++) {
    sqlite3_value_free(cursor->arguments[i]);
    cursor->arguments[i] = NULL;
  }
}

static void forget_plan(struct skip_cursor *cursor) {
  bloom_rows_release(&cursor->search.rows);
  bloom_join_index_clear(&cursor->join_index);
  cursor->generation = cursor->skip->source.status.generation;
}

int bloom_skip_close(sqlite3_vtab_cursor *base) {
  struct skip_cursor *cursor = (struct skip_cursor *)base;
  end_search(cursor);
  bloom_join_index_clear(&cursor->join_index);
  bloom_skip_search_free(&cursor->search);
  if (cursor->holds_old_rows)
    bloom_old_rows_release(&cursor->skip->old_rows);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

static int take_argument(struct skip_cursor *cursor, int position, sqlite3_value *argument) {
  struct bloom_source *source = &cursor->skip->source;
  struct bloom_rows *rows = &cursor->search.rows;
  if (!bloom_has_substrings(&source->definition))
    return bloom_shadow_fail(source->shadow, SQLITE_ERROR,
                             "%!.40s has no substrings(column) for a call to search; create it "
                             "with one, or search its columns with WHERE",
                             source->shadow->name);
  if (bloom_text_column(source) < 0)
    return bloom_shadow_fail(source->shadow, SQLITE_ERROR, "%s", source->status.unfit.text);
  if ((cursor->arguments[position] = sqlite3_value_dup(argument)) == NULL)
    return SQLITE_NOMEM;
  int type = sqlite3_value_type(argument);
  if (type == SQLITE_NULL) {
    rows->ids = BLOOM_NO_ROWIDS;
    return SQLITE_OK;
  }
  /* A copy has no connection to say how a number is written, and the original must keep its
   * encoding for the next search. */
  bool is_number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
  sqlite3_value *copy = is_number ? NULL : sqlite3_value_dup(argument);
  int rc = copy || is_number ? bloom_search_texts_add(&rows->texts, copy ? copy : argument)
                             : SQLITE_NOMEM;
  sqlite3_value_free(copy);
  return rc;
}

/* The terms that are not tests of an ordinary column under one of SQLite's own collations. */
static uint32_t special_terms(const struct skip_cursor *cursor) {
  const struct bloom_schema_status *status = &cursor->skip->source.status;
  uint32_t terms = 0;
  for (int i = 0; i < cursor->plan.count; i++) {
    const struct bloom_skip_term *term = &cursor->plan.terms[i];
    terms |=
        (uint32_t)(term->test == BLOOM_TEST_CONTAINS || bloom_term_is_on_id(&status->base, term) ||
                   (term->collation == 'N' && status->has_own_nocase))
        << i;
  }
  return terms;
}

static int take_texts_and_ids(struct skip_cursor *cursor, sqlite3_value **argv) {
  const struct bloom_schema_status *status = &cursor->skip->source.status;
  struct bloom_rows *rows = &cursor->search.rows;
  int rc = SQLITE_OK;
  rows->ids = BLOOM_ALL_ROWIDS;
  rows->texts.is_utf16 = status->encoding != SQLITE_UTF8;
  for (int i = 0; i < cursor->plan.count && rc == SQLITE_OK; i++) {
    const struct bloom_skip_term *term = &cursor->plan.terms[i];
    if (term->test == BLOOM_TEST_CONTAINS)
      rc = take_argument(cursor, term->column, argv[i]);
    else if (bloom_term_is_on_id(&status->base, term) && bloom_bound_of_test(term->test))
      rc = bloom_range_narrow(&rows->ids, bloom_bound_of_test(term->test), argv[i]);
  }
  return rc;
}

/* Keys come first, as they are the quicker to search for. */
static int take_clauses(struct skip_cursor *cursor, sqlite3_value **argv, uint32_t special) {
  struct bloom_candidates *candidates = &cursor->search.candidates;
  int rc = SQLITE_OK;
  for (int patterns = 0; patterns < 2; patterns++) {
    for (int i = 0; i < cursor->plan.count && rc == SQLITE_OK; i++) {
      const struct bloom_skip_term *term = &cursor->plan.terms[i];
      if ((special >> i & 1) == 0 && bloom_tests_pattern(term->test) == patterns &&
          bloom_term_prunes(&cursor->skip->source, term))
        rc = bloom_prune_by_term(candidates, term, argv[i]);
    }
  }
  return rc == SQLITE_OK ? bloom_prune_by_texts(candidates, &cursor->search.rows.texts) : rc;
}

static int prepare_to_scan(struct skip_cursor *cursor, const char *problem) {
  struct bloom_skip *skip = cursor->skip;
  struct bloom_source *source = &skip->source;
  if (skip->logged_generation != source->status.generation)
    sqlite3_log(SQLITE_WARNING, "bloom_skip: %s " BLOOM_SCANS_AS, source->shadow->name, problem);
  skip->logged_generation = source->status.generation;
  bool is_first_search = !cursor->has_scanned;
  cursor->has_scanned = true;
  return is_first_search ? bloom_old_rows_hold(&skip->old_rows, source, &cursor->holds_old_rows)
                         : SQLITE_OK;
}

static int read_table_state(struct skip_cursor *cursor) {
  struct bloom_skip *skip = cursor->skip;
  struct bloom_skip_state state;
  int rc = bloom_state_read(&skip->zones, &state);
  if (rc == SQLITE_OK)
    rc = bloom_declaration_check(&skip->declaration, &skip->source);
  if (rc == SQLITE_OK && (skip->estimate.generation != skip->source.status.generation ||
                          skip->estimate.rows < state.rows / 2))
    rc = bloom_estimate_from_state(skip, &state);
  if (rc != SQLITE_OK)
    return rc;
  if (cursor->generation != skip->source.status.generation)
    forget_plan(cursor);
  bool is_descending = bloom_plan_is_by_id(&skip->source.status.base, &cursor->plan) &&
                       cursor->plan.order[0].is_descending;
  bloom_candidates_start(&cursor->search.candidates, &state, is_descending);
  return state.problem ? prepare_to_scan(cursor, state.problem) : SQLITE_OK;
}

/* Sets `*has_searched` if the join index could serve. */
static int search_join_index(struct skip_cursor *cursor, sqlite3_value **argv, bool *has_searched) {
  struct bloom_skip_search *search = &cursor->search;
  int rc = bloom_join_index_find(&cursor->join_index, &cursor->skip->source, &cursor->plan, argv,
                                 search->rows.ids, &search->found, has_searched);
  if (rc != SQLITE_OK || !*has_searched)
    return rc;
  /* The index has all but settled its own terms. */
  if (search->found.count > 0)
    rc = bloom_pushdown_start(&search->rows.pushdown, argv,
                              special_terms(cursor) | cursor->join_index.terms);
  return rc == SQLITE_OK ? bloom_skip_search_start_found(search) : rc;
}

static int search_table(struct skip_cursor *cursor, sqlite3_value **argv) {
  struct bloom_skip_search *search = &cursor->search;
  uint32_t special = special_terms(cursor);
  int rc = bloom_pushdown_start(&search->rows.pushdown, argv, special);
  if (rc == SQLITE_OK)
    rc = bloom_settle_doubts(&search->rows.pushdown);
  if (rc == SQLITE_OK && !search->candidates.state.problem)
    rc = take_clauses(cursor, argv, special);
  return rc == SQLITE_OK ? bloom_skip_search_start(search) : rc;
}

/* A search by the join index needs nothing that is stored, so it does not read the state. */
static int start_search(struct skip_cursor *cursor, sqlite3_value **argv) {
  struct bloom_source *source = &cursor->skip->source;
  bool has_state = cursor->generation != source->status.generation ||
                   !bloom_join_index_is_ready(&cursor->join_index, source);
  int rc = has_state ? read_table_state(cursor) : SQLITE_OK;
  if (rc == SQLITE_OK && has_state)
    rc = bloom_join_index_consider(&cursor->join_index, source, &cursor->plan,
                                   special_terms(cursor), cursor->search.candidates.state.rows);
  cursor->is_searching = true;
  if (rc == SQLITE_OK)
    rc = take_texts_and_ids(cursor, argv);
  bool has_searched = false;
  if (rc == SQLITE_OK && bloom_join_index_is_built(&cursor->join_index))
    rc = search_join_index(cursor, argv, &has_searched);
  if (rc != SQLITE_OK || has_searched)
    return rc;
  rc = has_state ? SQLITE_OK : read_table_state(cursor);
  return rc == SQLITE_OK ? search_table(cursor, argv) : rc;
}

static int end_move(struct skip_cursor *cursor, int rc) {
  while (rc == SQLITE_ROW && cursor->holds_old_rows &&
         !bloom_id_list_has(&cursor->skip->old_rows.ids,
                            sqlite3_column_int64(cursor->search.current, 0)))
    rc = bloom_skip_search_next(&cursor->search);
  cursor->is_at_end = rc != SQLITE_ROW;
  cursor->has_read_command = false;
  return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK
                                               : bloom_method_result(cursor->base.pVtab, rc);
}

int bloom_skip_start(sqlite3_vtab_cursor *base, int offset, const char *plan_text, int argc,
                     sqlite3_value **argv) {
  struct skip_cursor *cursor = (struct skip_cursor *)base;
  end_search(cursor);
  if (bloom_table_answer_request(base->pVtab, argc, argv))
    return SQLITE_OK;
  if (cursor->plan_text != plan_text) {
    forget_plan(cursor);
    cursor->plan_text = plan_text;
    bloom_plan_read(plan_text + offset, argc, &cursor->plan);
  }
  int rc = bloom_table_usable(&cursor->skip->table);
  return end_move(cursor, rc == SQLITE_OK ? start_search(cursor, argv) : rc);
}

int bloom_skip_next(sqlite3_vtab_cursor *base) {
  struct skip_cursor *cursor = (struct skip_cursor *)base;
  struct bloom_skip *skip = cursor->skip;
  if (cursor->may_have_lost_row)
    return end_move(cursor,
                    bloom_shadow_fail(
                        skip->source.shadow, SQLITE_ERROR,
                        "this SQLite may not have passed a call's text to %!.40s, as on the right "
                        "of a RIGHT or FULL JOIN; put the call in a subquery with LIMIT -1",
                        skip->source.shadow->name));
  /* This connection may have changed the schema since the last row, and with it the base table. */
  int rc = cursor->generation == skip->source.status.generation
               ? SQLITE_OK
               : bloom_declaration_check(&skip->declaration, &skip->source);
  return end_move(cursor, rc == SQLITE_OK ? bloom_skip_search_next(&cursor->search) : rc);
}

int bloom_skip_at_end(sqlite3_vtab_cursor *base) {
  return ((struct skip_cursor *)base)->is_at_end;
}

int bloom_skip_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = sqlite3_column_int64(((struct skip_cursor *)base)->search.current, 0);
  return SQLITE_OK;
}

/* A hidden column that has no argument is NULL. But some versions of SQLite withhold a call's
 * arguments and compare them with these columns themselves, where NULL would drop every row. That
 * may be so if the query uses the column that only calls use, or one that its plan did not name.
 * The next step is then an error, unless SQLite goes on to read the command column of this row, as
 * it does for a table browser that selects every column. */
static void give_hidden_column(struct skip_cursor *cursor, sqlite3_context *context, int column) {
  const struct bloom_definition *definition = &cursor->skip->source.definition;
  uint64_t used = cursor->plan.columns_used;
  if (column == bloom_command_column(definition)) {
    cursor->may_have_lost_row = false;
    cursor->has_read_command = true;
    return;
  }
  sqlite3_value *argument = cursor->arguments[column];
  argument = argument ? argument : cursor->arguments[bloom_parameter_of_column(definition, column)];
  if (argument)
    sqlite3_result_value(context, argument);
  else if (!cursor->has_read_command && !sqlite3_vtab_nochange(context))
    cursor->may_have_lost_row |= (used >> column & 1) == 0 || ((used & 1) && !cursor->arguments[0]);
}

int bloom_skip_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  struct skip_cursor *cursor = (struct skip_cursor *)base;
  int hidden_count = cursor->skip->declaration.hidden_count;
  if (column < hidden_count) {
    give_hidden_column(cursor, context, column);
    return SQLITE_OK;
  }
  int rc = bloom_rows_give_column(&cursor->search.rows, cursor->search.current,
                                  column - hidden_count, context);
  return rc == SQLITE_OK ? rc : bloom_method_result(base->pVtab, rc);
}
