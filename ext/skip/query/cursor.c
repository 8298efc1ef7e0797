/* A cursor on a skip table: it turns a plan's values into a search, and gives SQLite its rows. */
#include "../../vtab/inspect.h"
#include "affinity_probes.h"
#include "estimates.h"
#include "hash_join.h"
#include "query.h"
#include "search.h"

struct skip_cursor {
  sqlite3_vtab_cursor base;
  struct bloom_queries *queries;
  const char *plan_text; /* the sides of an OR take turns on one cursor, each with its own plan */
  unsigned generation;   /* of the status that the statements and the hash table were made for */
  struct bloom_skip_plan plan;
  sqlite3_value *arguments[BLOOM_MAX_HIDDEN];      /* the call's, to be read back */
  bool argument_may_be_withheld, has_read_command; /* as explained at give_hidden_column */
  struct bloom_skip_search search;
  struct bloom_hash_join hash_join;
  bool is_searching, is_at_end, has_scanned, holds_old_rows;
};

int bloom_skip_open(struct bloom_queries *queries, sqlite3_vtab_cursor **opened) {
  struct skip_cursor *cursor = bloom_allocate_zeros(sizeof *cursor);
  if (!cursor)
    return SQLITE_NOMEM;
  struct bloom_skip_search *search = &cursor->search;
  cursor->queries = queries;
  search->rows.declaration = queries->declaration;
  search->rows.last_search = &queries->last_search;
  search->rows.pushdown.tracker = queries->tracker;
  search->rows.pushdown.plan = &cursor->plan;
  search->candidates.zones = queries->zones;
  search->race.rows = &search->rows;
  search->race.candidates = &search->candidates;
  cursor->holds_old_rows = bloom_old_rows_share(&queries->old_rows);
  cursor->is_at_end = true;
  *opened = &cursor->base;
  return SQLITE_OK;
}

static void end_search(struct skip_cursor *cursor) {
  if (cursor->is_searching)
    bloom_hash_join_note_search(&cursor->hash_join, bloom_skip_search_end(&cursor->search));
  cursor->is_searching = false;
  cursor->is_at_end = true;
  for (int i = 0; i < BLOOM_MAX_HIDDEN; i++) {
    sqlite3_value_free(cursor->arguments[i]);
    cursor->arguments[i] = NULL;
  }
}

/* For a new plan, or the same one under a new schema. */
static void start_plan(struct skip_cursor *cursor) {
  bloom_rows_release(&cursor->search.rows);
  bloom_hash_join_clear(&cursor->hash_join);
  bloom_plan_resolve(&cursor->plan, cursor->queries->zones);
  cursor->generation = bloom_status_of(cursor->queries->tracker)->generation;
}

