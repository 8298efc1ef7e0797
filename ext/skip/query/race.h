/* The race between an index of the base table and the candidates. One side leads and gives the
 * rows, and the other does just enough work to show when it would be the cheaper. README.md has an
 * example. The race only judges: search.c changes readers when the leader has lost. */
#ifndef BLOOM_SKIP_QUERY_RACE_H
#define BLOOM_SKIP_QUERY_RACE_H

#include "readers.h"

/* The estimated cost of a span of candidates, in nanoseconds. */
#define BLOOM_COST_OF_SPAN 1500

/* Starts zeroed, but for the first two. */
struct bloom_race {
  struct bloom_rows *rows;
  struct bloom_candidates *candidates;

  /* While an index leads */
  int64_t index_nanoseconds;     /* what it has cost, less its head start */
  struct bloom_id_list returned; /* the rows so far, which the candidates must leave out */
  int64_t last_sample;
  bool has_sample, tests_all_pruning_terms;

  /* An index that does not lead has its ids collected, for as long as the leader pays for that. */
  sqlite3_stmt *index;       /* NULL if there is none, or if SQLite refuses it */
  int64_t collecting_credit; /* in nanoseconds */
  struct bloom_id_list collected;
  bool has_all_ids; /* and they are sorted, and are only those that are left to read */
};

/* These return SQLITE_OK to go on, SQLITE_DONE if the leader has lost, or an error. An index can
 * lose before it starts. */
BLOOM_LOCAL int bloom_race_start(struct bloom_race *race);
/* Call this for each row that the index gives, and each sample that is no row. When it has lost,
 * `returned` is sorted and lacks this row. */
BLOOM_LOCAL int bloom_race_judge_index(struct bloom_race *race, int64_t id, bool is_row);
/* Call this between spans. */
BLOOM_LOCAL int bloom_race_judge_spans(struct bloom_race *race, struct bloom_span_reader *spans);

/* A look at an index that is not selective in general, and may be for these values. SQLITE_DONE if
 * it has few ids. Otherwise a race that starts next goes on collecting them. */
BLOOM_LOCAL int bloom_race_try_rare_value(struct bloom_race *race);

#endif
