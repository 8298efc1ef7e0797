/* Writing the triggers' text, and comparing it with what the schema has. The text stays within the
 * limits that SQLite recommends for untrusted SQL, has no constant that we might tune, and has only
 * syntax that a program with a very old SQLite can read. */
#include "triggers.h"

#include "../../vtab/tokens.h"
#include "format1.h"
#include "format2.h"

/* Two pieces of the text that no user's trigger has. */
#define ASKS_FOR_UPKEEP ", bloom_token, bloom_start, new."
#define REPORTS_EDIT "SET bloom_fault = 3"
_Static_assert(BLOOM_TABLES_EDITED == 3, "the guards' text has this number");

enum { INSERT_TRIGGER, UPDATE_TRIGGER, WAITING_GUARD, BOUNDARY_GUARD, TRIGGER_COUNT };
static const char *const trigger_suffixes[TRIGGER_COUNT] = {"after_insert", "after_update", "guard",
                                                            "reload"};

/* An expression that is true if an UPDATE left the row's id and listed values as they were. 1 and
 * 1.0 are equal, but read as different text, so a column that can hold both is also compared by
 * type. A CASE stays shallow however many columns there are. */
static void append_unchanged_test(sqlite3_str *sql, const struct bloom_tracker *tracker) {
  const struct bloom_base *base = &tracker->status.base;
  sqlite3_str_appendf(sql, "CASE WHEN new.\"%w\" IS NOT old.\"%w\" THEN 0", base->id_name,
                      base->id_name);
  for (int i = 0; i < tracker->definition.listed_count; i++) {
    const struct bloom_column *column = &base->columns[tracker->status.listed[i]];
    sqlite3_str_appendf(sql, " WHEN new.\"%w\" IS NOT old.\"%w\" COLLATE BINARY THEN 0",
                        column->name, column->name);
    if (column->affinity != BLOOM_TEXT_AFFINITY)
      sqlite3_str_appendf(sql, " WHEN typeof(new.\"%w\") <> typeof(old.\"%w\") THEN 0",
                          column->name, column->name);
  }
  sqlite3_str_appendf(sql, " ELSE char(%lld, 0, 0, 0, new.\"%w\", 0, 0) NOTNULL END",
                      (sqlite3_int64)BLOOM_MARK, base->id_name);
}

/* Records the row if it is below the tail and is not waiting yet. OR IGNORE alone would not do for
 * the second, as the outer statement's conflict clause overrides it. The call of char() never gives
 * 1, with or without bloom: it stands in the CASE only so that it runs for every row.
 *
 * The RAISE is never reached. It makes SQLite keep a statement journal, without which a statement
 * that fails before this trigger runs would keep its change. */
static void append_recording(sqlite3_str *sql, const struct bloom_tracker *tracker,
                             const char *name, bool is_update) {
  const struct bloom_base *base = &tracker->status.base;
  sqlite3_str_appendall(sql, " WHEN CASE");
  if (is_update) {
    sqlite3_str_appendall(sql, " WHEN ");
    append_unchanged_test(sql, tracker);
    sqlite3_str_appendall(sql, " THEN 0");
  }
  sqlite3_str_appendf(
      sql,
      " WHEN (SELECT CASE new.\"%w\" < bloom_start WHEN char(%lld, %Q" ASKS_FOR_UPKEEP "\"%w\"",
      base->id_name, (sqlite3_int64)BLOOM_MARK, name, base->id_name);
  for (int i = 0; i < BLOOM_CALL_ARGUMENTS - BLOOM_CALL_TEXTS; i++) {
    int listed = tracker->definition.first_long + i;
    if (listed < tracker->definition.listed_count)
      sqlite3_str_appendf(sql, ", new.\"%w\"", bloom_listed_name(tracker, listed));
    else
      sqlite3_str_appendall(sql, ", 1");
  }
  sqlite3_str_appendf(sql,
                      ") THEN 0 WHEN 1 THEN 1 END FROM \"%w_boundary\") THEN (new.\"%w\" IN "
                      "\"%w_waiting\") IS NOT 1 WHEN 1 THEN 0 ELSE RAISE(ABORT, 'not reached') END "
                      "BEGIN INSERT OR IGNORE INTO \"%w_waiting\" VALUES ",
                      name, base->id_name, name, name);
  /* A name for the rowid is cast, so that a later column of that name cannot fail the write. */
  sqlite3_str_appendf(
      sql, base->id == BLOOM_ID_COLUMN ? "(CAST(new.\"%w\" AS INTEGER)); END" : "(new.\"%w\"); END",
      base->id_name);
}

