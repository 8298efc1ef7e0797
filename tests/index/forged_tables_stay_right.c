/* Shadow tables that are wrong under checksums that match. */
#include "common/seal_index.h"

static sqlite3 *db;

/* Rows 1 to 8 are group 9, in two stripes. Rows 9 and 10 are groups 10 and 11. */
static void new_index(void) {
  db = open_database(":memory:");
  sqlite3_extended_result_codes(db, 1);
  add_sealing_functions(db);
  run_sql(db,
          "BEGIN; CREATE VIRTUAL TABLE x USING bloom_index;"
          "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 10) "
          "INSERT INTO x(rowid, filter) SELECT i, bloom_add(bloom_new_bits(6400, 1), i) FROM up;"
          "COMMIT");
}

static void seal(void) {
  for (size_t i = 0; i < INDEX_REPAIRS; i++)
    run_sql(db, "%s", index_repairs[i]);
}

static void expect_report(const char *forgery, const char *report) {
  run_sql(db, "BEGIN; %s", forgery);
  seal();
  expect_text(db, report, "SELECT bloom_index_check('x')");
  run_sql(db, "ROLLBACK");
}

#define STATE(change) "UPDATE x_state SET data = " change
#define DIRECTORY(id, change) "UPDATE x_groups SET directory = " change " WHERE id = " #id

static void the_check_finds_them(void) {
  expect_report("", "ok");
  expect_report(STATE("patch(data, 24, 2, 7)"), "x is damaged: its state is wrong about group 9");
  expect_report(STATE("patch(data, 28, 2, 0)"), "x is damaged: its state is wrong about group 9");
  expect_report(STATE("patch(data, 32, 3, 9)"), "x is damaged: its state is not valid");
  expect_report(STATE("patch(data, 16, 3, 8)"),
                "x is damaged: its state lists a group that is missing");
  expect_report(DIRECTORY(10, "patch(directory, 8, 0, 2)") "; DELETE FROM x_rows WHERE id = 9",
                "x is damaged: group 10 has no rows");
  expect_report(DIRECTORY(9, "patch(directory, 57, 3, 1)"),
                "x is damaged: group 9 is missing or not valid");
  expect_report(DIRECTORY(10, "patch(directory, 16, 0, 0)"),
                "x is damaged: group 10 is missing or not valid");
  expect_report("UPDATE x_stripes SET data = patch(data, 0, 1, -1) WHERE id = 9 << 20",
                "x is damaged: the filter of row 1 has the wrong checksum");
  /* Byte 400 of row 1 is in both stripes. */
  expect_report("UPDATE x_stripes SET data = patch(data, 400, 0, -1) WHERE id = 9 << 20",
                "x is damaged: the stripes of group 9 disagree");
}

static void expect_damage(const char *sql, const char *words) {
  if (try_sql(db, "%s", sql) != SQLITE_CORRUPT_VTAB || !strstr(sqlite3_errmsg(db), words))
    die("%s: expected damage with '%s', got: %s", sql, words, sqlite3_errmsg(db));
}

/* A few bytes claim a filter of 800 MB, whose first and last stripes are there. */
static void a_claimed_size_is_not_allocated(void) {
  run_sql(db, "BEGIN; UPDATE x_groups SET directory = patch(directory, 17, 2, 100000000),"
              " stripes = 200000 WHERE id = 10;" STATE("patch(data, 44, 2, 800000000)"));
  seal();
  sqlite3_memory_highwater(1);
  expect_damage("SELECT filter FROM x WHERE rowid = 9", "stripes of group 10 are missing");
  expect_text(db, "x is damaged: stripes of group 10 are missing or not valid",
              "SELECT bloom_index_check('x')");
  CHECK(sqlite3_memory_highwater(0) < 4 << 20);
  run_sql(db, "ROLLBACK");
}

static void a_row_listed_under_another_group(void) {
  run_sql(db, "BEGIN; UPDATE x_rows SET group_id = 9 WHERE id = 10");
  expect_damage("DELETE FROM x WHERE rowid = 10", "row 10");
  run_sql(db, "ROLLBACK");
}

static void a_row_in_two_groups(void) {
  run_sql(db, "BEGIN;" DIRECTORY(11, "patch(directory, 0, 3, 9)"));
  seal();
  expect_damage("SELECT rowid FROM x", "row 9 is in two groups");
  expect_damage("INSERT INTO x(filter) VALUES (NULL), (NULL), (NULL), (NULL), (NULL), (NULL)",
                "shares a row with another");
  run_sql(db, "ROLLBACK");
}

/* The state stays as it was, so the read cannot tell from it that anything has changed. */
static void forged_during_a_read(const char *forgery) {
  run_sql(db, "BEGIN; INSERT INTO x(rowid, filter) VALUES (11, bloom_new_bits(64, 1));"
              "CREATE TEMP TABLE kept AS SELECT data FROM x_state");
  sqlite3_stmt *read = prepare(db, "SELECT filter FROM x WHERE rowid BETWEEN 8 AND 9");
  CHECK(sqlite3_step(read) == SQLITE_ROW);
  run_sql(db, "%s", forgery);
  seal();
  run_sql(db, STATE("(SELECT data FROM kept)"));
  CHECK(sqlite3_step(read) == SQLITE_CORRUPT_VTAB);
  sqlite3_finalize(read);
  run_sql(db, "ROLLBACK");
}

/* The state lists groups 12 and 13, of 20 MB each, in place of 10 and 11 and as ready to merge. */
static void a_merge_that_would_not_fit(void) {
  run_sql(db, "BEGIN; INSERT INTO x(filter) SELECT bloom_new_bits(160e6, 1) FROM x LIMIT 2");
  run_sql(db, STATE("patch(patch(patch(data, 32, 3, 12), 48, 3, 13), 44, 2, 16 << 20)"));
  run_sql(db, STATE("seal_end(data, 0)"));
  expect_damage("INSERT INTO x(filter) VALUES (NULL)", "group 13 is larger than its state says");
  run_sql(db, "ROLLBACK");
}

static void group_ids_run_out(void) {
  run_sql(db, STATE("patch(data, 8, 3, (1 << 43) - 1036)"));
  seal();
  int rc = SQLITE_OK;
  for (int i = 0; i < 140 && rc == SQLITE_OK; i++)
    rc = try_sql(db, "INSERT INTO x(filter) VALUES (NULL)");
  CHECK(rc == SQLITE_FULL && strstr(sqlite3_errmsg(db), "no more writes"));
  expect_text(db, "ok,1", "SELECT bloom_index_check('x'), count(*) > 10 FROM x");
}

int main(void) {
  CHECK(sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1) == SQLITE_OK);
  new_index();
  the_check_finds_them();
  a_claimed_size_is_not_allocated();
  a_row_listed_under_another_group();
  a_row_in_two_groups();
  forged_during_a_read(DIRECTORY(10, "patch(directory, 0, 3, 99)"));
  /* Row 9 takes the smaller filter of row 11. */
  forged_during_a_read(
      "UPDATE x_groups SET directory ="
      " (SELECT patch(directory, 0, 3, 9) FROM x_groups WHERE id = 12) WHERE id = 10;"
      "REPLACE INTO x_stripes SELECT 10 << 20, data FROM x_stripes WHERE id = 12 << 20");
  a_merge_that_would_not_fit();
  group_ids_run_out();
  close_database(db);
  return 0;
}
