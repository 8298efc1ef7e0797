/* Telling SQLite which terms of a query the index can use, and at what cost. */
#include "../functions/check.h"
#include "module.h"

/* bloom_check is used as a constraint only from this version. Older ones also offer a function in
 * the ON clause of a LEFT JOIN to the left table, where it must not remove rows, and do not tell it
 * apart from one in WHERE. */
#define FIRST_HOST_FOR_CHECKS 3051000
/* Older versions do not set the key column's bit in colUsed for a call. */
#define FIRST_HOST_TO_SHOW_CALLS 3038000

/* Rough costs, on a scale where a row of a plain table costs about 3. Reading a filter back costs
 * so much that a join always prefers to search for its keys. */
#define ROWS_IN_TABLE 10000
#define ROWS_FOR_KEY 10
#define RANGE_DIVISOR 4
#define COST_OF_ROW 50.0
#define COST_OF_LOOKUP 1000.0
#define COST_OF_FILTER 20000.0
#define COST_OF_FAILURE 1e90

/* xFindFunction. It asks SQLite to offer bloom_check(filter, key) as a constraint. Where SQLite
 * cannot, it calls the usual function. */
int bloom_index_overload(sqlite3_vtab *base, int argc, const char *name,
                         void (**call)(sqlite3_context *, int, sqlite3_value **), void **data) {
  static const struct bloom_function check = {.name = "bloom_check"};
  (void)base;
  if (argc != 2 || sqlite3_stricmp(name, check.name) != 0 ||
      sqlite3_libversion_number() < FIRST_HOST_FOR_CHECKS)
    return 0;
  *call = bloom_sql_check;
  *data = (void *)&check;
  return SQLITE_INDEX_CONSTRAINT_FUNCTION;
}

static bool is_index_rowid(int column) {
  return column < 0 || column == BLOOM_INDEX_ROWID;
}

static bool uses_index_column(const sqlite3_index_info *info, enum bloom_index_column column) {
  return info->colUsed >> column & 1;
}

/* Returns the constraint that passes a call's argument, preferring a usable one, or -1. */
static int find_argument(const sqlite3_index_info *info, enum bloom_index_column column) {
  int found = -1;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->iColumn == (int)column && constraint->op == SQLITE_INDEX_CONSTRAINT_EQ &&
        (found < 0 || constraint->usable))
      found = i;
  }
  return found;
}

/* Returns the plan's character for a constraint, or 0 if the index cannot use it. */
static char index_term_for(const struct sqlite3_index_constraint *constraint) {
  if (!constraint->usable)
    return 0;
  if (is_index_rowid(constraint->iColumn))
    return bloom_bound_of(constraint->op);
  bool is_check = constraint->iColumn == BLOOM_INDEX_FILTER &&
                  constraint->op == SQLITE_INDEX_CONSTRAINT_FUNCTION;
  return is_check ? BLOOM_INDEX_CHECK : 0;
}

/* Adds a constraint to the plan. Rowid terms only narrow the search, so SQLite still tests them. */
static void add_index_term(sqlite3_index_info *info, int constraint, char term) {
  size_t terms = strlen(info->idxStr);
  if (!term || terms == BLOOM_MAX_TERMS)
    return;
  info->idxStr[terms] = term;
  info->aConstraintUsage[constraint].argvIndex = (int)terms + 1;
  info->aConstraintUsage[constraint].omit = term == BLOOM_INDEX_CALL || term == BLOOM_INDEX_CHECK;
}

/* Estimates a call so that SQLite never splits an OR of rowid terms into several searches, as those
 * would not get the key. A rowid term therefore lowers the estimate by less than half. Before 3.38
 * a branch of the OR looks like a query with no call, so there a call must also cost less than two
 * rowid lookups. */
static void estimate_call(sqlite3_index_info *info) {
  const char *plan = info->idxStr;
  bool has_bound = strchr(plan, BLOOM_BOUND_LOWER) || strchr(plan, BLOOM_BOUND_UPPER);
  int tenths = strchr(plan, BLOOM_BOUND_EQUAL) ? 6 : 10 - 2 * has_bound;
  bool undercuts = sqlite3_libversion_number() < FIRST_HOST_TO_SHOW_CALLS;
  info->estimatedRows = undercuts ? 1 : ROWS_FOR_KEY * tenths / 10;
  info->estimatedCost = (undercuts ? COST_OF_ROW : COST_OF_LOOKUP) * tenths / 10;
}

static void estimate_scan(sqlite3_index_info *info) {
  const char *plan = info->idxStr;
  bool has_key = strchr(plan, BLOOM_INDEX_CHECK) != NULL;
  bool reads_filters = uses_index_column(info, BLOOM_INDEX_FILTER) && !has_key;
  sqlite3_int64 rows = has_key ? ROWS_FOR_KEY : ROWS_IN_TABLE;
  double cost = has_key ? COST_OF_LOOKUP : ROWS_IN_TABLE * (reads_filters ? COST_OF_FILTER : 1);
  if (strchr(plan, BLOOM_BOUND_EQUAL)) {
    rows = 1;
    cost = COST_OF_ROW + (reads_filters ? COST_OF_FILTER : 0);
  } else {
    int bounds = !!strchr(plan, BLOOM_BOUND_LOWER) + !!strchr(plan, BLOOM_BOUND_UPPER);
    for (int i = 0; i < bounds; i++) {
      rows = rows / RANGE_DIVISOR + 1;
      cost /= RANGE_DIVISOR;
    }
  }
  info->estimatedRows = rows;
  info->estimatedCost = cost;
}

int bloom_index_plan(sqlite3_vtab *base, sqlite3_index_info *info) {
  struct bloom_shadow *shadow = &bloom_index_of(base)->table.shadow;
  if (find_argument(info, BLOOM_INDEX_SECOND_KEY) >= 0)
    return bloom_method_result(
        base, bloom_shadow_fail(shadow, SQLITE_ERROR,
                                "%!.40s takes one key; for a key of several parts, use bloom_key",
                                shadow->name));
  bool updates = info->colUsed == ~(sqlite3_uint64)0;
  int call = find_argument(info, BLOOM_INDEX_KEY);
  bool has_argument = call >= 0 && info->aConstraint[call].usable;

  info->idxStr = sqlite3_malloc(BLOOM_MAX_TERMS + 1);
  if (!info->idxStr)
    return SQLITE_NOMEM;
  info->needToFreeIdxStr = 1;
  memset(info->idxStr, 0, BLOOM_MAX_TERMS + 1);
  if (has_argument)
    add_index_term(info, call, BLOOM_INDEX_CALL);
  for (int i = 0; i < info->nConstraint; i++)
    add_index_term(info, i, index_term_for(&info->aConstraint[i]));

  info->idxNum = updates ? BLOOM_INDEX_UPDATES : 0;
  info->orderByConsumed = info->nOrderBy == 1 && is_index_rowid(info->aOrderBy[0].iColumn);
  if (info->orderByConsumed)
    info->idxNum |= BLOOM_INDEX_ORDERED | (info->aOrderBy[0].desc ? BLOOM_INDEX_DESCENDING : 0);
  (has_argument ? estimate_call : estimate_scan)(info);
  /* A plan for a call that lacks its key gets a huge cost. If SQLite still picks it, the cursor
   * gives a clearer error than SQLite would. The branches of an OR are never offered the key, and
   * show it only in colUsed. */
  if (!has_argument && (call >= 0 || (uses_index_column(info, BLOOM_INDEX_KEY) && !updates)))
    info->estimatedCost = COST_OF_FAILURE;
  return SQLITE_OK;
}
