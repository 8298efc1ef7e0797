/* Choosing a search's reader, and changing it when the race says so. */
#include "search.h"

#define NANOSECONDS_OF_VM_STEP 15
#define NANOSECONDS_OF_LISTING 10000

/* Candidates that lead a race are read in pieces, so that they do not get far ahead. */
#define ROWS_BETWEEN_JUDGING 512

static void use_reader(struct bloom_skip_search *search, struct bloom_reader *reader,
                       enum bloom_search_method method) {
  search->reader = reader;
  search->is_racing = false;
  if (search->rows.last_search->owner == &search->rows)
    search->rows.last_search->method = method;
}

static int use_one_statement(struct bloom_skip_search *search) {
  struct bloom_rows *rows = &search->rows;
  bool has_index = rows->index.index != NULL && rows->ids.first != rows->ids.last;
  use_reader(search, &search->statement, has_index ? BLOOM_BY_BASE_INDEX : BLOOM_BY_SCAN);
  int rc = bloom_read_by_statement(&search->statement, rows);
  return rc == SQLITE_OK && !has_index
             ? bloom_note_ids_read(rows->last_search, rows, search->candidates.zones, rows->ids)
             : rc;
}

static int use_ids(struct bloom_skip_search *search, const struct bloom_id_list *ids,
                   enum bloom_search_method method) {
  use_reader(search, &search->ids.reader, method);
  return bloom_read_ids(&search->ids, &search->rows, ids, NULL);
}

/* Spans come in order of id, so for any other order their rows are sorted. */
static int use_candidates(struct bloom_skip_search *search) {
  struct bloom_rows *rows = &search->rows;
  use_reader(search, &search->spans.reader, BLOOM_BY_FILTERS);
  int rc = bloom_read_spans(&search->spans, rows, &search->candidates, &search->race.returned);
  if (rc != SQLITE_OK || !rows->pushdown.plan->is_by_column)
    return rc;
  search->reader = &search->ids.reader;
  return bloom_read_ids(&search->ids, rows, NULL, &search->spans.reader);
}

/* Takes the result of the leader's step, and gives SQLITE_OK in its place if the reader changes. */
static int judge_leader(struct bloom_skip_search *search, int step) {
  struct bloom_race *race = &search->race;
  int rc = SQLITE_OK;
  if (search->reader == &search->samples.reader)
    rc = bloom_race_judge_index(race, search->samples.id, step == SQLITE_ROW);
  else if (step != SQLITE_ROW)
    rc = bloom_race_judge_spans(race, &search->spans);
  if (rc != SQLITE_DONE)
    return rc == SQLITE_OK ? step : rc;
  sqlite3_reset(search->reader->statement);
  return race->has_all_ids ? use_ids(search, &race->collected, BLOOM_BY_BASE_INDEX)
                           : use_candidates(search);
}

/* The index leads, unless the rows must come in order of id, which only the candidates give. */
static int use_race(struct bloom_skip_search *search) {
  int rc = bloom_race_start(&search->race);
  if (rc != SQLITE_OK)
    return rc == SQLITE_DONE ? use_candidates(search) : rc;
  if (search->rows.pushdown.plan->is_by_id) {
    rc = use_candidates(search);
    search->spans.max_span_rows = ROWS_BETWEEN_JUDGING;
    search->is_racing = true;
    return rc == SQLITE_OK ? judge_leader(search, rc) : rc;
  }
  use_reader(search, &search->samples.reader, BLOOM_BY_BASE_INDEX);
  rc = bloom_read_by_index(&search->samples, &search->rows);
  search->is_racing = true;
  return rc == SQLITE_OK && !search->reader->statement ? use_candidates(search) : rc;
}

