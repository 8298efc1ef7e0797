/* Reading the status from the schema: finding the base table, and checking that its writes are
 * seen. */
#include "../../host/newer_api.h"
#include "../../vtab/tokens.h"
#include "declaration.h"
#include "names.h"
#include "tracking_index.h"
#include "triggers.h"

#include <stdlib.h>

void bloom_tracker_open(struct bloom_tracker *tracker, struct bloom_shadow *shadow,
                        bool is_being_created) {
  tracker->is_being_created = is_being_created;
  tracker->shadow = tracker->statements.shadow = shadow;
  bloom_names_open(tracker);
}

void bloom_tracker_note_built(struct bloom_tracker *tracker) {
  tracker->is_current = tracker->is_being_created = false;
}

void bloom_tracker_close(struct bloom_tracker *tracker) {
  sqlite3_finalize(tracker->schema_probe);
  bloom_write_log_release(tracker->log);
  bloom_tables_close(&tracker->names_row);
  bloom_statements_free(&tracker->statements);
  sqlite3_free(tracker->status.stored.block);
  sqlite3_free(tracker->status.tracking.name);
  bloom_base_free(&tracker->status.base);
  sqlite3_free(tracker->definition.table);
  for (int i = 0; i < tracker->definition.listed_count; i++)
    sqlite3_free(tracker->definition.listed[i]);
}

static int take_connection(void *data, const char *const *fields) {
  struct bloom_schema_status *status = data;
  if (fields[0][0] == '\0')
    return SQLITE_AUTH; /* the authorizer ignores hex(), so it gave NULL */
  status->encoding = strcmp(fields[0], "61") == 0     ? SQLITE_UTF8
                     : strcmp(fields[0], "6100") == 0 ? SQLITE_UTF16LE
                                                      : SQLITE_UTF16BE;
  status->has_own_nocase = strcmp(fields[1], "0") != 0;
  return SQLITE_OK;
}

/* Programs replace NOCASE to make it know more letters than A to Z. SQLite does not say so, and
 * this asks it about an accent, and about the case of Latin and Cyrillic letters. */
static int ask_connection(struct bloom_tracker *tracker) {
  return bloom_ask_schema(tracker->shadow, take_connection, &tracker->status,
                          "SELECT hex('a'), char(233) COLLATE NOCASE IN (char(201), 'e') OR "
                          "char(1103) = char(1071) COLLATE NOCASE");
}

static void explain_missing_table(struct bloom_tracker *tracker, const char *name,
                                  const struct bloom_object *object) {
  struct bloom_message *why = &tracker->status.why_unusable;
  if (object && (object->type == BLOOM_VIEW || object->type == BLOOM_VIRTUAL_TABLE))
    sqlite3_snprintf(sizeof why->text, why->text,
                     "%!.40s is a %s, whose changes no trigger can see; name an ordinary table",
                     name, object->type == BLOOM_VIEW ? "view" : "virtual table");
  else
    sqlite3_snprintf(sizeof why->text, why->text,
                     "schema %!.40s has no table named %!.40s; a skip table must be in the schema "
                     "of its table",
                     tracker->shadow->schema, name);
}

/* The base table is the one that has the tracking index. If that is gone, it is the one with the
 * name that was stored last, or else the name that was given at first. */
static int find_base_table(struct bloom_tracker *tracker, struct bloom_objects *objects) {
  struct bloom_schema_status *status = &tracker->status;
  const char *name = status->stored.block ? status->stored.table : tracker->definition.table;
  char *renamed = NULL;
  int rc = bloom_objects_read(objects, tracker->shadow, name, status->tracking.name);
  if (rc != SQLITE_OK)
    return rc;
  const struct bloom_object *index =
      tracker->is_being_created ? NULL : bloom_tracking_index_find(tracker, objects);
  const struct bloom_object *table = bloom_objects_find(objects, name, false);
  const char *other_name = index ? index->table : tracker->definition.table;
  if ((index || !table || table->type != BLOOM_TABLE) && sqlite3_stricmp(other_name, name) != 0) {
    name = renamed = sqlite3_mprintf("%s", other_name);
    rc = name ? bloom_objects_read(objects, tracker->shadow, name, status->tracking.name)
              : SQLITE_NOMEM;
    table = rc == SQLITE_OK ? bloom_objects_find(objects, name, false) : NULL;
  }
  if (table && table->type == BLOOM_TABLE)
    rc = bloom_base_read(&status->base, tracker->shadow, table);
  if (rc == SQLITE_OK && !status->base.name)
    explain_missing_table(tracker, name, table);
  sqlite3_free(renamed);
  return rc;
}

