/* Telling SQLite which terms of a query a skip table can use, and in which order it can give rows.
 * SQLite tests each of the terms again, except for a call's. */
#include "../../host/newer_api.h"
#include "estimates.h"

/* Before 3.51, SQLite also offers a function, a LIKE or an IS NOT NULL from the ON of a LEFT JOIN,
 * which must remove no rows. */
#define FIRST_HOST_WITH_SAFE_OPERATORS 3051000
#define FIRST_HOST_WITH_WHOLE_LISTS 3038000

struct planner {
  struct bloom_tracker *tracker;
  const struct bloom_zones *zones;
  int hidden_count;
  sqlite3_index_info *info;
  struct bloom_skip_plan plan;
};

/* The terms that are of use, before we choose which of them to take. */
struct offered_terms {
  struct bloom_skip_plan plan;
  int constraints[BLOOM_MAX_TERMS];
};

static void use_term(struct planner *planner, int constraint, struct bloom_skip_term term) {
  planner->plan.terms[planner->plan.count++] = term;
  planner->info->aConstraintUsage[constraint].argvIndex = planner->plan.count;
  if (term.test == BLOOM_TEST_IN)
    bloom_newer()->vtab_in(planner->info, constraint, 1);
}

/* SQLITE_CONSTRAINT if an argument is not known yet in this order of the join. */
static int use_argument(struct planner *planner, int column) {
  sqlite3_index_info *info = planner->info;
  int rc = SQLITE_OK;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->iColumn != column || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
      continue;
    if (column == bloom_command_column(&planner->tracker->definition))
      return bloom_shadow_fail(planner->tracker->shadow, SQLITE_ERROR,
                               "a call takes up to 4 texts; test any more with instr()");
    rc = SQLITE_CONSTRAINT;
    if (constraint->usable) {
      use_term(planner, i, (struct bloom_skip_term){column, BLOOM_TEST_ARGUMENT, .collation = 'B'});
      info->aConstraintUsage[i].omit = 1;
      return SQLITE_OK;
    }
  }
  return rc;
}

struct function_search {
  const char *name;
  bool is_built_in, is_replaced;
};

/* name, builtin */
static int take_function(void *data, const char *const *fields) {
  struct function_search *search = data;
  if (sqlite3_stricmp(fields[0], search->name) == 0)
    *(strcmp(fields[1], "1") == 0 ? &search->is_built_in : &search->is_replaced) = true;
  return SQLITE_OK;
}

/* PRAGMA case_sensitive_like counts as replacing like(). So does any failure to find out. */
static bool is_sqlites_own(struct bloom_shadow *shadow, const char *function) {
  struct function_search search = {.name = function};
  int rc = bloom_ask_schema(shadow, take_function, &search, "PRAGMA function_list");
  shadow->why.text[0] = '\0';
  return rc == SQLITE_OK && search.is_built_in && !search.is_replaced;
}

static char test_of(int operation) {
  static const char tests[UINT8_MAX + 1] = {
      [SQLITE_INDEX_CONSTRAINT_EQ] = BLOOM_TEST_EQUAL,
      [SQLITE_INDEX_CONSTRAINT_IS] = BLOOM_TEST_IS,
      [SQLITE_INDEX_CONSTRAINT_ISNULL] = BLOOM_TEST_IS_NULL,
      [SQLITE_INDEX_CONSTRAINT_ISNOTNULL] = BLOOM_TEST_NOT_NULL,
      [SQLITE_INDEX_CONSTRAINT_LT] = BLOOM_TEST_BELOW,
      [SQLITE_INDEX_CONSTRAINT_LE] = BLOOM_TEST_AT_MOST,
      [SQLITE_INDEX_CONSTRAINT_GT] = BLOOM_TEST_ABOVE,
      [SQLITE_INDEX_CONSTRAINT_GE] = BLOOM_TEST_AT_LEAST,
      [SQLITE_INDEX_CONSTRAINT_LIKE] = BLOOM_TEST_LIKE,
      [SQLITE_INDEX_CONSTRAINT_GLOB] = BLOOM_TEST_GLOB,
      [SQLITE_INDEX_CONSTRAINT_FUNCTION] = BLOOM_TEST_FUNCTION};
  return tests[(uint8_t)operation];
}

