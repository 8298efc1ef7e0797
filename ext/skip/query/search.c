/* The phases of a search, and the race between an index and the candidates. */
#include "search.h"

/* Costs in nanoseconds. Only their ratios matter, and only to speed. */
#define COST_OF_SPAN 1500
#define COST_OF_ROW_IN_SPAN 60
#define COST_OF_TESTING_TEXT 60
#define COST_OF_INDEX_ENTRY 70
#define COST_OF_NEAR_ROW 150 /* read by an index, close to the one before */
#define COST_OF_FAR_ROW 1500
#define COST_OF_VM_STEP 15
#define COST_OF_LISTING 10000
#define COST_OF_SORTING_TIES 250000 /* a guess: no samples come while SQLite gathers them */
#define NEAR_ROW_IDS 64U

/* Memory bounds the race. Past the first of these the index goes on alone, or for the order of ids
 * drops out. Past the second, the candidates that are not listed are guessed at. */
#define MAX_RACE_IDS ((size_t)1 << 18)
#define MAX_RACE_SPANS ((size_t)1 << 16)
#define UNLISTED_FOR_EACH_LISTED 3

/* A value of a weak index counts as rare up to this many rows. */
#define MAX_ROWS_OF_RARE_VALUE INT64_C(1024)

/* While ids are collected, the candidates are read in pieces, so that neither gets far ahead. */
#define ROWS_BETWEEN_COLLECTING 512

static const struct bloom_base *base_of(const struct bloom_skip_search *search) {
  return &search->rows.pushdown.source->status.base;
}

static bool is_in_id_order(const struct bloom_skip_search *search) {
  return bloom_plan_is_by_id(base_of(search), search->rows.pushdown.plan);
}

static bool is_in_column_order(const struct bloom_skip_search *search) {
  return bloom_plan_is_by_column(base_of(search), search->rows.pushdown.plan);
}

static void note_method(struct bloom_skip_search *search, enum bloom_search_method method) {
  if (search->last_search->owner == search)
    search->last_search->method = method;
}

static int64_t cost_of_spans(const struct bloom_skip_search *search, int64_t spans, int64_t rows) {
  return spans * COST_OF_SPAN +
         rows * (COST_OF_ROW_IN_SPAN + (search->rows.texts.count > 0 ? COST_OF_TESTING_TEXT : 0));
}

/* Feeds */

/* Ends a feed, and keeps any error for when the statement that it feeds returns. */
static bool end_feed(struct bloom_skip_search *search, int rc) {
  if (rc != SQLITE_DONE && rc != SQLITE_OK) {
    search->feed_error = rc;
    search->feed_why = search->rows.pushdown.source->shadow->why;
  }
  return false;
}

static int open_fed(struct bloom_skip_search *search, enum bloom_reading reading,
                    bool (*next_id)(void *data, int64_t *id)) {
  search->feed = (struct bloom_feed){.next_id = next_id, .data = search};
  int rc = bloom_rows_open(&search->rows, reading, &search->current);
  return rc == SQLITE_OK ? bloom_bind_feed(search->current, BLOOM_FEED_PARAMETER, &search->feed)
                         : rc;
}

static int step_current(struct bloom_skip_search *search) {
  int rc = bloom_rows_step(&search->rows, search->current);
  if (search->feed_error == SQLITE_OK)
    return rc;
  search->rows.pushdown.source->shadow->why = search->feed_why;
  return search->feed_error;
}

static bool feed_found_id(void *data, int64_t *id) {
  struct bloom_skip_search *search = data;
  const struct bloom_id_list *found = &search->found;
  if (search->found_taken == found->count)
    return false;
  size_t at = search->found_taken++;
  bool is_descending = is_in_id_order(search) && search->rows.pushdown.plan->order[0].is_descending;
  *id = found->ids[is_descending ? found->count - 1 - at : at];
  return true;
}

