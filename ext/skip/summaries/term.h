/* A term is one constraint that SQLite has offered us, such as `trace = ?` or an argument of a
 * call.
 */
#ifndef BLOOM_SKIP_SUMMARIES_TERM_H
#define BLOOM_SKIP_SUMMARIES_TERM_H

#include "../../core/key.h"
#include "../schema/tracker.h"

enum bloom_test {
  BLOOM_TEST_EQUAL = '=',
  BLOOM_TEST_IS = 's',
  BLOOM_TEST_IS_NULL = 'n',
  BLOOM_TEST_NOT_NULL = 'v',
  BLOOM_TEST_IN = 'i', /* with all of its values at once */
  BLOOM_TEST_BELOW = '<',
  BLOOM_TEST_AT_MOST = 'l',
  BLOOM_TEST_ABOVE = '>',
  BLOOM_TEST_AT_LEAST = 'g',
  BLOOM_TEST_LIKE = '%',
  BLOOM_TEST_GLOB = '*',
  BLOOM_TEST_FUNCTION = 'f', /* one of ours, on the column and a value */
  BLOOM_TEST_ARGUMENT = 'c'  /* of a call */
};

static inline bool bloom_tests_equality(char test) {
  return test == BLOOM_TEST_EQUAL || test == BLOOM_TEST_IS || test == BLOOM_TEST_IS_NULL ||
         test == BLOOM_TEST_IN;
}

static inline bool bloom_tests_pattern(char test) {
  return test == BLOOM_TEST_LIKE || test == BLOOM_TEST_GLOB;
}

/* There is one for each value that a cursor is given. */
struct bloom_skip_term {
  int column; /* of the base, or BLOOM_ID_COLUMN; for an argument, its hidden column */
  char test;
  char collation;       /* as from bloom_collation_letter */
  bool is_text_literal; /* so its value has no numeric affinity */

  /* These follow from the rest and the current schema. */
  bool is_on_id;
  struct bloom_summary *summary; /* the one that can prune by it, or NULL */
};

/* Calls `visit` with each value of a term, until that returns an error or SQLITE_DONE. `original`
 * is the value as SQLite gave it. `value` is read from a copy where reading could change its
 * encoding. */
typedef int bloom_value_visitor(void *data, sqlite3_value *original,
                                const struct bloom_value *value);
BLOOM_LOCAL int bloom_term_values(const struct bloom_tracker *tracker,
                                  const struct bloom_skip_term *term, sqlite3_value *argument,
                                  bloom_value_visitor *visit, void *data);

/* The key of a column's value. FORMAT.md is the definition. Every column uses the widest key rule,
 * because SQLite does not always say under which collation or affinity it will compare.
 *
 * `slot` keeps apart the hashes of columns that share a store. It also gives each column a byte of
 * the flags, so that an id in one column and a price in the next do not look like two numbers that
 * rounding could equate. */
static inline struct bloom_key bloom_column_key(const struct bloom_value *value, int slot) {
  struct bloom_key key = value->type == BLOOM_TEXT
                             ? bloom_text_key(value->bytes, value->size, BLOOM_FOLDED)
                             : bloom_value_key(value, BLOOM_FOLDED);
  uint64_t kinds = value->type == BLOOM_BLOB ? 0 : key.flags & BLOOM_NUMBER_FLAGS & 0xFF;
  return (struct bloom_key){key.hash + (uint64_t)(slot + 1) * BLOOM_GOLDEN,
                            kinds << 8 * ((unsigned)slot % 8)};
}

#endif
