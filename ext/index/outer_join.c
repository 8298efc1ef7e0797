/* Keeping the rows of an index that is on the left of a LEFT JOIN, on SQLite before 3.51.
 *
 * In `x LEFT JOIN t ON bloom_check(x.filter, k)` the term must not remove rows of x. Those versions
 * offer it to x's planner all the same, exactly like a term of WHERE. They differ only afterwards:
 * asked to leave out its own test of a term, SQLite does so just for one that may remove rows. So
 * before a plan first runs, the running statements are compiled again with and without that
 * request. A key for which it makes no difference is not the index's to apply. */
#include "module.h"

#define FIRST_SOUND_HOST 3051000

/* Stands for the plan on trial in the bytecode. */
static const char trial_mark[] = "bloom_index trial";

void bloom_trial_plan(const struct bloom_trial *trial, sqlite3_index_info *info) {
  if (!trial || strcmp(info->idxStr, trial->plan) != 0)
    return;
  for (int i = 0; i < info->nConstraint; i++) {
    if (info->aConstraintUsage[i].argvIndex == trial->retested + 1)
      info->aConstraintUsage[i].omit = 0;
  }
  sqlite3_free(info->idxStr);
  info->idxStr = (char *)trial_mark;
  info->needToFreeIdxStr = 0;
}

/* EXPLAIN's columns are the same in every version that needs this. */
static void count_loops(sqlite3_stmt *bytecode, struct bloom_trial *trial) {
  const int p4_column = 5;
  while (sqlite3_step(bytecode) == SQLITE_ROW) {
    const char *p4 = (const char *)sqlite3_column_text(bytecode, p4_column);
    trial->loops += p4 && strcmp(p4, trial_mark) == 0;
  }
}

/* A statement's text includes any that came before it, and EXPLAIN must go after those. */
static const char *skip_empty_statements(const char *sql) {
  for (;;) {
    sql += strspn(sql, "; \t\n\f\r");
    const char *close = strncmp(sql, "--", 2) == 0 ? "\n" : "*/";
    const char *end = *sql == '-' || *sql == '/' ? strstr(sql + 2, close) : NULL;
    if (!end)
      return sql;
    sql = end + strlen(close);
  }
}

/* A statement that cannot be compiled again, such as an EXPLAIN, adds nothing to the counts. */
static int compile_again(sqlite3 *db, const char *sql, struct bloom_trial *trial) {
  char *explain = sqlite3_mprintf("EXPLAIN %s", skip_empty_statements(sql));
  if (!explain)
    return SQLITE_NOMEM;
  sqlite3_stmt *bytecode;
  int rc = sqlite3_prepare_v2(db, explain, -1, &bytecode, NULL);
  sqlite3_free(explain);
  if (rc == SQLITE_OK) {
    if (trial->retested == BLOOM_NO_TERM)
      count_loops(bytecode, trial);
    rc = sqlite3_finalize(bytecode);
  }
  return rc == SQLITE_NOMEM || rc == SQLITE_INTERRUPT ? rc : SQLITE_OK;
}

/* A cursor is not told which statement it serves, so all that are running count. */
static int run_trial(struct bloom_table *table, struct bloom_trial *trial) {
  sqlite3 *db = table->store.db;
  int rc = SQLITE_OK;
  table->trial = trial;
  for (sqlite3_stmt *it = sqlite3_next_stmt(db, NULL); it && rc == SQLITE_OK;
       it = sqlite3_next_stmt(db, it)) {
    if (sqlite3_stmt_busy(it) && sqlite3_sql(it))
      rc = compile_again(db, sqlite3_sql(it), trial);
  }
  table->trial = NULL;
  return rc;
}

static int judge_keys(struct bloom_table *table, const char *plan, char *verdicts) {
  struct bloom_trial usual = {plan, BLOOM_NO_TERM, 0, 0};
  int rc = run_trial(table, &usual);
  for (int i = 0; plan[i] && rc == SQLITE_OK; i++) {
    if (plan[i] != BLOOM_TERM_KEY)
      continue;
    struct bloom_trial changed = {plan, i, 0, 0};
    rc = run_trial(table, &changed);
    int left_out = changed.calls - usual.calls;
    if (rc == SQLITE_OK && left_out > 0 && left_out < usual.loops)
      return bloom_store_fail(
          &table->store, SQLITE_ERROR,
          "SQLite before 3.51 cannot search %!.40s both in the ON of a later "
          "LEFT JOIN and elsewhere; in that ON, write bloom_check(+filter, key)",
          table->store.name);
    verdicts[i] = left_out < usual.loops ? BLOOM_TERM_IGNORED_KEY : BLOOM_TERM_TRIED_KEY;
  }
  return rc;
}

int bloom_try_keys(sqlite3_vtab *table, char *plan) {
  if (sqlite3_libversion_number() >= FIRST_SOUND_HOST || !strchr(plan, BLOOM_TERM_KEY))
    return SQLITE_OK;
  char *verdicts = sqlite3_mprintf("%s", plan);
  int rc = verdicts ? judge_keys((struct bloom_table *)table, plan, verdicts) : SQLITE_NOMEM;
  if (rc == SQLITE_OK)
    memcpy(plan, verdicts, strlen(plan) + 1);
  sqlite3_free(verdicts);
  return rc;
}
