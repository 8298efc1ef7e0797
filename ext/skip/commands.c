/* What can be written to a skip table: its commands, and the requests of upkeep. Creating the table
 * is its first rebuild. */
#include "query/estimates.h"
#include "schema/format1.h"
#include "schema/names.h"
#include "schema/scans.h"
#include "schema/tracking_index.h"
#include "skip.h"
#include "upkeep.h"

static int refresh_everything(struct bloom_skip *skip, const struct bloom_skip_state *state) {
  int rc = bloom_refresh_all(&skip->zones, state);
  return rc == SQLITE_OK ? bloom_names_write(&skip->tracker, true) : rc;
}

/* False if a trigger or a function sent the command from inside another write. That write would go
 * on with the triggers that it started with. */
static bool is_top_level_command(const struct bloom_shadow *shadow) {
  return bloom_count_running_writes(shadow->db) ==
         bloom_count_running_writes_to(shadow->db, shadow->schema, shadow->name,
                                       BLOOM_INSERT_OR_UPDATE);
}

/* Replaces what is left of format 2 in the schema, and keeps the summaries. That would abort the
 * connection's other statements, so it waits for a command that runs alone. `*needs_reload` says
 * that SQLite has yet to read a change. */
static int upgrade_schema(struct bloom_tracker *tracker, bool *needs_reload) {
  const struct bloom_schema_status *status = bloom_status_of(tracker);
  struct bloom_shadow *shadow = tracker->shadow;
  int rc = bloom_tracker_update(tracker);
  if (rc != SQLITE_OK || status->why_unusable.text[0] || !is_top_level_command(shadow) ||
      bloom_count_running_statements(shadow->db) > 1)
    return rc;
  if (status->tracking.is_format2)
    rc = bloom_tracking_index_upgrade(tracker, needs_reload);
  /* New triggers also change the schema's version, so other connections read the edited index. */
  if (rc == SQLITE_OK && (status->has_format2_triggers || *needs_reload) &&
      (rc = bloom_triggers_drop(tracker)) == SQLITE_OK)
    rc = bloom_triggers_create(tracker, shadow->name);
  /* tracking_index.h says why the boundary needs a CHECK. */
  if (rc == SQLITE_OK && status->has_format2_boundary && status->base.id == BLOOM_ID_COLUMN)
    rc = bloom_shadow_execute(shadow,
                              "ALTER TABLE \"%w\".\"%w_boundary\" ADD bloom_copy INTEGER CHECK (1)",
                              shadow->schema, shadow->name);
  return rc;
}

/* After an ALTER TABLE, SQLite reads the schema and connects its virtual tables again, which is how
 * it comes to know of the base table's new columns. So one of our tables is renamed, and renamed
 * back. Renaming a column would not do: some versions then change other tables and views. Any
 * rename checks every view, and a broken one is not our error. */
static int reload_schema_if_needed(struct bloom_skip *skip, bool needs_reload) {
  static const char rename[] = "ALTER TABLE \"%w\".\"%w_zones%s\" RENAME TO \"%w_zones%s\"";
  const char *schema = skip->table.shadow.schema;
  const char *name = skip->table.shadow.name;
  int rc =
      needs_reload ? SQLITE_ERROR : bloom_declaration_check(&skip->declaration, &skip->tracker);
  if (rc != SQLITE_ERROR)
    return rc;
  rc = bloom_shadow_execute(&skip->table.shadow, rename, schema, name, "", name, "_bloom");
  if (rc != SQLITE_OK)
    return rc == SQLITE_ERROR ? SQLITE_OK : rc;
  return bloom_shadow_execute(&skip->table.shadow, rename, schema, name, "_bloom", name, "");
}

/* The triggers come last: they must be the newest, and they name the tables. */
int bloom_skip_build(struct bloom_skip *skip) {
  struct bloom_tracker *tracker = &skip->tracker;
  struct bloom_skip_state state;
  int rc = bloom_zones_reset(&skip->zones, &state);
  if (rc == SQLITE_OK)
    rc = bloom_tracking_index_place(tracker);
  if (rc == SQLITE_OK)
    rc = refresh_everything(skip, &state);
  if (rc == SQLITE_OK)
    rc = bloom_triggers_create(tracker, tracker->shadow->name);
  bloom_tracker_note_built(tracker);
  skip->zones.has_met_damage &= rc != SQLITE_OK;
  return rc == SQLITE_OK ? bloom_estimate_table(&skip->queries) : rc;
}

static int rebuild(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = skip->tracker.shadow;
  const struct bloom_schema_status *status = bloom_status_of(&skip->tracker);
  if (!status->base.name)
    return bloom_declaration_check(&skip->declaration, &skip->tracker);
  if (status->why_unusable.text[0])
    return bloom_shadow_fail(shadow, SQLITE_ERROR, "%!.40s must be dropped and created again: %s",
                             shadow->name, status->why_unusable.text);
  if (status->problem.text[0] && !is_top_level_command(shadow))
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "%!.40s cannot get its triggers back from inside another write; send "
                             "it 'refresh' in a statement of its own",
                             shadow->name);
  int rc = bloom_scans_allowed(&skip->tracker);
  if (rc == SQLITE_OK)
    rc = bloom_zones_claim_names(&skip->zones);
  return rc == SQLITE_OK ? bloom_skip_build(skip) : rc;
}

/* Reading the state first refuses a table of a newer format. */
static int run_rebuild(struct bloom_skip *skip) {
  struct bloom_skip_state state;
  int rc = bloom_state_read(&skip->zones, &state);
  return rc == SQLITE_OK ? rebuild(skip) : rc;
}

