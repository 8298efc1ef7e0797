/* The skip tables that faults and damage are tried on. Each is named x, and is on a table t. */
#ifndef BLOOM_TESTS_FAULTS_SKIP_SAMPLE_H
#define BLOOM_TESTS_FAULTS_SKIP_SAMPLE_H

#include "support.h"

/* The document follows k and name. In one row it is malformed, so that the row is always read. */
#define SKIP_SAMPLE_COLUMNS                                                                        \
  "id INTEGER PRIMARY KEY, k, name TEXT COLLATE NOCASE, message TEXT, ts INT, doc AS (CASE id "    \
  "WHEN 46 THEN '{' ELSE '{\"k\":[\"' || ifnull(k, '') || '\"],\"by\":\"' || name || '\"}' END)"

#define SKIP_SAMPLE_LISTED "k, name, substrings(message), json(doc)"

/* The next `count` rows of the sample, as a statement. Each ts is near its id, and unique. */
#define APPEND_TO_SKIP_SAMPLE(count)                                                               \
  "WITH RECURSIVE up(i, n) AS (SELECT ifnull(max(id), 0) + 2, 1 FROM t"                            \
  " UNION ALL SELECT i + 2, n + 1 FROM up WHERE n < " #count ") "                                  \
  "INSERT INTO t SELECT i, CASE i % 10 WHEN 0 THEN NULL WHEN 2 THEN 'Key ' || i"                   \
  " WHEN 4 THEN i / 8.0 ELSE i END, 'Name ' || (i % 7), 'Line <' || i || '> of the log',"          \
  " i - (i % 6 = 0) * 5 FROM up"

#define SKIP_COMMAND(word) "INSERT INTO x(bloom_command) VALUES ('" word "')"

/* A statement after which the next write runs upkeep. A connection keeps a budget for each token,
 * which no rollback restores, and it pauses after an upkeep that failed. */
#define FORGET_UPKEEP_BUDGET "UPDATE x_boundary SET bloom_token = random();"

/* t has the even ids up to 124, and an index on ts. x is on SKIP_SAMPLE_LISTED, with zones of four
 * rows. Keys and documents each have two ordered segments and one of late rows, and the next zone
 * will start a merge. Rows 30 and 90 have their text in a batch of late rows. Two rows are in the
 * tail, and row 20, whose k is now 'late', is waiting. */
sqlite3 *open_skip_sample(const char *encoding, const char *refresh);

/* The jobs that upkeep spreads over several writes. */
enum skip_job { MERGING, REWRITING, DELETING_GARBAGE, SKIP_JOBS };

/* A sample in the middle of a job, which goes on within the next 32 rows. It has the columns of the
 * small sample, and may have more. */
sqlite3 *open_busy_skip_sample(const char *encoding, enum skip_job job);
bool is_busy_with(sqlite3 *db, enum skip_job job);

/* A copy of the frozen database of format 1, with only by_itself, on the table things. */
sqlite3 *open_format1_sample(void);

/* Looks for rows of t in a skip table, by each way of searching. Ends the program if one is lost or
 * an answer is wrong in any other way. Returns the first error, or SQLITE_OK. `after` says what was
 * done, for the message. */
int compare_with_base(sqlite3 *db, const char *skip_table, const char *after);

/* The same searches, on a table that is known to be wrong: they only have to end. */
int search_without_comparing(sqlite3 *db, const char *skip_table);

/* Ends the program unless x passes its check, can prune, and agrees with t. */
void expect_valid_skip_table(sqlite3 *db, const char *after);

#endif
