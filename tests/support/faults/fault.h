/* The faults that SQL is tried under. Each strikes at a numbered point of the SQL's work. */
#ifndef BLOOM_TESTS_FAULTS_FAULT_H
#define BLOOM_TESTS_FAULTS_FAULT_H

#include "support.h"

struct fault {
  int code; /* the one error that it may cause */
  void (*arm)(sqlite3 *db, int point);
  /* Says whether the fault struck. `rc` is the result of the SQL. */
  bool (*disarm)(sqlite3 *db, int rc);
  /* SQLite can report it after the statement has taken effect. */
  bool may_come_late;
  /* The text encoding to read in, so that the faults cover UTF-8 and UTF-16 between them. */
  const char *encoding;
};

/* Each calls `sweep` with two faults, and then checks that nothing leaked. No database may be open
 * before or after. */
void with_interrupts(void (*sweep)(const struct fault *));
void with_failing_allocations(void (*sweep)(const struct fault *));

/* The database reaches max_page_count. This strikes only writes that add pages. */
extern const struct fault disk_full;

/* SQL for triggers that make each write to these shadow tables of `table` add pages, so that the
 * disk can fill at each. Free it with sqlite3_free. */
char *ballast_triggers(const char *table, const char *const *suffixes, size_t count);

#endif