/* The listed columns are found in the same order of preference as the table. */
static void find_listed_columns(struct bloom_tracker *tracker,
                                const struct bloom_objects *objects) {
  struct bloom_schema_status *status = &tracker->status;
  for (int i = 0; i < tracker->definition.listed_count; i++) {
    int column =
        status->stored.block ? bloom_base_find(&status->base, status->stored.listed[i]) : -1;
    status->listed[i] =
        column >= 0 ? column : bloom_base_find(&status->base, tracker->definition.listed[i]);
  }
  const struct bloom_object *boundary = NULL;
  for (size_t i = 0; i < objects->count; i++) {
    if (bloom_is_own_name(tracker->shadow, objects->list[i].name, "boundary"))
      boundary = &objects->list[i];
  }
  status->has_format2_boundary = boundary && !strstr(boundary->sql, "CHECK");
  /* With no boundary left over, an index of the usual name belongs to a renamed skip table. */
  const struct bloom_object *index = bloom_tracking_index_find(tracker, objects);
  if (index && status->base.name && sqlite3_stricmp(index->table, status->base.name) == 0 &&
      (boundary || !tracker->is_being_created))
    bloom_tracking_index_follow(tracker, objects, index, status->listed);
}

static void check_base_table(struct bloom_tracker *tracker) {
  struct bloom_schema_status *status = &tracker->status;
  const struct bloom_base *base = &status->base;
  char *why = status->why_unusable.text;
  if (base->is_without_rowid)
    sqlite3_snprintf(sizeof status->why_unusable.text, why,
                     "%!.40s is WITHOUT ROWID, and a skip table reads rows by ranges of rowids",
                     base->name);
  else if (base->name && !base->id_name)
    sqlite3_snprintf(
        sizeof status->why_unusable.text, why,
        "%!.40s has columns named rowid, _rowid_ and oid, which hide its rowid; rename "
        "one, or give it an INTEGER PRIMARY KEY",
        base->name);
  status->fingerprint = 0;
  for (int i = 0; i < tracker->definition.listed_count && !*why; i++) {
    if (status->listed[i] < 0) {
      sqlite3_snprintf(sizeof status->why_unusable.text, why, "%!.40s has no column named %!.40s",
                       base->name, bloom_listed_name(tracker, i));
      break;
    }
    const struct bloom_column *column = &base->columns[status->listed[i]];
    status->fingerprint =
        (status->fingerprint + column->default_hash + column->affinity) * BLOOM_GOLDEN;
  }
}

static int find_problem(struct bloom_tracker *tracker, const struct bloom_objects *objects) {
  struct bloom_schema_status *status = &tracker->status;
  status->problem = status->why_unusable;
  int rc =
      status->why_unusable.text[0]
          ? SQLITE_OK
          : bloom_triggers_check(tracker, objects, &status->has_format2_triggers, &status->problem);
  if (rc != SQLITE_OK || status->problem.text[0])
    return rc;
  if (!status->tracking.exists)
    status->problem = (struct bloom_message){"the index that marks its columns is gone"};
  else if (status->base.id == BLOOM_ID_COLUMN && !status->tracking.has_rowid_sentinel)
    status->problem = (struct bloom_message){
        "an index that it relies on was dropped, so a VACUUM may have changed the rowids"};
  else if (status->base.id == BLOOM_ID_COLUMN && status->base.has_check &&
           status->has_format2_boundary)
    status->problem = (struct bloom_message){
        "it is still in format 2, which cannot tell if VACUUM INTO has changed the rowids"};
  return SQLITE_OK;
}

