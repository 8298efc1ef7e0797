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
#include "../vtab/inspect.h"
#include "../vtab/running.h"
#include "../vtab/table.h"
#include "budgets.h"
#include "module.h"

/* One for each connection. */
struct upkeep_state {
  struct bloom_budgets budgets;
  bool is_busy; /* with a request, during which a trigger that a user has planted may call again */
  struct bloom_write_log *log;
  int registrations;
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
 * is it. SQLITE_ERROR otherwise, or if the name is not a skip table's: anyone can call char() with
 * our mark, and that must not write to some other table. */
static int find_calling_schema(struct schema_search *search) {
  int rc = bloom_ask_schema(&search->shadow, consider_schema, search, "PRAGMA database_list");
  if (rc == SQLITE_OK && search->count > 1) {
    search->count = 0;
    search->asks_boundaries = true;
    rc = bloom_ask_schema(&search->shadow, consider_schema, search, "PRAGMA database_list");
  }
  if (rc == SQLITE_OK)
    rc = search->count == 1 ? bloom_expect_table_kind(search->shadow.db, search->found,
                                                      search->shadow.name, "bloom_skip")
                            : SQLITE_ERROR;
  return rc;
}

/* Sending a request */

/* INSERT ... SELECT may write many rows, so SQLite keeps a statement journal for it, and takes back
 * all that the request has written if it fails. */
static int send_upkeep_request(const struct schema_search *search,
                               struct bloom_upkeep_request *request) {
  return bloom_run_with_pointer(search->shadow.db,
                                sqlite3_mprintf("INSERT INTO \"%w\".\"%w\"(bloom_command) SELECT ?",
                                                search->found, search->shadow.name),
                                request, BLOOM_UPKEEP_POINTER);
}

static int run_upkeep_request(sqlite3 *db, sqlite3_value **argv,
                              struct bloom_upkeep_request *request) {
  /* A query that calls char() with our mark must not turn into a write. */
  if (bloom_count_running_writes(db) == 0)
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
  return bloom_parser_was_interrupted(db, rc) ? SQLITE_INTERRUPT : rc;
}

/* Counts one written row, and runs upkeep if it is due. An error fails the user's write only if it
 * forces a rollback, as a full disk does. After any other, the write goes on without upkeep. */
static int count_write(struct upkeep_state *state, sqlite3 *db, sqlite3_value **argv) {
  struct bloom_row_write write = {sqlite3_value_int64(argv[BLOOM_CALL_TAIL_START]),
                                  sqlite3_value_int64(argv[BLOOM_CALL_ID]), 0};
  for (int i = BLOOM_CALL_TEXTS; i < BLOOM_CALL_ARGUMENTS; i++) {
    int type = sqlite3_value_type(argv[i]);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB)
      write.text_bytes += sqlite3_value_bytes(argv[i]);
  }
  struct bloom_table_budget *budget =
      bloom_budget_of(&state->budgets, sqlite3_value_int64(argv[BLOOM_CALL_TOKEN]));
  if (!budget)
    return SQLITE_NOMEM;
  if (!bloom_budget_spend(budget, &write))
    return SQLITE_OK;
  struct bloom_upkeep_request request = {.upkeep.has_large_row = budget->has_large_row};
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
    struct bloom_write_log **wanted = sqlite3_value_pointer(mark, BLOOM_WRITE_LOG_POINTER);
    if (wanted) {
      *wanted = state->log;
      state->log->references++;
    }
    give_characters(context, argv);
    return;
  }
  state->log->rows_written++;
  if (sqlite3_value_type(argv[BLOOM_CALL_TABLE]) != SQLITE_TEXT) {
    if (bloom_write_log_was_summarized(state->log, db, sqlite3_value_int64(argv[BLOOM_CALL_ID])))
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

static void release_upkeep_state(void *data) {
  struct upkeep_state *state = data;
  if (--state->registrations > 0)
    return;
  state->log->is_abandoned = true;
  bloom_write_log_release(state->log);
  sqlite3_free(state->budgets.list);
  sqlite3_free(state);
}

/* With the flags of SQLite's own char(), or an index or a generated column that uses it would stop
 * loading. SQLite releases the state if this fails, too. */
static int overload_char(sqlite3 *db, struct upkeep_state *state) {
  state->registrations++;
  return sqlite3_create_function_v2(db, "char", BLOOM_CALL_ARGUMENTS,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, state,
                                    sql_char, NULL, NULL, release_upkeep_state);
}

/* A statement that is already prepared goes on calling SQLite's own char(). Replacing a function,
 * unlike adding one, makes SQLite prepare every statement again, so ours is registered twice. */
int bloom_register_upkeep(sqlite3 *db) {
  struct upkeep_state *state = bloom_allocate_zeros(sizeof *state);
  if (!state || (state->log = sqlite3_malloc64(sizeof *state->log)) == NULL) {
    sqlite3_free(state);
    return SQLITE_NOMEM;
  }
  *state->log = (struct bloom_write_log){.references = 1, .left_tail = BLOOM_NO_ROWIDS};
  int rc = overload_char(db, state);
  if (rc == SQLITE_OK && overload_char(db, state) != SQLITE_OK)
    sqlite3_exec(db, "", NULL, NULL, NULL); /* a statement is running; this clears the error */
  return rc;
}