static int read_found_ids(struct bloom_skip_search *search) {
  search->phase = BLOOM_READING_STATEMENT;
  search->found_taken = 0;
  if (search->found.count == 0)
    return SQLITE_DONE;
  int rc = open_fed(search, is_in_column_order(search) ? BLOOM_READ_FED_SORTED : BLOOM_READ_FED,
                    feed_found_id);
  return rc == SQLITE_OK ? step_current(search) : rc;
}

/* The index */

/* Lists candidates until they are known to cost more than the index has so far, or to cost less. */
static int check_race(struct bloom_skip_search *search) {
  struct bloom_candidates *candidates = &search->candidates;
  for (;;) {
    int64_t cost = cost_of_spans(search, candidates->listed_spans, candidates->listed_rows);
    if (search->index_nanoseconds <= cost || search->given.count >= MAX_RACE_IDS)
      return SQLITE_OK;
    if (bloom_candidates_are_listed(candidates) || candidates->count >= MAX_RACE_SPANS) {
      search->has_index_lost = bloom_candidates_are_listed(candidates) ||
                               search->index_nanoseconds > cost + cost * UNLISTED_FOR_EACH_LISTED;
      return search->has_index_lost ? SQLITE_DONE : SQLITE_OK;
    }
    int rc = bloom_candidates_list_more(candidates);
    if (rc != SQLITE_OK)
      return rc;
  }
}

/* Rows that lie close together cost about the same by the index as in a span. So they are free if
 * the candidates would have them too: if they match, or if the candidates are most of the table. */
static int64_t cost_of_near_row(const struct bloom_skip_search *search, bool passes) {
  const struct bloom_candidates *candidates = &search->candidates;
  if ((passes && search->tests_every_key) || candidates->listed_rows > candidates->state.rows / 2)
    return 0;
  return COST_OF_NEAR_ROW + (search->rows.texts.count > 0 ? 2 * COST_OF_TESTING_TEXT : 0);
}

/* Counts the rows that a sample stands for. SQLITE_DONE if the index has lost the race. */
static int take_sample(struct bloom_skip_search *search, int64_t id, bool passes) {
  const uint64_t near = (uint64_t)NEAR_ROW_IDS * BLOOM_ROWS_FOR_EACH_SAMPLE;
  bool is_near = !search->has_sample || (uint64_t)id - (uint64_t)search->sample + near <= 2 * near;
  int64_t cost = is_near ? cost_of_near_row(search, passes) : COST_OF_FAR_ROW;
  search->index_nanoseconds += cost * BLOOM_ROWS_FOR_EACH_SAMPLE;
  search->has_sample = true;
  search->sample = id;
  return check_race(search);
}

/* SQLITE_ROW, SQLITE_DONE at the end or when the index has lost, or an error. */
static int step_sampled(struct bloom_skip_search *search, int64_t *id) {
  sqlite3_stmt *statement = search->current;
  for (bool passes = false; !passes;) {
    int rc = bloom_statement_step(search->rows.pushdown.source->shadow, statement);
    if (rc != SQLITE_ROW)
      return rc;
    *id = sqlite3_column_int64(statement, 0);
    bool is_sample = bloom_is_sample(*id);
    passes = !is_sample || sqlite3_column_int(statement, sqlite3_column_count(statement) - 1);
    rc = passes ? bloom_rows_test_texts(&search->rows, statement, &passes) : SQLITE_OK;
    if (rc != SQLITE_OK || (is_sample && (rc = take_sample(search, *id, passes)) != SQLITE_OK))
      return rc;
  }
  return SQLITE_ROW;
}

