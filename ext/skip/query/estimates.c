/* Estimating the size of the base table, and the cost of a plan. */
#include "estimates.h"

#include "../../host/newer_api.h"
#include "../schema/scans.h"

#include <math.h>

/* On older hosts, a query made while planning could reload the schema under SQLite's planner. */
#define FIRST_HOST_TO_LOCK_SCHEMA_FOR_PLANNING 3039000

/* Before 3.40, colUsed lacks the columns that a call's arguments go to. */
#define FIRST_HOST_TO_MARK_ARGUMENTS 3040000

#define ROWS_COUNTED_FOR_ESTIMATE 256
#define UNKNOWN_ROWS 1000000

/* SQLite takes a table that it has no statistics for, such as a TEMP one, for a million rows. A
 * scan is priced above a search for each of those, so that a join gives us its keys. Where the
 * other table really is large, the cursor's hash join bounds the harm. */
#define COST_OF_SCAN 1e10
/* Beside that price SQLite's sums lose every other cost, so a table that is quick to scan has its
 * own. Not an empty one: a statement may be prepared before its table is filled. */
#define COST_OF_SMALL_SCAN 20000.0
#define MAX_ROWS_OF_SMALL_TABLE 1000
#define COST_OF_ID_RANGE 5000.0
#define COST_OF_INDEX_RANGE 10000.0
#define COST_OF_CONTENTS 1000.0
#define COST_OF_KEY 200.0
#define COST_OF_ID 30.0
#define BOUND_SAVES 4.0
/* An equality that nothing serves may be one value of an IN, or come from a join, and each value
 * would be a scan. At this price SQLite gives us such a term only when it is a constant. */
#define UNSERVED_EQUALITY_COSTS 1.5
/* Where colUsed lacks a call's arguments, the plans without them cannot be priced out. The one with
 * them must then be so cheap that it wins. */
#define COST_OF_UNMARKED_CALL 5.0

/* Shares of the table's rows, and at most so many: for one key, and for a list or a value's
 * contents. */
#define SHARE_OF_BOUND 0.25
#define SHARE_OF_KEY 0.01
#define MAX_ROWS_OF_KEY 10.0
#define SHARE_OF_SEVERAL 0.05
#define MAX_ROWS_OF_SEVERAL 100.0

int bloom_estimate_from_state(struct bloom_queries *queries, const struct bloom_skip_state *state) {
  struct bloom_table_estimate *estimate = &queries->estimate;
  struct bloom_tracker *tracker = queries->tracker;
  int64_t unzoned = 0;
  int rc = bloom_base_of(tracker)->id_name
               ? bloom_estimate_rows(tracker, (struct bloom_range){state->tail_start, INT64_MAX},
                                     ROWS_COUNTED_FOR_ESTIMATE, &unzoned)
               : SQLITE_OK;
  if (rc != SQLITE_OK)
    return rc;
  estimate->generation = bloom_status_of(tracker)->generation;
  estimate->rows = state->rows + unzoned;
  bloom_data_version(tracker->shadow->db, tracker->shadow->schema, &estimate->data_version);
  sqlite3_snprintf(sizeof estimate->problem.text, estimate->problem.text, "%s",
                   state->problem ? state->problem : "");
  return SQLITE_OK;
}

/* Any other error is met again, and reported, when a statement runs. */
int bloom_estimate_table(struct bloom_queries *queries) {
  struct bloom_skip_state state;
  int rc = bloom_state_read(queries->zones, &state);
  if (rc == SQLITE_OK)
    rc = bloom_estimate_from_state(queries, &state);
  queries->tracker->shadow->why.text[0] = '\0';
  return rc == SQLITE_NOMEM || rc == SQLITE_INTERRUPT ? rc : SQLITE_OK;
}

/* Reading at the start of a transaction would take a lock that the statement, if it goes on to
 * write, must upgrade, and SQLite does not wait for that. Outside one, it is needed only after a
 * commit. */
bool bloom_should_estimate_for_plan(const struct bloom_queries *queries) {
  const struct bloom_shadow *shadow = queries->tracker->shadow;
  if (sqlite3_libversion_number() < FIRST_HOST_TO_LOCK_SCHEMA_FOR_PLANNING)
    return false;
  enum bloom_transaction transaction = bloom_transaction_of(shadow->db, shadow->schema);
  unsigned version;
  bool is_outdated =
      !queries->tracker->is_current ||
      queries->estimate.generation != bloom_status_of(queries->tracker)->generation ||
      !bloom_data_version(shadow->db, shadow->schema, &version) ||
      version != queries->estimate.data_version;
  return transaction == BLOOM_WRITE_TRANSACTION ||
         (is_outdated &&
          (transaction == BLOOM_READ_TRANSACTION || sqlite3_get_autocommit(shadow->db)));
}

static struct bloom_index_choice index_of_plan(const struct bloom_queries *queries,
                                               const struct bloom_skip_plan *plan) {
  const struct bloom_base *base = bloom_base_of(queries->tracker);
  return bloom_choose_index(base, plan, BLOOM_ALL_TERMS, plan->is_by_column);
}

