/* Whatever is written to a table, and however it is migrated or copied, a query gives the same rows
 * on its skip table as on itself.
 *
 *   SKIP_MODEL_ROUNDS=n   runs n rounds, each with its own seed and schema
 *   SKIP_MODEL_FIRST=n    starts at round n
 *   SKIP_MODEL_TRACE=1    prints the writes as SQL, and the queries as comments */
#include "model/model.h"

enum { ROUNDS = 120, STEPS = 150 };

static long round_number = -1;
static long comparisons, comparisons_with_rows;

static long setting(const char *name, long otherwise) {
  const char *value = getenv(name);
  return value ? strtol(value, NULL, 10) : otherwise;
}

static void say_how_to_repeat(void) {
  if (round_number >= 0)
    fprintf(stderr, "to see it again: SKIP_MODEL_FIRST=%ld SKIP_MODEL_TRACE=1\n", round_number);
}

static void count_comparison(int rows) {
  comparisons++;
  comparisons_with_rows += rows > 0;
}

static void write_something(void) {
  if (one_in(model.savepoints > 0 ? 3 : 12)) {
    change_transaction();
  } else if (one_in(10)) {
    run_command(one_in(4) ? "rebuild" : "refresh");
  } else if (one_in(10) && model.savepoints == 0) {
    migrate();
  } else if (one_in(12)) {
    read_across_writes();
  } else {
    write_rows(model.other && model.savepoints == 0 && one_in(2) ? model.other : model.db);
    check_backlog();
  }
}

/* A connection keeps the hashes of the tail from its second search of one snapshot on. */
static void search_repeatedly(void) {
  bool can_other_read = model.other && !model.other_lacks_bloom && model.savepoints == 0;
  sqlite3 *db = can_other_read && one_in(2) ? model.other : model.db;
  const struct column *column = any_column();
  const char *last = text("(SELECT %s FROM %s ORDER BY %s DESC LIMIT 1 OFFSET %d)", column->name,
                          model.table, model.id, pick(4));
  const char *from = "@ AS s WHERE", *term = text("s.%s IS %s", column->name, last);
  const char *actual_from = text("%s %s", on_skip(from), term);
  if (model.json && one_in(2)) {
    const char *pattern = random_json_pattern();
    actual_from = text("%s(%s) AS s", model.skip, pattern);
    term = contains_term(pattern);
  }
  trace(text("-- three times%s: %s", db == model.db ? "" : ", second connection", actual_from));
  sqlite3_stmt *actual = prepare(db, "SELECT s.%s FROM %s", model.id, actual_from);
  sqlite3_stmt *expected = prepare(db, "SELECT s.%s FROM %s %s", model.id, on_base(from), term);
  for (int i = 0; i < 3; i++)
    count_comparison(expect_same_rows(actual, expected, false));
  sqlite3_finalize(actual);
  sqlite3_finalize(expected);
}

static void run_round(void) {
  open_model();
  /* These two stay prepared through all that the round does. */
  const struct column *column = any_column();
  const char *lookup = text("SELECT %s, * FROM @ AS s WHERE %s = ?1", model.id, column->name);
  sqlite3_stmt *actual = prepare(model.db, "%s", on_skip(lookup));
  sqlite3_stmt *expected = prepare(model.db, "%s", on_base(lookup));
  for (int step = 1; step <= STEPS; step++) {
    if (one_in(3)) {
      write_something();
    } else if (one_in(8)) {
      search_repeatedly();
    } else if (one_in(8)) {
      parameter(random_key(column));
      count_comparison(expect_same_rows(actual, expected, false));
    } else {
      count_comparison((model.substrings || model.json) && one_in(3) ? compare_random_call()
                                                                     : compare_random_query());
      if (step % 3 == 0)
        count_search_method();
    }
    forget_parameters();
    if (step % 10 == 0)
      check_integrity();
    if (step % 50 == 0)
      measure_pruning();
  }
  /* In a shared cache, SQLite may run this on the virtual table of the other connection, and hang.
   */
  close_database(model.other);
  model.other = NULL;
  expect_text(model.db, "ok", "PRAGMA integrity_check");
  sqlite3_finalize(actual);
  sqlite3_finalize(expected);
  close_model();
}

int main(void) {
  long first = setting("SKIP_MODEL_FIRST", 0), rounds = setting("SKIP_MODEL_ROUNDS", ROUNDS);
  is_tracing = setting("SKIP_MODEL_TRACE", 0);
  CHECK(atexit(say_how_to_repeat) == 0);
  for (round_number = first; round_number < first + rounds; round_number++) {
    seed_choices((uint64_t)round_number + 1);
    run_round();
  }
  round_number = -1;
  if (rounds >= ROUNDS) { /* enough for totals to mean something */
    CHECK(comparisons_with_rows > comparisons / 2);
    check_pruning();
  }
  return 0;
}