/* Collects ids until the index has used up its time. SQLITE_DONE once it has them all. */
static int collect_indexed_ids(struct bloom_skip_search *search) {
  while (search->index_nanoseconds < 0 && search->found.count < MAX_RACE_IDS) {
    int rc = bloom_statement_step(search->rows.pushdown.source->shadow, search->index);
    if (rc != SQLITE_ROW)
      return rc;
    int64_t id = sqlite3_column_int64(search->index, 0);
    search->index_nanoseconds += COST_OF_INDEX_ENTRY;
    if (bloom_range_has(search->unread, id) &&
        (rc = bloom_id_list_add(&search->found, id)) != SQLITE_OK)
      return rc;
  }
  return SQLITE_OK;
}

static int go_over_to_collected_ids(struct bloom_skip_search *search) {
  struct bloom_id_list *found = &search->found;
  size_t kept = 0;
  for (size_t i = 0; i < found->count; i++) {
    found->ids[kept] = found->ids[i];
    kept += bloom_range_has(search->unread, found->ids[i]);
  }
  found->count = kept;
  bloom_id_list_sort(found);
  note_method(search, BLOOM_BY_BASE_INDEX);
  return read_found_ids(search);
}

/* The candidates */

/* SQLITE_OK, SQLITE_DONE or an error. */
static int open_next_span(struct bloom_skip_search *search) {
  struct bloom_candidates *candidates = &search->candidates;
  struct bloom_span span;
  int rc =
      bloom_candidates_next(candidates, search->index ? ROWS_BETWEEN_COLLECTING : INT32_MAX, &span);
  if (rc != SQLITE_ROW)
    return rc;
  search->is_in_span = true;
  search->span = span.ids;
  search->index_nanoseconds -= cost_of_spans(search, 1, span.rows);
  bloom_bind_range(search->range, span.ids);
  return span.passed_filter
             ? bloom_note_ids_read(search->last_search, search, candidates->zones, span.ids)
             : SQLITE_OK;
}

static void end_span(struct bloom_skip_search *search) {
  search->unread =
      bloom_range_beyond(search->unread, search->span, search->candidates.is_descending);
  search->is_in_span = false;
  sqlite3_reset(search->range);
}

/* SQLITE_ROW, SQLITE_DONE at the end of the span, or an error. */
static int step_span(struct bloom_skip_search *search) {
  int rc;
  while ((rc = bloom_rows_step(&search->rows, search->range)) == SQLITE_ROW &&
         bloom_id_list_has(&search->given, sqlite3_column_int64(search->range, 0)))
    continue;
  if (rc == SQLITE_DONE)
    end_span(search);
  return rc;
}

static int next_candidate_row(struct bloom_skip_search *search) {
  for (;;) {
    int rc = search->is_in_span ? step_span(search) : SQLITE_DONE;
    if (rc != SQLITE_DONE)
      return rc;
    rc = search->index ? collect_indexed_ids(search) : SQLITE_OK;
    if (rc == SQLITE_DONE)
      return go_over_to_collected_ids(search);
    if (rc != SQLITE_OK || (rc = open_next_span(search)) != SQLITE_OK)
      return rc;
  }
}

static bool feed_candidate_id(void *data, int64_t *id) {
  struct bloom_skip_search *search = data;
  int rc = next_candidate_row(search);
  *id = rc == SQLITE_ROW ? sqlite3_column_int64(search->range, 0) : 0;
  return rc == SQLITE_ROW || end_feed(search, rc);
}

static int read_candidates(struct bloom_skip_search *search) {
  note_method(search, BLOOM_BY_FILTERS);
  int rc = bloom_rows_open(&search->rows, BLOOM_READ_RANGE, &search->range);
  if (rc != SQLITE_OK)
    return rc;
  if (!is_in_column_order(search)) {
    search->phase = BLOOM_READING_CANDIDATES;
    search->current = search->range;
    return next_candidate_row(search);
  }
  search->phase = BLOOM_READING_STATEMENT;
  rc = open_fed(search, BLOOM_READ_FED_SORTED, feed_candidate_id);
  return rc == SQLITE_OK ? step_current(search) : rc;
}

