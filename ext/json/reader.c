/* Turns SQL values into trees, and runs the two statements that ask SQLite about them. */
#include "reader.h"

/* A reader keeps at most about this much working memory between documents. */
#define KEPT_BYTES ((size_t)1 << 20)

struct bloom_json_reader *bloom_json_reader_open(sqlite3 *db) {
  struct bloom_json_reader *reader = bloom_allocate_zeros(sizeof *reader);
  if (reader)
    reader->db = db;
  return reader;
}

/* Some programs finalize every statement that sqlite3_next_stmt lists, which includes ours. A
 * connection that lists none at all is being closed by sqlite3_close_v2, and still has ours. */
static bool was_finalized_by_application(sqlite3 *db, sqlite3_stmt *statement) {
  sqlite3_stmt *first = sqlite3_next_stmt(db, NULL), *listed = first;
  while (listed && listed != statement)
    listed = sqlite3_next_stmt(db, listed);
  return first && !listed;
}

static void free_working_memory(struct bloom_json_reader *reader) {
  bloom_json_tree_clear(&reader->document);
  sqlite3_free(reader->hashes);
  reader->hashes = NULL;
  reader->hashes_capacity = 0;
}

void bloom_json_reader_close(struct bloom_json_reader *reader) {
  if (!reader)
    return;
  for (int i = 0; i < BLOOM_JSON_STATEMENTS; i++) {
    if (reader->statements[i] && !was_finalized_by_application(reader->db, reader->statements[i]))
      sqlite3_finalize(reader->statements[i]);
  }
  free_working_memory(reader);
  sqlite3_free(reader);
}

void bloom_json_reader_trim(struct bloom_json_reader *reader) {
  const struct bloom_json_tree *tree = &reader->document;
  if (tree->capacity * sizeof *tree->nodes + tree->decoded_capacity > KEPT_BYTES)
    free_working_memory(reader);
}

enum bloom_json_built bloom_json_read(struct bloom_json_input *input, sqlite3_value *value,
                                      struct bloom_json_tree *tree, uint32_t max_values) {
  struct bloom_value read;
  bool has_memory = bloom_read_value(value, &read);
  *input = (struct bloom_json_input){
      .value = value, .type = read.type, .bytes = {read.bytes, read.size}};
  if (!has_memory)
    return BLOOM_JSON_NO_MEMORY;
  if (read.type == BLOOM_INTEGER) {
    sqlite3_snprintf(sizeof input->integer, input->integer, "%lld", (sqlite3_int64)read.integer);
    input->bytes =
        (struct bloom_json_span){(const uint8_t *)input->integer, strlen(input->integer)};
  } else if (read.type == BLOOM_BLOB) {
    enum bloom_json_built built = bloom_json_tree_from_jsonb(tree, input->bytes, max_values);
    input->is_jsonb = built == BLOOM_JSON_BUILT;
    if (built != BLOOM_JSON_NOT_STANDARD)
      return built;
  } else if (read.type != BLOOM_TEXT) {
    return BLOOM_JSON_NOT_STANDARD;
  }
  return bloom_json_tree_from_text(tree, input->bytes, max_values);
}

static bool host_reads_jsonb(void) {
  return sqlite3_libversion_number() >= 3045000;
}

static const char *statement_text(enum bloom_json_statement which) {
  if (which == BLOOM_JSON_TRANSLATE)
    return "SELECT json(?)";
  /* 10 accepts JSON5 and well-formed JSONB. Older hosts have no such flags, and their json_valid
   * says 0 when memory runs out. json_type raises an error for malformed JSON instead. */
  return host_reads_jsonb() ? "SELECT json_valid(?, 10)" : "SELECT json_type(?) <> ''";
}

/* Gives the reason for a statement's failure, and drops the statement: SQLite does not prepare it
 * again when an authorizer that has changed it is taken away. */
static int statement_failed(struct bloom_json_reader *reader, enum bloom_json_statement which,
                            int rc, struct bloom_message *why) {
  if (rc == SQLITE_INTERRUPT || rc == SQLITE_TOOBIG) {
    sqlite3_snprintf(sizeof why->text, why->text, "%s", sqlite3_errstr(rc));
  } else {
    sqlite3_snprintf(sizeof why->text, why->text, "cannot run SQLite's JSON functions: %s",
                     rc == SQLITE_OK ? "the application has replaced or disabled them"
                                     : sqlite3_errmsg(reader->db));
  }
  sqlite3_finalize(reader->statements[which]);
  reader->statements[which] = NULL;
  return rc == SQLITE_OK ? SQLITE_ERROR : rc;
}

static int prepare_once(struct bloom_json_reader *reader, enum bloom_json_statement which,
                        struct bloom_message *why) {
  if (reader->statements[which])
    return SQLITE_OK;
  int rc =
      sqlite3_prepare_v2(reader->db, statement_text(which), -1, &reader->statements[which], NULL);
  return rc == SQLITE_OK ? rc : statement_failed(reader, which, rc, why);
}

