/* Random inserts, rotations, clears, savepoints and rollbacks against a model. The sets start tiny,
 * so that rollbacks cross the opening of layers and the splitting and merging of blocks. */
#include "common/seal_set.h"
#include "up_to.h"

#define KEYS 3000
#define MAX_SAVEPOINTS 4
#define STEPS 250

struct model {
  uint8_t lives[KEYS]; /* the rotations after which each key is forgotten; 0 if it is not held */
  int stored;          /* without a window, the keys that were counted as new */
  int64_t layers, blocks;
};

static const struct kind {
  const char *options;
  int keep;
  bool is_exact; /* its rate is so low that the test meets no false positive */
  bool is_unseeded;
} kinds[] = {
    {"n=0, fp=0.9, seed=1", 0, false, false},
    {"n=1, fp=0.1, seed=2", 0, false, false},
    {"n=20, seed=3", 0, false, false},
    {"n=3, fp=1e-9, seed=4", 0, true, false},
    {"n=1, fp=0.1", 0, false, true},
    {"n=0, fp=0.9, seed=5, keep=2", 2, false, false},
    {"n=1, fp=0.3, seed=6, keep=4", 4, false, false},
    {"n=3, fp=1e-9, seed=7, keep=1", 1, true, false},
    {"n=3, fp=1e-9, seed=8, keep=3", 3, true, false},
    {"n=2, fp=1e-9, seed=9, keep=31", 31, true, false},
};

struct session {
  const struct kind *kind;
  sqlite3 *db;
  uint64_t seed;
  struct model now, saved[MAX_SAVEPOINTS];
  int savepoints;
};

static int layers_undone, splits_undone, merges_undone, renewals;

static int pick(struct session *session, int bound) {
  return (int)random_below(&session->seed, (uint64_t)bound);
}

/* A number in the info, or the first of an array. */
static int64_t field(sqlite3 *db, const char *name) {
  return query_integer(db,
                       "SELECT ltrim(substr(info, instr(info, '\"%s\":') + %d), '[') + 0 "
                       "FROM (SELECT bloom_table_info('seen') AS info)",
                       name, (int)strlen(name) + 3);
}

static void check_answer(const struct session *session, int key, bool found) {
  CHECK(session->now.lives[key] > 0 ? found : !found || !session->kind->is_exact);
}

/* Returns whether the key was not held. */
static bool offer(struct session *session, int key) {
  int before = session->now.lives[key];
  renewals += before > 0 && before < session->kind->keep;
  session->now.lives[key] = (uint8_t)(session->kind->keep > 0 ? session->kind->keep : 1);
  return before == 0;
}

/* The info counts a key in each generation in which it was inserted, so at least in its last. */
static void check_counts(const struct session *session) {
  int held = 0, current = 0;
  for (int key = 0; key < KEYS; key++) {
    held += session->now.lives[key] > 0;
    current += session->now.lives[key] == session->kind->keep;
  }
  if (session->kind->keep == 0)
    CHECK(field(session->db, "keys") == session->now.stored);
  else if (session->kind->is_exact)
    CHECK(field(session->db, "keys") >= held && field(session->db, "generations") == current);
}

static void check_model(struct session *session) {
  sqlite3 *db = session->db;
  sqlite3_stmt *find = prepare(db, "SELECT 1 FROM seen(?)");
  for (int key = 0; key < KEYS; key++) {
    sqlite3_bind_int(find, 1, key);
    check_answer(session, key, sqlite3_step(find) == SQLITE_ROW);
    sqlite3_reset(find);
  }
  sqlite3_finalize(find);
  expect_text(db, "ok", "SELECT bloom_index_check('seen')");
}

/* A key is counted as new exactly when a call would not have found it. */
static void add_one(struct session *session) {
  int key = pick(session, KEYS);
  int64_t found = query_integer(session->db, "SELECT count(*) FROM seen(%d)", key);
  check_answer(session, key, found);
  run_sql(session->db, "INSERT OR IGNORE INTO seen VALUES (%d)", key);
  CHECK(sqlite3_changes(session->db) == !found);
  offer(session, key);
  session->now.stored += !found;
}

