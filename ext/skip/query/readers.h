/* The ways to read a search's rows. Each reader gives the rows that pass the search's conditions
 * and exact tests, and knows nothing of the other ways. Starting one resets it. */
#ifndef BLOOM_SKIP_QUERY_READERS_H
#define BLOOM_SKIP_QUERY_READERS_H

#include "../../vtab/id_list.h"
#include "candidates.h"
#include "rows.h"

/* The first member of each reader. */
struct bloom_reader {
  /* SQLITE_ROW, SQLITE_DONE or an error. A reader that can be raced also pauses now and then with
   * SQLITE_OK and no row, so that its cost can be judged. */
  int (*next)(struct bloom_reader *reader);
  struct bloom_rows *rows;
  sqlite3_stmt *statement; /* stands on the current row */
};

/* Reads by one statement, for which SQLite chooses the index. */
BLOOM_LOCAL int bloom_read_by_statement(struct bloom_reader *reader, struct bloom_rows *rows);

/* Reads the spans of the candidates, in order of id. It pauses before each span. */
struct bloom_span_reader {
  struct bloom_reader reader;
  struct bloom_candidates *candidates;
  const struct bloom_id_list *left_out; /* sorted */
  int32_t max_span_rows;                /* a longer span is read in pieces */
  int64_t spans, span_rows;  /* that it has started on, and that no race has counted yet */
  struct bloom_range span;   /* empty between spans */
  struct bloom_range unread; /* the ids that its spans have not reached */
};
BLOOM_LOCAL int bloom_read_spans(struct bloom_span_reader *reader, struct bloom_rows *rows,
                                 struct bloom_candidates *candidates,
                                 const struct bloom_id_list *left_out);

/* Reads by the chosen index of the base table, in its order. It pauses at each sample that it
 * cannot give as a row. It has no statement if SQLite refuses the index. */
struct bloom_sampling_reader {
  struct bloom_reader reader;
  int64_t id; /* of the last row or sample */
};
BLOOM_LOCAL int bloom_read_by_index(struct bloom_sampling_reader *reader, struct bloom_rows *rows);

/* Reads the rows that have given ids, in the plan's order. */
struct bloom_id_reader {
  struct bloom_reader reader;
  struct bloom_value_list list;
  const struct bloom_id_list *ids;
  size_t taken;
  struct bloom_reader *unsorted;
  int error; /* of that reader, which cannot be passed on through SQLite */
  struct bloom_message why;
};
/* The ids are those of a list in ascending order, or else those of an `unsorted` reader's rows. */
BLOOM_LOCAL int bloom_read_ids(struct bloom_id_reader *reader, struct bloom_rows *rows,
                               const struct bloom_id_list *ids, struct bloom_reader *unsorted);

#endif
