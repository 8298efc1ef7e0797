/* Telling SQLite which terms of a query a skip table can use, and at what cost. SQLite tests each
 * of them again, but for the call's. */
#include "plan.h"

/* SQLite takes a table that it has no statistics for, such as a TEMP one, for a million rows. A
 * scan is priced above a search for each of those, so that a join gives us its keys. */
#define COST_OF_SCAN 1e10
#define COST_OF_ID_RANGE 5000.0
#define COST_OF_TEXT 1000.0
#define COST_OF_KEY 200.0
#define COST_OF_ID 30.0
#define ROWS_OF_SCAN 1e6
#define ROWS_OF_ID_RANGE 5000.0
#define BOUND_SAVES 2.0
/* An equality that cannot prune may be one value of an IN, or come from a join, and each value
 * would be a scan. At this price SQLite gives us such a term only when it is a constant. */
#define UNPRUNED_EQUALITY_COSTS 1.5

/* Before 3.51, SQLite also offers a LIKE from the ON of a LEFT JOIN, which must remove no rows. */
#define FIRST_HOST_WITH_SAFE_PATTERNS 3051000

/* Before 3.40, colUsed lacks a call's arguments, so the plans without them cannot be priced out.
 * The one with them must be so cheap that it wins. */
#define FIRST_HOST_TO_MARK_ARGUMENTS 3040000
#define COST_OF_UNMARKED_CALL 5.0

struct planner {
  struct bloom_skip *skip;
  sqlite3_index_info *info;
  struct bloom_skip_plan plan;
  bool has_key, has_text, has_id;
  int bounds, unpruned_equalities, other_terms;
};

static void use_term(struct planner *planner, int constraint, struct bloom_skip_term term) {
  planner->plan.terms[planner->plan.count++] = term;
  planner->info->aConstraintUsage[constraint].argvIndex = planner->plan.count;
}

/* SQLITE_CONSTRAINT if an argument is not known yet in this order of the join. */
static int use_argument(struct planner *planner, int column) {
  sqlite3_index_info *info = planner->info;
  int rc = SQLITE_OK;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *it = &info->aConstraint[i];
    if (it->iColumn != column || it->op != SQLITE_INDEX_CONSTRAINT_EQ)
      continue;
    if (column == BLOOM_COMMAND_COLUMN)
      return bloom_shadow_fail(bloom_skip_shadow(planner->skip), SQLITE_ERROR,
                               "a call takes up to %d texts; test any more with instr()",
                               BLOOM_MAX_TEXTS);
    rc = SQLITE_CONSTRAINT;
    if (it->usable) {
      use_term(planner, i, (struct bloom_skip_term){column, BLOOM_TEST_CONTAINS, 'B'});
      info->aConstraintUsage[i].omit = 1;
      planner->has_text = true;
      return SQLITE_OK;
    }
  }
  return rc;
}

struct function_totals {
  const char *name;
  bool is_built_in, is_replaced;
};

/* name, builtin */
static int take_function(void *data, const char *const *fields) {
  struct function_totals *totals = data;
  if (sqlite3_stricmp(fields[0], totals->name) == 0)
    *(strcmp(fields[1], "1") == 0 ? &totals->is_built_in : &totals->is_replaced) = true;
  return SQLITE_OK;
}

/* PRAGMA case_sensitive_like counts as replacing like(). So does any failure to find out. */
static bool is_sqlites_own(struct bloom_shadow *shadow, const char *function) {
  struct function_totals totals = {.name = function};
  if (sqlite3_libversion_number() < FIRST_HOST_WITH_SAFE_PATTERNS)
    return false;
  int rc = bloom_ask_schema(shadow, take_function, &totals, "PRAGMA function_list");
  shadow->why.text[0] = '\0';
  return rc == SQLITE_OK && totals.is_built_in && !totals.is_replaced;
}

/* With `takes`, asks for all of its values at once. Otherwise SQLite starts a search for each. */
static bool is_whole_list(sqlite3_index_info *info, int constraint, bool takes) {
#if SQLITE_VERSION_NUMBER >= 3038000
  return sqlite3_libversion_number() >= 3038000 &&
         sqlite3_vtab_in(info, constraint, takes ? 1 : -1);
#else
  (void)info, (void)constraint, (void)takes;
  return false;
#endif
}

