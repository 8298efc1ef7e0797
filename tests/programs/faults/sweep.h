/* Running SQL again and again, with a fault that strikes one point later each time, until the SQL
 * ends before the fault. */
#ifndef BLOOM_TESTS_FAULTS_SWEEP_H
#define BLOOM_TESTS_FAULTS_SWEEP_H

#include "support.h"

struct fault {
  int code; /* the one error that it may cause */
  void (*arm)(sqlite3 *db, int point);
  /* Says whether the fault struck. `rc` is the result of the SQL. */
  bool (*disarm)(sqlite3 *db, int rc);
  /* SQLite can report it after the statement has taken effect. */
  bool may_come_late;
};

/* Every SQL function, and every way to read an index. The rows that come are right, and they are
 * all there unless the fault's error follows. */
void sweep_functions(const struct fault *fault, const char *encoding);
void sweep_index_reads(const struct fault *fault, const char *encoding);

/* Every way to write an index, in autocommit and inside a transaction. A write happens whole or
 * not at all, the index stays sound, and what was committed stays. `setup` is SQL that runs once
 * the index x exists, and `keys` sizes its filters. */
void sweep_index_writes(const struct fault *fault, const char *path, const char *setup, int keys);

#endif