static int next_indexed_row(struct bloom_skip_search *search) {
  int64_t id = 0;
  int rc = step_sampled(search, &id);
  if (rc == SQLITE_ROW && search->given.count < MAX_RACE_IDS)
    return bloom_id_list_add(&search->given, id) == SQLITE_OK ? SQLITE_ROW : SQLITE_NOMEM;
  if (rc != SQLITE_DONE || !search->has_index_lost)
    return rc;
  sqlite3_reset(search->current);
  bloom_id_list_sort(&search->given);
  return read_candidates(search);
}

/* Starting and ending */

static int read_in_one_statement(struct bloom_skip_search *search) {
  struct bloom_rows *rows = &search->rows;
  bool has_index = rows->index.index != NULL && search->unread.first != search->unread.last;
  search->phase = BLOOM_READING_STATEMENT;
  note_method(search, has_index ? BLOOM_BY_BASE_INDEX : BLOOM_BY_SCAN);
  int rc = has_index ? SQLITE_OK
                     : bloom_note_ids_read(search->last_search, search, search->candidates.zones,
                                           search->unread);
  if (rc == SQLITE_OK)
    rc = bloom_rows_open(rows, BLOOM_READ_ALL, &search->current);
  if (rc != SQLITE_OK)
    return rc;
  bloom_bind_range(search->current, search->unread);
  return step_current(search);
}

/* False if a row can pass the index's statement and still lack a key or a pattern that prunes. */
static bool tests_every_key(const struct bloom_rows *rows) {
  const struct bloom_pushdown *pushdown = &rows->pushdown;
  for (int i = 0; i < pushdown->plan->count; i++) {
    const struct bloom_skip_term *term = &pushdown->plan->terms[i];
    bool is_tested = term->test == BLOOM_TEST_CONTAINS ||
                     bloom_term_is_on_id(&pushdown->source->status.base, term) ||
                     (term->test == BLOOM_TEST_IN ? (rows->index.terms >> i & 1) != 0
                                                  : pushdown->conditions[i].template != NULL);
    if (!is_tested && bloom_term_prunes(pushdown->source, term))
      return false;
  }
  return true;
}

/* The index gets a head start of what it takes to list the candidates of a rare key or text. */
static int start_race(struct bloom_skip_search *search) {
  struct bloom_candidates *candidates = &search->candidates;
  const struct bloom_clause *clause = &candidates->clauses[0];
  int rc = bloom_summary_load(candidates->zones, &candidates->state, clause->summary);
  if (rc != SQLITE_OK)
    return bloom_zones_note_result(candidates->zones, rc);
  search->index_nanoseconds = -clause->summary->kind->search_cost(clause, candidates->state.zones);
  candidates->counts_tail = true;
  if (search->rows.index.sorts_ties) {
    search->index_nanoseconds += COST_OF_SORTING_TIES;
    if ((rc = check_race(search)) != SQLITE_OK)
      return rc == SQLITE_DONE ? read_candidates(search) : rc;
  }
  rc = is_in_id_order(search)
           ? bloom_rows_open(&search->rows, BLOOM_READ_INDEX, &search->index)
           : bloom_rows_open(&search->rows, BLOOM_READ_SAMPLED, &search->current);
  /* SQLite may refuse the index, as when this program lacks one of its collations. */
  if (rc != SQLITE_OK && rc != SQLITE_ERROR)
    return rc;
  search->rows.pushdown.source->shadow->why.text[0] = '\0';
  if (rc == SQLITE_ERROR || is_in_id_order(search))
    return read_candidates(search);
  search->phase = BLOOM_READING_INDEX;
  search->tests_every_key = tests_every_key(&search->rows);
  note_method(search, BLOOM_BY_BASE_INDEX);
  bloom_bind_range(search->current, search->unread);
  return next_indexed_row(search);
}

