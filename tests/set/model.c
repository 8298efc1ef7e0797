/* Random inserts, clears, savepoints and rollbacks against a model. The sets start tiny, so that
 * rollbacks cross the opening of layers and the splitting of blocks. */
#include "support.h"
#include "up_to.h"

#define KEYS 3000
#define MAX_SAVEPOINTS 4
#define STEPS 250

struct model {
  bool offered[KEYS];
  int stored;
  int64_t layers, blocks;
};

struct session {
  sqlite3 *db;
  uint64_t seed;
  struct model now, saved[MAX_SAVEPOINTS];
  int savepoints;
};

static int layers_undone, splits_undone;

static int pick(struct session *session, int bound) {
  return (int)random_below(&session->seed, (uint64_t)bound);
}

static int64_t field(sqlite3 *db, const char *name) {
  return query_integer(db,
                       "SELECT substr(info, instr(info, '\"%s\":') + %d) + 0 "
                       "FROM (SELECT bloom_table_info('seen') AS info)",
                       name, (int)strlen(name) + 3);
}

static void check_model(struct session *session) {
  sqlite3 *db = session->db;
  sqlite3_stmt *find = prepare(db, "SELECT 1 FROM seen(?)");
  for (int key = 0; key < KEYS; key++) {
    sqlite3_bind_int(find, 1, key);
    CHECK(!session->now.offered[key] || sqlite3_step(find) == SQLITE_ROW);
    sqlite3_reset(find);
  }
  sqlite3_finalize(find);
  expect_text(db, "ok", "SELECT bloom_index_check('seen')");
}

/* A key is counted as new exactly when a call would not have found it. */
static void add_one(struct session *session) {
  int key = pick(session, KEYS);
  int64_t found = query_integer(session->db, "SELECT count(*) FROM seen(%d)", key);
  CHECK(found || !session->now.offered[key]);
  run_sql(session->db, "INSERT OR IGNORE INTO seen VALUES (%d)", key);
  CHECK(sqlite3_changes(session->db) == !found);
  session->now.offered[key] = true;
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
  for (int key = first; key <= first + count; key++) {
    unseen += !session->now.offered[key];
    session->now.offered[key] = true;
  }
  CHECK(sqlite3_changes(session->db) <= unseen);
  session->now.stored += sqlite3_changes(session->db);
}

static void roll_back(struct session *session) {
  int to = pick(session, session->savepoints);
  bool is_whole = to == 0 && pick(session, 2);
  run_sql(session->db, is_whole ? "ROLLBACK" : "ROLLBACK TO s%d", to);
  layers_undone += session->now.layers > session->saved[to].layers;
  splits_undone += session->now.blocks > session->saved[to].blocks;
  session->now = session->saved[to];
  session->savepoints = is_whole ? 0 : to + 1;
  check_model(session);
}

static void take_step(struct session *session) {
  int choice = pick(session, 40);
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
  } else {
    add_one(session);
  }
  CHECK(field(session->db, "keys") == session->now.stored);
  session->now.layers = field(session->db, "layers");
  session->now.blocks = query_integer(session->db, "SELECT count(*) FROM seen_blocks");
}

int main(void) {
  static const char *const options[] = {"n=0, fp=0.9", "n=1, fp=0.1", "n=20", "n=3, fp=1e-9"};
  for (size_t i = 0; i < 2 * COUNT(options); i++) {
    struct session session = {open_database(":memory:"), i + 1, .savepoints = 0};
    sqlite3_db_config(session.db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    run_sql(session.db, "CREATE VIRTUAL TABLE seen USING bloom_set(%s)", options[i / 2]);
    CHECK(try_sql(session.db, "DELETE FROM seen_blocks") == SQLITE_ERROR);
    for (int step = 0; step < STEPS; step++)
      take_step(&session);
    check_model(&session);
    close_database(session.db);
  }
  CHECK(layers_undone >= 10 && splits_undone >= 10);
  return 0;
}
