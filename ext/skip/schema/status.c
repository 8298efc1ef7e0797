#include "status.h"

#include "habits.h"
#include "tracking_index.h"
#include "triggers.h"

/* An authorizer that ignores our questions makes the schema look empty, which is only slow. */
static int step_watch(struct bloom_skip *skip, bool *has_changed) {
  struct bloom_schema_status *schema_status = &skip->schema_status;
  int rc = SQLITE_OK;
  if (!schema_status->watch) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "SELECT 1 FROM \"%w\".sqlite_master", bloom_skip_shadow(skip)->schema);
    rc = bloom_statement_take(&skip->statements, sql, &schema_status->watch);
  }
  if (rc == SQLITE_OK)
    rc = bloom_statement_step(bloom_skip_shadow(skip), schema_status->watch);
  if (rc != SQLITE_ROW && rc != SQLITE_DONE)
    return rc;
  int prepared = sqlite3_stmt_status(schema_status->watch, SQLITE_STMTSTATUS_REPREPARE, 0);
  *has_changed = prepared != schema_status->prepared;
  schema_status->prepared = prepared;
  return SQLITE_OK;
}

static int take_connection(void *data, const char *const *fields) {
  struct bloom_schema_status *schema_status = data;
  schema_status->encoding = strcmp(fields[0], "61") == 0     ? SQLITE_UTF8
                            : strcmp(fields[0], "6100") == 0 ? SQLITE_UTF16LE
                                                             : SQLITE_UTF16BE;
  schema_status->has_own_nocase = strcmp(fields[1], "0") != 0;
  return SQLITE_OK;
}

/* Programs replace NOCASE to make it know more letters than A to Z. SQLite does not say so, and
 * this asks it about an accent, and about the case of Latin and Cyrillic ones. */
static int ask_connection(struct bloom_skip *skip) {
  return bloom_ask_schema(bloom_skip_shadow(skip), take_connection, &skip->schema_status,
                          "SELECT hex('a'), char(233) COLLATE NOCASE IN (char(201), 'e') OR "
                          "char(1103) = char(1071) COLLATE NOCASE");
}

static void check_base(struct bloom_skip *skip) {
  struct bloom_schema_status *schema_status = &skip->schema_status;
  const struct bloom_base *base = &schema_status->base;
  char *why = schema_status->unfit.text;
  for (int i = 0; i < skip->definition.listed_count && !*why; i++) {
    if (schema_status->listed[i] < 0)
      sqlite3_snprintf(sizeof schema_status->unfit.text, why, "%!.40s has no column named %!.40s",
                       base->name, skip->definition.listed[i]);
  }
  if (!*why && base->id < 0)
    sqlite3_snprintf(sizeof schema_status->unfit.text, why,
                     "%!.40s needs an INTEGER PRIMARY KEY (and no WITHOUT ROWID), as other rowids "
                     "change in a VACUUM; copy it to a table that has one",
                     base->name);
}

static int compare_declaration(struct bloom_skip *skip) {
  char *now = bloom_base_declaration(&skip->schema_status.base, true);
  skip->schema_status.is_as_declared =
      now && skip->declaration && strcmp(now, skip->declaration) == 0;
  sqlite3_free(now);
  return now ? SQLITE_OK : SQLITE_NOMEM;
}

/* Ours write only our own tables, so they need not be left out. A query would open the temp schema,
 * which most connections have not. */
static int check_other_triggers(struct bloom_skip *skip) {
  static const char query[] =
      "SELECT type, name, tbl_name, sql FROM \"%w\".sqlite_master WHERE type <> 'index'";
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  struct bloom_habits habits = {.base = &skip->schema_status.base};
  int rc = bloom_ask_schema(shadow, bloom_habits_note, &habits, query, shadow->schema);
  if (rc == SQLITE_OK && sqlite3_stricmp(shadow->schema, "temp") != 0 &&
      sqlite3_db_readonly(shadow->db, "temp") >= 0)
    rc = bloom_ask_schema(shadow, bloom_habits_note, &habits, query, "temp");
  if (rc == SQLITE_OK)
    skip->schema_status.problem = bloom_habits_judge(&habits);
  skip->schema_status.has_risky_trigger = skip->schema_status.problem.text[0] != '\0';
  bloom_habits_free(&habits);
  return rc;
}

static int find_problem(struct bloom_skip *skip) {
  struct bloom_schema_status *schema_status = &skip->schema_status;
  bool has_triggers = false;
  schema_status->problem = schema_status->unfit;
  schema_status->has_risky_trigger = false;
  int rc =
      schema_status->unfit.text[0] ? SQLITE_OK : bloom_triggers_check(skip, NULL, &has_triggers);
  if (rc != SQLITE_OK || schema_status->unfit.text[0])
    return rc;
  if (has_triggers && schema_status->has_tracking_index && !schema_status->is_newer)
    return check_other_triggers(skip);
  sqlite3_snprintf(sizeof schema_status->problem.text, schema_status->problem.text, "%s",
                   !has_triggers ? "its triggers are gone or changed"
                   : schema_status->has_tracking_index
                       ? "its table was created again"
                       : "the index that marks its columns is gone");
  return SQLITE_OK;
}

static int read_schema_status(struct bloom_skip *skip) {
  struct bloom_schema_status *schema_status = &skip->schema_status;
  bloom_base_free(&schema_status->base);
  schema_status->is_as_declared = schema_status->was_logged = false;
  int rc = ask_connection(skip);
  if (rc == SQLITE_OK)
    rc = bloom_tracking_index_follow(skip);
  if (rc != SQLITE_OK)
    return rc;
  check_base(skip);
  rc = find_problem(skip);
  return rc == SQLITE_OK ? compare_declaration(skip) : rc;
}

/* While the watch is on a row, the schema cannot change between our questions. */
int bloom_schema_status_update(struct bloom_skip *skip) {
  struct bloom_schema_status *schema_status = &skip->schema_status;
  bool has_changed = true;
  int rc = step_watch(skip, &has_changed);
  if (rc == SQLITE_OK && (has_changed || !schema_status->is_current))
    rc = read_schema_status(skip);
  schema_status->is_current = rc == SQLITE_OK;
  sqlite3_reset(schema_status->watch);
  return rc;
}

void bloom_schema_status_free(struct bloom_schema_status *schema_status) {
  sqlite3_finalize(schema_status->watch);
  sqlite3_free(schema_status->tracking_index);
  bloom_base_free(&schema_status->base);
}

int bloom_schema_status_state(struct bloom_skip *skip, struct bloom_skip_state *state,
                              const char **problem) {
  int rc = bloom_schema_status_update(skip);
  if (rc == SQLITE_OK)
    rc = bloom_skip_state_read(skip, state);
  *problem = NULL;
  if (rc != SQLITE_OK)
    return rc;
  if (skip->schema_status.problem.text[0])
    *problem = skip->schema_status.problem.text;
  else if (state->is_stale)
    *problem = "its table was written while it could not see every write";
  else if (state->encoding != skip->schema_status.encoding)
    *problem = "its filters were built in a database of another encoding";
  return SQLITE_OK;
}