/* For each column of `(a, b) IN (...)`, SQLite reports the collation of the first. So an equality
 * may really be under its column's own, and gets the one that covers both. 0 if there is none. */
static char collation_of_term(const struct planner *planner, int constraint,
                              const struct bloom_skip_term *term) {
  const struct bloom_schema_status *status = bloom_status_of(planner->tracker);
  char reported = bloom_collation_letter(sqlite3_vtab_collation(planner->info, constraint));
  char own = bloom_collation_letter(status->base.columns[term->column].collation);
  char covering = reported;
  if (term->test == BLOOM_TEST_EQUAL && own != 'B' && own != reported)
    covering = (char)(reported == 'B' ? own : 0);
  return (char)(covering == 'N' && status->has_own_nocase ? 0 : covering);
}

static bool has_text_literal(sqlite3_index_info *info, int constraint) {
  sqlite3_value *value;
  return bloom_newer()->vtab_rhs_value(info, constraint, &value) == SQLITE_OK &&
         sqlite3_value_type(value) == SQLITE_TEXT;
}

static int base_column_of(const struct planner *planner, int declared) {
  return declared < 0 ? BLOOM_ID_COLUMN : declared - planner->hidden_count;
}

static bool is_base_column(const struct planner *planner, int declared) {
  return declared < 0 ||
         (declared >= planner->hidden_count &&
          base_column_of(planner, declared) < bloom_base_of(planner->tracker)->count);
}

/* Computing a column can raise an error on a row that the query would never ask it of. It cannot
 * where the column has been computed for every row, as it is for a summary or an index. */
static bool is_safe_to_test(const struct bloom_tracker *tracker, int column) {
  const struct bloom_base *base = bloom_base_of(tracker);
  bool is_safe = column == BLOOM_ID_COLUMN || !base->columns[column].is_virtual;
  for (int i = 0; i < tracker->definition.listed_count; i++)
    is_safe |= bloom_status_of(tracker)->listed[i] == column;
  return is_safe || bloom_base_has_index_on(base, column);
}

/* False for a constraint that is of no use. An IN on the id comes a value at a time. */
static bool read_constraint(const struct planner *planner, int i, struct bloom_skip_term *term) {
  const struct sqlite3_index_constraint *constraint = &planner->info->aConstraint[i];
  *term = (struct bloom_skip_term){base_column_of(planner, constraint->iColumn),
                                   test_of(constraint->op), .collation = 'B'};
  if (!constraint->usable || !term->test || !is_base_column(planner, constraint->iColumn) ||
      !is_safe_to_test(planner->tracker, term->column))
    return false;
  bloom_term_resolve(term, planner->zones);
  if (term->is_on_id && (term->column == BLOOM_ID_COLUMN || !bloom_bound_of_test(term->test)))
    return bloom_bound_of_test(term->test) != 0;
  if (term->test == BLOOM_TEST_IS_NULL)
    return true;
  if (term->test == BLOOM_TEST_FUNCTION)
    return term->summary != NULL;
  bool has_safe_operators = sqlite3_libversion_number() >= FIRST_HOST_WITH_SAFE_OPERATORS;
  if (term->test == BLOOM_TEST_NOT_NULL)
    return has_safe_operators;
  if (bloom_tests_pattern(term->test))
    return has_safe_operators && is_sqlites_own(planner->tracker->shadow,
                                                term->test == BLOOM_TEST_LIKE ? "like" : "glob");
  if (!term->is_on_id && bloom_host_is_from(FIRST_HOST_WITH_WHOLE_LISTS)) {
    if (term->test == BLOOM_TEST_EQUAL && bloom_newer()->vtab_in(planner->info, i, -1))
      term->test = BLOOM_TEST_IN;
    else
      term->is_text_literal = has_text_literal(planner->info, i);
  }
  term->collation = collation_of_term(planner, i, term);
  return term->collation != 0;
}

