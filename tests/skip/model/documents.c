/* JSON documents for the rows, and patterns that some of the rows contain. */
#include "../../json/common/random_json.h"
#include "model.h"

/* A round draws its documents and patterns from this many pairs, so that they often match. */
enum { JSON_CASES = 100 };

static const char *json_literal(const char *json) {
  CHECK(!strchr(json, '@'));
  return text("'%q'", json);
}

static struct json_case new_case(int number) {
  uint64_t seed = (uint64_t)number * UINT64_C(0x9e3779b97f4a7c15) + model.first_json_seed;
  return random_json_case(&seed, SQLITE_JSON);
}

/* More values than a cell takes. */
static const char *long_array(void) {
  sqlite3_str *values = sqlite3_str_new(NULL);
  for (int i = 0, first = pick(3000); i < 2100; i++)
    sqlite3_str_appendf(values, "%s%d", i > 0 ? "," : "", first + i);
  return text("'[%z]'", sqlite3_str_finish(values));
}

const char *new_document(void) {
  if (one_in(3))
    return text("'{\"user\": {\"id\": %d}, \"tags\": [\"all\", %d]}'", pick(300), pick(4));
  if (one_in(100))
    return long_array();
  if (one_in(10))
    return ONE_OF("'{}'", "'[]'", "'{\"user\": '", "'{user: {id: 7,},}'", "'[0x7, .5]'");
  struct json_case json_case = new_case(pick(JSON_CASES));
  const char *document = json_literal(json_case.document);
  free_json_case(&json_case);
  /* SQLite 3.45 reads an ordinary table's BLOB of over 4,000 bytes as UTF-8, in any database. */
  bool may_be_blob = !model.is_strict && (model.is_utf8 || strlen(document) < 1900);
  return one_in(8) && may_be_blob ? text("CAST(%s AS BLOB)", document) : document;
}

const char *random_json_pattern(void) {
  const char *pattern;
  if (one_in(8)) {
    pattern = ONE_OF("NULL", "'{}'", "'[]'", "'42'", "'{\"tags\": [\"all\"]}'");
  } else if (one_in(8)) {
    pattern = text("'[%d, %d]'", 2000 + pick(1000), 2000 + pick(2000));
  } else if (one_in(3)) {
    pattern = text(ONE_OF("'{\"user\": {\"id\": %d}, \"tags\": [\"all\"]}'",
                          "'{\"user\": {\"id\": %d.0}}'", "'{\"tags\": [%d, \"all\"]}'"),
                   pick(one_in(2) ? 8 : 300));
  } else {
    struct json_case json_case = new_case(pick(JSON_CASES));
    pattern = json_literal(json_case.pattern);
    free_json_case(&json_case);
  }
  return one_in(3) ? parameter(pattern) : pattern;
}

const char *contains_term(const char *pattern) {
  return text("bloom_json_contains(s.%s, %s)", model.json->name, pattern);
}

/* The twin has no bloom, so it is given the ids that a scan finds. */
const char *contains_term_for_twin(const char *pattern) {
  sqlite3_stmt *scan =
      prepare(model.db, "SELECT ifnull(group_concat(s.%s), '') FROM %s AS s WHERE %s", model.id,
              model.table, contains_term(pattern));
  bind_parameters(scan);
  CHECK(sqlite3_step(scan) == SQLITE_ROW);
  const char *term = text("+s.%s IN (%s)", model.id, sqlite3_column_text(scan, 0));
  sqlite3_finalize(scan);
  return term;
}
