/* What the user's own triggers do, judged broadly from their words.
 *
 * What our BEFORE trigger records falls short if the base table is written between it and the row's
 * own write, or if an inserted id comes from an expression such as random(), which SQLite computes
 * twice. Our AFTER trigger makes up for that, unless one of the user's stops it. */
#ifndef BLOOM_SKIP_HABITS_H
#define BLOOM_SKIP_HABITS_H

#include "../host/api.h"

/* Starts zeroed. */
struct bloom_habits {
  /* Of triggers on the base table. IGNORE or FAIL in an AFTER trigger stops ours. */
  bool before_writes_base, before_writes_other;
  bool after_insert_raises, after_update_raises, after_writes;
  bool delete_writes_base; /* which a REPLACE does before it writes; a foreign key can do it too */
  /* Of those on other tables, and on any. */
  bool other_writes_base, any_fails;
};

/* Adds those of one trigger. SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_habits_note(struct bloom_habits *habits, const char *sql, const char *base,
                                  bool is_on_base);

static inline bool bloom_habits_hide_rows(struct bloom_habits it) {
  bool may_stop_ours = it.after_update_raises || (it.after_writes && it.any_fails);
  return it.before_writes_base || it.after_insert_raises ||
         (may_stop_ours && (it.delete_writes_base || it.other_writes_base)) ||
         /* A statement's own OR FAIL can stop ours too, but rules out a REPLACE. */
         (it.after_writes && it.before_writes_other && it.other_writes_base);
}

#endif
