/* Statements on a table that may have been forged. Any of them may report damage, unless the
 * integrity check has found none: then each must succeed and give the right answer. */
#ifndef BLOOM_TESTS_FUZZ_SESSION_H
#define BLOOM_TESTS_FUZZ_SESSION_H

#include "target.h"

struct fuzz_session {
  sqlite3 *db;
  const char *check; /* the SQL of the integrity check */
  bool is_valid;
};

/* Runs the check, and sets is_valid. A table that was valid must still be. */
void check_session(struct fuzz_session *session);

/* Runs a write, which may refuse a bad rowid, or a read that gives 1 if it is right. */
void run_in_session(const struct fuzz_session *session, sqlite3_stmt *statement);

/* Steps a read that stays open between other statements. */
void read_on_in_session(const struct fuzz_session *session, sqlite3_stmt *read, size_t rows);

/* The statement for `sql`, with each parameter bound as its name starts: $small is below
 * `small_bound`, $value is of any type, and any other is any integer. */
sqlite3_stmt *bind_by_name(struct input *input, sqlite3 *db, const char *sql, size_t small_bound);

#endif
