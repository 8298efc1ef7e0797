#include "outer_join.h"

#include "module.h"

#define FIRST_SOUND_HOST 3051000

/* Marks this table's keys in the bytecode of a trial. */
#define KEY_ON_TRIAL '\1'

struct bloom_trial {
  bool retests; /* SQLite is not asked to leave out its own tests */
  int calls;    /* of bloom_check on this table, that SQLite has looked at or compiled */
  int keys;     /* in all plans made, whether or not they were chosen */
};

/* The keys of the running statements that may remove rows, and those that may not. */
struct census {
  int safe, unsafe;
};

void bloom_judge_see_call(struct bloom_judge *judge) {
  if (judge->trial)
    judge->trial->calls++;
}

void bloom_judge_see_plan(struct bloom_judge *judge, sqlite3_index_info *info) {
  if (!judge->trial) {
    judge->verdict = 0; /* a new statement may have the address of an old one */
    return;
  }
  for (char *key = info->idxStr; (key = strchr(key, BLOOM_TERM_KEY)) != NULL;) {
    *key = KEY_ON_TRIAL;
    judge->trial->keys++;
  }
  for (int i = 0; i < info->nConstraint && judge->trial->retests; i++)
    info->aConstraintUsage[i].omit = 0;
}

static int compile_only(struct bloom_table *table, const char *sql, struct bloom_trial *trial) {
  sqlite3_stmt *statement;
  table->judge.trial = trial;
  int rc = sqlite3_prepare_v2(table->store.db, sql, -1, &statement, NULL);
  table->judge.trial = NULL;
  sqlite3_finalize(statement);
  return rc;
}

/* EXPLAIN's columns are the same in every version that needs this. */
static int take_keys(void *keys, int columns, char **row, char **names) {
  enum { OPCODE = 1, P4 = 5 };
  (void)names;
  if (columns > P4 && row[P4] && strcmp(row[OPCODE], "VFilter") == 0) {
    for (const char *term = row[P4]; *term; term++)
      *(int *)keys += *term == KEY_ON_TRIAL;
  }
  return 0;
}

static int count_chosen_keys(struct bloom_table *table, const char *sql, int *keys) {
  char *explain = sqlite3_mprintf("EXPLAIN %s", sql);
  struct bloom_trial trial = {0};
  *keys = 0;
  table->judge.trial = &trial;
  int rc = explain ? sqlite3_exec(table->store.db, explain, take_keys, keys, NULL) : SQLITE_NOMEM;
  table->judge.trial = NULL;
  sqlite3_free(explain);
  return rc;
}

static int count_statement(struct bloom_table *table, const char *sql, struct census *census) {
  struct bloom_trial usual = {0};
  struct bloom_trial retested = {.retests = true};
  int rc = compile_only(table, sql, &usual);
  if (rc != SQLITE_OK || usual.keys == 0 || (rc = compile_only(table, sql, &retested)) != SQLITE_OK)
    return rc;
  int left_out = retested.calls - usual.calls;
  int keys = usual.keys;
  /* Some keys may be in plans that were not chosen. */
  if (left_out < keys && (rc = count_chosen_keys(table, sql, &keys)) != SQLITE_OK)
    return rc;
  census->safe += left_out;
  census->unsafe += keys > left_out ? keys - left_out : 0;
  return SQLITE_OK;
}

/* A statement's text includes any empty statements and comments that came before it. */
static const char *first_word(const char *sql) {
  for (;;) {
    sql += strspn(sql, "; \t\n\f\r");
    const char *close = *sql == '-' ? "\n" : "*/";
    const char *end = *sql == '-' || *sql == '/' ? strstr(sql + 2, close) : NULL;
    if (!end)
      return sql;
    sql = end + strlen(close);
  }
}

/* A cursor is not told which statement it serves, so all that are running count. */
static sqlite3_stmt *next_running(sqlite3 *db, sqlite3_stmt *it) {
  while ((it = sqlite3_next_stmt(db, it)) != NULL &&
         (!sqlite3_stmt_busy(it) || sqlite3_stmt_isexplain(it) || !sqlite3_sql(it)))
    continue;
  return it;
}

static int reach_verdict(struct bloom_table *table) {
  struct bloom_store *store = &table->store;
  struct census census = {0, 0};
  for (sqlite3_stmt *it = NULL; (it = next_running(store->db, it)) != NULL;) {
    const char *sql = first_word(sqlite3_sql(it));
    /* Compiling a PRAGMA would apply it. A statement that no longer compiles counts for nothing. */
    int rc = sqlite3_strnicmp(sql, "PRAGMA", 6) ? count_statement(table, sql, &census) : SQLITE_OK;
    if (rc == SQLITE_NOMEM || rc == SQLITE_INTERRUPT)
      return rc;
  }
  if (census.safe == 0 && census.unsafe == 0)
    return bloom_store_fail(store, SQLITE_ERROR,
                            "on SQLite before 3.51, a statement must still compile when it first "
                            "searches %!.40s, and this one does not",
                            store->name);
  if (census.safe > 0 && census.unsafe > 0)
    return bloom_store_fail(store, SQLITE_ERROR,
                            "SQLite before 3.51 cannot search %!.40s both in the ON of a later "
                            "LEFT JOIN and elsewhere; in that ON, write bloom_check(+filter, key)",
                            store->name);
  table->judge.verdict = census.safe > 0 ? BLOOM_TERM_SAFE_KEY : BLOOM_TERM_IGNORED_KEY;
  return SQLITE_OK;
}

int bloom_judge_keys(struct bloom_table *table, char *plan) {
  struct bloom_judge *judge = &table->judge;
  if (sqlite3_libversion_number() >= FIRST_SOUND_HOST || !strchr(plan, BLOOM_TERM_KEY))
    return SQLITE_OK;
  uint64_t running = 0;
  for (sqlite3_stmt *it = NULL; (it = next_running(table->store.db, it)) != NULL;)
    running = running * BLOOM_GOLDEN + (uintptr_t)it;
  if (running != judge->running)
    judge->verdict = 0;
  judge->running = running;
  int rc = judge->verdict ? SQLITE_OK : reach_verdict(table);
  while (rc == SQLITE_OK && (plan = strchr(plan, BLOOM_TERM_KEY)) != NULL)
    *plan = judge->verdict;
  return rc;
}
