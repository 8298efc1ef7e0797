#define SQLITE_CORE
#include "hash_functions.h"

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "../../../ext/core/number.c"
#include "../../../ext/json/hashes.c"
#include "../../../ext/json/jsonb.c"
#include "../../../ext/json/lookup.c"
#include "../../../ext/json/pattern.c"
#include "../../../ext/json/reader.c"
#include "../../../ext/json/scalars.c"
#include "../../../ext/json/text.c"
/* NOLINTEND(bugprone-suspicious-include) */

/* Stands in for ext/host/values.c, as these functions report only an error's code. */
struct bloom_message bloom_show(sqlite3_value *value) {
  (void)value;
  return (struct bloom_message){""};
}

struct hashed {
  struct bloom_json_reader *reader;
  struct bloom_json_pattern *pattern;
  enum bloom_json_outcome outcome;
  struct bloom_json_hashes document;
};

/* Either value may be left out. Returns false after setting the function's error. */
static bool hash_values(sqlite3_context *context, sqlite3_value *document, sqlite3_value *pattern,
                        struct hashed *hashed) {
  struct bloom_message why;
  *hashed = (struct hashed){.reader = bloom_json_reader_open(sqlite3_context_db_handle(context))};
  int rc = hashed->reader ? SQLITE_OK : SQLITE_NOMEM;
  if (rc == SQLITE_OK && pattern)
    rc = bloom_json_pattern_compile(hashed->reader, pattern, &hashed->pattern, &why);
  if (rc == SQLITE_OK && document)
    rc = bloom_json_document_hashes(hashed->reader, document, &hashed->outcome, &hashed->document);
  if (rc == SQLITE_NOMEM)
    sqlite3_result_error_nomem(context);
  else if (rc != SQLITE_OK)
    sqlite3_result_error_code(context, rc);
  return rc == SQLITE_OK;
}

static void free_hashed(struct hashed *hashed) {
  bloom_json_pattern_free(hashed->pattern);
  bloom_json_reader_close(hashed->reader);
}

static void return_hashes(sqlite3_context *context, struct bloom_json_hashes list) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  for (size_t i = 0; i < list.count; i++)
    sqlite3_str_appendf(text, "%s%016llX", i ? " " : "", (sqlite3_uint64)list.hashes[i]);
  CHECK(sqlite3_str_errcode(text) == SQLITE_OK);
  sqlite3_result_text(context, list.count ? sqlite3_str_value(text) : "", -1, SQLITE_TRANSIENT);
  sqlite3_free(sqlite3_str_finish(text));
}

static void document_hashes(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  struct hashed hashed;
  if (hash_values(context, argv[0], NULL, &hashed)) {
    if (hashed.outcome == BLOOM_JSON_HASHED)
      return_hashes(context, hashed.document);
    else
      sqlite3_result_text(
          context, hashed.outcome == BLOOM_JSON_ALWAYS_READ ? "always read" : "matches nothing", -1,
          SQLITE_STATIC);
  }
  free_hashed(&hashed);
}

static void pattern_hashes(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  struct hashed hashed;
  if (hash_values(context, NULL, argv[0], &hashed))
    return_hashes(context, bloom_json_pattern_hashes(hashed.pattern));
  free_hashed(&hashed);
}

static bool has_every_hash(struct bloom_json_hashes held, struct bloom_json_hashes required) {
  for (size_t i = 0; i < required.count; i++) {
    size_t at = 0;
    while (at < held.count && held.hashes[at] != required.hashes[i])
      at++;
    if (at == held.count)
      return false;
  }
  return true;
}

static void may_contain(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  struct hashed hashed;
  if (hash_values(context, argv[0], argv[1], &hashed))
    sqlite3_result_int(
        context, hashed.outcome == BLOOM_JSON_HASHED
                     ? has_every_hash(hashed.document, bloom_json_pattern_hashes(hashed.pattern))
                     : hashed.outcome == BLOOM_JSON_ALWAYS_READ);
  free_hashed(&hashed);
}

static void add_function(sqlite3 *db, const char *name, int argc, bloom_call *call) {
  CHECK(sqlite3_create_function(db, name, argc, SQLITE_UTF8, NULL, call, NULL, NULL) == SQLITE_OK);
}

void add_hash_functions(sqlite3 *db) {
  add_function(db, "document_hashes", 1, document_hashes);
  add_function(db, "pattern_hashes", 1, pattern_hashes);
  add_function(db, "may_contain", 2, may_contain);
}
