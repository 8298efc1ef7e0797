/* An interrupt comes at each step of a statement, and of those that a table runs inside it. */
#include "fault.h"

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

void with_interrupts(void (*sweep)(const struct fault *)) {
  const struct fault fault = {SQLITE_INTERRUPT, arm, disarm, true, "UTF-8"};
  for (int i = 0; i < 2; i++) {
    stops_all = i;
    sweep(&fault);
    CHECK(sqlite3_memory_used() == 0);
  }
}
