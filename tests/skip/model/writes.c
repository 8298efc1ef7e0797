/* Random writes. Each must end as it does in the twin, which has no skip table. */
#include "model.h"

static const char *outcome(sqlite3 *db, const char *sql) {
  sqlite3_set_last_insert_rowid(db, -77);
  int rc = try_sql(db, "%s", sql);
  if (rc == SQLITE_OK)
    return text("%d changes, last rowid %lld", sqlite3_changes(db), sqlite3_last_insert_rowid(db));
  if (rc != SQLITE_CONSTRAINT)
    die("%s: %s", sql, sqlite3_errmsg(db));
  return text("%s", sqlite3_errmsg(db));
}

static void write_to_both(sqlite3 *db, const char *sql) {
  trace(text("%s%s", db == model.db ? "" : "/* second connection */ ", on_skip(sql)));
  const char *expected = outcome(model.twin, on_base(sql));
  const char *actual = outcome(db, on_skip(sql));
  if (strcmp(actual, expected) != 0)
    die("%s\nwithout bloom: %s\n   with bloom: %s", sql, expected, actual);
  CHECK(sqlite3_get_autocommit(db) == sqlite3_get_autocommit(model.twin));
  if (sqlite3_get_autocommit(db))
    model.savepoints = 0;
}

static const char *conflict_clause(void) {
  return ONE_OF("", "", "OR REPLACE", "OR REPLACE", "OR IGNORE", "OR FAIL", "OR ABORT");
}

static const char *insert_statement(const char *conflict, int count, const char *(*id)(void)) {
  const char *names = model.id;
  for (int i = 0; i < model.column_count; i++) {
    if (!model.columns[i].is_generated)
      names = text("%s, %s", names, model.columns[i].name);
  }
  sqlite3_str *rows = sqlite3_str_new(NULL);
  for (int row = 0; row < count; row++) {
    sqlite3_str_appendf(rows, "%s(%s", row ? ", " : "", id());
    for (int i = 0; i < model.column_count; i++) {
      if (!model.columns[i].is_generated)
        sqlite3_str_appendf(rows, ", %s", new_value(&model.columns[i]));
    }
    sqlite3_str_appendall(rows, ")");
  }
  return text("INSERT %s INTO %s(%s) VALUES %z", conflict, model.table, names,
              sqlite3_str_finish(rows));
}

static const char *next_id(void) {
  return model.has_extreme_ids ? text("%d", pick(2000) - 500) : "NULL";
}

void append_rows(int count) {
  if (count > 0)
    write_to_both(model.db, insert_statement("OR IGNORE", count, next_id));
}

static const struct column *writable_column(void) {
  const struct column *column = any_column();
  return column->is_generated ? &model.columns[0] : column;
}

static const char *some_rows(void) {
  const char *id = any_id();
  switch (pick(6)) {
  case 0:
    return text("%s BETWEEN %s AND %s + %d", model.id, id, id, pick(25));
  case 1:
    return text("%s %% %d = %d", model.id, 7 + pick(30), pick(7));
  case 2:
    return text("%s IN (SELECT %s FROM %s ORDER BY 1 DESC LIMIT %d)", model.id, model.id,
                model.table, pick(20));
  default:
    return text("%s = %s", model.id, id);
  }
}

static const char *assignment(void) {
  const struct column *column = writable_column();
  return text("%s = %s", column->name,
              one_in(4) && column->family != PARENTS ? stored_value(column) : new_value(column));
}

static const char *id_assignment(void) {
  const char *name = ONE_OF(model.id, "_rowid_", "oid");
  if (one_in(2))
    return text("%s = %s", name, any_id());
  const char *moved = text(ONE_OF("%s + 1", "%s - 3", "-%s", "%s + 500", "%s / 2"), model.id);
  return text("%s = CAST(%s AS INTEGER)", name, moved);
}

static const char *random_write(void) {
  const char *t = model.table;
  switch (pick(13)) {
  case 0:
  case 1:
  case 2:
    return insert_statement(conflict_clause(), 1 + pick(one_in(4) ? 30 : 4), next_id);
  case 3:
  case 4:
    return insert_statement(conflict_clause(), 1 + pick(4), any_id);
  case 5:
    return text("%s ON CONFLICT (%s) DO UPDATE SET %s", insert_statement("", 1 + pick(3), any_id),
                model.id, one_in(4) ? id_assignment() : assignment());
  case 6:
  case 7:
    return text("UPDATE %s %s SET %s WHERE %s", conflict_clause(), t, assignment(), some_rows());
  case 8:
    return text("UPDATE %s %s SET %s WHERE %s", conflict_clause(), t, id_assignment(), some_rows());
  case 9:
    return text("UPDATE %s %s SET %s, %s WHERE %s", conflict_clause(), t, id_assignment(),
                assignment(), some_rows());
  case 10:
    if (model.has_parents) {
      return text(ONE_OF("UPDATE parents SET k = k + 31 WHERE k %% 31 = %d",
                         "DELETE FROM parents WHERE k = %d"),
                  1 + pick(30));
    }
    return text("DELETE FROM %s WHERE %s = %s", t, model.id, any_id());
  default:
    if (one_in(40))
      return text("DELETE FROM %s", t);
    return text("DELETE FROM %s WHERE %s", t,
                one_in(20) ? text("%s < %s", model.id, any_id()) : some_rows());
  }
}

static const char *write_that_searches(void) {
  const char *t = model.table, *id = model.id, *column = model.columns[0].name;
  const char *found = text("FROM @ AS s WHERE %s ORDER BY s.%s LIMIT 9", random_term(), id);
  switch (pick(3)) {
  case 0:
    return text("DELETE FROM %s WHERE %s IN (SELECT s.%s %s)", t, id, id, found);
  case 1:
    return text("UPDATE OR IGNORE %s SET %s WHERE %s IN (SELECT s.%s %s)", t, assignment(), id, id,
                found);
  default:
    return text("INSERT OR IGNORE INTO %s(%s, %s) SELECT %s, s.%s %s", t, id, column,
                model.has_extreme_ids ? text("s.%s / 2", id) : "NULL", column, found);
  }
}

const char *random_write_to(const char *table) {
  return text("UPDATE OR IGNORE %s SET %s WHERE %s %% 3 = %d", table, assignment(), model.id,
              pick(3));
}

void write_rows(sqlite3 *db) {
  model.may_lag |= db == model.other && model.other_lacks_bloom;
  write_to_both(db, db == model.db && one_in(10) ? write_that_searches() : random_write());
}

void change_transaction(void) {
  int level = pick(model.savepoints + 1);
  if (level == model.savepoints) {
    run_on_both(text("SAVEPOINT s%d", model.savepoints++));
  } else if (one_in(5)) {
    run_on_both(ONE_OF("COMMIT", "ROLLBACK"));
    model.savepoints = 0;
  } else if (one_in(2)) {
    run_on_both(text("ROLLBACK TO s%d", level));
    model.savepoints = level + 1;
  } else {
    run_on_both(text("RELEASE s%d", level));
    model.savepoints = level;
  }
}

void run_command(const char *command) {
  const char *sql = text("INSERT INTO %s(bloom_command) VALUES (%Q)", model.skip, command);
  trace(sql);
  run_sql(model.db, "%s", sql);
  /* Inside a transaction it may yet be rolled back. */
  model.may_scan &= model.savepoints > 0;
  model.may_lag &= model.savepoints > 0;
}
