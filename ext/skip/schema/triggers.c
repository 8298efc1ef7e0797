/* Writing the triggers' text, and comparing it with what the schema has. The text stays within the
 * limits that SQLite recommends for untrusted SQL, and has no constant that we might tune. */
#include "triggers.h"

#include "../../vtab/tokens.h"
#include "format1.h"

/* Two pieces of the text that no user's trigger has. */
#define ASKS_FOR_UPKEEP "bloom_start + (char("
#define REPORTS_EDIT "SET bloom_fault = 3"
_Static_assert(BLOOM_TABLES_EDITED == 3, "the guards' text has this number");

enum { INSERT_TRIGGER, UPDATE_TRIGGER, WAITING_GUARD, BOUNDARY_GUARD, TRIGGER_COUNT };
static const char *const trigger_suffixes[TRIGGER_COUNT] = {"after_insert", "after_update", "guard",
                                                            "reload"};

/* The row's id and listed values, as a row value. 1 and 1.0 are equal, but read as different text,
 * so a column that can hold both is also compared by type. */
static void append_listed_values(sqlite3_str *sql, const struct bloom_source *source,
                                 const char *row, const char *collation) {
  const struct bloom_base *base = &source->status.base;
  sqlite3_str_appendf(sql, "(%s.\"%w\"", row, base->id_name);
  for (int i = 0; i < source->definition.listed_count; i++) {
    const struct bloom_column *column = &base->columns[source->status.listed[i]];
    sqlite3_str_appendf(sql, ", %s.\"%w\"%s", row, column->name, collation);
    if (column->affinity != BLOOM_TEXT_AFFINITY)
      sqlite3_str_appendf(sql, ", typeof(%s.\"%w\")", row, column->name);
  }
  sqlite3_str_appendall(sql, ")");
}

/* Records the row if it is below the tail. The call never gives NULL here: it is added to the bound
 * only so that it runs for every row.
 *
 * OR IGNORE would be unsafe, as the outer statement's conflict clause overrides it. A name for the
 * rowid is cast, so that a later column of that name cannot make the write fail. */
static void append_trigger_body(sqlite3_str *sql, const struct bloom_source *source,
                                const char *name) {
  const struct bloom_base *base = &source->status.base;
  int text_column = bloom_text_column(source);
  sqlite3_str_appendf(sql, " BEGIN INSERT INTO \"%w_waiting\" SELECT ", name);
  sqlite3_str_appendf(sql,
                      base->id == BLOOM_ID_COLUMN ? "CAST(new.\"%w\" AS INTEGER)" : "new.\"%w\"",
                      base->id_name);
  sqlite3_str_appendf(sql,
                      " FROM \"%w_boundary\" WHERE new.\"%w\" < " ASKS_FOR_UPKEEP
                      "%lld, %Q, bloom_token, bloom_start, new.\"%w\", ",
                      name, base->id_name, (sqlite3_int64)BLOOM_MARK, name, base->id_name);
  if (text_column >= 0)
    sqlite3_str_appendf(sql, "new.\"%w\"", base->columns[text_column].name);
  else
    sqlite3_str_appendall(sql, "0");
  sqlite3_str_appendf(sql, ", %d) IS NULL) ON CONFLICT DO NOTHING; END", BLOOM_ROW_WRITTEN);
}

/* Without a schema, this is the text that SQLite stores. UPDATE OF would not do for the second
 * trigger: it misses SET rowid, and the inputs of a generated column. */
static char *trigger_sql(const struct bloom_source *source, const char *schema, const char *name,
                         int trigger) {
  const struct bloom_base *base = &source->status.base;
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql, schema ? "CREATE TRIGGER \"%w\"." : "CREATE TRIGGER ", schema);
  sqlite3_str_appendf(sql, "\"%w_%s\" AFTER ", name, trigger_suffixes[trigger]);
  if (trigger == INSERT_TRIGGER) {
    sqlite3_str_appendf(sql, "INSERT ON \"%w\"", base->name);
    append_trigger_body(sql, source, name);
  } else if (trigger == UPDATE_TRIGGER) {
    sqlite3_str_appendf(sql, "UPDATE ON \"%w\" WHEN ", base->name);
    append_listed_values(sql, source, "new", "");
    sqlite3_str_appendall(sql, " IS NOT ");
    append_listed_values(sql, source, "old", " COLLATE BINARY");
    sqlite3_str_appendf(sql, " OR char(%lld, 0, 0, 0, new.\"%w\", 0, %d) IS NULL",
                        (sqlite3_int64)BLOOM_MARK, base->id_name, BLOOM_ROW_UNCHANGED);
    append_trigger_body(sql, source, name);
  } else {
    sqlite3_str_appendf(sql, "%s ON \"%w_%s\" BEGIN UPDATE \"%w_boundary\" " REPORTS_EDIT "; END",
                        trigger == WAITING_GUARD ? "DELETE" : "INSERT", name,
                        trigger == WAITING_GUARD ? "waiting" : "boundary", name);
  }
  return sqlite3_str_finish(sql);
}

