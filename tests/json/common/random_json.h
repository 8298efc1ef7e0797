/* Seeded documents and patterns, with a plain model of containment. */
#ifndef BLOOM_TESTS_RANDOM_JSON_H
#define BLOOM_TESTS_RANDOM_JSON_H

#include "support.h"

enum json_dialect {
  /* Only what PostgreSQL reads as SQLite does. */
  PORTABLE_JSON,
  /* Also repeated keys, NULs, lone surrogates and huge exponents. */
  SQLITE_JSON
};

struct json_case {
  char *document, *pattern;
  bool contains; /* by the model */
};

/* The pattern is a part of the document, in another order and spelling, and often with a change.
 * Keys and values come from short lists, so a pattern also matches some other cases' documents. */
struct json_case random_json_case(uint64_t *seed, enum json_dialect dialect);
void free_json_case(struct json_case *json_case);

#endif
