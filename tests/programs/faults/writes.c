#include "sample.h"
#include "sweep.h"

/* Each takes the number of keys that a filter is for. */
#define FILTER "bloom_add(bloom_new(%d, 0.01), 'new')"
static const struct write {
  const char *sql;
  /* On a new connection the index also prepares its statements as it goes, which is slower. */
  bool is_first_use;
  /* Changing the schema is thousands of points in SQLite's own code, so those are sampled
   * unless EVERY_POINT is set in the environment. */
  int stride;
} writes[] = {
    /* One row, for which SQLite keeps no statement journal, and a merge. */
    {"INSERT INTO x(filter) VALUES (" FILTER ")", true, 1},
    {"INSERT OR FAIL INTO x(rowid, filter) SELECT -i, " FILTER " FROM t WHERE i <= 2", false, 1},
    /* Two rows leave the group of eight, which is then rewritten. */
    {"UPDATE OR REPLACE x SET rowid = '2', filter = " FILTER " WHERE rowid = 1", false, 1},
    {"DELETE FROM x WHERE rowid IN (8, 9)", false, 1},
    {"CREATE VIRTUAL TABLE y USING bloom_index", true, 7},
    {"ALTER TABLE x RENAME TO y", true, 101},
    {"DROP TABLE x", true, 7},
};

/* What an earlier statement of the transaction did. */
#define EARLIER "DELETE FROM t WHERE i = 200"
#define UNDO_EARLIER "INSERT INTO t VALUES (200, 200)"

/* The names of the tables, and each index's soundness and rows. */
static char *contents(sqlite3 *db) {
  char *text =
      query_text(db, "SELECT max(i), (SELECT group_concat(name) FROM sqlite_master) FROM t");
  sqlite3_stmt *indexes = prepare(db, "SELECT name FROM sqlite_master WHERE sql LIKE '%%USING%%'");
  while (sqlite3_step(indexes) == SQLITE_ROW) {
    const unsigned char *name = sqlite3_column_text(indexes, 0);
    text = sqlite3_mprintf("%z; %z; %z", text, query_text(db, "SELECT bloom_index_check(%Q)", name),
                           query_text(db, "SELECT rowid, hex(filter) FROM %s", name));
  }
  CHECK(sqlite3_finalize(indexes) == SQLITE_OK);
  return text;
}

static char *contents_after(sqlite3 *sample, const char *earlier, const char *sql) {
  run_sql(sample, "BEGIN; %s; %s", earlier, sql);
  char *text = contents(sample);
  run_sql(sample, "ROLLBACK");
  CHECK(!strstr(text, "damaged"));
  return text;
}

struct trial {
  const struct fault *fault;
  const struct write *write;
  const char *sql;
  bool in_transaction;
  char *committed, *before, *after;
  sqlite3 *db;
};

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
  int rc = sqlite3_exec(db, trial->sql, NULL, NULL, NULL);
  /* SQLite's own renaming code passes on the message of an error, but not its code. */
  if (rc == SQLITE_ERROR && strncmp(trial->sql, "ALTER", 5) == 0 &&
      strstr(sqlite3_errmsg(db), sqlite3_errstr(trial->fault->code)))
    rc = trial->fault->code;
  bool struck = trial->fault->disarm(db, rc);
  bool rolled_back = sqlite3_get_autocommit(db);
  if (!rolled_back)
    run_sql(db, "COMMIT");
  char *got = contents(db);
  if (!is_allowed(trial, rc, rolled_back, got) || (!struck && rc != SQLITE_OK))
    die("%s\nwith a fault at point %d%s: result %d, leaving %.200s", trial->sql, point,
        trial->in_transaction ? " in a transaction" : "", rc, got);

  if (trial->write->is_first_use || strcmp(got, trial->after) == 0) {
    close_database(db);
    trial->db = NULL;
  } else if (!rolled_back) {
    run_sql(db, UNDO_EARLIER);
  }
  sqlite3_free(got);
  return struck;
}

static int sweep_write(struct trial *trial, sqlite3 *sample, const char *path) {
  int stride = getenv("EVERY_POINT") ? 1 : trial->write->stride;
  for (int point = 0;; point += stride) {
    if (!trial->db) {
      trial->db = open_copy(sample, path);
      if (!trial->write->is_first_use)
        run_sql(trial->db, "BEGIN; %s; ROLLBACK", trial->sql);
    }
    if (!try_write(trial, point))
      return point;
  }
}

void sweep_index_writes(const struct fault *fault, const char *path, const char *setup, int keys) {
  sqlite3 *sample = open_sample("UTF-8", setup, keys);
  int points = 0;
  for (size_t i = 0; i < 2 * COUNT(writes); i++) {
    char *sql = sqlite3_mprintf(writes[i / 2].sql, keys);
    struct trial trial = {fault, &writes[i / 2], sql, .in_transaction = i % 2};
    trial.committed = contents(sample);
    trial.before = contents_after(sample, trial.in_transaction ? EARLIER : "", "");
    trial.after = contents_after(sample, trial.in_transaction ? EARLIER : "", sql);
    CHECK(strcmp(trial.before, trial.after) != 0);
    points += sweep_write(&trial, sample, path);
    sqlite3_free(trial.committed);
    sqlite3_free(trial.before);
    sqlite3_free(trial.after);
    sqlite3_free(sql);
  }
  CHECK(points > 20);
  close_database(sample);
}