/* Leaves no base table, so that the status is safe to use even if reading it fails. */
static void clear_status(struct bloom_schema_status *status) {
  bloom_base_free(&status->base);
  for (int i = 0; i < BLOOM_MAX_LISTED; i++)
    status->listed[i] = -1;
  status->generation++;
  status->tracking = (struct bloom_tracking_index){.name = status->tracking.name};
  status->has_format2_triggers = false;
  status->user_triggers = BLOOM_NOT_COUNTED;
  status->why_unusable.text[0] = '\0';
  status->signature = 0;
}

static int read_status(struct bloom_tracker *tracker) {
  struct bloom_schema_status *status = &tracker->status;
  struct bloom_objects objects = {0};
  clear_status(status);
  int rc = bloom_names_read(tracker);
  sqlite3_free(status->tracking.name);
  status->tracking.name = status->stored.block
                              ? sqlite3_mprintf("%s", status->stored.index)
                              : sqlite3_mprintf("%s" BLOOM_TRACKING_SUFFIX, tracker->shadow->name);
  if (rc == SQLITE_OK)
    rc = status->tracking.name ? find_base_table(tracker, &objects) : SQLITE_NOMEM;
  if (rc == SQLITE_OK) {
    find_listed_columns(tracker, &objects);
    status->has_insert_trigger = bloom_base_has_insert_trigger(tracker, &objects);
    check_base_table(tracker);
    rc = find_problem(tracker, &objects);
  }
  if (rc == SQLITE_OK)
    status->signature = bloom_columns_signature(&status->base);
  bloom_objects_free(&objects);
  return rc;
}

/* Leaves the schema probe on its first row. An authorizer that ignores our queries makes the schema
 * look empty, which can only make the table scan or fail. */
static int step_schema_probe(struct bloom_tracker *tracker, bool *was_prepared) {
  int rc = SQLITE_OK;
  if (!tracker->schema_probe) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "SELECT 1 FROM \"%w\".sqlite_master", tracker->shadow->schema);
    rc = bloom_statement_take(&tracker->statements, sql, &tracker->schema_probe);
  }
  if (rc == SQLITE_OK)
    rc = bloom_statement_step(tracker->shadow, tracker->schema_probe);
  if (rc != SQLITE_ROW && rc != SQLITE_DONE)
    return rc;
  int times = sqlite3_stmt_status(tracker->schema_probe, SQLITE_STMTSTATUS_REPREPARE, 0);
  *was_prepared = times != tracker->times_prepared;
  tracker->times_prepared = times;
  return SQLITE_OK;
}

static int take_schema_version(void *data, const char *const *fields) {
  *(int64_t *)data = strtoll(fields[0], NULL, 10);
  return SQLITE_OK;
}

/* Many pragmas make SQLite prepare every statement again, though the schema is the same. Its
 * version tells. A rollback can use a version twice, but SQLite then connects the table anew. */
static int check_schema_version(struct bloom_tracker *tracker) {
  const int64_t unknown = INT64_MIN;
  int64_t version = unknown;
  int rc = bloom_ask_schema(tracker->shadow, take_schema_version, &version,
                            "PRAGMA \"%w\".schema_version", tracker->shadow->schema);
  /* A problem may have come from an authorizer, which can change while the version does not. */
  tracker->is_current &= version != unknown && version == tracker->schema_version &&
                         tracker->status.problem.text[0] == '\0';
  tracker->schema_version = version;
  return rc == SQLITE_AUTH ? SQLITE_OK : rc;
}

/* The schema probe stays open meanwhile, so that all of the queries share one snapshot. */
int bloom_tracker_update(struct bloom_tracker *tracker) {
  bool was_prepared = true;
  int rc = step_schema_probe(tracker, &was_prepared);
  if (rc == SQLITE_OK && (was_prepared || !tracker->is_current) &&
      (rc = check_schema_version(tracker)) == SQLITE_OK)
    rc = ask_connection(tracker);
  if (rc == SQLITE_OK && !tracker->is_current)
    rc = read_status(tracker);
  /* Taking away an authorizer that hid the base table does not make every SQLite prepare again. */
  tracker->is_current = rc == SQLITE_OK && tracker->status.base.name != NULL;
  sqlite3_reset(tracker->schema_probe);
  return rc;
}

