/* Passing a query's terms on to the statement that reads the base table, where rows that fail are
 * several times cheaper to drop.
 *
 * SQLite does not say what affinity the other side of a term has. So each condition keeps every
 * row that the term could keep under any affinity, and where that is not simple there is none. */
#ifndef BLOOM_SKIP_QUERY_PUSHDOWN_H
#define BLOOM_SKIP_QUERY_PUSHDOWN_H

#include "plan.h"

/* The first two parameters are the range of ids. */
#define BLOOM_FIRST_PARAMETER 3
#define BLOOM_MAX_PARAMETERS 64

/* Starts zeroed. */
struct bloom_pushdown {
  sqlite3_str *sql; /* each starts with AND, and calls the base table t */
  int count;
  sqlite3_value *parameters[BLOOM_MAX_PARAMETERS];
};

/* Calls `visit` with each value of a term, until that returns an error. `original` is the value as
 * SQLite gave it, and `value` is read from a copy, as reading can change text's encoding. */
typedef int bloom_value_visitor(void *data, sqlite3_value *original,
                                const struct bloom_value *value);
BLOOM_LOCAL int bloom_term_values(const struct bloom_skip_term *term, sqlite3_value *argument,
                                  bloom_value_visitor *visit, void *data);

BLOOM_LOCAL int bloom_pushdown_add(struct bloom_pushdown *pushdown,
                                   const struct bloom_column *column,
                                   const struct bloom_skip_term *term, sqlite3_value *argument);
BLOOM_LOCAL int bloom_pushdown_bind(const struct bloom_pushdown *pushdown, sqlite3_stmt *statement);
BLOOM_LOCAL void bloom_pushdown_free(struct bloom_pushdown *pushdown);

#endif