static void add_many(struct session *session, bool fails) {
  int count = 1 + pick(session, 1 << pick(session, 10));
  int first = pick(session, KEYS - count);
  int rc = try_sql(session->db,
                   UP_TO "INSERT OR IGNORE INTO seen "
                         "SELECT CASE i WHEN %d THEN abs(i - i - 1 << 63) ELSE i END FROM up",
                   first, first + count, fails ? first + count : -1);
  CHECK(rc == (fails ? SQLITE_ERROR : SQLITE_OK));
  if (fails)
    return;
  int unseen = 0;
  for (int key = first; key <= first + count; key++)
    unseen += offer(session, key);
  CHECK(sqlite3_changes(session->db) <= unseen);
  CHECK(sqlite3_changes(session->db) == unseen || !session->kind->is_exact);
  session->now.stored += sqlite3_changes(session->db);
}

/* A statement that fails after its rotation takes the rotation back. */
static void rotate(struct session *session, bool fails) {
  int rc = try_sql(session->db, "INSERT INTO seen(bloom_command) VALUES ('rotate')%s",
                   fails ? ", ('no such command')" : "");
  CHECK(rc == (fails || session->kind->keep == 0 ? SQLITE_ERROR : SQLITE_OK));
  for (int key = 0; key < KEYS && rc == SQLITE_OK; key++)
    session->now.lives[key] -= session->now.lives[key] > 0;
  if (session->kind->keep > 0)
    check_model(session);
}

static void roll_back(struct session *session) {
  int to = pick(session, session->savepoints);
  bool is_whole = to == 0 && pick(session, 2);
  run_sql(session->db, is_whole ? "ROLLBACK" : "ROLLBACK TO s%d", to);
  layers_undone += session->now.layers > session->saved[to].layers;
  splits_undone += session->now.blocks > session->saved[to].blocks;
  merges_undone += session->kind->keep > 0 && session->now.blocks < session->saved[to].blocks;
  session->now = session->saved[to];
  session->savepoints = is_whole ? 0 : to + 1;
  check_model(session);
}

static void take_step(struct session *session) {
  int choice = pick(session, 46);
  if (choice < 6 && session->savepoints < MAX_SAVEPOINTS) {
    run_sql(session->db, "SAVEPOINT s%d", session->savepoints);
    session->saved[session->savepoints++] = session->now;
  } else if (choice < 10 && session->savepoints > 0) {
    roll_back(session);
  } else if (choice < 13 && session->savepoints > 0) {
    session->savepoints = pick(session, session->savepoints);
    run_sql(session->db, "RELEASE s%d", session->savepoints);
  } else if (choice == 13) {
    run_sql(session->db, "INSERT INTO seen(bloom_command) VALUES ('clear')");
    session->now = (struct model){0};
  } else if (choice < 28) {
    add_many(session, choice < 17);
  } else if (choice < 40) {
    add_one(session);
  } else {
    rotate(session, choice == 40);
  }
  check_counts(session);
  session->now.layers = field(session->db, "layers");
  session->now.blocks = query_integer(session->db, "SELECT count(*) FROM seen_blocks");
}

int main(void) {
  for (size_t i = 0; i < 2 * COUNT(kinds); i++) {
    struct session session = {&kinds[i / 2], open_database(":memory:"), i + 1, .savepoints = 0};
    run_sql(session.db, "CREATE VIRTUAL TABLE seen USING bloom_set(%s)", session.kind->options);
    if (session.kind->is_unseeded)
      make_set_unseeded(session.db, "seen");
    sqlite3_db_config(session.db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    CHECK(try_sql(session.db, "DELETE FROM seen_blocks") == SQLITE_ERROR);
    for (int step = 0; step < STEPS; step++)
      take_step(&session);
    check_model(&session);
    close_database(session.db);
  }
  CHECK(layers_undone >= 10 && splits_undone >= 10 && merges_undone >= 5 && renewals >= 1000);
  return 0;
}
