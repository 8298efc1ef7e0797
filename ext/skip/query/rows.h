/* The statements with which a search reads the base table. A cursor keeps them from one search to
 * the next, since a join makes many that differ only in their values. */
#ifndef BLOOM_SKIP_QUERY_ROWS_H
#define BLOOM_SKIP_QUERY_ROWS_H

#include "../schema/declaration.h"
#include "last_search.h"
#include "pushdown.h"

/* All but the last give the id, the columns that the query uses, and those that clauses test. */
enum bloom_reading {
  BLOOM_READ_ALL,        /* in the plan's order, by whichever way SQLite finds best */
  BLOOM_READ_RANGE,      /* a range of ids; in order of id if the plan asks for that */
  BLOOM_READ_IDS,        /* a list of ids, in its order */
  BLOOM_READ_SORTED_IDS, /* the same, sorted into the plan's order */
  BLOOM_READ_SAMPLED,    /* by the chosen index, with samples */
  BLOOM_READ_INDEX,      /* only the ids, from the chosen index */
  BLOOM_READINGS
};

/* A step of a statement does not return until it finds a row. So the statement that is in a race
 * also gives one in 13 of the rows that it reads, as a sample that shows its progress. Its last
 * column says whether a sample really passes. */
#define BLOOM_ROWS_FOR_EACH_SAMPLE 13
BLOOM_LOCAL bool bloom_is_sample(int64_t id);

/* All that a statement's text depends on, besides the plan and the schema. */
struct bloom_statement_shape {
  const char *templates[BLOOM_MAX_TERMS];
  const struct bloom_base_index *index;
  uint32_t index_terms;
  uint32_t id_bounds;
};

/* What one search asks for, and its statements. Starts zeroed, but for the pointers here and in the
 * pushdown. */
struct bloom_rows {
  const struct bloom_declaration *declaration;
  struct bloom_last_search *last_search;
  struct bloom_pushdown pushdown;
  struct bloom_clause clauses[BLOOM_MAX_TERMS]; /* by term; with no summary where there is none */
  struct bloom_clause *tested[BLOOM_MAX_TERMS]; /* those that have a matcher */
  int tested_count;
  struct bloom_range ids; /* from the terms on the id */
  struct bloom_index_choice index;

  sqlite3_stmt *statements[BLOOM_READINGS];
  struct bloom_statement_shape shapes[BLOOM_READINGS];
  struct bloom_result_column {
    int place; /* in a statement's result, or 0 if it is not there */
    sqlite3_stmt
        *value_query; /* for a virtual column, which is computed only when it is asked for */
  } * columns;        /* by column of the base table */
  int column_count;
  int test_places[BLOOM_MAX_SUMMARIES]; /* of the column that each summary's clauses test */
};

/* Gives a statement with the terms' values bound. The caller binds any range or list of ids. A
 * reading by the index gives NULL if SQLite refuses that index. */
BLOOM_LOCAL int bloom_rows_open(struct bloom_rows *rows, enum bloom_reading reading,
                                sqlite3_stmt **statement);

/* Says whether the statement's row passes the exact tests of the clauses. */
BLOOM_LOCAL int bloom_rows_test(const struct bloom_rows *rows, sqlite3_stmt *statement,
                                bool *passes);
/* Steps to the next row that does: SQLITE_ROW, SQLITE_DONE or an error. */
BLOOM_LOCAL int bloom_rows_step(const struct bloom_rows *rows, sqlite3_stmt *statement);

/* Makes a column of the statement's row the result of xColumn. */
BLOOM_LOCAL int bloom_rows_give_column(struct bloom_rows *rows, sqlite3_stmt *statement, int column,
                                       sqlite3_context *context);

/* Ends a search. Returns how many steps SQLite's virtual machine took for it. */
BLOOM_LOCAL int64_t bloom_rows_reset(struct bloom_rows *rows);
/* Gives the statements back, as before a change of plan. */
BLOOM_LOCAL void bloom_rows_release(struct bloom_rows *rows);

#endif
