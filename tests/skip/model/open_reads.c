/* A read that stays open while its own connection writes. SQLite leaves it open whether such a read
 * sees the rows that changed, but it must see each of the others once. */
#include "model.h"

struct row {
  int64_t id;
  uint64_t hash;
  bool has_changed;
  int times_seen;
};

struct rows {
  struct row *rows;
  int count;
};

static struct rows read_rows(sqlite3_stmt *statement) {
  struct rows all = {0};
  while (sqlite3_step(statement) == SQLITE_ROW)
    all.count++;
  all.rows = calloc((size_t)all.count + 1, sizeof *all.rows);
  CHECK(all.rows && sqlite3_reset(statement) == SQLITE_OK);
  for (int i = 0; i < all.count && sqlite3_step(statement) == SQLITE_ROW; i++)
    all.rows[i] =
        (struct row){.id = sqlite3_column_int64(statement, 0), .hash = hash_row(statement)};
  CHECK(sqlite3_reset(statement) == SQLITE_OK);
  return all;
}

static struct row *find_row(const struct rows *all, int64_t id) {
  for (int i = 0; i < all->count; i++) {
    if (all->rows[i].id == id)
      return &all->rows[i];
  }
  return NULL;
}

static void mark_changes(const struct rows *at_first, sqlite3_stmt *oracle) {
  struct rows now = read_rows(oracle);
  for (int i = 0; i < at_first->count; i++) {
    const struct row *row = find_row(&now, at_first->rows[i].id);
    at_first->rows[i].has_changed |= !row || row->hash != at_first->rows[i].hash;
  }
  free(now.rows);
}

/* A term whose meaning no write can change. */
static const char *steady_term(void) {
  const struct column *column = any_column();
  const char *key = stored_value(column);
  switch (pick(4)) {
  case 0:
    return text("%s > %s", model.id, any_id());
  case 1:
    return text("%s IS %s", column->name, key);
  default:
    for (int i = 0; i < 8; i++)
      key = text("%s, %s", key, stored_value(column));
    return text("%s IN (%s)", column->name, key);
  }
}

void read_across_writes(void) {
  const char *sql = text("SELECT %s, * FROM @ AS s WHERE %s%s", model.id, steady_term(),
                         text(ONE_OF("", " ORDER BY %s", " ORDER BY %s DESC"), model.id));
  sqlite3_stmt *read = prepare(model.db, "%s", on_skip(sql));
  sqlite3_stmt *oracle = prepare(model.twin, "%s", on_base(sql));
  struct rows at_first = read_rows(oracle);
  trace(text("-- left open: %s", on_skip(sql)));
  for (int writes = 0; sqlite3_step(read) == SQLITE_ROW;) {
    struct row *row = find_row(&at_first, sqlite3_column_int64(read, 0));
    trace(text("-- it gives %lld", sqlite3_column_int64(read, 0)));
    if (row)
      row->times_seen++;
    for (; writes < 6 && one_in(2); writes++) {
      if (one_in(3))
        run_command("refresh");
      else
        write_rows(model.db);
      mark_changes(&at_first, oracle);
    }
  }
  if (sqlite3_finalize(read) != SQLITE_OK)
    die("%s: %s", on_skip(sql), sqlite3_errmsg(model.db));
  for (int i = 0; i < at_first.count; i++) {
    const struct row *row = &at_first.rows[i];
    if (!row->has_changed && row->times_seen != 1)
      die("%s: row %lld came %d times", on_skip(sql), (long long)row->id, row->times_seen);
  }
  sqlite3_finalize(oracle);
  free(at_first.rows);
}
