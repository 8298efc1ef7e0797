/* How a write to a base table gets its skip table kept current, in a program that has bloom, while
 * it stays plain SQL in one that has not.
 *
 * The triggers call the built-in char() with seven arguments, the first of them a mark of ours.
 * Without bloom that makes a string, which is dropped. A program may overload a built-in function
 * for one number of arguments, and this file does. Most calls only count the row against a budget.
 * When that is used up, the call sends the skip table a request, in a statement of its own.
 *
 * The triggers must not name the skip table itself. A program without bloom could then not prepare
 * a write. And preparing one would read the database before it has the write lock, after which
 * SQLite does not wait for that lock. */
#include "upkeep.h"

#include "../host/array.h"
#include "../host/newer_api.h"
#include "../vtab/table.h"
#include "budgets.h"
#include "module.h"

#define SUMMARIZED_POINTER "bloom_summarized_2"

/* One for each connection. */
struct upkeep_state {
  struct bloom_budgets budgets;
  bool is_busy; /* with a request, during which a trigger that a user has planted may call again */

  /* An UPDATE reads a row's old values, may then run the user's triggers or a foreign key's action,
   * and only then writes. If those change the same row and it is summarized meanwhile, the UPDATE
   * can put back a value that the summary has lost, while its trigger sees no change. So until the
   * transaction ends, every UPDATE of a row that it has summarized counts as a change. */
  struct bloom_range summarized;
  char *
      schema; /* where that was last done, which has this data version until the transaction ends */
  unsigned data_version;
};

/* SQLite's own char(). */
static void give_characters(sqlite3_context *context, sqlite3_value **argv) {
  uint8_t text[4 * BLOOM_CALL_ARGUMENTS];
  int size = 0;
  for (int i = 0; i < BLOOM_CALL_ARGUMENTS; i++) {
    int64_t given = sqlite3_value_int64(argv[i]);
    uint32_t point = given < 0 || given > 0x10FFFF ? 0xFFFD : (uint32_t)given;
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    text[size++] = (uint8_t)(more == 0 ? point : 0xFF80U >> more | point >> 6 * more);
    while (more-- > 0)
      text[size++] = (uint8_t)(0x80 | (point >> 6 * more & 0x3F));
  }
  sqlite3_result_text(context, (const char *)text, size, SQLITE_TRANSIENT);
}

/* Rows that were summarized in this transaction */

struct summarized_note {
  const char *schema;
  struct bloom_range ids;
};

static bool was_summarized(struct upkeep_state *state, sqlite3 *db, struct bloom_range ids) {
  unsigned version;
  if (bloom_range_is_empty(bloom_range_overlap(state->summarized, ids)))
    return false;
  if (!bloom_data_version(db, state->schema, &version) || version != state->data_version)
    state->summarized = BLOOM_NO_ROWIDS;
  return !bloom_range_is_empty(state->summarized);
}

static int take_summarized_note(struct upkeep_state *state, sqlite3 *db,
                                const struct summarized_note *note) {
  char *schema = sqlite3_mprintf("%s", note->schema);
  if (!schema)
    return SQLITE_NOMEM;
  bool adds_to_earlier = was_summarized(state, db, BLOOM_ALL_ROWIDS);
  state->summarized = adds_to_earlier ? bloom_range_hull(state->summarized, note->ids) : note->ids;
  sqlite3_free(state->schema);
  state->schema = schema;
  bloom_data_version(db, schema, &state->data_version);
  return SQLITE_OK;
}