/* A column with few values can still have a rare one. SQLITE_DONE if its ids are all collected. */
static int collect_rare_value(struct bloom_skip_search *search) {
  int rc = bloom_rows_open(&search->rows, BLOOM_READ_INDEX, &search->index);
  search->index_nanoseconds = -MAX_ROWS_OF_RARE_VALUE * COST_OF_INDEX_ENTRY;
  if (rc == SQLITE_OK) {
    rc = collect_indexed_ids(search);
  } else if (rc == SQLITE_ERROR) { /* SQLite refuses the index */
    search->rows.pushdown.source->shadow->why.text[0] = '\0';
    rc = SQLITE_OK;
  }
  sqlite3_reset(search->index);
  search->index = NULL;
  search->found.count = rc == SQLITE_DONE ? search->found.count : 0;
  return rc;
}

static int start_reading(struct bloom_skip_search *search) {
  struct bloom_rows *rows = &search->rows;
  const struct bloom_skip_plan *plan = rows->pushdown.plan;
  search->unread = rows->ids;
  search->candidates.unlisted = search->unread;
  if (bloom_range_is_empty(search->unread))
    return SQLITE_DONE;
  bool is_one_id = search->unread.first == search->unread.last;
  bool has_clauses = search->candidates.clause_count > 0;
  rows->index = bloom_choose_index(base_of(search), plan, rows->pushdown.plain, false);
  /* Otherwise the race tries that index anyway. */
  if (rows->index.is_weak && !is_one_id && (is_in_column_order(search) || !has_clauses)) {
    int rc = collect_rare_value(search);
    if (rc != SQLITE_OK)
      return rc == SQLITE_DONE ? go_over_to_collected_ids(search) : rc;
  }
  if (is_in_column_order(search))
    rows->index = bloom_choose_index(base_of(search), plan, rows->pushdown.plain, true);
  if (!has_clauses || is_one_id)
    return read_in_one_statement(search);
  return rows->index.index ? start_race(search) : read_candidates(search);
}

/* Once a row has been handed to SQLite, anything may be written before the next. */
int bloom_skip_search_start(struct bloom_skip_search *search) {
  bloom_note_search(search->last_search, search, BLOOM_BY_SCAN);
  int rc = start_reading(search);
  search->candidates.is_state_fresh = false;
  return rc;
}

int bloom_skip_search_start_found(struct bloom_skip_search *search) {
  bloom_note_search(search->last_search, search, BLOOM_BY_JOIN_INDEX);
  return read_found_ids(search);
}

int bloom_skip_search_next(struct bloom_skip_search *search) {
  if (search->phase == BLOOM_READING_CANDIDATES)
    return next_candidate_row(search);
  return search->phase == BLOOM_READING_INDEX ? next_indexed_row(search) : step_current(search);
}

int64_t bloom_skip_search_end(struct bloom_skip_search *search) {
  struct bloom_candidates *candidates = &search->candidates;
  if (search->current && sqlite3_stmt_busy(search->current) && !is_in_column_order(search))
    bloom_note_early_end(search->last_search, search, sqlite3_column_int64(search->current, 0),
                         candidates->is_descending);
  int64_t nanoseconds = bloom_rows_reset(&search->rows) * COST_OF_VM_STEP;
  if (candidates->listed_spans > 0)
    nanoseconds += COST_OF_LISTING + candidates->listed_spans * COST_OF_SPAN;
  candidates->listed_spans = 0;
  search->current = search->range = search->index = NULL;
  search->is_in_span = search->has_index_lost = search->has_sample = false;
  search->given.count = search->found.count = 0;
  search->feed_error = SQLITE_OK;
  return nanoseconds;
}

void bloom_skip_search_free(struct bloom_skip_search *search) {
  if (search->last_search->owner == search)
    search->last_search->owner = NULL;
  bloom_rows_release(&search->rows);
  bloom_candidates_free(&search->candidates);
  sqlite3_free(search->given.ids);
  sqlite3_free(search->found.ids);
}
