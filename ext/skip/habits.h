/* What the user's own triggers do, judged broadly from their words.
 *
 * A write to the base table between our BEFORE trigger and the row's own write can undo what that
 * trigger recorded. Our AFTER trigger makes up for it, unless one of the user's stops it. */
#ifndef BLOOM_SKIP_HABITS_H
#define BLOOM_SKIP_HABITS_H

#include "../host/api.h"

/* Starts zeroed. All but the last are of triggers on the base table. */
struct bloom_habits {
  bool before_writes_base, before_writes_other;
  bool delete_writes_base, delete_writes_other; /* a REPLACE can run these before it writes */
  bool after_raises;                            /* IGNORE or FAIL */
  bool after_writes;                            /* which under OR FAIL can stop ours too */
  bool other_writes_base;
};

/* Adds those of one trigger. SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_habits_note(struct bloom_habits *habits, const char *sql, const char *base,
                                  bool is_on_base);

static inline bool bloom_habits_hide_rows(struct bloom_habits it) {
  bool before_may_write = it.before_writes_other && it.other_writes_base;
  bool delete_may_write = it.delete_writes_base || (it.delete_writes_other && it.other_writes_base);
  return it.before_writes_base || (before_may_write && (it.after_raises || it.after_writes)) ||
         (delete_may_write && it.after_raises);
}

#endif
