#include "habits.h"

#include "../host/options.h"

static bool is_one_of(const char *token, const char *const *words) {
  while (*words && !bloom_token_is(token, *words))
    words++;
  return *words != NULL;
}

int bloom_habits_note(struct bloom_habits *habits, const char *sql, const char *base,
                      bool is_on_base) {
  static const char *const verbs[] = {"INSERT", "REPLACE", "UPDATE", "DELETE", NULL};
  static const char *const fillers[] = {"OR",     "ROLLBACK", "ABORT", "REPLACE", "FAIL",
                                        "IGNORE", "INTO",     "FROM",  NULL};
  static const char *const skips[] = {"IGNORE", "FAIL", NULL};
  bool runs_after = false;
  for (const char *at = sql, *next; *at; at = next) {
    next = bloom_next_token(at);
    /* A REPLACE runs DELETE triggers before it writes its row. */
    runs_after |= bloom_token_is(at, "AFTER") && !bloom_token_is(next, "DELETE");
    habits->may_stop_ours |= is_on_base && runs_after && bloom_token_is(at, "RAISE") &&
                             is_one_of(bloom_next_token(next), skips);
    if ((*at != ';' && !bloom_token_is(at, "BEGIN")) || !is_one_of(next, verbs))
      continue;
    do
      next = bloom_next_token(next);
    while (is_one_of(next, fillers));
    char *table = bloom_unquote(next, bloom_token_end(next));
    if (!table)
      return SQLITE_NOMEM;
    bool is_base = sqlite3_stricmp(table, base) == 0;
    if (!is_on_base)
      habits->other_writes_base |= is_base;
    else if (runs_after)
      habits->may_stop_ours = true;
    else
      *(is_base ? &habits->early_writes_base : &habits->early_writes_other) = true;
    sqlite3_free(table);
  }
  return SQLITE_OK;
}