static void finish_run(sqlite3_stmt *statement) {
  sqlite3_reset(statement);
  sqlite3_bind_null(statement, 1);
}

/* Fails unless the statement gives SQLite's own answer for a known document. */
static int probe_statement(struct bloom_json_reader *reader, enum bloom_json_statement which,
                           struct bloom_message *why) {
  int rc = prepare_once(reader, which, why);
  if (rc != SQLITE_OK)
    return rc;
  sqlite3_stmt *statement = reader->statements[which];
  rc = sqlite3_bind_text(statement, 1, " 1 ", -1, SQLITE_STATIC);
  if (rc == SQLITE_OK)
    rc = sqlite3_step(statement);
  /* Validating gives 1 for true, and translating gives the same document without its spaces. */
  if (rc != SQLITE_ROW || sqlite3_column_int(statement, 0) != 1)
    return statement_failed(reader, which, rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : rc,
                            why);
  finish_run(statement);
  return SQLITE_OK;
}

int bloom_json_reader_check(struct bloom_json_reader *reader, struct bloom_message *why) {
  return probe_statement(reader, BLOOM_JSON_VALIDATE, why);
}

/* Steps a statement, given the result of binding its parameter. SQLITE_ROW means that it has a true
 * or text answer, and the caller must then finish the run. SQLITE_OK means that the parameter is
 * not JSON: the statement said so or raised an error, and yet works for a known document. */
static int run_statement(struct bloom_json_reader *reader, enum bloom_json_statement which, int rc,
                         struct bloom_message *why) {
  sqlite3_stmt *statement = reader->statements[which];
  if (rc == SQLITE_OK)
    rc = sqlite3_step(statement);
  if (rc == SQLITE_ROW &&
      (which == BLOOM_JSON_TRANSLATE ? sqlite3_column_type(statement, 0) == SQLITE_TEXT
                                     : sqlite3_column_int(statement, 0) == 1))
    return SQLITE_ROW;
  if (rc != SQLITE_ROW && rc != SQLITE_DONE && rc != SQLITE_ERROR)
    return statement_failed(reader, which, rc, why);
  finish_run(statement);
  return probe_statement(reader, which, why);
}

static int finish_validating(struct bloom_json_reader *reader, int bind_rc, bool *is_valid,
                             struct bloom_message *why) {
  int rc = run_statement(reader, BLOOM_JSON_VALIDATE, bind_rc, why);
  *is_valid = rc == SQLITE_ROW;
  if (!*is_valid)
    return rc;
  finish_run(reader->statements[BLOOM_JSON_VALIDATE]);
  return SQLITE_OK;
}

int bloom_json_validate(struct bloom_json_reader *reader, const struct bloom_json_input *input,
                        bool *is_valid, struct bloom_message *why) {
  *is_valid = false;
  int rc = prepare_once(reader, BLOOM_JSON_VALIDATE, why);
  if (rc != SQLITE_OK || (input->is_jsonb && !host_reads_jsonb()))
    return rc;
  sqlite3_stmt *statement = reader->statements[BLOOM_JSON_VALIDATE];
  const char *bytes = (const char *)input->bytes.bytes;
  /* Only a BLOB lacks a final NUL. Without a size, SQLite need not copy the text to add one. */
  int size = input->type == BLOOM_BLOB ? (int)input->bytes.size : -1;
  rc = input->is_jsonb ? sqlite3_bind_blob(statement, 1, bytes, size, SQLITE_STATIC)
                       : sqlite3_bind_text(statement, 1, bytes, size, SQLITE_STATIC);
  return finish_validating(reader, rc, is_valid, why);
}

int bloom_json_translate(struct bloom_json_reader *reader, struct bloom_json_input *input,
                         struct bloom_message *why) {
  sqlite3_stmt **statements = reader->statements;
  bool is_valid = false;
  int rc = prepare_once(reader, BLOOM_JSON_VALIDATE, why);
  if (rc == SQLITE_OK)
    rc = finish_validating(reader,
                           sqlite3_bind_value(statements[BLOOM_JSON_VALIDATE], 1, input->value),
                           &is_valid, why);
  if (is_valid)
    rc = prepare_once(reader, BLOOM_JSON_TRANSLATE, why);
  if (rc != SQLITE_OK || !is_valid)
    return rc;

  sqlite3_stmt *statement = statements[BLOOM_JSON_TRANSLATE];
  rc = run_statement(reader, BLOOM_JSON_TRANSLATE, sqlite3_bind_value(statement, 1, input->value),
                     why);
  if (rc != SQLITE_ROW)
    return rc;
  const uint8_t *text = sqlite3_column_text(statement, 0);
  size_t size = (size_t)sqlite3_column_bytes(statement, 0);
  input->translation = text ? sqlite3_malloc64(size + 1) : NULL;
  if (input->translation) {
    memcpy(input->translation, text, size + 1);
    input->bytes = (struct bloom_json_span){input->translation, size};
  }
  finish_run(statement);
  return input->translation ? SQLITE_OK : SQLITE_NOMEM;
}
