#include "survey.h"

#include "habits.h"
#include "markers.h"
#include "triggers.h"

/* An authorizer that ignores our questions makes the schema look empty, which is only slow. */
static int step_watch(struct bloom_skip *skip, bool *has_changed) {
  struct bloom_survey *survey = &skip->survey;
  int rc = SQLITE_OK;
  if (!survey->watch) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "SELECT 1 FROM \"%w\".sqlite_master", bloom_skip_shadow(skip)->schema);
    rc = bloom_statement_take(&skip->statements, sql, &survey->watch);
  }
  if (rc == SQLITE_OK)
    rc = bloom_statement_step(bloom_skip_shadow(skip), survey->watch);
  if (rc != SQLITE_ROW && rc != SQLITE_DONE)
    return rc;
  int prepared = sqlite3_stmt_status(survey->watch, SQLITE_STMTSTATUS_REPREPARE, 0);
  *has_changed = prepared != survey->prepared;
  survey->prepared = prepared;
  return SQLITE_OK;
}

static int take_connection(void *data, const char *const *fields) {
  struct bloom_survey *survey = data;
  survey->encoding = strcmp(fields[0], "61") == 0     ? SQLITE_UTF8
                     : strcmp(fields[0], "6100") == 0 ? SQLITE_UTF16LE
                                                      : SQLITE_UTF16BE;
  survey->has_own_nocase = strcmp(fields[1], "0") != 0;
  return SQLITE_OK;
}

/* Programs replace NOCASE to make it know more letters than A to Z. SQLite does not say so, and
 * this asks it about an accent, and about the case of Latin and Cyrillic ones. */
static int ask_connection(struct bloom_skip *skip) {
  return bloom_ask_schema(bloom_skip_shadow(skip), take_connection, &skip->survey,
                          "SELECT hex('a'), char(233) COLLATE NOCASE IN (char(201), 'e') OR "
                          "char(1103) = char(1071) COLLATE NOCASE");
}

static void judge_base(struct bloom_skip *skip) {
  struct bloom_survey *survey = &skip->survey;
  const struct bloom_base *base = &survey->base;
  char *why = survey->unfit.text;
  for (int i = 0; i < skip->definition.listed_count && !*why; i++) {
    if (survey->listed[i] < 0)
      sqlite3_snprintf(sizeof survey->unfit.text, why, "%!.40s has no column named %!.40s",
                       base->name, skip->definition.listed[i]);
  }
  if (!*why && base->id < 0)
    sqlite3_snprintf(sizeof survey->unfit.text, why,
                     "%!.40s needs an INTEGER PRIMARY KEY (and no WITHOUT ROWID), as other rowids "
                     "change in a VACUUM; copy it to a table that has one",
                     base->name);
}

static int compare_declaration(struct bloom_skip *skip) {
  char *now = bloom_base_declaration(&skip->survey.base, true);
  skip->survey.is_as_declared = now && skip->declaration && strcmp(now, skip->declaration) == 0;
  sqlite3_free(now);
  return now ? SQLITE_OK : SQLITE_NOMEM;
}

/* Ours write only our own tables, so they need not be left out. A query would open the temp schema,
 * which most connections have not. */
static int judge_other_triggers(struct bloom_skip *skip) {
  static const char query[] =
      "SELECT type, name, tbl_name, sql FROM \"%w\".sqlite_master WHERE type <> 'index'";
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  struct bloom_habits habits = {.base = &skip->survey.base};
  int rc = bloom_ask_schema(shadow, bloom_habits_note, &habits, query, shadow->schema);
  if (rc == SQLITE_OK && sqlite3_stricmp(shadow->schema, "temp") != 0 &&
      sqlite3_db_readonly(shadow->db, "temp") >= 0)
    rc = bloom_ask_schema(shadow, bloom_habits_note, &habits, query, "temp");
  if (rc == SQLITE_OK)
    skip->survey.problem = bloom_habits_judge(&habits);
  skip->survey.has_risky_trigger = skip->survey.problem.text[0] != '\0';
  bloom_habits_free(&habits);
  return rc;
}

static int find_problem(struct bloom_skip *skip) {
  struct bloom_survey *survey = &skip->survey;
  bool has_triggers = false;
  survey->problem = survey->unfit;
  survey->has_risky_trigger = false;
  int rc = survey->unfit.text[0] ? SQLITE_OK : bloom_triggers_check(skip, NULL, &has_triggers);
  if (rc != SQLITE_OK || survey->unfit.text[0])
    return rc;
  if (has_triggers && survey->has_marker && !survey->is_newer)
    return judge_other_triggers(skip);
  sqlite3_snprintf(sizeof survey->problem.text, survey->problem.text, "%s",
                   !has_triggers        ? "its triggers are gone or changed"
                   : survey->has_marker ? "its table was created again"
                                        : "the index that marks its columns is gone");
  return SQLITE_OK;
}

static int make_survey(struct bloom_skip *skip) {
  struct bloom_survey *survey = &skip->survey;
  bloom_base_free(&survey->base);
  survey->is_as_declared = survey->was_logged = false;
  int rc = ask_connection(skip);
  if (rc == SQLITE_OK)
    rc = bloom_markers_follow(skip);
  if (rc != SQLITE_OK)
    return rc;
  judge_base(skip);
  rc = find_problem(skip);
  return rc == SQLITE_OK ? compare_declaration(skip) : rc;
}

/* While the watch is on a row, the schema cannot change between our questions. */
int bloom_survey_update(struct bloom_skip *skip) {
  struct bloom_survey *survey = &skip->survey;
  bool has_changed = true;
  int rc = step_watch(skip, &has_changed);
  if (rc == SQLITE_OK && (has_changed || !survey->is_current))
    rc = make_survey(skip);
  survey->is_current = rc == SQLITE_OK;
  sqlite3_reset(survey->watch);
  return rc;
}

void bloom_survey_free(struct bloom_survey *survey) {
  sqlite3_finalize(survey->watch);
  sqlite3_free(survey->marker);
  bloom_base_free(&survey->base);
}

int bloom_survey_state(struct bloom_skip *skip, struct bloom_skip_state *state,
                       const char **problem) {
  int rc = bloom_survey_update(skip);
  if (rc == SQLITE_OK)
    rc = bloom_skip_state_read(skip, state);
  *problem = NULL;
  if (rc != SQLITE_OK)
    return rc;
  if (skip->survey.problem.text[0])
    *problem = skip->survey.problem.text;
  else if (state->is_stale)
    *problem = "its table was written while it could not see every write";
  else if (state->encoding != skip->survey.encoding)
    *problem = "its filters were built in a database of another encoding";
  return SQLITE_OK;
}
