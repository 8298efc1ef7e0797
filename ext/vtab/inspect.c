/* Implements bloom_index_check and bloom_table_info, which pass a request to the named table. */
#include "inspect.h"

#include "../host/arguments.h"
#include "../host/json.h"
#include "../host/text.h"
#include "statements.h"
#include "table.h"

#define REQUEST_TYPE "bloom_request_2"

struct request {
  bool only_asks_kind;
  sqlite3_str *json; /* for the table's description; NULL asks for an integrity check */
  const char *kind;  /* the name of the answering table's module, or NULL if none answered */
  int rc;
  struct bloom_message why;
};

bool bloom_table_answer_request(sqlite3_vtab *base, int argc, sqlite3_value **argv) {
  struct bloom_table *table = (struct bloom_table *)base;
  struct request *request = argc == 1 ? sqlite3_value_pointer(argv[0], REQUEST_TYPE) : NULL;
  if (!request)
    return false;
  request->rc = bloom_table_usable(table);
  if (request->rc == SQLITE_OK && request->json) {
    sqlite3_str_appendf(request->json, "{\"type\":\"%s\"", table->kind->name);
    request->rc = table->kind->describe(table, request->json);
    sqlite3_str_appendall(request->json, "}");
  } else if (request->rc == SQLITE_OK && !request->only_asks_kind) {
    request->rc = table->kind->check_integrity(table);
  }
  request->kind = table->kind->name;
  request->why = table->shadow.why;
  table->shadow.why.text[0] = '\0';
  return true;
}

/* Prepares, steps and frees SQL from sqlite3_mprintf. True if it gives a row. Finalize the
 * statement whatever this returns. */
static bool step_with_request(sqlite3 *db, char *sql, struct request *request,
                              sqlite3_stmt **statement) {
  int rc = bloom_prepare_with_pointer(db, sql, request, REQUEST_TYPE, statement);
  if (rc == SQLITE_OK)
    rc = sqlite3_step(*statement);
  if (rc != SQLITE_ROW && rc != SQLITE_DONE) {
    request->rc = rc;
    sqlite3_snprintf(sizeof request->why.text, request->why.text, "%s", sqlite3_errmsg(db));
  }
  return rc == SQLITE_ROW;
}

/* Another module's table would answer a call with an error of its own. */
static bool may_be_ours(sqlite3 *db, const char *schema, const char *name,
                        struct request *request) {
  sqlite3_stmt *statement;
  char *find = sqlite3_mprintf("SELECT sql FROM \"%w\".sqlite_master WHERE type = 'table' AND "
                               "name = %Q COLLATE NOCASE AND rootpage = 0",
                               schema, name);
  bool is_virtual = step_with_request(db, find, request, &statement);
  const char *sql = is_virtual ? (const char *)sqlite3_column_text(statement, 0) : NULL;
  bool is_foreign = sql && sqlite3_strlike("%using%bloom%", sql, 0) != 0;
  sqlite3_finalize(statement);
  return is_virtual && !is_foreign;
}

static void call_table(sqlite3 *db, const char *schema, const char *name, struct request *request) {
  sqlite3_stmt *call;
  step_with_request(db, sqlite3_mprintf("SELECT 1 FROM \"%w\".\"%w\"(?)", schema, name), request,
                    &call);
  sqlite3_finalize(call);
}

int bloom_expect_table_kind(sqlite3 *db, const char *schema, const char *name, const char *kind) {
  struct request request = {.only_asks_kind = true};
  call_table(db, schema, name, &request);
  bool is_expected = request.kind && strcmp(request.kind, kind) == 0;
  return request.rc == SQLITE_OK && !is_expected ? SQLITE_ERROR : request.rc;
}

static void send_request(sqlite3 *db, const char *schema, const char *name,
                         struct request *request) {
  if (may_be_ours(db, schema, name, request))
    call_table(db, schema, name, request);
  if (!request->kind && request->rc == SQLITE_OK) {
    request->rc = SQLITE_ERROR;
    sqlite3_snprintf(sizeof request->why.text, request->why.text,
                     "schema %!.40s has no bloom table named %!.40s", schema, name);
  }
}

static bool name_argument(sqlite3_context *context, sqlite3_value *from, const char **name) {
  bool is_text = sqlite3_value_type(from) == SQLITE_TEXT;
  *name = is_text ? (const char *)sqlite3_value_text(from) : NULL;
  if (!is_text)
    bloom_fail(context, "the table and the schema must be names in text, got %s",
               bloom_show(from).text);
  else if (!*name)
    sqlite3_result_error_nomem(context);
  return *name != NULL;
}

/* False after setting the error. To an integrity check, damage is an answer. */
static bool ask_table(sqlite3_context *context, int argc, sqlite3_value **argv,
                      struct request *request) {
  const char *name;
  const char *schema = "main";
  if (!name_argument(context, argv[0], &name) ||
      (argc > 1 && !name_argument(context, argv[1], &schema)))
    return false;
  send_request(sqlite3_context_db_handle(context), schema, name, request);
  bool is_finding = request->rc == SQLITE_CORRUPT_VTAB || request->rc == SQLITE_NOTICE;
  if (request->rc == SQLITE_OK || (is_finding && !request->json))
    return true;
  if (request->rc == SQLITE_NOMEM) {
    sqlite3_result_error_nomem(context);
  } else {
    bloom_fail(context, "%s", request->why.text);
    sqlite3_result_error_code(context, request->rc);
  }
  return false;
}

void bloom_sql_index_check(sqlite3_context *context, int argc, sqlite3_value **argv) {
  struct request request = {0};
  if (ask_table(context, argc, argv, &request))
    sqlite3_result_text(context, request.rc == SQLITE_OK ? "ok" : request.why.text, -1,
                        SQLITE_TRANSIENT);
}

void bloom_sql_table_info(sqlite3_context *context, int argc, sqlite3_value **argv) {
  struct request request = {.json = bloom_text_start(context)};
  if (ask_table(context, argc, argv, &request))
    bloom_json_return(context, request.json);
  else
    sqlite3_free(sqlite3_str_finish(request.json));
}
