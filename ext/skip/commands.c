/* What can be written to a skip table: its commands. Creating it is the first rebuild. */
#include "schema/scans.h"
#include "schema/status.h"
#include "schema/tracking_index.h"
#include "schema/triggers.h"
#include "zones/refresh.h"

/* Every search reads the waiting rows, so those with more text than this do not wait. */
#define HEAVY_TEXT (BLOOM_ZONE_TEXT / 8)

/* The tables come first, as the triggers name them. */
int bloom_skip_build(struct bloom_skip *skip) {
  int (*make_tables)(struct bloom_tables *) =
      skip->is_being_created ? bloom_tables_create : bloom_tables_clear;
  int rc = make_tables(&skip->zones);
  if (rc == SQLITE_OK)
    rc = make_tables(&skip->backlog);
  for (int i = 0; i < BLOOM_SKIP_STORES && rc == SQLITE_OK; i++) {
    if (skip->stores[i])
      rc = (skip->is_being_created ? bloom_stripes_create : bloom_stripes_clear)(skip->stores[i]);
  }
  if (rc == SQLITE_OK && !skip->is_being_created)
    rc = bloom_triggers_drop(skip);
  if (rc == SQLITE_OK)
    rc = bloom_triggers_create(skip, bloom_skip_shadow(skip)->name);
  if (rc == SQLITE_OK)
    rc = bloom_tracking_index_place(skip);

  struct bloom_skip_state state = {INT64_MIN, INT64_MIN, INT64_MIN,
                                   .encoding = skip->schema_status.encoding};
  if (rc == SQLITE_OK)
    rc = bloom_skip_state_write(skip, &state);
  if (rc == SQLITE_OK)
    rc = bloom_skip_state_read(skip, &state);
  if (rc == SQLITE_OK)
    rc = bloom_refresh_all(skip, &state);
  skip->schema_status.is_current = false;
  return rc;
}

/* It repairs any damage, but leaves a newer format alone. */
static int run_rebuild(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  struct bloom_skip_state state;
  const char *problem;
  int rc = bloom_schema_status_state(skip, &state, &problem);
  if (rc != SQLITE_OK && rc != SQLITE_CORRUPT_VTAB)
    return rc;
  if (skip->schema_status.unfit.text[0])
    return bloom_shadow_fail(shadow, SQLITE_ERROR, "%!.40s cannot be rebuilt: %s", shadow->name,
                             skip->schema_status.unfit.text);
  if ((rc = bloom_scans_allowed(skip)) != SQLITE_OK)
    return rc;
  rc = bloom_skip_build(skip);
  shadow->has_written = true;
  return rc;
}

static int run_refresh(struct bloom_skip *skip) {
  struct bloom_skip_state state;
  const char *problem;
  int rc = bloom_schema_status_state(skip, &state, &problem);
  if (rc == SQLITE_OK && problem)
    return bloom_shadow_fail(bloom_skip_shadow(skip), SQLITE_ERROR, "%!.40s " BLOOM_SCANS_AS,
                             bloom_skip_shadow(skip)->name, problem);
  return rc == SQLITE_OK ? bloom_refresh_all(skip, &state) : rc;
}

/* A problem is remembered, as its cause may be gone before the next search. */
static int run_upkeep(struct bloom_skip *skip) {
  struct bloom_skip_state state;
  const char *problem;
  int rc = bloom_schema_status_state(skip, &state, &problem);
  if (rc != SQLITE_OK || !problem)
    return rc == SQLITE_OK ? bloom_refresh_some(skip, &state) : rc;
  if (state.is_stale)
    return SQLITE_OK;
  state.is_stale = true;
  return bloom_skip_state_write(skip, &state);
}

/* Sparse ids make a trigger call for every row, and most such calls end here. A transaction's first
 * goes on, to learn what other writers have done. */
static bool needs_upkeep(struct bloom_skip *skip, sqlite3_value *id, sqlite3_value *text_size) {
  struct bloom_refresh_budget *refresh_budget = &skip->refresh_budget;
  bool is_in_tail = sqlite3_value_int64(id) >= refresh_budget->tail_start;
  refresh_budget->has_heavy_row = sqlite3_value_int(text_size) > HEAVY_TEXT;
  refresh_budget->heavy_id = sqlite3_value_int64(id);
  if (!skip->table.has_lock)
    bloom_refresh_budget_allow_for_others(skip);
  if (is_in_tail && !bloom_refresh_budget_is_due(refresh_budget)) {
    refresh_budget->rows_left--;
    refresh_budget->bytes_left -= sqlite3_value_int(text_size);
  }
  return !skip->table.has_lock || !is_in_tail || bloom_refresh_budget_is_due(refresh_budget);
}

static int refuse_write(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  return bloom_shadow_fail(shadow, SQLITE_ERROR, "%!.40s is read-only; write to %!.40s instead",
                           shadow->name, bloom_skip_base_name(skip));
}

static bool has_base_values(int argc, sqlite3_value **argv) {
  for (int i = 2 + BLOOM_HIDDEN_COLUMNS; i < argc; i++) {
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
  } commands[] = {{BLOOM_UPKEEP, run_upkeep}, {"refresh", run_refresh}, {"rebuild", run_rebuild}};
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
  return bloom_shadow_fail(bloom_skip_shadow(skip), SQLITE_ERROR,
                           "the commands are 'refresh' and 'rebuild', got %s",
                           bloom_show(name).text);
}

/* argv is the old rowid, which only an INSERT lacks, then the new one and the columns. */
int bloom_skip_update(sqlite3_vtab *base, int argc, sqlite3_value **argv, sqlite3_int64 *rowid) {
  struct bloom_skip *skip = bloom_skip_of(base);
  sqlite3_value **columns = argv + 2;
  command_runner *run = NULL;
  *rowid = sqlite3_last_insert_rowid(bloom_skip_shadow(skip)->db); /* SQLite sets that to this */
  int rc = argc == 1 || sqlite3_value_type(argv[0]) != SQLITE_NULL || has_base_values(argc, argv)
               ? refuse_write(skip)
               : find_command(skip, columns[BLOOM_COMMAND_COLUMN], &run);
  if (rc != SQLITE_OK || !run || (run == run_upkeep && !needs_upkeep(skip, columns[0], columns[1])))
    return bloom_method_result(base, rc);

  struct bloom_write write;
  rc = bloom_write_start(&write, &skip->table, &skip->zones);
  if (rc == SQLITE_OK || (rc == SQLITE_CORRUPT_VTAB && run == run_rebuild))
    rc = run(skip);
  if (rc != SQLITE_OK || run != run_upkeep)
    skip->refresh_budget.rows_left = 0;
  return bloom_write_end(&write, rc);
}
