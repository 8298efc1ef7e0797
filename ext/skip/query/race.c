/* Estimating what each side of a race has cost, and deciding when the leader has lost. */
#include "race.h"

/* Costs in nanoseconds. Only their ratios matter, and only to speed. */
#define COST_OF_ROW_IN_SPAN 60
#define COST_OF_INDEX_ENTRY 70
#define COST_OF_NEAR_ROW 150 /* read by an index, close to the one before */
#define COST_OF_FAR_ROW 1500
#define COST_OF_SORTING_TIES 250000 /* a guess: no samples come while SQLite gathers them */
#define NEAR_ROW_IDS 64U

/* Memory bounds the race. Past the first of these, whichever side leads goes on alone. Past the
 * second, the candidates that are not listed are guessed at. */
#define MAX_RACE_IDS ((size_t)1 << 18)
#define MAX_RACE_SPANS ((size_t)1 << 16)
#define UNLISTED_FOR_EACH_LISTED 3

#define MAX_ROWS_OF_RARE_VALUE INT64_C(1024)

static int64_t cost_of_spans(int64_t spans, int64_t rows) {
  return spans * BLOOM_COST_OF_SPAN + rows * COST_OF_ROW_IN_SPAN;
}

/* Lists candidates until they are known to cost more than the index has so far, or to cost less. */
static int compare_with_candidates(struct bloom_race *race) {
  struct bloom_candidates *candidates = race->candidates;
  for (;;) {
    int64_t cost = cost_of_spans(candidates->listed_spans, candidates->listed_rows);
    if (race->index_nanoseconds <= cost || race->returned.count >= MAX_RACE_IDS)
      return SQLITE_OK;
    if (bloom_candidates_are_listed(candidates))
      return SQLITE_DONE;
    if (candidates->count >= MAX_RACE_SPANS)
      return race->index_nanoseconds > cost + cost * UNLISTED_FOR_EACH_LISTED ? SQLITE_DONE
                                                                              : SQLITE_OK;
    int rc = bloom_candidates_list_more(candidates);
    if (rc != SQLITE_OK)
      return rc;
  }
}

/* False if a row can pass the index's statement and still fail a term that prunes. */
static bool tests_all_pruning_terms(const struct bloom_rows *rows) {
  const struct bloom_pushdown *pushdown = &rows->pushdown;
  for (int i = 0; i < pushdown->plan->count; i++) {
    const struct bloom_skip_term *term = &pushdown->plan->terms[i];
    bool is_tested = term->test == BLOOM_TEST_IN
                         ? (rows->index.terms >> i & 1) != 0
                         : rows->clauses[i].matcher || pushdown->conditions[i].template;
    if (term->summary && !is_tested)
      return false;
  }
  return true;
}

/* The index gets a head start of what it takes to list the candidates of a rare value. */
int bloom_race_start(struct bloom_race *race) {
  struct bloom_candidates *candidates = race->candidates;
  const struct bloom_clause *clause = candidates->clauses[0];
  int rc = bloom_summary_load(&candidates->state, clause->summary);
  if (rc != SQLITE_OK)
    return bloom_zones_note_result(candidates->zones, rc);
  race->index_nanoseconds = -clause->summary->store->search_cost(clause, candidates->state.zones);
  race->has_sample = false;
  race->tests_all_pruning_terms = tests_all_pruning_terms(race->rows);
  candidates->counts_tail = true;
  if (race->rows->pushdown.plan->is_by_id) {
    race->collecting_credit = -race->index_nanoseconds;
    return bloom_rows_open(race->rows, BLOOM_READ_INDEX, &race->index);
  }
  if (!race->rows->index.sorts_ties)
    return SQLITE_OK;
  race->index_nanoseconds += COST_OF_SORTING_TIES;
  return compare_with_candidates(race);
}

/* Rows that lie close together cost about the same by the index as in a span. So they are free if
 * the candidates would have them too: if they match, or if the candidates are most of the table. */
static int64_t cost_of_sampled_row(const struct bloom_race *race, int64_t id, bool matches) {
  const struct bloom_candidates *candidates = race->candidates;
  const uint64_t near = (uint64_t)NEAR_ROW_IDS * BLOOM_ROWS_FOR_EACH_SAMPLE;
  if (race->has_sample && (uint64_t)id - (uint64_t)race->last_sample + near > 2 * near)
    return COST_OF_FAR_ROW;
  if ((matches && race->tests_all_pruning_terms) ||
      candidates->listed_rows > candidates->state.rows / 2)
    return 0;
  return COST_OF_NEAR_ROW;
}

/* Collects the ids in a range until the credit is used up. SQLITE_DONE once it has them all. */
static int collect_indexed_ids(struct bloom_race *race, struct bloom_range ids) {
  struct bloom_id_list *collected = &race->collected;
  int rc = SQLITE_OK;
  while (race->index && race->collecting_credit > 0 && rc == SQLITE_OK &&
         collected->count < MAX_RACE_IDS && race->returned.count < MAX_RACE_IDS &&
         (rc = bloom_statement_step(race->rows->pushdown.tracker->shadow, race->index)) ==
             SQLITE_ROW) {
    int64_t id = sqlite3_column_int64(race->index, 0);
    race->collecting_credit -= COST_OF_INDEX_ENTRY;
    rc = bloom_range_has(ids, id) ? bloom_id_list_add(collected, id) : SQLITE_OK;
  }
  if (rc != SQLITE_DONE)
    return rc;
  size_t kept = 0; /* the leader has read on since the first were collected */
  bloom_id_list_sort(&race->returned);
  for (size_t i = 0; i < collected->count; i++) {
    int64_t id = collected->ids[kept] = collected->ids[i];
    kept += bloom_range_has(ids, id) && !bloom_id_list_has(&race->returned, id);
  }
  collected->count = kept;
  bloom_id_list_sort(collected);
  race->has_all_ids = true;
  return SQLITE_DONE;
}

/* At a sample, adds the estimated cost of the rows read since the last one to the index's total. */
int bloom_race_judge_index(struct bloom_race *race, int64_t id, bool is_row) {
  int rc = SQLITE_OK;
  if (bloom_is_sample(id)) {
    race->index_nanoseconds += cost_of_sampled_row(race, id, is_row) * BLOOM_ROWS_FOR_EACH_SAMPLE;
    race->has_sample = true;
    race->last_sample = id;
    race->collecting_credit += (int64_t)COST_OF_NEAR_ROW * BLOOM_ROWS_FOR_EACH_SAMPLE;
    if ((rc = collect_indexed_ids(race, race->rows->ids)) == SQLITE_OK)
      rc = compare_with_candidates(race);
  }
  if (rc == SQLITE_DONE)
    bloom_id_list_sort(&race->returned);
  return rc == SQLITE_OK && is_row && race->returned.count < MAX_RACE_IDS
             ? bloom_id_list_add(&race->returned, id)
             : rc;
}

int bloom_race_judge_spans(struct bloom_race *race, struct bloom_span_reader *spans) {
  race->collecting_credit += cost_of_spans(spans->spans, spans->span_rows);
  spans->spans = spans->span_rows = 0;
  return collect_indexed_ids(race, spans->unread);
}

int bloom_race_try_rare_value(struct bloom_race *race) {
  race->collecting_credit = MAX_ROWS_OF_RARE_VALUE * COST_OF_INDEX_ENTRY;
  int rc = bloom_rows_open(race->rows, BLOOM_READ_INDEX, &race->index);
  return rc == SQLITE_OK ? collect_indexed_ids(race, race->rows->ids) : rc;
}
