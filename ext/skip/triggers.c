/* A write is recorded twice. A BEFORE trigger cannot be skipped, as an AFTER trigger is when one of
 * the user's raises IGNORE or FAIL. But it does not know an id that SQLite chooses, and what it
 * records can be cleared by a write that one of the user's BEFORE triggers makes in between. */
#include "triggers.h"

#include "../host/options.h"
#include "zones.h"

/* A row with more text than this reports it, so that a zone can end early. */
#define LONG_TEXT 4096

enum trigger_event { ON_INSERT, ON_UPDATE, ON_SET_TO_NULL };

static const struct trigger {
  const char *suffix;
  bool is_before;
  enum trigger_event event;
} triggers[] = {
    {"before_insert", true, ON_INSERT},    {"after_insert", false, ON_INSERT},
    {"before_update", true, ON_UPDATE},    {"after_update", false, ON_UPDATE},
    {"before_null", true, ON_SET_TO_NULL},
};

struct trigger_text {
  sqlite3_str *sql;
  const struct bloom_skip *skip;
  const char *stem;   /* of the names of the triggers and the backlog */
  const char *target; /* the skip table */
};

/* Appends a template, in which each of these stands for a quoted name:
 *   $b the base table   $i its id   $c the substrings column
 *   $x the skip table   $t its tail   $w its waiting rows */
static void append_template(const struct trigger_text *text, const char *template) {
  const struct bloom_base *base = &text->skip->survey.base;
  for (const char *at = template; *at; at++) {
    if (*at != '$')
      sqlite3_str_appendchar(text->sql, 1, *at);
    else if (*++at == 't' || *at == 'w')
      sqlite3_str_appendf(text->sql, "\"%w_%s\"", text->stem, *at == 't' ? "tail" : "waiting");
    else if (*at == 'c')
      sqlite3_str_appendf(text->sql, "\"%w\"",
                          base->columns[bloom_skip_text_column(text->skip)].name);
    else if (*at == 'i')
      sqlite3_str_appendf(text->sql, "\"%w\"", bloom_base_id(base));
    else
      sqlite3_str_appendf(text->sql, "\"%w\"", *at == 'b' ? base->name : text->target);
  }
}

/* Appends a format for each listed column, which stands for every %w in it. */
static void append_listed(const struct trigger_text *text, const char *format,
                          const char *between) {
  const struct bloom_survey *survey = &text->skip->survey;
  for (int i = 0; i < text->skip->definition.listed_count; i++) {
    const char *name = survey->base.columns[survey->listed[i]].name;
    sqlite3_str_appendall(text->sql, i > 0 ? between : "");
    sqlite3_str_appendf(text->sql, format, name, name, name, name);
  }
}

#define NEXT_ID "ifnull((SELECT max($i) FROM $b), 0) + 1"
#define COMING_ID "CASE new.$i WHEN -1 THEN " NEXT_ID " ELSE new.$i END"
#define TEXT_SIZE "length(CAST(new.$c AS BLOB))"
/* No conflict clause would do for NOT EXISTS: that of the outer statement overrides it. */
#define MUST_WAIT                                                                                  \
  "new.$i < start AND new.$i <> -1 AND NOT EXISTS (SELECT 1 FROM $w WHERE id = new.$i)"

/* UPDATE OF would miss SET rowid and the inputs of a generated column. Nor can the new value of a
 * generated column be compared: in a BEFORE trigger it may be computed from NULLs. And a column
 * that an authorizer hides reads as NULL before and after, so naming it in SET counts then. */
