#include "habits.h"

#include "../host/options.h"

enum trigger_timing { ON_OTHER_TABLE, BEFORE_WRITE, AFTER_INSERT, AFTER_UPDATE, ON_DELETE };

static bool is_one_of(const char *token, const char *const *words) {
  while (*words && !bloom_token_is(token, *words))
    words++;
  return *words != NULL;
}

/* SQLite stores CREATE TRIGGER, the name, the timing if one was given, and the event. */
static enum trigger_timing timing_of(const char *sql) {
  const char *at = bloom_next_token(bloom_next_token(bloom_next_token(sql)));
  bool is_after = bloom_token_is(at, "AFTER");
  if (is_after || bloom_token_is(at, "BEFORE"))
    at = bloom_next_token(at);
  if (bloom_token_is(at, "DELETE"))
    return ON_DELETE;
  if (!is_after)
    return BEFORE_WRITE;
  return bloom_token_is(at, "INSERT") ? AFTER_INSERT : AFTER_UPDATE;
}

static void note_write(struct bloom_habits *habits, enum trigger_timing timing, bool is_of_base) {
  if (timing == ON_OTHER_TABLE)
    habits->other_writes_base |= is_of_base;
  else if (timing == AFTER_INSERT || timing == AFTER_UPDATE)
    habits->after_writes = true;
  else if (timing == ON_DELETE)
    habits->delete_writes_base |= is_of_base;
  else
    *(is_of_base ? &habits->before_writes_base : &habits->before_writes_other) = true;
}

int bloom_habits_note(struct bloom_habits *habits, const char *sql, const char *base,
                      bool is_on_base) {
  static const char *const verbs[] = {"INSERT", "REPLACE", "UPDATE", "DELETE", NULL};
  static const char *const fillers[] = {"OR",     "ROLLBACK", "ABORT", "REPLACE", "FAIL",
                                        "IGNORE", "INTO",     "FROM",  NULL};
  enum trigger_timing timing = is_on_base ? timing_of(sql) : ON_OTHER_TABLE;
  for (const char *at = sql; *at; at = bloom_next_token(at)) {
    const char *next = bloom_next_token(at);
    bool fails = bloom_token_is(next, "FAIL") && (*at == '(' || bloom_token_is(at, "OR"));
    bool raises = fails || (*at == '(' && bloom_token_is(next, "IGNORE"));
    habits->any_fails |= fails;
    habits->after_insert_raises |= raises && timing == AFTER_INSERT;
    habits->after_update_raises |= raises && timing == AFTER_UPDATE;
    if ((*at != ';' && !bloom_token_is(at, "BEGIN")) || !is_one_of(next, verbs))
      continue;
    do
      next = bloom_next_token(next);
    while (is_one_of(next, fillers));
    char *table = bloom_unquote(next, bloom_token_end(next));
    if (!table)
      return SQLITE_NOMEM;
    note_write(habits, timing, sqlite3_stricmp(table, base) == 0);
    sqlite3_free(table);
  }
  return SQLITE_OK;
}
