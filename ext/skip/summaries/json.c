/* The kind of summary for json(column): each (path, value) pair of a document is a key, and a
 * pattern asks for all of its own pairs. */
#include "../../json/json.h"
#include "kinds.h"

/* Any of a pattern's pairs may be the rare one, but each costs a block of every segment. */
#define MAX_PAIRS_SEARCHED 256U

/* The store needs a key for every row. */
#define KEY_OF_NO_PAIRS ((struct bloom_key){UINT64_MAX, 0})

/* Hashing needs no JSON in the host, so any program can keep the table current. */
static int open_documents(struct bloom_summary *summary) {
  struct bloom_shadow *shadow = summary->tracker->shadow;
  if ((summary->state = bloom_json_reader_open(shadow->db)) == NULL)
    return SQLITE_NOMEM;
  return summary->tracker->is_being_created ? bloom_json_reader_check(summary->state, &shadow->why)
                                            : SQLITE_OK;
}

static void close_documents(struct bloom_summary *summary) {
  bloom_json_reader_close(summary->state);
}

static int add_pair_keys(struct bloom_key_list *keys, struct bloom_json_hashes pairs,
                         size_t limit) {
  int rc = SQLITE_OK;
  for (size_t i = 0; i < pairs.count && i < limit && rc == SQLITE_OK; i++)
    rc = bloom_key_list_add(keys, &(struct bloom_key){pairs.hashes[i], 0}, 1);
  return rc;
}

static int hash_document(struct bloom_summary *summary, sqlite3_stmt *row,
                         struct bloom_key_list *keys, int64_t *bytes) {
  sqlite3_value *document = bloom_summary_value(summary, row, 0);
  enum bloom_json_outcome outcome;
  struct bloom_json_hashes pairs;
  int rc = bloom_json_document_hashes(summary->state, document, &outcome, &pairs);
  if (rc != SQLITE_OK)
    return rc;
  int type = sqlite3_value_type(document);
  *bytes += type == SQLITE_TEXT || type == SQLITE_BLOB ? sqlite3_value_bytes(document) : 0;
  if (outcome == BLOOM_JSON_HASHED && pairs.count > 0)
    return add_pair_keys(keys, pairs, SIZE_MAX);
  return bloom_key_list_add(
      keys, outcome == BLOOM_JSON_ALWAYS_READ ? &BLOOM_PASSES_ALL : &KEY_OF_NO_PAIRS, 1);
}

static void free_json_pattern(void *pattern) {
  bloom_json_pattern_free(pattern);
}

/* A NULL pattern matches nothing, which is what a choice among no keys says. */
static int make_json_clause(struct bloom_clause *clause, const struct bloom_skip_term *term,
                            sqlite3_value *argument, int64_t rows) {
  (void)rows;
  struct bloom_json_pattern *pattern = NULL;
  int rc = bloom_json_pattern_compile(clause->summary->state, argument, &pattern,
                                      &clause->summary->tracker->shadow->why);
  if (rc != SQLITE_OK)
    return rc;
  rc = add_pair_keys(&clause->keys, bloom_json_pattern_hashes(pattern), MAX_PAIRS_SEARCHED);
  clause->is_any_of = !pattern;
  clause->prunes = !pattern || clause->keys.count > 0;
  if (term->test == BLOOM_TEST_ARGUMENT)
    clause->matcher = pattern;
  else
    bloom_json_pattern_free(pattern);
  return rc;
}

static int test_document(const struct bloom_clause *clause, sqlite3_value *value, bool *matches) {
  return bloom_json_contains(clause->summary->state, value, clause->matcher, matches,
                             &clause->summary->tracker->shadow->why);
}

const struct bloom_summary_kind *bloom_json_kind(void) {
  static const char *const parameters[] = {"bloom_pattern", NULL};
  static const char tests[] = {BLOOM_TEST_FUNCTION, 0};
  static const struct bloom_summary_kind kind = {
      .keyword = "json",
      .parameters = parameters,
      .tests = tests,
      .function = {.name = "bloom_json_contains"},
      .call = bloom_sql_json_contains,
      .open = open_documents,
      .close = close_documents,
      .store = bloom_hash_store,
      .table_prefix = "json",
      .hash_row = hash_document,
      .keys_in_column = 0.25,
      .make_clause = make_json_clause,
      .test_row = test_document,
      .free_matcher = free_json_pattern,
  };
  return &kind;
}