static void append_event(const struct trigger_text *text, const struct trigger *trigger) {
  sqlite3_str_appendall(text->sql, trigger->is_before ? " BEFORE " : " AFTER ");
  if (trigger->event == ON_SET_TO_NULL) {
    append_template(text, "UPDATE OF ");
    append_listed(text, "\"%w\"", ", ");
    append_template(text, " ON $b WHEN (");
    append_listed(text, "new.\"%w\" IS NULL", " OR ");
    append_template(text, ") AND ");
    return;
  }
  append_template(text, trigger->event == ON_INSERT ? "INSERT ON $b WHEN " : "UPDATE ON $b WHEN ");
  if (trigger->event == ON_UPDATE && !bloom_skip_lists_generated(text->skip)) {
    append_template(text, "(new.$i <> old.$i OR ");
    append_listed(text,
                  "new.\"%w\" IS NOT old.\"%w\" COLLATE BINARY OR "
                  "typeof(new.\"%w\") <> typeof(old.\"%w\")",
                  " OR ");
    append_template(text, ") AND ");
  }
}

/* The ids that would not quite fill the next zone need no call, which spares most appends. A BEFORE
 * trigger calls only where the AFTER trigger may have been skipped. */
static void append_need_for_upkeep(const struct trigger_text *text, const struct trigger *trigger,
                                   const char *id) {
  const struct bloom_definition *definition = &text->skip->definition;
  append_template(text, "(NOT EXISTS (SELECT 1 FROM $t WHERE ");
  append_template(text, id);
  sqlite3_str_appendf(text->sql, " - start BETWEEN 0 AND %lld)",
                      (sqlite3_int64)definition->zone_rows * (trigger->is_before ? 2 : 1) - 2);
  if (bloom_has_substrings(definition) && !trigger->is_before) {
    append_template(text, " OR " TEXT_SIZE);
    sqlite3_str_appendf(text->sql, " > %d", LONG_TEXT);
  }
  append_template(text, ")");
}

static void append_upkeep(const struct trigger_text *text, const struct trigger *trigger) {
  bool has_text = bloom_has_substrings(&text->skip->definition) && !trigger->is_before;
  append_template(text, "INSERT INTO $x(bloom_command, bloom_text1, bloom_text2) "
                        "VALUES ('" BLOOM_UPKEEP "', new.$i, ");
  append_template(text, has_text ? TEXT_SIZE "); " : "0); ");
}

/* All that follows "CREATE TRIGGER ", as SQLite stores it. Upkeep must not come between recording
 * a row and writing it. Once the top rows are deleted, SQLite chooses ids that zones have had, and
 * the tail then starts there. */
static char *trigger_sql(struct trigger_text text, const struct trigger *trigger) {
  bool may_choose_id = trigger->is_before && trigger->event == ON_INSERT;
  bool calls = !text.skip->definition.is_manual;
  const char *id = may_choose_id ? COMING_ID : "new.$i";
  text.sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text.sql, "\"%w_%s\"", text.stem, trigger->suffix);
  append_event(&text, trigger);
  calls &= trigger->event != ON_SET_TO_NULL;
  if (calls) {
    append_need_for_upkeep(&text, trigger, id);
  } else {
    append_template(&text, id);
    append_template(&text, " < (SELECT start FROM $t)");
  }
  append_template(&text, " BEGIN ");
  if (calls && trigger->is_before)
    append_upkeep(&text, trigger);
  if (may_choose_id)
    append_template(&text, "UPDATE $t SET start = " NEXT_ID
                           " WHERE new.$i = -1 AND start > " NEXT_ID "; ");
  append_template(&text, "UPDATE $t SET waiting = waiting + 1 WHERE " MUST_WAIT "; "
                         "INSERT INTO $w SELECT new.$i FROM $t WHERE " MUST_WAIT "; ");
  if (calls && !trigger->is_before)
    append_upkeep(&text, trigger);
  append_template(&text, "END");
  return sqlite3_str_finish(text.sql);
}

int bloom_triggers_create(struct bloom_skip *skip, const char *name) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  int rc = SQLITE_OK;
  for (size_t i = 0; i < BLOOM_COUNT(triggers) && rc == SQLITE_OK; i++) {
    char *sql = trigger_sql((struct trigger_text){NULL, skip, name, name}, &triggers[i]);
    rc = sql ? bloom_shadow_execute(shadow, "CREATE TRIGGER \"%w\".%s", shadow->schema, sql)
             : SQLITE_NOMEM;
    sqlite3_free(sql);
  }
  return rc;
}