int bloom_triggers_create(struct bloom_source *source, const char *name) {
  int rc = SQLITE_OK;
  for (int i = 0; i < TRIGGER_COUNT && rc == SQLITE_OK; i++) {
    char *sql = trigger_sql(source, source->shadow->schema, name, i);
    rc = sql ? bloom_shadow_execute(source->shadow, "%s", sql) : SQLITE_NOMEM;
    sqlite3_free(sql);
  }
  return rc;
}

bool bloom_is_skip_trigger(const char *sql) {
  return strstr(sql, ASKS_FOR_UPKEEP) || strstr(sql, REPORTS_EDIT);
}

static int note_skip_trigger(void *data, const char *const *fields) {
  *(bool *)data = bloom_is_skip_trigger(fields[0]);
  return SQLITE_OK;
}

int bloom_triggers_drop(struct bloom_source *source) {
  struct bloom_shadow *shadow = source->shadow;
  int rc = SQLITE_OK;
  for (int i = 0; i < TRIGGER_COUNT && rc == SQLITE_OK; i++) {
    bool is_ours = false;
    rc = bloom_ask_schema(shadow, note_skip_trigger, &is_ours,
                          "SELECT sql FROM \"%w\".sqlite_master WHERE type = 'trigger' AND "
                          "name = '%q_%s' COLLATE NOCASE",
                          shadow->schema, shadow->name, trigger_suffixes[i]);
    if (rc == SQLITE_OK && is_ours)
      rc = bloom_shadow_execute(shadow, "DROP TRIGGER \"%w\".\"%w_%s\"", shadow->schema,
                                shadow->name, trigger_suffixes[i]);
  }
  return rc == SQLITE_OK ? bloom_format1_drop_triggers(shadow) : rc;
}

/* Reads the words before ON. A name or a column that is spelled AFTER can only make this true. */
static bool runs_after_insert_or_update(const char *sql) {
  bool is_after = false;
  for (const char *at = sql; *at && !bloom_token_is(at, "ON"); at = bloom_next_token(at)) {
    if (bloom_token_is(at, "DELETE"))
      return false;
    is_after |= bloom_token_is(at, "AFTER");
  }
  return is_after;
}

static const struct bloom_object *newer_trigger(const struct bloom_source *source,
                                                const struct bloom_objects *objects,
                                                const struct bloom_object *ours) {
  for (const struct bloom_object *it = ours; it < objects->list + objects->count; it++) {
    if (it->type == BLOOM_TRIGGER && sqlite3_stricmp(it->table, source->status.base.name) == 0 &&
        !bloom_is_skip_trigger(it->sql) && runs_after_insert_or_update(it->sql))
      return it;
  }
  return NULL;
}

int bloom_triggers_check(struct bloom_source *source, const struct bloom_objects *objects) {
  struct bloom_message *problem = &source->status.problem;
  const struct bloom_object *found[TRIGGER_COUNT] = {NULL};
  for (int i = 0; i < TRIGGER_COUNT; i++) {
    char *sql = trigger_sql(source, NULL, source->shadow->name, i);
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
  const struct bloom_object *newer = newer_trigger(source, objects, found[INSERT_TRIGGER]);
  if (found[INSERT_TRIGGER] > found[UPDATE_TRIGGER] || found[UPDATE_TRIGGER] > found[WAITING_GUARD])
    *problem = (struct bloom_message){"its triggers were dropped and put back"};
  else if (newer)
    sqlite3_snprintf(sizeof problem->text, problem->text,
                     "the trigger %!.60s is newer than its own, and so could stop them",
                     newer->name);
  return SQLITE_OK;
}