int bloom_skip_close(sqlite3_vtab_cursor *base) {
  struct skip_cursor *cursor = (struct skip_cursor *)base;
  end_search(cursor);
  bloom_hash_join_clear(&cursor->hash_join);
  bloom_skip_search_free(&cursor->search);
  if (cursor->holds_old_rows)
    bloom_old_rows_release(&cursor->queries->old_rows);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

/* The terms that get no condition and no place in a hash table: an argument, a bound on the id, and
 * a test under a NOCASE that the program has replaced. */
static uint32_t terms_without_condition(const struct skip_cursor *cursor) {
  bool has_own_nocase = bloom_status_of(cursor->queries->tracker)->has_own_nocase;
  uint32_t terms = 0;
  for (int i = 0; i < cursor->plan.count; i++) {
    const struct bloom_skip_term *term = &cursor->plan.terms[i];
    terms |= (uint32_t)(term->test == BLOOM_TEST_ARGUMENT || term->is_on_id ||
                        (term->collation == 'N' && has_own_nocase))
             << i;
  }
  return terms;
}

static int make_clause(struct skip_cursor *cursor, int i, sqlite3_value *argument) {
  const struct bloom_skip_term *term = &cursor->plan.terms[i];
  struct bloom_rows *rows = &cursor->search.rows;
  struct bloom_clause *clause = &rows->clauses[i];
  clause->summary = term->summary;
  int rc = term->summary->kind->make_clause(clause, term, argument,
                                            cursor->search.candidates.state.rows);
  if (clause->matcher)
    rows->tested[rows->tested_count++] = clause;
  return rc;
}

/* SQLite does not test an argument again, so its clause is needed however the rows are read. */
static int take_argument(struct skip_cursor *cursor, int i, sqlite3_value *argument) {
  const struct bloom_skip_term *term = &cursor->plan.terms[i];
  struct bloom_tracker *tracker = cursor->queries->tracker;
  const struct bloom_schema_status *status = bloom_status_of(tracker);
  if (!term->summary)
    return bloom_refuse_argument(tracker, term);
  if (status->listed[term->summary->first_listed] < 0)
    return bloom_shadow_fail(tracker->shadow, SQLITE_ERROR, "%s", status->why_unusable.text);
  if ((cursor->arguments[term->column] = sqlite3_value_dup(argument)) == NULL)
    return SQLITE_NOMEM;
  if (sqlite3_value_type(argument) != SQLITE_NULL)
    return make_clause(cursor, i, argument);
  cursor->search.rows.ids = BLOOM_NO_ROWIDS;
  return SQLITE_OK;
}

static int take_arguments_and_ids(struct skip_cursor *cursor, sqlite3_value **argv) {
  struct bloom_range *ids = &cursor->search.rows.ids;
  int rc = SQLITE_OK;
  *ids = BLOOM_ALL_ROWIDS;
  for (int i = 0; i < cursor->plan.count && rc == SQLITE_OK; i++) {
    const struct bloom_skip_term *term = &cursor->plan.terms[i];
    if (term->test == BLOOM_TEST_ARGUMENT)
      rc = take_argument(cursor, i, argv[i]);
    else if (term->is_on_id && bloom_bound_of_test(term->test))
      rc = bloom_range_narrow(ids, bloom_bound_of_test(term->test), argv[i]);
  }
  return rc;
}

/* The clauses go in the order of their summaries, of which the first is the quickest to search. */
static int take_clauses(struct skip_cursor *cursor, sqlite3_value **argv, uint32_t special) {
  struct bloom_candidates *candidates = &cursor->search.candidates;
  const struct bloom_summaries *summaries = &candidates->zones->summaries;
  int rc = SQLITE_OK;
  for (int number = 0; number < summaries->count; number++) {
    for (int i = 0; i < cursor->plan.count && rc == SQLITE_OK; i++) {
      if (cursor->plan.terms[i].summary != summaries->list[number])
        continue;
      rc = special >> i & 1 ? SQLITE_OK : make_clause(cursor, i, argv[i]);
      if (cursor->search.rows.clauses[i].prunes)
        candidates->clauses[candidates->clause_count++] = &cursor->search.rows.clauses[i];
    }
  }
  return rc;
}

static int prepare_to_scan(struct skip_cursor *cursor, const char *problem) {
  struct bloom_queries *queries = cursor->queries;
  struct bloom_tracker *tracker = queries->tracker;
  if (queries->logged_generation != bloom_status_of(tracker)->generation)
    sqlite3_log(SQLITE_WARNING, "bloom_skip: %s " BLOOM_SCANS_AS, tracker->shadow->name, problem);
  queries->logged_generation = bloom_status_of(tracker)->generation;
  bool is_first_search = !cursor->has_scanned;
  cursor->has_scanned = true;
  return is_first_search ? bloom_old_rows_hold(&queries->old_rows, tracker, &cursor->holds_old_rows)
                         : SQLITE_OK;
}

static int read_table_state(struct skip_cursor *cursor) {
  struct bloom_queries *queries = cursor->queries;
  struct bloom_skip_state state;
  int rc = bloom_state_read(queries->zones, &state);
  if (rc == SQLITE_OK)
    rc = bloom_declaration_check(queries->declaration, queries->tracker);
  if (rc == SQLITE_OK &&
      (queries->estimate.generation != bloom_status_of(queries->tracker)->generation ||
       queries->estimate.rows < state.rows / 2))
    rc = bloom_estimate_from_state(queries, &state);
  if (rc != SQLITE_OK)
    return rc;
  if (cursor->generation != bloom_status_of(queries->tracker)->generation)
    start_plan(cursor);
  bloom_candidates_start(&cursor->search.candidates, &state, cursor->plan.is_by_falling_id);
  return state.problem ? prepare_to_scan(cursor, state.problem) : SQLITE_OK;
}

/* Sets `*has_searched` if the hash table could serve. */
static int search_hash_table(struct skip_cursor *cursor, sqlite3_value **argv, bool *has_searched) {
  struct bloom_hash_join *join = &cursor->hash_join;
  struct bloom_rows *rows = &cursor->search.rows;
  int rc = bloom_hash_join_find(join, cursor->queries->tracker, &cursor->plan, argv, rows->ids,
                                has_searched);
  if (rc != SQLITE_OK || !*has_searched)
    return rc;
  /* The rows that it finds nearly always pass its own terms, so those need no condition. */
  if (join->found.count > 0)
    rc = bloom_pushdown_start(&rows->pushdown, argv, terms_without_condition(cursor) | join->terms);
  return rc == SQLITE_OK ? bloom_skip_search_start_ids(&cursor->search, &join->found) : rc;
}

static int search_table(struct skip_cursor *cursor, sqlite3_value **argv) {
  struct bloom_skip_search *search = &cursor->search;
  uint32_t special = terms_without_condition(cursor);
  int rc = bloom_pushdown_start(&search->rows.pushdown, argv, special);
  if (rc == SQLITE_OK)
    rc = bloom_rule_out_risks(&search->rows.pushdown);
  if (rc == SQLITE_OK && !search->candidates.state.problem)
    rc = take_clauses(cursor, argv, special);
  return rc == SQLITE_OK ? bloom_skip_search_start(search) : rc;
}

/* A search by the hash table needs nothing that is stored, so it does not read the state. */
static int start_search(struct skip_cursor *cursor, sqlite3_value **argv) {
  struct bloom_tracker *tracker = cursor->queries->tracker;
  bool has_state = cursor->generation != bloom_status_of(tracker)->generation ||
                   !bloom_hash_join_is_ready(&cursor->hash_join, tracker);
  int rc = has_state ? read_table_state(cursor) : SQLITE_OK;
  if (rc == SQLITE_OK && has_state)
    rc = bloom_hash_join_consider(&cursor->hash_join, tracker, &cursor->plan,
                                  terms_without_condition(cursor),
                                  cursor->search.candidates.state.rows);
  cursor->is_searching = true;
  if (rc == SQLITE_OK)
    rc = take_arguments_and_ids(cursor, argv);
  bool has_searched = false;
  if (rc == SQLITE_OK && bloom_hash_join_is_built(&cursor->hash_join))
    rc = search_hash_table(cursor, argv, &has_searched);
  if (rc != SQLITE_OK || has_searched)
    return rc;
  rc = has_state ? SQLITE_OK : read_table_state(cursor);
  return rc == SQLITE_OK ? search_table(cursor, argv) : rc;
}

static int end_move(struct skip_cursor *cursor, int rc) {
  while (rc == SQLITE_ROW && cursor->holds_old_rows &&
         !bloom_id_list_has(&cursor->queries->old_rows.ids,
                            sqlite3_column_int64(cursor->search.reader->statement, 0)))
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
    cursor->plan_text = plan_text;
    bloom_plan_read(plan_text + offset, argc, &cursor->plan);
    start_plan(cursor);
  }
  int rc = bloom_table_usable((struct bloom_table *)base->pVtab);
  return end_move(cursor, rc == SQLITE_OK ? start_search(cursor, argv) : rc);
}