int bloom_triggers_drop(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  int rc = SQLITE_OK;
  for (size_t i = 0; i < BLOOM_COUNT(triggers) && rc == SQLITE_OK; i++)
    rc = bloom_shadow_execute(shadow, "DROP TRIGGER IF EXISTS \"%w\".\"%w_%s\"", shadow->schema,
                              shadow->name, triggers[i].suffix);
  return rc;
}

/* What the user's triggers do, judged broadly from their words. */
struct trigger_habits {
  bool writes_before; /* one that runs before a row of the base is written writes anything */
  bool writes_base;   /* one on any table writes the base */
  bool skips_after;   /* one that runs after it raises IGNORE or FAIL */
};

struct trigger_census {
  struct bloom_skip *skip;
  char *expected[2 * BLOOM_COUNT(triggers)];
  size_t found;
  struct trigger_habits habits;
};

static bool is_one_of(const char *token, const char *const *words) {
  while (*words && !bloom_token_is(token, *words))
    words++;
  return *words != NULL;
}

static int note_habits(struct trigger_habits *habits, const char *sql, const char *base,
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
    habits->skips_after |= is_on_base && runs_after && bloom_token_is(at, "RAISE") &&
                           is_one_of(bloom_next_token(next), skips);
    if ((*at != ';' && !bloom_token_is(at, "BEGIN")) || !is_one_of(next, verbs))
      continue;
    do
      next = bloom_next_token(next);
    while (is_one_of(next, fillers));
    char *table = bloom_unquote(next, bloom_token_end(next));
    if (!table)
      return SQLITE_NOMEM;
    habits->writes_before |= is_on_base && !runs_after;
    habits->writes_base |= sqlite3_stricmp(table, base) == 0;
    sqlite3_free(table);
  }
  return SQLITE_OK;
}

/* tbl_name, sql */
static int take_trigger(void *data, const char *const *fields) {
  static const char start[] = "CREATE TRIGGER ";
  struct trigger_census *census = data;
  const char *base = census->skip->survey.base.name;
  for (size_t i = 0; i < BLOOM_COUNT(census->expected); i++) {
    if (census->expected[i] && strncmp(fields[1], start, sizeof start - 1) == 0 &&
        sqlite3_stricmp(fields[1] + sizeof start - 1, census->expected[i]) == 0) {
      census->found++;
      return SQLITE_OK;
    }
  }
  if (strstr(fields[1], " SET waiting = waiting + 1 WHERE new."))
    return SQLITE_OK; /* another skip table's */
  return note_habits(&census->habits, fields[1], base, sqlite3_stricmp(fields[0], base) == 0);
}

int bloom_triggers_check(struct bloom_skip *skip, const char *new_name, const char **problem) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  struct trigger_census census = {.skip = skip};
  int rc = SQLITE_OK;
  for (size_t i = 0; i < (new_name ? 2 : 1) * BLOOM_COUNT(triggers); i++) {
    const char *target = i < BLOOM_COUNT(triggers) ? shadow->name : new_name;
    census.expected[i] = trigger_sql((struct trigger_text){NULL, skip, shadow->name, target},
                                     &triggers[i % BLOOM_COUNT(triggers)]);
    rc = census.expected[i] ? rc : SQLITE_NOMEM;
  }
  if (rc == SQLITE_OK)
    rc = bloom_ask_schema(shadow, take_trigger, &census,
                          "SELECT tbl_name, sql FROM \"%w\".sqlite_master WHERE type = 'trigger'",
                          shadow->schema);
  for (size_t i = 0; i < BLOOM_COUNT(census.expected); i++)
    sqlite3_free(census.expected[i]);
  struct trigger_habits habits = census.habits;
  if (census.found != BLOOM_COUNT(triggers))
    *problem = "its triggers are gone or changed";
  else if (habits.writes_before && habits.writes_base && habits.skips_after)
    *problem = "a BEFORE trigger may write its table while an AFTER trigger raises IGNORE or "
               "FAIL, which together can hide a row from it";
  return rc;
}