static int run_refresh(struct bloom_skip *skip) {
  struct bloom_skip_state state;
  int rc = bloom_state_read(&skip->zones, &state);
  if (rc != SQLITE_OK)
    return rc;
  if (state.problem || skip->zones.has_met_damage)
    return rebuild(skip);
  if ((rc = bloom_summaries_load(&skip->zones, &state)) == SQLITE_OK)
    rc = refresh_everything(skip, &state);
  return rc == SQLITE_CORRUPT_VTAB ? rebuild(skip) : rc;
}

/* A problem is recorded, as its cause may be gone before the next search. */
static int run_upkeep(struct bloom_skip *skip, struct bloom_upkeep_request *request) {
  struct bloom_tracker *tracker = &skip->tracker;
  struct bloom_skip_state state;
  if (request->only_records_damage)
    return bloom_state_record_fault(&skip->zones, BLOOM_MET_DAMAGE);
  int rc = bloom_state_read(&skip->zones, &state);
  if (rc == SQLITE_OK && state.problem)
    return bloom_state_record_fault(&skip->zones,
                                    state.is_damaged ? BLOOM_MET_DAMAGE : BLOOM_MISSED_WRITES);
  if (rc != SQLITE_OK || tracker->definition.is_manual)
    return rc;
  rc = bloom_refresh_some(&skip->zones, &state, &request->upkeep);
  if (rc == SQLITE_OK && skip->named_generation != bloom_status_of(tracker)->generation)
    rc = bloom_names_write(tracker, false);
  skip->named_generation = bloom_status_of(tracker)->generation;
  request->was_done = rc == SQLITE_OK;
  return rc;
}

/* The request's statement has a journal, so an error needs no rollback of the whole transaction,
 * and the write that asked goes on. But it must fail if the transaction was rolled back after all.
 * That happens when a trigger on one of our tables says so, which costs us the lock. It also
 * happens when undoing the statement fails, and SQLite reports that only in place of
 * SQLITE_CONSTRAINT. */
static int answer_upkeep(struct bloom_skip *skip, struct bloom_upkeep_request *request) {
  struct bloom_write write;
  int rc = bloom_write_start(&write, &skip->table, &skip->zones.trigger_tables);
  if (rc == SQLITE_OK) {
    rc = run_upkeep(skip, request);
    rc = skip->table.has_lock || bloom_forces_rollback(rc) ? rc : SQLITE_IOERR;
  }
  request->met_damage = rc == SQLITE_CORRUPT_VTAB;
  write.has_journal = true;
  bool is_reported = rc == SQLITE_OK || bloom_forces_rollback(rc);
  return bloom_write_end(&write, is_reported ? rc : SQLITE_CONSTRAINT);
}

static int refuse_write(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = skip->tracker.shadow;
  return bloom_shadow_fail(shadow, SQLITE_ERROR, "%!.40s is read-only; write to %!.40s instead",
                           shadow->name, bloom_base_name(&skip->tracker));
}

static bool has_base_values(const struct bloom_skip *skip, int argc, sqlite3_value **argv) {
  for (int i = 2 + skip->declaration.hidden_count; i < argc; i++) {
    if (sqlite3_value_type(argv[i]) != SQLITE_NULL)
      return true;
  }
  return false;
}

typedef int command_runner(struct bloom_skip *skip);

static int find_command(struct bloom_skip *skip, sqlite3_value *name, command_runner **run) {
  static const struct {
    const char *name;
    command_runner *run;
  } commands[] = {{BLOOM_FORMAT1_UPKEEP, NULL}, {"refresh", run_refresh}, {"rebuild", run_rebuild}};
  struct bloom_value value;
  if (!bloom_read_value(name, &value))
    return SQLITE_NOMEM;
  if (value.type == BLOOM_NULL)
    return refuse_write(skip);
  for (size_t i = 0; i < BLOOM_COUNT(commands) && value.type == BLOOM_TEXT; i++) {
    *run = commands[i].run;
    if (sqlite3_stricmp((const char *)value.bytes, commands[i].name) == 0)
      return SQLITE_OK;
  }
  return bloom_shadow_fail(skip->tracker.shadow, SQLITE_ERROR,
                           "the commands are 'refresh' and 'rebuild', got %s",
                           bloom_show(name).text);
}

/* argv is the old rowid, which only an INSERT lacks, then the new one and the columns. */
int bloom_skip_update(sqlite3_vtab *base, int argc, sqlite3_value **argv, sqlite3_int64 *rowid) {
  struct bloom_skip *skip = bloom_skip_of(base);
  *rowid = sqlite3_last_insert_rowid(skip->tracker.shadow->db); /* keeps last_insert_rowid */
  if (argc == 1 || sqlite3_value_type(argv[0]) != SQLITE_NULL || has_base_values(skip, argc, argv))
    return bloom_method_result(base, refuse_write(skip));
  sqlite3_value *command = argv[2 + bloom_command_column(&skip->tracker.definition)];
  struct bloom_upkeep_request *request = sqlite3_value_pointer(command, BLOOM_UPKEEP_POINTER);
  if (request)
    return answer_upkeep(skip, request);
  command_runner *run = NULL;
  int rc = find_command(skip, command, &run);
  if (rc != SQLITE_OK || !run)
    return bloom_method_result(base, rc);

  struct bloom_write write;
  bool needs_reload = false;
  rc = bloom_write_start(&write, &skip->table, &skip->zones.shadow_tables);
  if (rc == SQLITE_OK || rc == SQLITE_CORRUPT_VTAB)
    rc = run(skip);
  if (rc == SQLITE_OK)
    rc = upgrade_schema(&skip->tracker, &needs_reload);
  if (rc == SQLITE_OK)
    rc = reload_schema_if_needed(skip, needs_reload);
  return bloom_write_end(&write, rc);
}
