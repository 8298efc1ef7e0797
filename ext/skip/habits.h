/* What the user's own triggers do, judged broadly from their words. */
#ifndef BLOOM_SKIP_HABITS_H
#define BLOOM_SKIP_HABITS_H

#include "../host/api.h"

/* Starts zeroed. */
struct bloom_habits {
  bool writes_before; /* one that runs before a row of the base table is written writes anything */
  bool writes_base;   /* one on any table writes the base table */
  bool skips_after;   /* one that runs after that row raises IGNORE or FAIL */
};

/* Adds those of one trigger. SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_habits_note(struct bloom_habits *habits, const char *sql, const char *base,
                                  bool is_on_base);

/* The first two can undo what our BEFORE trigger has recorded, and the third stops the other. */
static inline bool bloom_habits_hide_rows(struct bloom_habits habits) {
  return habits.writes_before && habits.writes_base && habits.skips_after;
}

#endif