/* Prepares and runs SQL from sqlite3_mprintf, with a pointer as its parameter. */
static int run_with_pointer(sqlite3 *db, char *sql, void *pointer, const char *type) {
  sqlite3_stmt *statement = NULL;
  int rc = sql ? sqlite3_prepare_v2(db, sql, -1, &statement, NULL) : SQLITE_NOMEM;
  if (rc == SQLITE_OK && sqlite3_bind_parameter_count(statement) > 0)
    rc = sqlite3_bind_pointer(statement, 1, pointer, type, NULL);
  while (rc == SQLITE_OK || rc == SQLITE_ROW)
    rc = sqlite3_step(statement);
  sqlite3_finalize(statement);
  sqlite3_free(sql);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

/* Tells char() which rows were summarized. It does so through SQL, because loading bloom again
 * gives char() a new state, and a table that is already open would have only the old one. */
int bloom_upkeep_note_summarized(struct bloom_shadow *shadow, struct bloom_range ids) {
  struct summarized_note note = {shadow->schema, ids};
  int rc = run_with_pointer(shadow->db, sqlite3_mprintf("SELECT char(?, 0, 0, 0, 0, 0, 0)"), &note,
                            SUMMARIZED_POINTER);
  return rc == SQLITE_OK ? rc : bloom_shadow_refused(shadow, rc);
}

/* Finding the schema */

struct schema_search {
  struct bloom_shadow shadow; /* has the skip table's name */
  int64_t token, tail_start;
  bool asks_boundaries;
  int count;
  char *found;
};

static int has_table(const struct bloom_shadow *shadow, const char *schema, const char *suffix) {
  char *name = sqlite3_mprintf("%s%s", shadow->name, suffix);
  int rc = name ? sqlite3_table_column_metadata(shadow->db, schema, name, NULL, NULL, NULL, NULL,
                                                NULL, NULL)
                : SQLITE_NOMEM;
  sqlite3_free(name);
  return rc;
}

/* Takes one row (seq, name) of PRAGMA database_list, and counts the schema if it may be the
 * caller's. Only a schema that is being written is read, so that this takes no new lock. */
static int consider_schema(void *data, const char *const *fields) {
  struct schema_search *search = data;
  enum bloom_transaction transaction = bloom_transaction_of(search->shadow.db, fields[1]);
  if (transaction != BLOOM_WRITE_TRANSACTION &&
      (transaction != BLOOM_UNKNOWN_TRANSACTION || search->asks_boundaries))
    return SQLITE_OK;
  int rc = has_table(&search->shadow, fields[1], "_boundary");
  bool is_match = rc == SQLITE_OK && !search->asks_boundaries;
  if (rc == SQLITE_OK && search->asks_boundaries)
    rc = bloom_ask_schema(
        &search->shadow, bloom_note_row, &is_match,
        "SELECT 1 FROM \"%w\".\"%w_boundary\" WHERE bloom_token = %lld AND bloom_start = %lld",
        fields[1], search->shadow.name, (sqlite3_int64)search->token,
        (sqlite3_int64)search->tail_start);
  search->count += is_match;
  return is_match             ? bloom_copy_field(&search->found, fields + 1)
         : rc == SQLITE_ERROR ? SQLITE_OK
                              : rc;
}

/* A function is not told which schema's trigger is calling it, and attached databases can have skip
 * tables of one name. The caller's schema always passes the tests here, so if only one passes, that
 * is it. Leaves `found` NULL otherwise, or if the skip table is gone and only its triggers are
 * left. */
static int find_calling_schema(struct schema_search *search) {
  int rc = bloom_ask_schema(&search->shadow, consider_schema, search, "PRAGMA database_list");
  if (rc == SQLITE_OK && search->count > 1) {
    search->count = 0;
    search->asks_boundaries = true;
    rc = bloom_ask_schema(&search->shadow, consider_schema, search, "PRAGMA database_list");
  }
  if (rc == SQLITE_OK)
    rc = search->count == 1 ? has_table(&search->shadow, search->found, "") : SQLITE_ERROR;
  return rc;
}

/* Sending a request */

/* INSERT ... SELECT may write many rows, so SQLite keeps a statement journal for it, and takes back
 * all that the request has written if it fails. No ordinary table has these two columns. */
static int send_upkeep_request(const struct schema_search *search,
                               struct bloom_upkeep_request *request) {
  return run_with_pointer(
      search->shadow.db,
      sqlite3_mprintf("INSERT INTO \"%w\".\"%w\"(bloom_command, bloom_text1) SELECT ?, NULL",
                      search->found, search->shadow.name),
      request, BLOOM_UPKEEP_POINTER);
}

static int run_upkeep_request(sqlite3 *db, sqlite3_value **argv,
                              struct bloom_upkeep_request *request) {
  /* Anyone can call char() with our mark, and a query must not turn into a write. */
  if (sqlite3_value_type(argv[BLOOM_CALL_TABLE]) != SQLITE_TEXT ||
      !bloom_has_running_write(db, "%", true))
    return SQLITE_OK;
  struct schema_search search = {{db, .name = (char *)sqlite3_value_text(argv[BLOOM_CALL_TABLE])},
                                 .token = sqlite3_value_int64(argv[BLOOM_CALL_TOKEN]),
                                 .tail_start = sqlite3_value_int64(argv[BLOOM_CALL_TAIL_START])};
  int rc = search.shadow.name ? find_calling_schema(&search) : SQLITE_NOMEM;
  if (rc == SQLITE_OK)
    rc = send_upkeep_request(&search, request);
  if (request->met_damage && !bloom_forces_rollback(rc)) {
    request->only_records_damage = true;
    rc = send_upkeep_request(&search, request);
  }
  request->was_done &= rc == SQLITE_OK;
  sqlite3_free(search.found);
  return rc;
}

/* Counts one written row, and runs upkeep if it is due. An error fails the user's write only if it
 * forces a rollback, as a full disk does. After any other, the write goes on without upkeep. */
static int count_write(struct upkeep_state *state, sqlite3 *db, sqlite3_value **argv) {
  struct bloom_row_write write = {sqlite3_value_int64(argv[BLOOM_CALL_TAIL_START]),
                                  sqlite3_value_int64(argv[BLOOM_CALL_ID]), 0};
  int type = sqlite3_value_type(argv[BLOOM_CALL_TEXT]);
  if (type == SQLITE_TEXT || type == SQLITE_BLOB)
    write.text_bytes = sqlite3_value_bytes(argv[BLOOM_CALL_TEXT]);
  struct bloom_table_budget *budget =
      bloom_budget_of(&state->budgets, sqlite3_value_int64(argv[BLOOM_CALL_TOKEN]));
  if (!budget)
    return SQLITE_NOMEM;
  if (!bloom_budget_spend(budget, &write))
    return SQLITE_OK;
  struct bloom_upkeep_request request = {.upkeep = bloom_budget_upkeep(budget)};
  state->is_busy = true;
  int rc = run_upkeep_request(db, argv, &request);
  state->is_busy = false;
  bloom_budget_renew(budget, request.was_done ? &request.upkeep.budget : NULL, &write);
  return bloom_forces_rollback(rc) ? rc : SQLITE_OK;
}

static void sql_char(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  struct upkeep_state *state = sqlite3_user_data(context);
  sqlite3 *db = sqlite3_context_db_handle(context);
  sqlite3_value *mark = argv[BLOOM_CALL_MARK];
  int rc = SQLITE_OK;
  if (sqlite3_value_int64(mark) != BLOOM_MARK) {
    const struct summarized_note *note = sqlite3_value_pointer(mark, SUMMARIZED_POINTER);
    if (!note) {
      give_characters(context, argv);
      return;
    }
    rc = take_summarized_note(state, db, note);
  } else if (sqlite3_value_int(argv[BLOOM_CALL_EVENT]) == BLOOM_ROW_UNCHANGED) {
    int64_t id = sqlite3_value_int64(argv[BLOOM_CALL_ID]);
    if (was_summarized(state, db, (struct bloom_range){id, id}))
      return;
  } else if (!state->is_busy) {
    rc = count_write(state, db, argv);
  }
  if (rc == SQLITE_OK)
    sqlite3_result_int(context, 0);
  else if (rc == SQLITE_NOMEM)
    sqlite3_result_error_nomem(context);
  else
    sqlite3_result_error_code(context, rc);
}

static void free_upkeep_state(void *data) {
  struct upkeep_state *state = data;
  sqlite3_free(state->budgets.list);
  sqlite3_free(state->schema);
  sqlite3_free(state);
}

/* With the flags of SQLite's own char(), or an index or a generated column that uses it would stop
 * loading. SQLite frees the state if this fails, too. */
int bloom_register_upkeep(sqlite3 *db) {
  struct upkeep_state *state = bloom_allocate_zeros(sizeof *state);
  if (!state)
    return SQLITE_NOMEM;
  state->summarized = BLOOM_NO_ROWIDS;
  return sqlite3_create_function_v2(db, "char", BLOOM_CALL_ARGUMENTS,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, state,
                                    sql_char, NULL, NULL, free_upkeep_state);
}
