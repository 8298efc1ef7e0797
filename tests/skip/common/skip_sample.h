/* The skip table that faults and damage are tried on. */
#ifndef BLOOM_TESTS_FAULTS_SKIP_SAMPLE_H
#define BLOOM_TESTS_FAULTS_SKIP_SAMPLE_H

#include "support.h"

#define SKIP_SAMPLE_COLUMNS "(id INTEGER PRIMARY KEY, k, name TEXT COLLATE NOCASE, message TEXT)"

/* The next `count` rows of the sample, as a statement. */
#define APPEND_TO_SKIP_SAMPLE(count)                                                               \
  "WITH RECURSIVE up(i, n) AS (SELECT ifnull(max(id), 0) + 2, 1 FROM t"                            \
  " UNION ALL SELECT i + 2, n + 1 FROM up WHERE n < " #count ") "                                  \
  "INSERT INTO t SELECT i, CASE i % 10 WHEN 0 THEN NULL WHEN 2 THEN 'Key ' || i"                   \
  " WHEN 4 THEN i / 8.0 ELSE i END, 'Name ' || (i % 7), 'Line <' || i || '> of the log' FROM up"

/* Has a table t with the even ids up to 124, and a skip table x on k, name and substrings(message)
 * with zones of four rows. Its next zone will merge groups in both stores. Two rows are in the
 * tail, and row 20, whose k is now 'late', is waiting. */
sqlite3 *open_skip_sample(const char *encoding, const char *refresh);

/* Looks for rows of t in a skip table, by each listed column and by a scan. Ends the program if one
 * is lost or an answer is wrong in any other way. Returns the first error, or SQLITE_OK. `after`
 * says what was done, for the message. */
int compare_with_base(sqlite3 *db, const char *skip_table, const char *after);

/* Ends the program unless x passes its check, can prune, and agrees with t. */
void expect_valid_skip_table(sqlite3 *db, const char *after);

#endif
