#include "habits.h"

#include "../../vtab/tokens.h"

enum trigger_timing { ON_OTHER_TABLE, BEFORE_WRITE, AFTER_INSERT, AFTER_UPDATE, ON_DELETE };

struct bloom_link {
  char *cause, *from, *to;
  enum trigger_timing timing;
  bool only_deletes;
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

static char *name_at(const char *token) {
  return bloom_unquote(token, bloom_token_end(token));
}

/* Takes over the link's names, any of which may be NULL for want of memory. */
static int add_link(struct bloom_habits *habits, struct bloom_link link) {
  struct bloom_link *links = habits->links;
  if ((habits->count & (habits->count - 1)) == 0)
    links = sqlite3_realloc64(links, (2 * habits->count + 1) * sizeof *links);
  habits->links = links ? links : habits->links;
  if (links && link.cause && link.from && link.to) {
    links[habits->count++] = link;
    return SQLITE_OK;
  }
  sqlite3_free(link.cause);
  sqlite3_free(link.from);
  sqlite3_free(link.to);
  return SQLITE_NOMEM;
}

/* The table in `verb [OR clause] [INTO | FROM] [schema.]table`. */
static const char *target_of(const char *verb) {
  const char *at = bloom_next_token(verb);
  if (bloom_token_is(at, "OR"))
    at = bloom_next_token(bloom_next_token(at));
  if (bloom_token_is(at, "INTO") || bloom_token_is(at, "FROM"))
    at = bloom_next_token(at);
  return *bloom_next_token(at) == '.' ? bloom_next_token(bloom_next_token(at)) : at;
}

/* A view counts as an AFTER INSERT trigger, as one may read it and so run its RAISE. */
static int note_trigger(struct bloom_habits *habits, const char *const *fields) {
  static const char *const verbs[] = {"INSERT", "REPLACE", "UPDATE", "DELETE", NULL};
  static const char *const stops[] = {"IGNORE", "FAIL", NULL};
  enum trigger_timing timing = strcmp(fields[0], "view") == 0 ? AFTER_INSERT : ON_OTHER_TABLE;
  if (sqlite3_stricmp(fields[2], habits->base->name) == 0)
    timing = timing_of(fields[3]);
  struct bloom_message *stopper =
      timing == AFTER_INSERT ? &habits->stops_insert : &habits->stops_update;
  int rc = SQLITE_OK;
  for (const char *at = fields[3]; *at && rc == SQLITE_OK; at = bloom_next_token(at)) {
    const char *next = bloom_next_token(at);
    if ((timing == AFTER_INSERT || timing == AFTER_UPDATE) && bloom_token_is(at, "RAISE") &&
        is_one_of(bloom_next_token(next), stops))
      sqlite3_snprintf(sizeof stopper->text, stopper->text, "the %s %!.40s", fields[0], fields[1]);
    if ((*at == ';' || bloom_token_is(at, "BEGIN")) && is_one_of(next, verbs))
      rc = add_link(habits,
                    (struct bloom_link){sqlite3_mprintf("the trigger %!.40s", fields[1]),
                                        sqlite3_mprintf("%s", fields[2]), name_at(target_of(next)),
                                        timing, bloom_token_is(next, "DELETE"), NOT_REACHED});
  }
  return rc;
}

/* Each `REFERENCES parent ... ON event action`. The base table's ON UPDATE comes after its write.
 */
static int note_foreign_keys(struct bloom_habits *habits, const char *table, const char *sql) {
  static const char *const actions[] = {"CASCADE", "SET", NULL};
  const char *parent = NULL;
  int rc = SQLITE_OK;
  for (const char *at = sql; *at && rc == SQLITE_OK; at = bloom_next_token(at)) {
    const char *next = bloom_next_token(at);
    parent = bloom_token_is(at, "REFERENCES") ? next : parent;
    if (!parent || !bloom_token_is(at, "ON") || !is_one_of(bloom_next_token(next), actions))
      continue;
    char *from = name_at(parent);
    bool on_delete = bloom_token_is(next, "DELETE");
    bool is_from_base = from && sqlite3_stricmp(from, habits->base->name) == 0;
    rc = add_link(
        habits, (struct bloom_link){sqlite3_mprintf("a foreign key of %!.40s", table), from,
                                    sqlite3_mprintf("%s", table),
                                    !is_from_base ? ON_OTHER_TABLE
                                    : on_delete   ? ON_DELETE
                                                  : AFTER_UPDATE,
                                    on_delete && bloom_token_is(bloom_next_token(next), "CASCADE"),
                                    NOT_REACHED});
  }
  return rc;
}

int bloom_habits_note(void *data, const char *const *fields) {
  return strcmp(fields[0], "table") == 0 ? note_foreign_keys(data, fields[1], fields[3])
                                         : note_trigger(data, fields);
}

/* Marks the links that leave a table, and gives one that has yet to be followed. */
static struct bloom_link *next_link(struct bloom_habits *habits, const char *written) {
  struct bloom_link *next = NULL;
  for (struct bloom_link *it = habits->links; it < habits->links + habits->count; it++) {
    if (written && it->mark == NOT_REACHED && sqlite3_stricmp(it->from, written) == 0)
      it->mark = REACHED;
    next = it->mark == REACHED ? it : next;
  }
  return next;
}

/* The cause of a link with this timing that leads back to the base table, or NULL. Links that were
 * followed before led nowhere. A delete that a delete leads to calls for no upkeep, so it is safe.
 */
static const char *writer_of_base(struct bloom_habits *habits, enum trigger_timing timing) {
  for (size_t i = 0; i < habits->count; i++) {
    struct bloom_link *link = habits->links[i].timing == timing ? &habits->links[i] : NULL;
    while (link) {
      bool is_base = sqlite3_stricmp(link->to, habits->base->name) == 0;
      if (is_base && !(timing == ON_DELETE && link->only_deletes))
        return habits->links[i].cause;
      link->mark = FOLLOWED;
      link = next_link(habits, is_base ? NULL : link->to);
    }
  }
  return NULL;
}

/* A REPLACE runs DELETE triggers and the actions of foreign keys before it writes. Our AFTER
 * trigger sees to that, but not if it is stopped, or for an UPDATE that replaces by another unique
 * key. */
struct bloom_message bloom_habits_judge(struct bloom_habits *habits) {
  struct bloom_message why = {""};
  const char *cause = writer_of_base(habits, BEFORE_WRITE);
  const char *how = "writing the table before a write";
  if (!cause && habits->stops_insert.text[0]) {
    cause = habits->stops_insert.text;
    how = "raising IGNORE or FAIL after a write";
  } else if (!cause && (habits->base->has_unique_index || habits->stops_update.text[0])) {
    cause = writer_of_base(habits, ON_DELETE);
    how = "writing the table in the middle of an UPDATE OR REPLACE";
  }
  if (cause)
    sqlite3_snprintf(sizeof why.text, why.text,
                     "%s could hide a row from it by %s (change that first)", cause, how);
  return why;
}

void bloom_habits_free(struct bloom_habits *habits) {
  for (size_t i = 0; i < habits->count; i++) {
    sqlite3_free(habits->links[i].cause);
    sqlite3_free(habits->links[i].from);
    sqlite3_free(habits->links[i].to);
  }
  sqlite3_free(habits->links);
}