int bloom_skip_next(sqlite3_vtab_cursor *base) {
  struct skip_cursor *cursor = (struct skip_cursor *)base;
  struct bloom_queries *queries = cursor->queries;
  if (cursor->argument_may_be_withheld)
    return end_move(
        cursor, bloom_shadow_fail(
                    queries->tracker->shadow, SQLITE_ERROR,
                    "SQLite may not have passed a search to %!.40s, as under OR or on the right "
                    "of a RIGHT or FULL JOIN; put the call in a subquery with LIMIT -1, and select "
                    "no hidden column",
                    queries->tracker->shadow->name));
  /* This connection may have changed the schema since the last row, and with it the base table. */
  int rc = cursor->generation == bloom_status_of(queries->tracker)->generation
               ? SQLITE_OK
               : bloom_declaration_check(queries->declaration, queries->tracker);
  return end_move(cursor, rc == SQLITE_OK ? bloom_skip_search_next(&cursor->search) : rc);
}

int bloom_skip_at_end(sqlite3_vtab_cursor *base) {
  return ((struct skip_cursor *)base)->is_at_end;
}

int bloom_skip_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = sqlite3_column_int64(((struct skip_cursor *)base)->search.reader->statement, 0);
  return SQLITE_OK;
}

/* A hidden column that has no argument is NULL. But SQLite can withhold an argument and compare it
 * with the column itself, where NULL would drop the row. That may be so if the query uses the
 * column that only calls use, or one that its plan did not name, or if arguments are given by name.
 * The next step is then an error, unless SQLite goes on to read the command column of this row, as
 * it does for a table browser that selects every column. */
static void give_hidden_column(struct skip_cursor *cursor, sqlite3_context *context, int column) {
  const struct bloom_definition *definition = &cursor->queries->tracker->definition;
  uint64_t used = cursor->plan.columns_used;
  if (column == bloom_command_column(definition)) {
    cursor->argument_may_be_withheld = false;
    cursor->has_read_command = true;
    return;
  }
  sqlite3_value *argument = cursor->arguments[column];
  argument = argument ? argument : cursor->arguments[bloom_parameter_of_column(definition, column)];
  if (argument)
    sqlite3_result_value(context, argument);
  else if (!cursor->has_read_command && !sqlite3_vtab_nochange(context))
    cursor->argument_may_be_withheld |= definition->names_arguments || (used >> column & 1) == 0 ||
                                        ((used & 1) && !cursor->arguments[0]);
}

int bloom_skip_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  struct skip_cursor *cursor = (struct skip_cursor *)base;
  int hidden_count = cursor->queries->declaration->hidden_count;
  if (column < hidden_count) {
    give_hidden_column(cursor, context, column);
    return SQLITE_OK;
  }
  int rc = bloom_rows_give_column(&cursor->search.rows, cursor->search.reader->statement,
                                  column - hidden_count, context);
  return rc == SQLITE_OK ? rc : bloom_method_result(base->pVtab, rc);
}
