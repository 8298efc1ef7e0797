/* Running SQL again and again, with a fault that strikes one point later each time, until the SQL
 * ends before the fault. */
#ifndef BLOOM_TESTS_FAULTS_SWEEP_H
#define BLOOM_TESTS_FAULTS_SWEEP_H

#include "fault.h"

/* A copy of a sample, on a connection that has read the schema but used no virtual table. The
 * sample must have pages of 1,024 bytes. */
sqlite3 *copy_database(sqlite3 *sample, const char *path);

/* These two take a query of at most 32 rows, with text bound to ?1 and a zeroblob to ?2. The rows
 * that come are right, and they are all there unless the fault's error follows. A second run, with
 * no fault, is right. */

/* The fault strikes while the query runs on `db`. The query may end in one of bloom's own errors.
 * Returns how often the fault caused an error. */
int sweep_call(const struct fault *fault, sqlite3 *db, const char *sql);
/* The fault also strikes while the query is prepared, on a new copy of `sample` each time. */
void sweep_query(const struct fault *fault, sqlite3 *sample, const char *sql);

struct subject {
  sqlite3 *sample;  /* gains a table named `earlier` */
  const char *path; /* where its copies go */
  /* All that must be whole, with the result of any integrity check, from sqlite3_mprintf. */
  char *(*contents)(sqlite3 *db);
};

struct change {
  const char *sql;
  /* Each point gets a new connection, on which a table also prepares its statements. Slower. */
  bool is_first_use;
  /* Changing the schema is thousands of points in SQLite's own code, so only every stride-th point
   * is tried, unless EVERY_POINT is set in the environment. */
  int stride;
};

/* In autocommit and inside a transaction, the change happens whole or not at all, and what was
 * committed stays. Returns the number of points. */
int sweep_change(const struct fault *fault, const struct subject *subject,
                 const struct change *change);

#endif
