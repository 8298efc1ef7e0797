/* Whether a JSON document contains a pattern, and the hashes that let a search skip documents that
 * cannot. README.md explains the design, and ../FORMAT.md defines the hashes.
 *
 * A function that takes `why` returns a SQLite result code. It gives the reason in `why` for every
 * error but SQLITE_NOMEM. No function changes the type of a value that it is given. */
#ifndef BLOOM_JSON_JSON_H
#define BLOOM_JSON_JSON_H

#include "../host/function.h"
#include "../host/values.h"

/* The most values that a pattern may have, and that a document may have to be hashed. Arrays and
 * objects count as values too. */
#define BLOOM_JSON_MAX_VALUES 200000

/* A reader holds working memory and up to two prepared statements, which it prepares at first use.
 * Close it before the connection closes. Opening returns NULL if memory ran out, and closing NULL
 * does nothing. */
struct bloom_json_reader;
BLOOM_LOCAL struct bloom_json_reader *bloom_json_reader_open(sqlite3 *db);
BLOOM_LOCAL void bloom_json_reader_close(struct bloom_json_reader *reader);

/* Fails if the connection cannot run SQLite's JSON functions: the host has none, or an authorizer,
 * a limit or a function of the same name is in the way. Compiling a pattern fails then too. */
BLOOM_LOCAL int bloom_json_reader_check(struct bloom_json_reader *reader,
                                        struct bloom_message *why);

/* A compiled pattern depends neither on the value nor on the reader that it was made with. SQL NULL
 * compiles to a NULL pointer, which the functions below take as a pattern that matches nothing. */
struct bloom_json_pattern;
BLOOM_LOCAL int bloom_json_pattern_compile(struct bloom_json_reader *reader, sqlite3_value *value,
                                           struct bloom_json_pattern **pattern,
                                           struct bloom_message *why);
BLOOM_LOCAL void bloom_json_pattern_free(struct bloom_json_pattern *pattern);

/* Tests one document. A NULL or malformed document contains nothing, and is no error. */
BLOOM_LOCAL int bloom_json_contains(struct bloom_json_reader *reader, sqlite3_value *document,
                                    const struct bloom_json_pattern *pattern, bool *contains,
                                    struct bloom_message *why);

/* Hashes of (path, value) pairs. */
struct bloom_json_hashes {
  const uint64_t *hashes;
  size_t count;
};

/* The hashes that every hashed document which contains the pattern has. They ascend without
 * repeats, and belong to the pattern. A pattern such as {} has none. */
BLOOM_LOCAL struct bloom_json_hashes
bloom_json_pattern_hashes(const struct bloom_json_pattern *pattern);

enum bloom_json_outcome {
  BLOOM_JSON_HASHED,          /* possibly with no hashes, as for {} */
  BLOOM_JSON_MATCHES_NOTHING, /* on any host: NULL, or an empty text or BLOB */
  BLOOM_JSON_ALWAYS_READ      /* it has no hashes, and must pass every pattern */
};

/* Hashes a document's pairs. The hashes may repeat, and last until the reader's next use. This runs
 * no SQL, so the outcome and the hashes are the same on every host, even one without JSON. Returns
 * SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_json_document_hashes(struct bloom_json_reader *reader,
                                           sqlite3_value *document,
                                           enum bloom_json_outcome *outcome,
                                           struct bloom_json_hashes *hashes);

/* bloom_json_contains(doc, pattern). Of its user data it reads only the name. */
BLOOM_LOCAL bloom_call bloom_sql_json_contains;

#endif
