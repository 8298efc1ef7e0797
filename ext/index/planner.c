/* Telling SQLite which terms of a query the index can use, and at what cost. */
#include "../host/function.h"
#include "module.h"

#define ROWID_COLUMN (-1)

/* Rough costs, beside about 3 for a row of a plain table. Reading filters back is dear enough that
 * a join always looks its keys up instead. */
#define ROWS_IN_TABLE 10000
#define ROWS_FOR_KEY 10
#define RANGE_DIVISOR 4
#define COST_OF_ROW 50.0
#define COST_OF_LOOKUP 1000.0
#define COST_OF_FILTER 20000.0

/* Makes bloom_check(filter, key) a constraint. Where it cannot be one, it is the usual function. */
int bloom_index_overload(sqlite3_vtab *table, int argc, const char *name,
                         void (**call)(sqlite3_context *, int, sqlite3_value **), void **data) {
  static const struct bloom_function check = {.name = "bloom_check"};
  if (argc != 2 || sqlite3_stricmp(name, check.name) != 0)
    return 0;
  bloom_judge_see_call(&bloom_table_of(table)->judge);
  *call = bloom_sql_check;
  *data = (void *)&check;
  return SQLITE_INDEX_CONSTRAINT_FUNCTION;
}

/* 0 for a constraint that the index cannot use. */
static char term_for(const struct sqlite3_index_constraint *constraint) {
  if (!constraint->usable)
    return 0;
  if (constraint->iColumn != ROWID_COLUMN)
    return constraint->op == SQLITE_INDEX_CONSTRAINT_FUNCTION ? BLOOM_TERM_KEY : 0;
  switch (constraint->op) {
  case SQLITE_INDEX_CONSTRAINT_EQ:
  case SQLITE_INDEX_CONSTRAINT_IS:
    return BLOOM_TERM_EQUAL;
  case SQLITE_INDEX_CONSTRAINT_GT:
  case SQLITE_INDEX_CONSTRAINT_GE:
    return BLOOM_TERM_AT_LEAST;
  case SQLITE_INDEX_CONSTRAINT_LT:
  case SQLITE_INDEX_CONSTRAINT_LE:
    return BLOOM_TERM_AT_MOST;
  default:
    return 0;
  }
}

static void estimate_plan(sqlite3_index_info *info, const char *plan) {
  bool has_key = strchr(plan, BLOOM_TERM_KEY) != NULL;
  sqlite3_int64 rows = has_key ? ROWS_FOR_KEY : ROWS_IN_TABLE;
  double cost = has_key ? COST_OF_LOOKUP : ROWS_IN_TABLE * (info->colUsed ? COST_OF_FILTER : 1);
  if (strchr(plan, BLOOM_TERM_EQUAL)) {
    rows = 1;
    cost = COST_OF_ROW + (info->colUsed && !has_key ? COST_OF_FILTER : 0);
  } else {
    int bounds = !!strchr(plan, BLOOM_TERM_AT_LEAST) + !!strchr(plan, BLOOM_TERM_AT_MOST);
    for (int i = 0; i < bounds; i++) {
      rows = rows / RANGE_DIVISOR + 1;
      cost /= RANGE_DIVISOR;
    }
  }
  info->estimatedRows = rows;
  info->estimatedCost = cost;
}

int bloom_index_plan(sqlite3_vtab *table, sqlite3_index_info *info) {
  char *plan = sqlite3_malloc(BLOOM_MOST_TERMS + 1);
  if (!plan)
    return SQLITE_NOMEM;
  int terms = 0;
  for (int i = 0; i < info->nConstraint && terms < BLOOM_MOST_TERMS; i++) {
    char term = term_for(&info->aConstraint[i]);
    if (!term)
      continue;
    plan[terms++] = term;
    info->aConstraintUsage[i].argvIndex = terms;
    /* Rowid terms only narrow the search. SQLite still applies them, with its own rules for
     * strict bounds and for values that are not integers. */
    info->aConstraintUsage[i].omit = term == BLOOM_TERM_KEY;
  }
  plan[terms] = '\0';
  info->idxStr = plan;
  info->needToFreeIdxStr = 1;
  info->orderByConsumed =
      info->nOrderBy == 1 && info->aOrderBy[0].iColumn == ROWID_COLUMN && !info->aOrderBy[0].desc;
  estimate_plan(info, plan);
  bloom_judge_see_plan(&bloom_table_of(table)->judge, info);
  return SQLITE_OK;
}