static char test_of(int operation) {
  switch (operation) {
  case SQLITE_INDEX_CONSTRAINT_EQ:
    return BLOOM_TEST_EQUAL;
  case SQLITE_INDEX_CONSTRAINT_IS:
    return BLOOM_TEST_IS;
  case SQLITE_INDEX_CONSTRAINT_ISNULL:
    return BLOOM_TEST_IS_NULL;
  case SQLITE_INDEX_CONSTRAINT_LT:
    return BLOOM_TEST_BELOW;
  case SQLITE_INDEX_CONSTRAINT_LE:
    return BLOOM_TEST_AT_MOST;
  case SQLITE_INDEX_CONSTRAINT_GT:
    return BLOOM_TEST_ABOVE;
  case SQLITE_INDEX_CONSTRAINT_GE:
    return BLOOM_TEST_AT_LEAST;
  case SQLITE_INDEX_CONSTRAINT_LIKE:
    return BLOOM_TEST_LIKE;
  case SQLITE_INDEX_CONSTRAINT_GLOB:
    return BLOOM_TEST_GLOB;
  default:
    return 0;
  }
}

/* 0 for a collation that is not SQLite's own. */
static char collation_letter(const struct planner *planner, const char *name) {
  if (!name ||
      (sqlite3_stricmp(name, "NOCASE") == 0 && planner->skip->schema_status.has_own_nocase))
    return 0;
  static const char *const built_in[] = {"BINARY", "NOCASE", "RTRIM"};
  for (size_t i = 0; i < BLOOM_COUNT(built_in); i++) {
    if (sqlite3_stricmp(name, built_in[i]) == 0)
      return built_in[i][0];
  }
  return 0;
}

/* For each column of `(a, b) IN (...)`, SQLite reports the collation of the first. So an equality
 * may really be under its column's own, and gets the one that covers both. */
static char collation_of_term(const struct planner *planner, int constraint,
                              const struct bloom_skip_term *term) {
  char reported = collation_letter(planner, sqlite3_vtab_collation(planner->info, constraint));
  char own =
      collation_letter(planner, planner->skip->schema_status.base.columns[term->column].collation);
  if (term->test != BLOOM_TEST_EQUAL || own == 'B' || own == reported)
    return reported;
  return (char)(reported == 'B' ? own : 0);
}

static bool is_id_column(const struct bloom_skip *skip, int declared) {
  return declared < 0 || (skip->schema_status.base.id >= 0 &&
                          declared == BLOOM_HIDDEN_COLUMNS + skip->schema_status.base.id);
}

/* False for a constraint that is of no use. */
static bool read_constraint(const struct planner *planner, int i, struct bloom_skip_term *term) {
  const struct sqlite3_index_constraint *it = &planner->info->aConstraint[i];
  *term = (struct bloom_skip_term){it->iColumn - BLOOM_HIDDEN_COLUMNS, test_of(it->op), 'B'};
  if (!it->usable || !term->test)
    return false;
  if (is_id_column(planner->skip, it->iColumn)) {
    term->column = BLOOM_ID_COLUMN;
    return bloom_bound_of(it->op) != 0;
  }
  if (term->column < 0 || term->column >= planner->skip->schema_status.base.count)
    return false;
  if (term->test == BLOOM_TEST_IS_NULL || bloom_tests_pattern(term->test))
    return true;
  if (term->test == BLOOM_TEST_EQUAL && is_whole_list(planner->info, i, false))
    term->test = BLOOM_TEST_IN;
  term->collation = collation_of_term(planner, i, term);
  return term->collation != 0;
}

/* An IN that comes a value at a time would multiply the searches for a key. Of a whole one, only
 * numbers can be passed on, as its subquery may have a collation that we are not told of. */
static bool is_worth_passing_on(const struct planner *planner, const struct bloom_skip_term *term) {
  if (term->test == BLOOM_TEST_IN)
    return planner->skip->schema_status.base.columns[term->column].affinity ==
           BLOOM_NUMERIC_AFFINITY;
  return term->test != BLOOM_TEST_EQUAL || !planner->has_key;
}

static void count_term(struct planner *planner, const struct bloom_skip_term *term, bool prunes) {
  bool is_equality = bloom_tests_equality(term->test);
  if (!prunes)
    ++*(term->test == BLOOM_TEST_EQUAL ? &planner->unpruned_equalities : &planner->other_terms);
  else if (term->column == BLOOM_ID_COLUMN && !is_equality)
    planner->bounds++;
  else if (term->column == BLOOM_ID_COLUMN)
    planner->has_id = true;
  else
    *(is_equality ? &planner->has_key : &planner->has_text) = true;
}