/* Without a schema, this is the text that SQLite stores. UPDATE OF would not do for the second
 * trigger: it misses SET rowid, and the inputs of a generated column. */
static char *trigger_sql(const struct bloom_tracker *tracker, const char *schema, const char *name,
                         int trigger, bool is_format2) {
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql, schema ? "CREATE TRIGGER \"%w\"." : "CREATE TRIGGER ", schema);
  sqlite3_str_appendf(sql, "\"%w_%s\" AFTER ", name, trigger_suffixes[trigger]);
  if (trigger == INSERT_TRIGGER || trigger == UPDATE_TRIGGER) {
    sqlite3_str_appendf(sql, "%s ON \"%w\"", trigger == INSERT_TRIGGER ? "INSERT" : "UPDATE",
                        tracker->status.base.name);
    (is_format2 ? bloom_format2_append_recording : append_recording)(sql, tracker, name,
                                                                     trigger == UPDATE_TRIGGER);
  } else {
    sqlite3_str_appendf(sql, "%s ON \"%w_%s\" BEGIN UPDATE \"%w_boundary\" " REPORTS_EDIT "; END",
                        trigger == WAITING_GUARD ? "DELETE" : "INSERT", name,
                        trigger == WAITING_GUARD ? "waiting" : "boundary", name);
  }
  return sqlite3_str_finish(sql);
}

int bloom_triggers_create(struct bloom_tracker *tracker, const char *name) {
  int rc = SQLITE_OK;
  for (int i = 0; i < TRIGGER_COUNT && rc == SQLITE_OK; i++) {
    char *sql = trigger_sql(tracker, tracker->shadow->schema, name, i, false);
    rc = sql ? bloom_shadow_execute(tracker->shadow, "%s", sql) : SQLITE_NOMEM;
    sqlite3_free(sql);
  }
  return rc;
}

bool bloom_is_skip_trigger(const char *sql) {
  return strstr(sql, ASKS_FOR_UPKEEP) || strstr(sql, REPORTS_EDIT);
}

static int note_trigger_owner(void *data, const char *const *fields) {
  bool is_ours = bloom_is_skip_trigger(fields[0]) || bloom_format1_is_trigger(fields[0]);
  *(enum bloom_name_owner *)data = is_ours ? BLOOM_NAME_IS_OURS : BLOOM_NAME_IS_TAKEN;
  return SQLITE_OK;
}

static int find_trigger_owner(struct bloom_shadow *shadow, const char *name, int trigger,
                              enum bloom_name_owner *owner) {
  *owner = BLOOM_NAME_IS_FREE;
  return bloom_ask_schema(shadow, note_trigger_owner, owner,
                          "SELECT sql FROM \"%w\".sqlite_master WHERE type = 'trigger' AND "
                          "name = '%q_%s' COLLATE NOCASE",
                          shadow->schema, name, trigger_suffixes[trigger]);
}

int bloom_triggers_claim_names(struct bloom_shadow *shadow, const char *name) {
  int rc = SQLITE_OK;
  for (int i = 0; i < TRIGGER_COUNT && rc == SQLITE_OK; i++) {
    enum bloom_name_owner owner;
    if ((rc = find_trigger_owner(shadow, name, i, &owner)) == SQLITE_OK &&
        owner == BLOOM_NAME_IS_TAKEN)
      rc = bloom_shadow_fail(
          shadow, SQLITE_ERROR,
          "%!.40s needs the name %!.40s_%s, which another trigger has; drop that one", name, name,
          trigger_suffixes[i]);
  }
  return rc;
}

