#include "habits.h"

#include "../host/options.h"

enum trigger_timing { ON_OTHER_TABLE, BEFORE_WRITE, AFTER_INSERT, AFTER_UPDATE, ON_DELETE };

struct bloom_trigger_write {
  char *trigger, *from, *to; /* a trigger on one table writes another */
  enum trigger_timing timing;
  enum { NOT_REACHED, REACHED, FOLLOWED } mark;
};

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

/* `target` is the token that names the table. */
static int note_write(struct bloom_habits *habits, const char *name, const char *table,
                      enum trigger_timing timing, const char *target) {
  if ((habits->count & (habits->count - 1)) == 0) {
    void *larger =
        sqlite3_realloc64(habits->writes, (2 * habits->count + 1) * sizeof *habits->writes);
    if (!larger)
      return SQLITE_NOMEM;
    habits->writes = larger;
  }
  struct bloom_trigger_write *write = &habits->writes[habits->count++];
  *write = (struct bloom_trigger_write){sqlite3_mprintf("%s", name), sqlite3_mprintf("%s", table),
                                        bloom_unquote(target, bloom_token_end(target)), timing,
                                        NOT_REACHED};
  return write->trigger && write->from && write->to ? SQLITE_OK : SQLITE_NOMEM;
}

int bloom_habits_note(struct bloom_habits *habits, const char *name, const char *table,
                      const char *sql) {
  static const char *const verbs[] = {"INSERT", "REPLACE", "UPDATE", "DELETE", NULL};
  static const char *const fillers[] = {"OR",     "ROLLBACK", "ABORT", "REPLACE", "FAIL",
                                        "IGNORE", "INTO",     "FROM",  NULL};
  static const char *const stops[] = {"IGNORE", "FAIL", NULL};
  enum trigger_timing timing =
      sqlite3_stricmp(table, habits->base->name) == 0 ? timing_of(sql) : ON_OTHER_TABLE;
  struct bloom_message *stopper =
      timing == AFTER_INSERT ? &habits->stops_insert : &habits->stops_update;
  int rc = SQLITE_OK;
  for (const char *at = sql; *at && rc == SQLITE_OK; at = bloom_next_token(at)) {
    const char *next = bloom_next_token(at);
    if ((timing == AFTER_INSERT || timing == AFTER_UPDATE) && bloom_token_is(at, "RAISE") &&
        is_one_of(bloom_next_token(next), stops))
      sqlite3_snprintf(sizeof stopper->text, stopper->text, "%!.40s", *name ? name : "''");
    if ((*at != ';' && !bloom_token_is(at, "BEGIN")) || !is_one_of(next, verbs))
      continue;
    do
      next = bloom_next_token(next);
    while (is_one_of(next, fillers));
    rc = note_write(habits, name, table, timing, next);
  }
  return rc;
}

/* Whether a write is of the base table, or can lead to one through triggers on other tables. Those
 * that were followed before led nowhere. */
static bool leads_to_base(struct bloom_habits *habits, struct bloom_trigger_write *write) {
  while (write && sqlite3_stricmp(write->to, habits->base->name) != 0) {
    const char *written = write->to;
    write->mark = FOLLOWED;
    write = NULL;
    for (struct bloom_trigger_write *it = habits->writes; it < habits->writes + habits->count;
         it++) {
      if (it->mark == NOT_REACHED && sqlite3_stricmp(it->from, written) == 0)
        it->mark = REACHED;
      write = it->mark == REACHED ? it : write;
    }
  }
  return write != NULL;
}

/* The name of a trigger with this timing that can write the base table, or NULL. */
static const char *writer_of_base(struct bloom_habits *habits, enum trigger_timing timing) {
  for (size_t i = 0; i < habits->count; i++) {
    if (habits->writes[i].timing == timing && leads_to_base(habits, &habits->writes[i]))
      return habits->writes[i].trigger;
  }
  return NULL;
}

/* UPDATE OR REPLACE runs DELETE triggers and the actions of foreign keys before it writes. */
struct bloom_message bloom_habits_judge(struct bloom_habits *habits) {
  struct bloom_message why = {""};
  const char *early = writer_of_base(habits, BEFORE_WRITE);
  const char *stopper = habits->stops_insert.text;
  if (!early && !*stopper && (habits->base->is_set_on_delete || writer_of_base(habits, ON_DELETE)))
    stopper = habits->stops_update.text;
  if (early || *stopper)
    sqlite3_snprintf(sizeof why.text, why.text,
                     "the trigger %!.40s could hide a row from it by %s (change that first)",
                     early ? early : stopper,
                     early ? "writing the table before a write"
                           : "raising IGNORE or FAIL after a write");
  return why;
}

void bloom_habits_free(struct bloom_habits *habits) {
  for (size_t i = 0; i < habits->count; i++) {
    sqlite3_free(habits->writes[i].trigger);
    sqlite3_free(habits->writes[i].from);
    sqlite3_free(habits->writes[i].to);
  }
  sqlite3_free(habits->writes);
}