/* Each id is a search of its own, which would go through a whole list again. */
static bool seeks_one_id(const struct planner *planner) {
  for (int i = 0; i < planner->info->nConstraint; i++) {
    const struct sqlite3_index_constraint *it = &planner->info->aConstraint[i];
    if (it->usable && is_id_column(planner->skip, it->iColumn) &&
        bloom_bound_of(it->op) == BLOOM_BOUND_EQUAL)
      return true;
  }
  return false;
}

static void use_constraints(struct planner *planner, bool that_prune) {
  struct bloom_shadow *shadow = bloom_skip_shadow(planner->skip);
  bool only_ids = seeks_one_id(planner);
  for (int i = 0; i < planner->info->nConstraint && planner->plan.count < BLOOM_MAX_TERMS; i++) {
    struct bloom_skip_term term;
    if (!read_constraint(planner, i, &term) || (only_ids && term.column != BLOOM_ID_COLUMN) ||
        bloom_term_prunes(planner->skip, &term) != that_prune ||
        (!that_prune && !is_worth_passing_on(planner, &term)) ||
        (bloom_tests_pattern(term.test) &&
         !is_sqlites_own(shadow, term.test == BLOOM_TEST_LIKE ? "like" : "glob")))
      continue;
    use_term(planner, i, term);
    count_term(planner, &term, that_prune);
    if (term.test == BLOOM_TEST_IN)
      is_whole_list(planner->info, i, true);
  }
}

/* SQLite can plan each side of an OR apart, without the call's arguments. It would then compare
 * them with hidden columns that have no values. */
static bool lacks_arguments(const struct bloom_skip_plan *plan) {
  uint64_t lacking = plan->columns_used & ((1U << BLOOM_MAX_TEXTS) - 1);
  for (const struct bloom_skip_term *it = plan->terms; it < plan->terms + plan->count; it++) {
    if (it->test == BLOOM_TEST_CONTAINS)
      lacking &= ~(UINT64_C(1) << it->column);
  }
  return lacking != 0;
}

static void estimate_search(const struct planner *planner) {
  bool is_call = planner->plan.count > 0 && planner->plan.terms[0].test == BLOOM_TEST_CONTAINS;
  double cost = planner->bounds >= 2 ? COST_OF_ID_RANGE : COST_OF_SCAN;
  double rows = planner->bounds >= 2 ? ROWS_OF_ID_RANGE : ROWS_OF_SCAN;
  if (planner->has_key || planner->has_text) {
    cost = planner->has_key ? COST_OF_KEY : COST_OF_TEXT;
    rows = planner->has_key ? 10 : 100;
  }
  for (int i = 0; i < planner->bounds && i < 2; i++) {
    cost /= BOUND_SAVES;
    rows /= BOUND_SAVES;
  }
  if (planner->has_id)
    cost = COST_OF_ID;
  else if (is_call && sqlite3_libversion_number() < FIRST_HOST_TO_MARK_ARGUMENTS)
    cost = COST_OF_UNMARKED_CALL;
  for (int i = 0; i < planner->unpruned_equalities; i++)
    cost *= UNPRUNED_EQUALITY_COSTS;
  planner->info->estimatedCost = lacks_arguments(&planner->plan) ? 1e30 : cost;
  planner->info->estimatedRows =
      planner->has_id ? 1 : (sqlite3_int64)(rows / (1 + planner->other_terms)) + 1;
}

int bloom_skip_plan(sqlite3_vtab *base, sqlite3_index_info *info) {
  struct planner planner = {bloom_skip_of(base), info,
                            .plan = {.columns_used = info->colUsed, .order = BLOOM_ANY_ORDER}};
  for (int column = 0; column < BLOOM_HIDDEN_COLUMNS; column++) {
    int rc = use_argument(&planner, column);
    if (rc != SQLITE_OK)
      return rc == SQLITE_CONSTRAINT ? rc : bloom_method_result(base, rc);
  }
  /* Otherwise the cursor will say what is wrong. */
  if (planner.skip->schema_status.is_as_declared) {
    use_constraints(&planner, true);
    use_constraints(&planner, false);
    /* Ids are unique, so any terms after the first change nothing. */
    info->orderByConsumed =
        info->nOrderBy > 0 && is_id_column(planner.skip, info->aOrderBy[0].iColumn);
  }
  if (info->orderByConsumed)
    planner.plan.order = info->aOrderBy[0].desc ? BLOOM_DESCENDING : BLOOM_ASCENDING;
  estimate_search(&planner);
  return bloom_plan_write(planner.skip, &planner.plan, info);
}
