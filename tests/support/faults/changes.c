#include "sweep.h"

/* What an earlier statement of the transaction did. */
#define EARLIER "INSERT INTO earlier VALUES (1)"
#define UNDO_EARLIER "DELETE FROM earlier"

struct trial {
  const struct fault *fault;
  const struct subject *subject;
  const struct change *change;
  bool in_transaction;
  char *committed, *before, *after;
  sqlite3 *db;
};

static char *contents(const struct trial *trial, sqlite3 *db) {
  return sqlite3_mprintf(
      "%z; %z",
      query_text(db,
                 "SELECT count(*), (SELECT group_concat(name) FROM sqlite_master) FROM earlier"),
      trial->subject->contents(db));
}

static char *contents_after(const struct trial *trial, const char *sql) {
  sqlite3 *sample = trial->subject->sample;
  run_sql(sample, "BEGIN; %s; %s", trial->in_transaction ? EARLIER : "", sql);
  char *text = contents(trial, sample);
  run_sql(sample, "ROLLBACK");
  CHECK(!strstr(text, "damaged"));
  return text;
}

static bool is_allowed(const struct trial *trial, int rc, bool rolled_back, const char *got) {
  if (rc == SQLITE_OK)
    return strcmp(got, trial->after) == 0;
  if (rc != trial->fault->code)
    return false;
  return strcmp(got, rolled_back ? trial->committed : trial->before) == 0 ||
         (trial->fault->may_come_late && strcmp(got, trial->after) == 0);
}

/* Says whether the fault struck. Whatever SQLite leaves of the transaction is committed. The
 * connection is closed unless it can serve for the next point. */
static bool try_write(struct trial *trial, int point) {
  sqlite3 *db = trial->db;
  if (trial->in_transaction)
    run_sql(db, "BEGIN; " EARLIER);
  trial->fault->arm(db, point);
  int rc = sqlite3_exec(db, trial->change->sql, NULL, NULL, NULL);
  /* SQLite's own renaming code passes on the message of an error, but not its code. A 'refresh'
   * can rename too, and is rolled back if that fails. */
  bool was_renaming = (rc == SQLITE_ERROR && strncmp(trial->change->sql, "ALTER", 5) == 0) ||
                      (rc == SQLITE_IOERR && strstr(sqlite3_errmsg(db), "rolled back: error in "));
  if (was_renaming && strstr(sqlite3_errmsg(db), sqlite3_errstr(trial->fault->code)))
    rc = trial->fault->code;
  bool struck = trial->fault->disarm(db, rc);
  bool rolled_back = sqlite3_get_autocommit(db);
  if (!rolled_back)
    run_sql(db, "COMMIT");
  char *got = contents(trial, db);
  if (!is_allowed(trial, rc, rolled_back, got) || (!struck && rc != SQLITE_OK))
    die("%s\nwith a fault at point %d%s: result %d, leaving %.200s", trial->change->sql, point,
        trial->in_transaction ? " in a transaction" : "", rc, got);

  if (trial->change->is_first_use || strcmp(got, trial->after) == 0) {
    close_database(db);
    trial->db = NULL;
  } else if (!rolled_back) {
    run_sql(db, UNDO_EARLIER);
  }
  sqlite3_free(got);
  return struck;
}

static int try_each_point(struct trial *trial) {
  int stride = getenv("EVERY_POINT") ? 1 : trial->change->stride;
  for (int point = 0;; point += stride) {
    if (!trial->db) {
      trial->db = copy_database(trial->subject->sample, trial->subject->path);
      if (!trial->change->is_first_use)
        run_sql(trial->db, "BEGIN; %s; ROLLBACK", trial->change->sql);
    }
    if (!try_write(trial, point))
      return point;
  }
}

int sweep_change(const struct fault *fault, const struct subject *subject,
                 const struct change *change) {
  CHECK(change->stride > 0);
  run_sql(subject->sample, "CREATE TABLE IF NOT EXISTS earlier(done)");
  int points = 0;
  for (int in_transaction = 0; in_transaction < 2; in_transaction++) {
    struct trial trial = {fault, subject, change, .in_transaction = in_transaction};
    trial.committed = contents(&trial, subject->sample);
    trial.before = contents_after(&trial, "");
    trial.after = contents_after(&trial, change->sql);
    CHECK(strcmp(trial.before, trial.after) != 0);
    points += try_each_point(&trial);
    sqlite3_free(trial.committed);
    sqlite3_free(trial.before);
    sqlite3_free(trial.after);
  }
  return points;
}