/* Those that prune come first, so that they are the last to be left out for want of room. */
static void read_constraints(const struct planner *planner, struct offered_terms *offered) {
  int room = BLOOM_MAX_TERMS - planner->plan.count;
  for (int i = 0, pruning = 0; i < planner->info->nConstraint; i++) {
    struct bloom_skip_term term;
    if (!read_constraint(planner, i, &term))
      continue;
    int place = bloom_term_prunes(&term) ? pruning++ : offered->plan.count;
    if (place >= room)
      continue;
    offered->plan.count += offered->plan.count < room;
    for (int later = offered->plan.count - 1; later > place; later--) {
      offered->plan.terms[later] = offered->plan.terms[later - 1];
      offered->constraints[later] = offered->constraints[later - 1];
    }
    offered->plan.terms[place] = term;
    offered->constraints[place] = i;
  }
}

/* For a term that neither prunes nor has an index. On old hosts an equality may be one value of an
 * IN, which would multiply the searches for a key. Of a whole list, only numbers are passed down.
 */
static bool is_worth_passing_down(const struct bloom_base *base, const struct bloom_skip_term *term,
                                  bool has_key) {
  if (term->test == BLOOM_TEST_IN)
    return base->columns[term->column].affinity == BLOOM_NUMERIC_AFFINITY;
  return term->test != BLOOM_TEST_EQUAL || !has_key ||
         bloom_host_is_from(FIRST_HOST_WITH_WHOLE_LISTS);
}

/* With one id to seek, any other term would only cost time. */
static void use_constraints(struct planner *planner, const struct offered_terms *offered,
                            struct bloom_index_choice index) {
  const struct bloom_base *base = bloom_base_of(planner->tracker);
  const struct bloom_skip_term *terms = offered->plan.terms;
  bool has_id = false;
  bool has_key = index.has_equality;
  for (int i = 0; i < offered->plan.count; i++) {
    if (bloom_tests_equality(terms[i].test) && bloom_term_prunes(&terms[i]))
      *(terms[i].is_on_id ? &has_id : &has_key) = true;
  }
  for (int i = 0; i < offered->plan.count; i++) {
    bool is_served = bloom_term_prunes(&terms[i]) || (index.terms >> i & 1);
    if (has_id ? terms[i].is_on_id : is_served || is_worth_passing_down(base, &terms[i], has_key))
      use_term(planner, offered->constraints[i], terms[i]);
  }
}

/* The term that leaves a column one value under its own collation and affinity, as a bit, or 0. If
 * that is one value of an IN after all, SQLite sorts again, provided that we take the term. */
static uint32_t term_making_constant(const struct bloom_base *base,
                                     const struct bloom_skip_plan *plan, int column) {
  for (int i = 0; i < plan->count && bloom_host_is_from(FIRST_HOST_WITH_WHOLE_LISTS); i++) {
    const struct bloom_skip_term *term = &plan->terms[i];
    if (term->column == column && !term->is_on_id &&
        (term->test == BLOOM_TEST_IS_NULL ||
         (term->test == BLOOM_TEST_EQUAL &&
          (term->is_text_literal || base->columns[column].affinity == BLOOM_NUMERIC_AFFINITY) &&
          term->collation == bloom_collation_letter(base->columns[column].collation))))
      return UINT32_C(1) << i;
  }
  return 0;
}

/* False unless SQLite's order is one of columns of the base table. A column with one value changes
 * nothing, and nor does any after the id. `*constant_terms` gets the terms that this relies on. */
static bool read_order(const struct planner *planner, struct bloom_skip_plan *plan,
                       uint32_t *constant_terms) {
  const struct bloom_base *base = bloom_base_of(planner->tracker);
  for (int i = 0; i < planner->info->nOrderBy; i++) {
    const struct sqlite3_index_orderby *term = &planner->info->aOrderBy[i];
    int column = base_column_of(planner, term->iColumn);
    if (plan->order_count == BLOOM_MAX_ORDER || !is_base_column(planner, term->iColumn) ||
        !is_safe_to_test(planner->tracker, column))
      return false;
    uint32_t constant_by = term_making_constant(base, plan, column);
    *constant_terms |= constant_by;
    if (!constant_by)
      plan->order[plan->order_count++] = (struct bloom_order_term){column, term->desc != 0};
    if (bloom_base_column_or_id(base, column) == BLOOM_ID_COLUMN)
      break;
  }
  return planner->info->nOrderBy > 0;
}

