/* What the user's own triggers do, judged broadly from their words. */
#ifndef BLOOM_SKIP_HABITS_H
#define BLOOM_SKIP_HABITS_H

#include "../host/api.h"

/* Starts zeroed. */
struct bloom_habits {
  /* Those that run before a row of the base table is written. */
  bool early_writes_base, early_writes_other;
  bool other_writes_base; /* one on another table */
  /* One that runs after it raises IGNORE or FAIL, or writes, which under OR FAIL can do the same.
   */
  bool may_stop_ours;
};

/* Adds those of one trigger. SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_habits_note(struct bloom_habits *habits, const char *sql, const char *base,
                                  bool is_on_base);

/* A write to the base table can undo what our BEFORE trigger has recorded. Our AFTER trigger makes
 * up for that unless it is stopped, which a TEMP trigger of any connection can do unseen. A chain
 * through other tables is only a guess, so it counts where we see a trigger that may stop ours. */
static inline bool bloom_habits_may_chain(struct bloom_habits habits) {
  return habits.early_writes_other && habits.other_writes_base;
}

static inline bool bloom_habits_hide_rows(struct bloom_habits habits) {
  return habits.early_writes_base || (bloom_habits_may_chain(habits) && habits.may_stop_ours);
}

#endif
