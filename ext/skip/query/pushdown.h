/* Passing a query's terms down to the statement that reads the base table, as conditions. A row
 * that fails is several times cheaper to drop there, and an index can serve them.
 *
 * SQLite does not say what affinity the other side of a term has. So each condition keeps every row
 * that the term could keep under any affinity, and where that is not simple there is none. */
#ifndef BLOOM_SKIP_QUERY_PUSHDOWN_H
#define BLOOM_SKIP_QUERY_PUSHDOWN_H

#include "../../vtab/value_table.h"
#include "index_choice.h"

/* Every statement on the base table calls it t. ?1 and ?2 are its first and last id, and the others
 * are these. */
enum { BLOOM_ID_LIST_PARAMETER = 3, BLOOM_TERM_PARAMETERS };

/* The ways in which a term may match rows that the bare comparison `column op value` does not. */
enum bloom_affinity_risk {
  BLOOM_MAY_MATCH_NUMBERS = 1,      /* though it is a lower bound of text */
  BLOOM_MAY_MATCH_BLOBS = 2,        /* though it is an upper bound of text */
  BLOOM_MAY_MATCH_NUMERIC_TEXT = 4, /* likewise: such text may be read as a number first */
  BLOOM_MAY_COMPARE_AS_NUMBER = 8   /* the value may be read as a number, and the column too */
};

struct bloom_condition {
  const char *template;         /* NULL if the term has no condition */
  sqlite3_value *value;         /* a copy */
  struct bloom_value_list list; /* for IN, in place of the value */
  unsigned risks;
};

/* Starts zeroed, but for the tracker and the plan. */
struct bloom_pushdown {
  struct bloom_tracker *tracker;
  const struct bloom_skip_plan *plan;
  struct bloom_condition conditions[BLOOM_MAX_TERMS];
  uint32_t
      indexable;  /* the terms whose conditions are bare comparisons, which an index can serve */
  uint32_t lists; /* those that are IN, which are costly to set up each time a statement runs */
};

/* Makes a condition for each term that can have one. Those in `ignored` get none. */
BLOOM_LOCAL int bloom_pushdown_start(struct bloom_pushdown *pushdown, sqlite3_value **argv,
                                     uint32_t ignored);
BLOOM_LOCAL void bloom_pushdown_clear(struct bloom_pushdown *pushdown);

/* Makes a condition the bare comparison, once its risks are known not to apply. */
BLOOM_LOCAL void bloom_pushdown_make_indexable(struct bloom_pushdown *pushdown, int term);

/* Appends " AND ..." for each of these terms that has a condition, and binds their values. */
BLOOM_LOCAL void bloom_pushdown_append(const struct bloom_pushdown *pushdown, uint32_t terms,
                                       sqlite3_str *sql);
BLOOM_LOCAL int bloom_pushdown_bind(struct bloom_pushdown *pushdown, uint32_t terms,
                                    sqlite3_stmt *statement);

#endif
