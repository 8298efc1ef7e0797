/* Random changes of schema, as migration tools make them, with writes that no trigger sees. */
#include "model.h"

/* A tool saves and restores whatever is on the table, so each database has SQL of its own. */
static const char *sql_of_objects(sqlite3 *db, const char *statement, const char *types) {
  return text(
      "%z", query_text(db,
                       "SELECT ifnull(group_concat(%s, ';'), '') FROM (SELECT * FROM sqlite_master "
                       "WHERE tbl_name = %Q AND type IN (%s) AND sql NOT NULL ORDER BY rowid)",
                       statement, model.table_name, types));
}

/* Runs `steps`, around which the table's objects of these types are saved and put back. */
static void run_without(const char *types, bool puts_back, const char *steps) {
  sqlite3 *const databases[] = {model.twin, model.other && one_in(2) ? model.other : model.db};
  for (size_t i = 0; i < COUNT(databases); i++) {
    sqlite3 *db = databases[i];
    const char *drops = sql_of_objects(db, "printf('DROP %s \"%w\"', type, name)", types);
    const char *sql =
        text("%s; %s; %s", drops, steps, puts_back ? sql_of_objects(db, "sql", types) : "");
    if (db != model.twin)
      trace(sql);
    run_sql(db, "%s", sql);
  }
  model.may_scan = true;
}

static const char *stored_columns(void) {
  const char *names = model.id;
  for (int i = 0; i < model.column_count; i++) {
    if (!model.columns[i].is_generated)
      names = text("%s, %s", names, model.columns[i].name);
  }
  return names;
}

/* The new table is made now, or is older than the triggers that will be put on it. */
static void replace_table(void) {
  const char *columns = stored_columns();
  const char *collation = strstr(model.definition, "COLLATE NOCASE");
  if (collation && !strstr(model.definition, "UNIQUE") && one_in(2)) {
    model.definition = text("%.*sCOLLATE RTRIM%s", (int)(collation - model.definition),
                            model.definition, collation + strlen("COLLATE NOCASE"));
  }
  run_on_both(text("CREATE TABLE staging%s", model.definition));
  if (one_in(2))
    run_command("rebuild");
  run_without("'index', 'trigger'", one_in(2),
              text("INSERT OR IGNORE INTO staging(%s) SELECT %s FROM %s; %s; DROP TABLE %s;"
                   "PRAGMA legacy_alter_table = ON; ALTER TABLE staging RENAME TO %s",
                   columns, columns, model.table, random_write_to("staging"), model.table,
                   model.table));
}

/* Without an index of its own, the twin's table would get new rowids. */
static void vacuum_both(void) {
  bool needs_index =
      !query_integer(model.twin, "SELECT count(*) FROM pragma_index_list(%Q)", model.table_name) &&
      query_integer(model.db, "SELECT count(*) FROM pragma_index_list(%Q)", model.table_name);
  if (needs_index)
    run_sql(model.twin, "CREATE INDEX keeps_rowids ON %s(%s COLLATE BINARY)", model.table,
            model.columns[0].name);
  run_on_both("VACUUM");
  run_sql(model.twin, "DROP INDEX IF EXISTS keeps_rowids");
}

static void dump_both(void) {
  trace("-- .dump");
  copy_database_by_dump(model.db);
  copy_database_by_dump(model.twin);
  model.may_scan |= model.has_only_rowid;
}

/* TEMP triggers are left out of these: they would write while ours are away, or be lost. */
static bool has_temp_triggers(void) {
  return query_integer(model.twin, "SELECT count(*) FROM sqlite_temp_master") > 0;
}

void migrate(void) {
  const char *name = text("added%d_", ++model.migrations);
  switch (has_temp_triggers() ? pick(2) : pick(8)) {
  case 0:
    create_index(name);
    break;
  case 1:
    vacuum_both();
    break;
  case 2:
    dump_both();
    break;
  case 3:
    if (model.migrations < 3)
      create_triggers(name);
    break;
  case 4:
    run_without("'trigger'", true, random_write_to(model.table));
    break;
  case 5:
    run_without("'index'", true, "VACUUM");
    break;
  default:
    replace_table();
  }
  /* A trigger that sends 'refresh' cannot bring ours back. */
  if (model.may_refresh_in_triggers || one_in(2)) {
    run_command("refresh");
    check_integrity();
  }
}