struct term_counts {
  int ids, keys, lists, contents; /* that prune, or that an index serves */
  int id_bounds, index_bounds, unserved_equalities, others;
};

static struct term_counts count_terms(const struct bloom_queries *queries,
                                      const struct bloom_skip_plan *plan) {
  struct term_counts counts = {0};
  uint32_t indexed = index_of_plan(queries, plan).terms;
  for (int i = 0; i < plan->count; i++) {
    const struct bloom_skip_term *term = &plan->terms[i];
    bool is_equality = bloom_tests_equality(term->test);
    if (indexed >> i & 1 && !is_equality)
      counts.index_bounds++;
    else if ((indexed >> i & 1) == 0 && !bloom_term_prunes(term))
      ++*(term->test == BLOOM_TEST_EQUAL ? &counts.unserved_equalities : &counts.others);
    else if (term->is_on_id)
      ++*(is_equality ? &counts.ids : &counts.id_bounds);
    else
      ++*(term->test == BLOOM_TEST_IN ? &counts.lists
          : is_equality               ? &counts.keys
                                      : &counts.contents);
  }
  return counts;
}

void bloom_estimate_plan(const struct bloom_queries *queries, const struct bloom_skip_plan *plan,
                         sqlite3_index_info *info) {
  struct term_counts counts = count_terms(queries, plan);
  double rows = queries->estimate.generation != 0 ? (double)queries->estimate.rows : UNKNOWN_ROWS;
  bool is_small = rows > 0 && rows <= MAX_ROWS_OF_SMALL_TABLE;
  double cost = counts.id_bounds >= 2      ? COST_OF_ID_RANGE
                : counts.index_bounds >= 2 ? COST_OF_INDEX_RANGE
                : is_small                 ? COST_OF_SMALL_SCAN
                                           : COST_OF_SCAN;
  int searched = counts.keys + counts.lists + counts.contents;
  if (searched > 0) {
    cost = counts.keys + counts.lists > 0 ? COST_OF_KEY : COST_OF_CONTENTS;
    rows = counts.keys > 0 ? fmin(rows * SHARE_OF_KEY, MAX_ROWS_OF_KEY)
                           : fmin(rows * SHARE_OF_SEVERAL, MAX_ROWS_OF_SEVERAL);
    rows *= pow(SHARE_OF_BOUND, searched - 1);
  }
  for (int i = 0; i < counts.id_bounds + counts.index_bounds && i < 4; i++) {
    cost /= BOUND_SAVES;
    rows *= SHARE_OF_BOUND;
  }
  bool is_call = plan->count > 0 && plan->terms[0].test == BLOOM_TEST_ARGUMENT;
  if (is_call && sqlite3_libversion_number() < FIRST_HOST_TO_MARK_ARGUMENTS)
    cost = COST_OF_UNMARKED_CALL / (1 + plan->count);
  else if (counts.ids > 0)
    cost = COST_OF_ID;
  info->estimatedCost = cost * pow(UNSERVED_EQUALITY_COSTS, counts.unserved_equalities);
  info->estimatedRows = counts.ids > 0 ? 1 : (sqlite3_int64)(rows / (1 + counts.others)) + 1;
}

/* NULL unless the term prunes by a column that exists. */
static const char *pruning_name(const struct bloom_queries *queries,
                                const struct bloom_skip_term *term) {
  const struct bloom_tracker *tracker = queries->tracker;
  const struct bloom_base *base = bloom_base_of(tracker);
  if (!base->id_name || !bloom_term_prunes(term))
    return NULL;
  if (term->is_on_id)
    return base->id_name;
  if (!term->summary || queries->estimate.problem.text[0])
    return NULL;
  return term->test == BLOOM_TEST_ARGUMENT ? bloom_listed_name(tracker, term->summary->first_listed)
                                           : base->columns[term->column].name;
}

sqlite3_str *bloom_describe_plan(const struct bloom_queries *queries,
                                 const struct bloom_skip_plan *plan) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  const char *names[BLOOM_MAX_TERMS];
  for (int i = 0; i < plan->count; i++) {
    bool is_new = (names[i] = pruning_name(queries, &plan->terms[i])) != NULL;
    for (int earlier = 0; earlier < i; earlier++)
      is_new &= names[earlier] != names[i];
    if (is_new)
      sqlite3_str_appendf(text, sqlite3_str_length(text) ? ", %s" : "prune by %s", names[i]);
  }
  const struct bloom_base_index *index = index_of_plan(queries, plan).index;
  if (index)
    sqlite3_str_appendf(text, "%suse index %s", sqlite3_str_length(text) ? " or " : "",
                        index->name);
  if (sqlite3_str_length(text) == 0)
    sqlite3_str_appendall(text, "scan");
  if (queries->estimate.problem.text[0])
    sqlite3_str_appendf(text, "; it " BLOOM_SCANS_AS, queries->estimate.problem.text);
  return text;
}
