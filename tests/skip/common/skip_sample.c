#include "skip_sample.h"

sqlite3 *open_skip_sample(const char *encoding, const char *refresh) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "PRAGMA encoding = %Q; PRAGMA page_size = 1024; CREATE TABLE t" SKIP_SAMPLE_COLUMNS ";"
          "%s; CREATE VIRTUAL TABLE x USING bloom_skip(t, k, name, substrings(message), rows=4,"
          " refresh=%s); %s; UPDATE t SET k = 'late', message = 'Came late' WHERE id = 20",
          encoding, APPEND_TO_SKIP_SAMPLE(60), refresh, APPEND_TO_SKIP_SAMPLE(2));
  return db;
}

/* Each joins the table of its first %s to t, and gives the ids that meet. */
#define JOINED(from) "SELECT count(*), sum(s.id * t.id) FROM t CROSS JOIN " from
static const struct {
  const char *skip, *plain;
} comparisons[] = {
    {JOINED("%s s WHERE s.k = t.k"), JOINED("t s WHERE s.k = t.k")},
    {JOINED("%s s WHERE t.id < 9 AND s.name = upper(t.name)"),
     JOINED("t s WHERE t.id < 9 AND s.name = upper(t.name)")},
    {JOINED("%s(t.message) s WHERE s.id = t.id"),
     JOINED("t s WHERE s.id = t.id AND t.message NOTNULL")},
    {"SELECT count(*), sum(id) FROM %s('of the LOG')",
     "SELECT count(*), sum(id) FROM t WHERE instr(message, 'of the log')"},
    {"SELECT count(*), sum(id) FROM (SELECT id FROM %s WHERE k IS NULL ORDER BY id DESC LIMIT 9)",
     "SELECT count(*), sum(id) FROM (SELECT id FROM t WHERE k IS NULL ORDER BY id DESC LIMIT 9)"},
    {"SELECT count(*), sum(id) FROM %s", "SELECT count(*), sum(id) FROM t"},
};

static int take_pair(void *pair, int count, char **values, char **names) {
  (void)count, (void)names;
  sqlite3_snprintf(64, pair, "%s and %s", values[0], values[1]);
  return SQLITE_OK;
}

int compare_with_base(sqlite3 *db, const char *skip_table, const char *after) {
  int first_error = SQLITE_OK;
  for (size_t i = 0; i < COUNT(comparisons); i++) {
    char expected[64], got[64];
    char *sql = sqlite3_mprintf(comparisons[i].skip, skip_table);
    CHECK(sqlite3_exec(db, comparisons[i].plain, take_pair, expected, NULL) == SQLITE_OK);
    int rc = sqlite3_exec(db, sql, take_pair, got, NULL);
    if (rc == SQLITE_OK && strcmp(got, expected) != 0)
      die("after %s\n%s\ngave %s, not %s", after, sql, got, expected);
    first_error = first_error == SQLITE_OK ? rc : first_error;
    sqlite3_free(sql);
  }
  return first_error;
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
