/* Loading leaves the connection as it found it, whatever stands in its way. */
#include "host_routines.h"

static extension_init *init;

static int init_through_routines(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  (void)api;
  return init(db, error, &host_routines);
}

static sqlite3 *open_bare(void) {
  sqlite3 *db;
  CHECK(sqlite3_open(":memory:", &db) == SQLITE_OK);
  return db;
}

static void expect_pinning(sqlite3 *db) {
  static_results = 0;
  expect_text(db, "1", "SELECT bloom_check((SELECT bloom_build(7)), 7)");
  CHECK(static_results == 1);
}

/* While one connection to a shared cache changes the schema, no other can prepare a statement. */
static void open_during_ddl(void) {
  const char *uri = "file:shared?mode=memory&cache=shared";
  sqlite3 *writer = open_database(uri);
  run_sql(writer, "BEGIN; CREATE TABLE t(k)");
  sqlite3_auto_extension((void (*)(void))init_through_routines);
  sqlite3 *db;
  CHECK(sqlite3_open_v2(uri, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL) == SQLITE_OK);
  sqlite3_reset_auto_extension();
  CHECK(try_sql(db, "SELECT 1") == SQLITE_LOCKED);
  run_sql(writer, "COMMIT");
  expect_pinning(db);
  close_database(db);
  close_database(writer);
}

static int refuse_function(void *answer, int action, const char *first, const char *name,
                           const char *schema, const char *trigger) {
  (void)first, (void)schema, (void)trigger;
  return action == SQLITE_FUNCTION && strcmp(name, "bloom_pin") == 0 ? *(int *)answer : SQLITE_OK;
}

static void load_under_authorizer(int answer) {
  sqlite3 *db = open_bare();
  sqlite3_set_authorizer(db, refuse_function, &answer);
  CHECK(init(db, NULL, &host_routines) == SQLITE_OK && sqlite3_errcode(db) == SQLITE_OK);
  expect_text(db, "1", "SELECT bloom_check((SELECT bloom_build(7)), 7)");
  sqlite3_set_authorizer(db, NULL, NULL);
  expect_pinning(db);
  close_database(db);
}

/* SQLite marks shadow tables when it reads the schema, which from 3.52 any SELECT makes it do. */
static void keep_shadow_tables_protected(void) {
  sqlite3 *db = open_database("shadows.db");
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index");
  close_database(db);
  db = open_database("shadows.db");
  sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  CHECK(try_sql(db, "DELETE FROM x_state") == SQLITE_ERROR);
  CHECK(strstr(sqlite3_errmsg(db), "may not be modified"));
  close_database(db);
}

static void own_check(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  sqlite3_result_text(context, "own", -1, SQLITE_STATIC);
}

/* SQLite unloads a library that fails, so a function left behind would crash the program. */
static void refused_load_leaves_nothing(void) {
  sqlite3 *db = open_bare();
  sqlite3_enable_load_extension(db, 1);
  sqlite3_create_function(db, "bloom_check", 2, SQLITE_UTF8, NULL, own_check, NULL, NULL);
  CHECK(try_sql(db, "SELECT load_extension(%Q)", bloom_library) == SQLITE_ERROR);
  CHECK(strstr(sqlite3_errmsg(db), "active statements"));
  CHECK(try_sql(db, "SELECT bloom_build(1)") == SQLITE_ERROR);
  expect_text(db, "own", "SELECT bloom_check(1, 1)");
  close_database(db);
}

static int lack_memory(sqlite3 *db, const char *name, const sqlite3_module *module, void *data,
                       void (*destroy)(void *)) {
  (void)db, (void)name, (void)module, (void)data, (void)destroy;
  return SQLITE_NOMEM;
}

/* While a statement runs the functions cannot be taken back, so their code has to stay. */
static void run_out_of_memory_midway(void) {
  sqlite3_api_routines routines = host_routines;
  routines.create_module_v2 = lack_memory;
  sqlite3 *db = open_bare();
  CHECK(init(db, NULL, &routines) == SQLITE_NOMEM);
  CHECK(try_sql(db, "SELECT bloom_build(1)") == SQLITE_ERROR);
  sqlite3_stmt *running = prepare(db, "SELECT 1");
  CHECK(sqlite3_step(running) == SQLITE_ROW);
  CHECK(init(db, NULL, &routines) == SQLITE_OK_LOAD_PERMANENTLY);
  sqlite3_finalize(running);
  close_database(db);
}

static void load_without_virtual_tables(void) {
  host_routines.create_module = NULL;
  host_routines.create_module_v2 = NULL;
  host_routines.declare_vtab = NULL;
  sqlite3 *db = open_bare();
  CHECK(init(db, NULL, &host_routines) == SQLITE_OK);
  expect_pinning(db);
  CHECK(try_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index") == SQLITE_ERROR);
  close_database(db);
}

int main(void) {
  init = open_library();
  refused_load_leaves_nothing();
  open_during_ddl();
  keep_shadow_tables_protected();
  load_under_authorizer(SQLITE_DENY);
  load_under_authorizer(SQLITE_IGNORE);
  run_out_of_memory_midway();
  load_without_virtual_tables();
  return 0;
}