static int choose_reader(struct bloom_skip_search *search) {
  struct bloom_rows *rows = &search->rows;
  const struct bloom_base *base = bloom_base_of(rows->pushdown.tracker);
  const struct bloom_skip_plan *plan = rows->pushdown.plan;
  bool is_one_id = rows->ids.first == rows->ids.last;
  bool has_clauses = search->candidates.clause_count > 0;
  rows->index = bloom_choose_index(base, plan, rows->pushdown.indexable, false);
  struct bloom_index_choice leader =
      plan->is_by_column ? bloom_choose_index(base, plan, rows->pushdown.indexable, true)
                         : rows->index;
  /* Look for a rare value first, unless the race is about to use this index. With no race, SQLite
   * weighs a bound as it does on the base table. */
  bool is_raced = has_clauses && leader.index == rows->index.index && !leader.sorts_ties;
  if (rows->index.is_unselective && !is_one_id && !is_raced &&
      (has_clauses || rows->index.has_equality)) {
    int rc = bloom_race_try_rare_value(&search->race);
    if (rc != SQLITE_OK)
      return rc == SQLITE_DONE ? use_ids(search, &search->race.collected, BLOOM_BY_BASE_INDEX) : rc;
  }
  rows->index = leader;
  if (!has_clauses || is_one_id)
    return use_one_statement(search);
  return rows->index.index ? use_race(search) : use_candidates(search);
}

int bloom_skip_search_next(struct bloom_skip_search *search) {
  for (;;) {
    int rc = search->reader->next(search->reader);
    if (search->is_racing && (rc == SQLITE_ROW || rc == SQLITE_OK))
      rc = judge_leader(search, rc);
    if (rc != SQLITE_OK)
      return rc;
  }
}

int bloom_skip_search_start(struct bloom_skip_search *search) {
  bloom_note_search(search->rows.last_search, &search->rows, BLOOM_BY_SCAN);
  search->candidates.unlisted = search->rows.ids;
  int rc = bloom_range_is_empty(search->rows.ids) ? SQLITE_DONE : choose_reader(search);
  if (rc == SQLITE_OK)
    rc = bloom_skip_search_next(search);
  /* Once a row has been handed to SQLite, anything may be written before the next. */
  search->candidates.is_state_fresh = false;
  return rc;
}

int bloom_skip_search_start_ids(struct bloom_skip_search *search, const struct bloom_id_list *ids) {
  bloom_note_search(search->rows.last_search, &search->rows, BLOOM_BY_HASH_JOIN);
  int rc = use_ids(search, ids, BLOOM_BY_HASH_JOIN);
  return rc == SQLITE_OK ? bloom_skip_search_next(search) : rc;
}

int64_t bloom_skip_search_end(struct bloom_skip_search *search) {
  struct bloom_candidates *candidates = &search->candidates;
  sqlite3_stmt *current = search->reader ? search->reader->statement : NULL;
  if (sqlite3_stmt_busy(current) && !search->rows.pushdown.plan->is_by_column)
    bloom_note_early_end(search->rows.last_search, &search->rows, sqlite3_column_int64(current, 0),
                         candidates->is_descending);
  int64_t nanoseconds = bloom_rows_reset(&search->rows) * NANOSECONDS_OF_VM_STEP;
  if (candidates->listed_spans > 0)
    nanoseconds += NANOSECONDS_OF_LISTING + candidates->listed_spans * BLOOM_COST_OF_SPAN;
  candidates->listed_spans = 0;
  search->reader = NULL;
  search->race.returned.count = search->race.collected.count = 0;
  search->race.index = NULL;
  search->race.has_all_ids = false;
  return nanoseconds;
}

void bloom_skip_search_free(struct bloom_skip_search *search) {
  if (search->rows.last_search->owner == &search->rows)
    search->rows.last_search->owner = NULL;
  bloom_rows_release(&search->rows);
  for (int i = 0; i < BLOOM_MAX_TERMS; i++)
    sqlite3_free(search->rows.clauses[i].keys.list);
  bloom_candidates_free(&search->candidates);
  sqlite3_free(search->race.returned.ids);
  sqlite3_free(search->race.collected.ids);
}
