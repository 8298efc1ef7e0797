/* Building the samples, and comparing a skip table with its base table. */
#include "skip_sample.h"

#include "faults/sweep.h"
#include "seal_skip.h"

static sqlite3 *open_base_table(const char *encoding, const char *more_columns) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "PRAGMA encoding = %Q; PRAGMA page_size = 1024;"
          "CREATE TABLE t(" SKIP_SAMPLE_COLUMNS "%s); CREATE INDEX t_ts ON t(ts)",
          encoding, more_columns);
  return db;
}

sqlite3 *open_skip_sample(const char *encoding, const char *refresh) {
  sqlite3 *db = open_base_table(encoding, "");
  run_sql(db,
          "%s; CREATE VIRTUAL TABLE x USING bloom_skip(t, " SKIP_SAMPLE_LISTED ", rows=4,"
          " refresh=%s); %s; UPDATE t SET k = 'moved', message = 'Has moved to ' || id WHERE id IN "
          "(30, 90); %s; %s;"
          "UPDATE t SET k = 'late', message = 'Came late' WHERE id = 20",
          APPEND_TO_SKIP_SAMPLE(40), refresh, APPEND_TO_SKIP_SAMPLE(20), SKIP_COMMAND("refresh"),
          APPEND_TO_SKIP_SAMPLE(2));
  return db;
}

/* As many columns as can be listed, at the lowest fp, take about 52 bytes a row. */
static sqlite3 *open_wide_sample(const char *encoding, const char *first_rows) {
  char *columns = NULL, *names = NULL;
  for (int i = 1; i <= 12; i++) {
    columns = sqlite3_mprintf("%z, c%d AS (id + %d)", columns, i, i);
    names = sqlite3_mprintf("%z, c%d", names, i);
  }
  sqlite3 *db = open_base_table(encoding, columns);
  run_sql(db,
          "%s; CREATE VIRTUAL TABLE x USING bloom_skip(t, k, name%z, substrings(message), "
          "json(doc), rows=32,"
          " fp=1e-9)",
          first_rows, names);
  sqlite3_free(columns);
  return db;
}

bool is_busy_with(sqlite3 *db, enum skip_job job) {
  if (job == REWRITING)
    return is_rewriting(db, "x");
  return count_segments(db, "x", job == MERGING ? ROLE_MERGING : ROLE_GARBAGE) > 0;
}

sqlite3 *open_busy_skip_sample(const char *encoding, enum skip_job job) {
  sqlite3 *db;
  if (job == MERGING) {
    db = open_wide_sample(encoding, APPEND_TO_SKIP_SAMPLE(4800));
  } else if (job == REWRITING) {
    db = open_skip_sample(encoding, "auto");
    run_sql(db, "%s; %s", APPEND_TO_SKIP_SAMPLE(100),
            "UPDATE t SET k = 'new ' || id WHERE id BETWEEN 130 AND 250");
  } else {
    db = open_wide_sample(encoding, APPEND_TO_SKIP_SAMPLE(24000));
    run_sql(db, "%s; DELETE FROM t WHERE id <= 48000", APPEND_TO_SKIP_SAMPLE(64));
  }
  for (int writes = 0; !is_busy_with(db, job); writes++) {
    CHECK(writes < 1000);
    if (job == REWRITING)
      run_sql(db, "UPDATE t SET k = 'new ' || id WHERE id = %d", 252 + 2 * writes);
    else
      run_sql(db, "%s", APPEND_TO_SKIP_SAMPLE(32));
  }
  run_sql(db, "VACUUM"); /* so that copies are small, and writes need new pages */
  return db;
}

sqlite3 *open_format1_sample(void) {
  sqlite3 *frozen = open_database("file:tests/skip/golden/skip.db?immutable=1");
  sqlite3 *db = copy_database(frozen, ":memory:");
  close_database(frozen);
  run_sql(db, "DROP TABLE by_hand; DROP TABLE by_trace; DROP TABLE traces; VACUUM");
  return db;
}