/* An order is taken only if it needs little sorting: SQLite can sort as well, and knows the LIMIT.
 * Like SQLite, this prefers an index that narrows the search more to one that gives the order. An
 * unselective one may or may not narrow it, so the search gets its terms as well and finds out. */
static void use_terms_and_order(struct planner *planner) {
  const struct bloom_base *base = bloom_base_of(planner->tracker);
  struct offered_terms offered = {.plan.count = 0};
  read_constraints(planner, &offered);
  uint32_t constant_terms = 0;
  bool takes_order = read_order(planner, &offered.plan, &constant_terms);
  bloom_plan_resolve(&offered.plan, planner->zones);
  struct bloom_index_choice index = bloom_choose_index(base, &offered.plan, BLOOM_ALL_TERMS, false);
  if (takes_order && offered.plan.is_by_column) {
    struct bloom_index_choice ordered =
        bloom_choose_index(base, &offered.plan, BLOOM_ALL_TERMS, true);
    takes_order = ordered.index && (ordered.score >= index.score || index.is_unselective);
    ordered.terms |= index.is_unselective ? index.terms : 0;
    index = takes_order ? ordered : index;
  }
  index.terms |= takes_order ? constant_terms : 0;
  use_constraints(planner, &offered, index);
  planner->info->orderByConsumed = takes_order;
  planner->plan.order_count = takes_order ? offered.plan.order_count : 0;
  memcpy(planner->plan.order, offered.plan.order, sizeof offered.plan.order);
}

/* True if the query uses a hidden column that this plan has no argument for. It may just select it.
 * But SQLite can also plan each side of an OR apart, without the call's arguments. */
static bool uses_hidden_column_without_value(const struct planner *planner) {
  int command = bloom_command_column(&planner->tracker->definition);
  uint64_t lacking =
      planner->plan.columns_used & ((1U << planner->hidden_count) - 1 - (1U << command));
  for (int i = 0; i < planner->plan.count; i++) {
    int column = planner->plan.terms[i].column;
    lacking &= ~(UINT64_C(1) << column | (uint64_t)(column == 0) << (command + 1));
  }
  return lacking != 0;
}

/* Where SQLite cannot offer the function as a constraint, it calls the usual one. */
int bloom_skip_find_function(sqlite3_vtab *base, int argc, const char *name, bloom_call **call,
                             void **data) {
  (void)base;
  const struct bloom_summary_kind *kind = argc == 2 ? bloom_kind_of_function(name) : NULL;
  if (!kind || sqlite3_libversion_number() < FIRST_HOST_WITH_SAFE_OPERATORS)
    return 0;
  *call = kind->call;
  *data = (void *)&kind->function;
  return SQLITE_INDEX_CONSTRAINT_FUNCTION;
}

int bloom_plan_query(struct bloom_queries *queries, sqlite3_index_info *info) {
  struct planner planner = {queries->tracker, queries->zones, queries->declaration->hidden_count,
                            info, .plan.columns_used = info->colUsed};
  int rc = SQLITE_OK;
  for (int column = 0; column < planner.hidden_count && rc == SQLITE_OK; column++)
    rc = use_argument(&planner, column);
  if (rc == SQLITE_OK && bloom_should_estimate_for_plan(queries))
    rc = bloom_estimate_table(queries);
  if (rc != SQLITE_OK)
    return rc;
  bool is_lacking = uses_hidden_column_without_value(&planner);
  /* If the declaration is not current, the cursor will say what is wrong. */
  if (bloom_declaration_is_current(queries->declaration, queries->tracker))
    use_terms_and_order(&planner);
  bloom_plan_resolve(&planner.plan, queries->zones);
  bloom_estimate_plan(queries, &planner.plan, info);
  if (is_lacking) /* so that such a side never wins over a plan that has the arguments */
    info->estimatedCost *= 1e20;
  return bloom_plan_write(&planner.plan, bloom_describe_plan(queries, &planner.plan), info);
}