bool bloom_tracker_snapshot(const struct bloom_tracker *tracker, struct bloom_snapshot *snapshot) {
  sqlite3 *db = tracker->shadow->db;
  enum bloom_transaction transaction = bloom_transaction_of(db, tracker->shadow->schema);
  bool only_reads = transaction == BLOOM_UNKNOWN_TRANSACTION
                        ? sqlite3_get_autocommit(db) && bloom_count_running_writes(db) == 0
                        : transaction == BLOOM_READ_TRANSACTION;
  *snapshot = (struct bloom_snapshot){0, tracker->status.generation, tracker->times_prepared};
  return only_reads && bloom_data_version(db, tracker->shadow->schema, &snapshot->data_version);
}

static int note_user_trigger(void *data, const char *const *fields) {
  *(bool *)data = !bloom_is_skip_trigger(fields[0]);
  return *(bool *)data ? SQLITE_DONE : SQLITE_OK;
}

static int has_user_trigger(struct bloom_shadow *shadow, const char *schema, bool *has) {
  return bloom_ask_schema(shadow, note_user_trigger, has,
                          "SELECT sql FROM \"%w\".sqlite_master WHERE type = 'trigger'", schema);
}

/* Any trigger may start a chain that leads to the base table. Most connections have no temp schema,
 * and a query would open one. */
int bloom_tracker_can_nest_writes(struct bloom_tracker *tracker, bool *can_nest) {
  struct bloom_schema_status *status = &tracker->status;
  *can_nest = status->user_triggers == BLOOM_HAS_USER_TRIGGER;
  int rc = status->user_triggers == BLOOM_NOT_COUNTED
               ? has_user_trigger(tracker->shadow, tracker->shadow->schema, can_nest)
               : SQLITE_OK;
  if (rc != SQLITE_OK)
    return rc;
  status->user_triggers = *can_nest ? BLOOM_HAS_USER_TRIGGER : BLOOM_NO_USER_TRIGGER;
  *can_nest |= status->base.has_foreign_key_action;
  return !*can_nest && sqlite3_db_readonly(tracker->shadow->db, "temp") >= 0
             ? has_user_trigger(tracker->shadow, "temp", can_nest)
             : SQLITE_OK;
}

struct writer_search {
  const struct bloom_tracker *tracker;
  enum bloom_write_form form;
  bool has_writing_trigger, has_reader; /* that trigger, or a view, names the skip table */
};

/* type, sql */
static int note_writer_or_reader(void *data, const char *const *fields) {
  struct writer_search *search = data;
  const struct bloom_shadow *shadow = search->tracker->shadow;
  bool writes =
      bloom_sql_writes(fields[1], shadow->schema, search->tracker->status.base.name, search->form);
  search->has_writing_trigger |= writes;
  for (const char *at = fields[1]; *at && (writes || strcmp(fields[0], "view") == 0);
       at = bloom_next_token(at))
    search->has_reader |= bloom_token_names(at, shadow->name);
  return SQLITE_OK;
}

int bloom_tracker_may_be_written(struct bloom_tracker *tracker, enum bloom_write_form form,
                                 bool *may) {
  static const char query[] =
      "SELECT type, sql FROM \"%w\".sqlite_master WHERE type IN ('trigger', 'view')";
  struct bloom_shadow *shadow = tracker->shadow;
  struct writer_search search = {tracker, form, false, false};
  *may = bloom_count_running_writes_to(shadow->db, shadow->schema, tracker->status.base.name,
                                       form) > 0;
  if (*may || bloom_count_running_writes(shadow->db) == 0)
    return SQLITE_OK;
  int rc = bloom_ask_schema(shadow, note_writer_or_reader, &search, query, shadow->schema);
  if (rc == SQLITE_OK && sqlite3_db_readonly(shadow->db, "temp") >= 0)
    rc = bloom_ask_schema(shadow, note_writer_or_reader, &search, query, "temp");
  *may = search.has_writing_trigger && search.has_reader;
  return rc;
}
