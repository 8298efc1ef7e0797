/* Tools that write every table of a database, and so ours too: test fixtures and changesets. */
#include "scenarios.h"

#include <dlfcn.h>

static void expect_right_sample(sqlite3 *db) {
  expect_right_answers(db, &first_names);
}

/* A changeset that conflicts with ours can be applied in part, which a search may report. */
static void expect_right_answers_or_damage(sqlite3 *db) {
  static const char *const searches[] = {"fast WHERE user = t.user", "fast(t.message)"};
  for (size_t i = 0; i < COUNT(searches); i++) {
    sqlite3_stmt *lost =
        prepare(db, "SELECT 1 FROM events t WHERE id NOT IN (SELECT id FROM %s)", searches[i]);
    int rc = sqlite3_step(lost);
    CHECK(rc == SQLITE_DONE || rc == SQLITE_CORRUPT);
    sqlite3_finalize(lost);
  }
}

static void expect_writes_and_repair(sqlite3 *db, void (*expect_answers)(sqlite3 *db)) {
  expect_answers(db);
  sqlite3 *writer = open_without_bloom(PATH);
  add_events(db, &first_names, 2001, 2000 + SAMPLE_ROWS);
  churn(writer, &first_names);
  expect_answers(db);
  churn(db, &first_names);
  expect_answers(db);
  command(db, "fast", "refresh");
  expect_healthy(db, &first_names);
  close_database(writer);
  close_database(db);
}

/* Empties the tables with these names, in the order of the schema or against it. */
static void test_emptying(const char *names, const char *order) {
  set_scenario("emptying the tables with a name %s, in %s order", names, order);
  sqlite3 *db = open_sample();
  churn(db, &first_names);
  expect_healthy(db, &first_names);
  char *deletes = query_text(
      db,
      "SELECT group_concat('DELETE FROM ' || name, ';') FROM (SELECT name FROM sqlite_master "
      "WHERE type = 'table' AND rootpage > 0 AND name %s ORDER BY rowid %s)",
      names, order);
  run_sql(db, "%s", deletes);
  sqlite3_free(deletes);
  add_events(db, &first_names, 1, 20);
  expect_writes_and_repair(db, expect_right_sample);
}

/* A fixture saves the ordinary tables, and puts them back after a test. */
static void test_restoring(int churns, const char *edit) {
  set_scenario("restoring the ordinary tables after %d churns; %s", churns, edit);
  static const char *const tables[] = {"events", "fast_boundary", "fast_waiting"};
  sqlite3 *db = open_sample();
  churn(db, &first_names);
  for (size_t i = 0; i < COUNT(tables); i++)
    run_sql(db, "CREATE TEMP TABLE saved_%s AS SELECT * FROM %s", tables[i], tables[i]);
  for (int i = 0; i < churns; i++)
    churn(db, &first_names);
  run_sql(db, "%s; DELETE FROM events; DELETE FROM fast_boundary; DELETE FROM fast_waiting", edit);
  for (size_t i = 0; i < COUNT(tables); i++)
    run_sql(db, "INSERT INTO %s SELECT * FROM saved_%s", tables[i], tables[i]);
  expect_writes_and_repair(db, expect_right_sample);
}

/* Not every SQLite has sessions, so their functions are looked up. */
struct sessions {
  int (*create)(sqlite3 *db, const char *schema, void **session);
  int (*attach)(void *session, const char *table);
  int (*changeset)(void *session, int *size, void **changes);
  void (*destroy)(void *session);
  int (*apply)(sqlite3 *db, int size, void *changes, int (*filter)(void *, const char *),
               int (*on_conflict)(void *, int, void *), void *data);
};

static bool find_sessions(struct sessions *api) {
  void *program = dlopen(NULL, RTLD_NOW);
  *(void **)&api->create = dlsym(program, "sqlite3session_create");
  *(void **)&api->attach = dlsym(program, "sqlite3session_attach");
  *(void **)&api->changeset = dlsym(program, "sqlite3session_changeset");
  *(void **)&api->destroy = dlsym(program, "sqlite3session_delete");
  *(void **)&api->apply = dlsym(program, "sqlite3changeset_apply");
  dlclose(program);
  return api->create != NULL;
}

enum { OMIT = 0, REPLACE = 1, CONFLICT_OF_DATA = 1, CONFLICT_OF_KEY = 3 };

static int resolve_conflict(void *replaces, int kind, void *change) {
  (void)change;
  return *(bool *)replaces && (kind == CONFLICT_OF_DATA || kind == CONFLICT_OF_KEY) ? REPLACE
                                                                                    : OMIT;
}

enum { REPLACES = 1, HAS_BLOOM = 2, REFRESHES = 4, ALL_WAYS = 8 };

static void test_changeset(const struct sessions *api, int way) {
  set_scenario("a changeset of all tables; way %d", way);
  sqlite3 *db = open_sample();
  remove("origin.db");
  run_sql(db, "VACUUM INTO 'origin.db'");
  sqlite3 *origin = without_syncs(open_database("origin.db"));
  void *session, *changes;
  int size;
  CHECK(api->create(origin, "main", &session) == SQLITE_OK &&
        api->attach(session, NULL) == SQLITE_OK);
  churn(origin, &first_names);
  add_events(origin, &first_names, 1001, 1100);
  if (way & REFRESHES)
    command(origin, "fast", "refresh");
  CHECK(api->changeset(session, &size, &changes) == SQLITE_OK);
  api->destroy(session);

  expect_healthy(db, &first_names);
  sqlite3 *applier = way & HAS_BLOOM ? db : open_without_bloom(PATH);
  bool replaces = way & REPLACES;
  CHECK(api->apply(applier, size, changes, NULL, resolve_conflict, &replaces) == SQLITE_OK);
  sqlite3_free(changes);
  if (applier != db)
    close_database(applier);
  char *rows = query_text(origin, "SELECT * FROM events");
  expect_text(db, rows, "SELECT * FROM events");
  sqlite3_free(rows);
  close_database(origin);
  expect_writes_and_repair(db,
                           way & HAS_BLOOM ? expect_right_answers_or_damage : expect_right_sample);
}

void test_fixtures(void) {
  static const char *const names[] = {"IN ('events', 'fast_boundary', 'fast_waiting')",
                                      "NOT NULL",
                                      "<> 'events'",
                                      "= 'events'",
                                      "= 'fast_boundary'",
                                      "= 'fast_waiting'",
                                      "= 'fast_state'"};
  for (size_t i = 0; i < COUNT(names); i++)
    test_emptying(names[i], "ASC");
  test_emptying(names[0], "DESC");
  test_restoring(0, "");
  test_restoring(0, "UPDATE saved_events SET user = 'edited' || id");
  test_restoring(3, "");
  struct sessions api;
  for (int way = 0; way < ALL_WAYS && find_sessions(&api); way++)
    test_changeset(&api, way);
}
