/* Whether one of the user's triggers could hide a row from ours, judged from their words.
 *
 * What our BEFORE trigger records falls short if the base table is written between it and the row's
 * own write, or if an inserted id comes from an expression such as random(), which SQLite computes
 * twice. Our AFTER trigger makes up for that, unless one of the user's stops it. */
#ifndef BLOOM_SKIP_HABITS_H
#define BLOOM_SKIP_HABITS_H

#include "base_table.h"

/* Starts zeroed, but for the base table. */
struct bloom_habits {
  const struct bloom_base *base;
  struct bloom_trigger_write *writes; /* one for each statement of a trigger that writes */
  size_t count;
  /* The names of AFTER triggers on the base table that raise IGNORE or FAIL, or "". */
  struct bloom_message stops_insert, stops_update;
};

/* Adds those of one trigger. SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_habits_note(struct bloom_habits *habits, const char *name, const char *table,
                                  const char *sql);

/* Says which trigger could hide a row, and how, or gives "". */
BLOOM_LOCAL struct bloom_message bloom_habits_judge(struct bloom_habits *habits);
BLOOM_LOCAL void bloom_habits_free(struct bloom_habits *habits);

#endif