/* In a large table, a search is made for only some of the rows. */
#define SOME_ROWS "(SELECT * FROM t WHERE id / 2 %% (SELECT count(*) / 150 * 5 + 1 FROM t) = 0)"
#define JOINED(terms) "SELECT count(*), sum(s.id * r.id) FROM " SOME_ROWS " r CROSS JOIN " terms
#define IDS(from) "SELECT count(*), group_concat(id) FROM (SELECT id FROM " from ")"
#define ID_SUM(from) "SELECT count(*), sum(id) FROM " from

/* Each gives two values. A query with no plain form runs on t too. */
static const struct {
  const char *skip, *plain;
} comparisons[] = {
    {.skip = JOINED("%s s WHERE s.k = r.k"),
     "SELECT count(*), sum(s.id * r.id) FROM t s JOIN " SOME_ROWS " r WHERE s.k = r.k"},
    {.skip = ID_SUM("%s WHERE k IN (SELECT k FROM " SOME_ROWS ")")},
    {.skip = ID_SUM("%s WHERE k IN ('late', 'moved', 'changed', 'new')")},
    {.skip = ID_SUM("%s WHERE name = 'NAME 3'")},
    {.skip = IDS("%s WHERE k IS NULL ORDER BY id DESC LIMIT 9")},
    /* The index on ts races the candidates, in any order, in its own, and in that of ids. */
    {.skip = ID_SUM("%s WHERE k IN ('Key 12', 'Key 112') AND ts > 0")},
    {.skip = IDS("%s WHERE k IN ('Key 12', 'late', 116) ORDER BY ts DESC")},
    {.skip = IDS("%s WHERE name = 'name 2' AND ts BETWEEN 20 AND 110 ORDER BY id")},
    {JOINED("%s s WHERE bloom_text1 = r.message AND s.id BETWEEN r.id - 2 AND r.id"),
     JOINED("t s WHERE s.id BETWEEN r.id - 2 AND r.id AND instr(s.message, r.message)")},
    {ID_SUM("%s WHERE bloom_text1 = 'of the LOG'"), ID_SUM("t WHERE instr(message, 'of the log')")},
    {JOINED("%s(nullif(r.doc, '{')) s WHERE s.id BETWEEN r.id - 2 AND r.id"),
     JOINED("t s WHERE s.id BETWEEN r.id - 2 AND r.id AND bloom_json_contains(s.doc, nullif(r.doc, "
            "'{'))")},
    {.skip = ID_SUM("%s")},
};

#define ANSWER_SIZE 400

static int take_answer(void *answer, int count, char **values, char **names) {
  (void)count, (void)names;
  sqlite3_snprintf(ANSWER_SIZE, answer, "%s and %s", values[0], values[1]);
  return SQLITE_OK;
}

static int ask(sqlite3 *db, const char *format, const char *table, char *answer) {
  char *sql = sqlite3_mprintf(format, table);
  int rc = sqlite3_exec(db, sql, take_answer, answer, NULL);
  sqlite3_free(sql);
  return rc;
}

/* Compares nothing if `after` is NULL. */
int compare_with_base(sqlite3 *db, const char *skip_table, const char *after) {
  int first_error = SQLITE_OK;
  for (size_t i = 0; i < COUNT(comparisons); i++) {
    char expected[ANSWER_SIZE], got[ANSWER_SIZE];
    const char *skip = comparisons[i].skip, *plain = comparisons[i].plain;
    int rc = ask(db, skip, skip_table, got);
    first_error = first_error == SQLITE_OK ? rc : first_error;
    if (rc != SQLITE_OK || !after)
      continue;
    CHECK(ask(db, plain ? plain : skip, "t", expected) == SQLITE_OK);
    if (strcmp(got, expected) != 0)
      die("after %s\n%s\ngave %s, not %s", after, skip, got, expected);
  }
  return first_error;
}

int search_without_comparing(sqlite3 *db, const char *skip_table) {
  return compare_with_base(db, skip_table, NULL);
}

void expect_valid_skip_table(sqlite3 *db, const char *after) {
  char *report = query_text(
      db, "SELECT bloom_index_check('x'), json_extract(bloom_table_info('x'), '$.problem')");
  if (strcmp(report, "ok,") != 0)
    die("after %s\nthe check and the info said: %s", after, report);
  sqlite3_free(report);
  int rc = compare_with_base(db, "x", after);
  if (rc != SQLITE_OK)
    die("after %s\na search gave %d", after, rc);
}