int bloom_triggers_drop(struct bloom_tracker *tracker) {
  struct bloom_shadow *shadow = tracker->shadow;
  int rc = SQLITE_OK;
  for (int i = 0; i < TRIGGER_COUNT && rc == SQLITE_OK; i++) {
    enum bloom_name_owner owner;
    if ((rc = find_trigger_owner(shadow, shadow->name, i, &owner)) == SQLITE_OK &&
        owner == BLOOM_NAME_IS_OURS)
      rc = bloom_shadow_execute(shadow, "DROP TRIGGER \"%w\".\"%w_%s\"", shadow->schema,
                                shadow->name, trigger_suffixes[i]);
  }
  return rc == SQLITE_OK ? bloom_format1_drop_triggers(shadow) : rc;
}

/* Reads the words before ON. A name or a column that is spelled like the word can only make this
 * true. */
static bool trigger_head_has(const char *sql, const char *word) {
  for (const char *at = sql; *at && !bloom_token_is(at, "ON"); at = bloom_next_token(at)) {
    if (bloom_token_is(at, word))
      return true;
  }
  return false;
}

static bool is_base_trigger(const struct bloom_tracker *tracker,
                            const struct bloom_object *object) {
  return object->type == BLOOM_TRIGGER &&
         sqlite3_stricmp(object->table, tracker->status.base.name) == 0;
}

bool bloom_base_has_insert_trigger(const struct bloom_tracker *tracker,
                                   const struct bloom_objects *objects) {
  for (size_t i = 0; i < objects->count; i++) {
    if (is_base_trigger(tracker, &objects->list[i]) &&
        trigger_head_has(objects->list[i].sql, "INSERT"))
      return true;
  }
  return false;
}

static const struct bloom_object *newer_trigger(const struct bloom_tracker *tracker,
                                                const struct bloom_objects *objects,
                                                const struct bloom_object *ours) {
  for (const struct bloom_object *it = ours; it < objects->list + objects->count; it++) {
    if (is_base_trigger(tracker, it) && !bloom_is_skip_trigger(it->sql) &&
        trigger_head_has(it->sql, "AFTER") && !trigger_head_has(it->sql, "DELETE"))
      return it;
  }
  return NULL;
}

int bloom_triggers_check(const struct bloom_tracker *tracker, const struct bloom_objects *objects,
                         bool *are_format2, struct bloom_message *problem) {
  const struct bloom_object *found[TRIGGER_COUNT] = {NULL};
  for (size_t i = 0; i < objects->count; i++)
    *are_format2 |=
        bloom_is_own_name(tracker->shadow, objects->list[i].name, trigger_suffixes[0]) &&
        bloom_format2_is_trigger(objects->list[i].sql);
  for (int i = 0; i < TRIGGER_COUNT; i++) {
    char *sql = trigger_sql(tracker, NULL, tracker->shadow->name, i, *are_format2);
    if (!sql)
      return SQLITE_NOMEM;
    for (size_t j = 0; j < objects->count; j++)
      found[i] = sqlite3_stricmp(objects->list[j].sql, sql) == 0 ? &objects->list[j] : found[i];
    sqlite3_free(sql);
    if (!found[i]) {
      *problem = (struct bloom_message){"its triggers are gone or changed"};
      return SQLITE_OK;
    }
  }
  const struct bloom_object *newer = newer_trigger(tracker, objects, found[INSERT_TRIGGER]);
  if (found[INSERT_TRIGGER] > found[UPDATE_TRIGGER] || found[UPDATE_TRIGGER] > found[WAITING_GUARD])
    *problem = (struct bloom_message){"its triggers were dropped and put back"};
  else if (newer)
    sqlite3_snprintf(sizeof problem->text, problem->text,
                     "the trigger %!.60s is newer than its own, and so could stop them",
                     newer->name);
  return SQLITE_OK;
}
