/* An interrupt comes at each step of a statement, and of those that an index runs inside it. */
#include "faults/sweep.h"

static sqlite3 *victim;
static int steps_left;
/* A progress handler stops the one statement that is running. sqlite3_interrupt stops them all. */
static bool stops_all;

static int count_step(void *data) {
  (void)data;
  if (steps_left-- != 0)
    return 0;
  if (stops_all)
    sqlite3_interrupt(victim);
  return !stops_all;
}

static void arm(sqlite3 *db, int point) {
  victim = db;
  steps_left = point;
  sqlite3_progress_handler(db, 1, count_step, NULL);
}

static bool disarm(sqlite3 *db, int rc) {
  (void)rc;
  sqlite3_progress_handler(db, 0, NULL, NULL);
  return steps_left < 0;
}

int main(void) {
  const struct fault fault = {SQLITE_INTERRUPT, arm, disarm, .may_come_late = true};
  for (int i = 0; i < 2; i++) {
    stops_all = i;
    sweep_functions(&fault, "UTF-8");
    sweep_index_reads(&fault, "UTF-8");
    sweep_index_writes(&fault, ":memory:", "", 10);
  }
  CHECK(sqlite3_memory_used() == 0);
  return 0;
}
