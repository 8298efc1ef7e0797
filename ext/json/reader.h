/* Turns SQL values into trees, and asks SQLite whether they are JSON. */
#ifndef BLOOM_JSON_READER_H
#define BLOOM_JSON_READER_H

#include "json.h"
#include "tree.h"

enum bloom_json_statement { BLOOM_JSON_VALIDATE, BLOOM_JSON_TRANSLATE, BLOOM_JSON_STATEMENTS };

struct bloom_json_reader {
  sqlite3 *db;
  sqlite3_stmt *statements[BLOOM_JSON_STATEMENTS];
  struct bloom_json_tree document; /* the latest */
  uint64_t *hashes;                /* the latest that bloom_json_document_hashes gave */
  size_t hashes_capacity;
};

/* Frees the working memory if a large document has grown it. */
BLOOM_LOCAL void bloom_json_reader_trim(struct bloom_json_reader *reader);

/* A value that is being read. Its tree points into it, so it must not move. */
struct bloom_json_input {
  sqlite3_value *value;
  enum bloom_type type;
  struct bloom_json_span
      bytes; /* as text or JSONB; none for NULL, or for a REAL until translated */
  bool is_jsonb;
  uint8_t *translation; /* from sqlite3_malloc, or NULL; `bytes` then points to it */
  char integer[24];
};

/* Builds the tree of a value without running SQL. That succeeds for standard JSON as text, a BLOB,
 * JSONB or an INTEGER. */
BLOOM_LOCAL enum bloom_json_built bloom_json_read(struct bloom_json_input *input,
                                                  sqlite3_value *value,
                                                  struct bloom_json_tree *tree,
                                                  uint32_t max_values);

/* After bloom_json_read gave BLOOM_JSON_BUILT: asks SQLite whether the input is JSON. */
BLOOM_LOCAL int bloom_json_validate(struct bloom_json_reader *reader,
                                    const struct bloom_json_input *input, bool *is_valid,
                                    struct bloom_message *why);

/* After it gave BLOOM_JSON_NOT_STANDARD: if SQLite reads the value, sets `translation` to the
 * standard text that SQLite makes of it. The caller frees that. */
BLOOM_LOCAL int bloom_json_translate(struct bloom_json_reader *reader,
                                     struct bloom_json_input *input, struct bloom_message *why);

#endif
