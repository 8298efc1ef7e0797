/* A skip table s whose base table is written, and whose own tables are forged, between searches
 * and during them. Any statement may report damage, unless the integrity check has found none: then
 * each must succeed, agree with the base table and leave the skip table valid. */
#include "fuzz/session.h"
#include "skip/forge.h"

#define MAX_STEPS 6
#define SMALL_BOUND 32

static const struct {
  const char *encoding, *options;
} samples[] = {
    {"UTF-8", "rows=3, fp=0.000001"},
    {"UTF-8", "rows=3, refresh=manual"},
    {"UTF-16le", "rows=2"},
    {"UTF-16be", "rows=16, fp=0.000001"},
};
static sqlite3 *databases[COUNT(samples)];

void set_up(void) {
  for (size_t i = 0; i < COUNT(databases); i++) {
    databases[i] = open_target_database(samples[i].encoding);
    run_sql(
        databases[i],
        "CREATE TABLE t(id INTEGER PRIMARY KEY, k, name TEXT COLLATE NOCASE, n NUMERIC, message);"
        "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 16) "
        "INSERT INTO t SELECT 3 * i - 9, nullif(i %% 9, 0), 'Zz' || (i %% 5), i / 2.0,"
        " 'Line ' || (i * 7919) || char(201, 8364, 128512) || '_100%%' FROM up;"
        "CREATE VIRTUAL TABLE s USING bloom_skip(t, k, name, n, substrings(message), %s)",
        samples[i].options);
    set_up_forging(databases[i]);
  }
}

#define IDS(from) "(SELECT group_concat(id) FROM (SELECT id FROM " from "))"
#define SAME(skip, plain) "SELECT " IDS(skip) " IS " IDS(plain)
#define SAME_WHERE(terms) SAME("s WHERE " terms, "t WHERE " terms)
#define HOLDS(text) "instr(lower(message), lower(" text ")) > 0"
#define SAME_CALL(text, more) SAME("s(" text ") WHERE " more, "t WHERE " HOLDS(text) " AND " more)

/* A value of the first row whose id is at least $id, and a part of its message. */
#define OF_ROW(value) "(SELECT " value " FROM t WHERE id >= $id ORDER BY id)"
#define CUT(message) OF_ROW("substr(" message ", $small_start, $small_size)")
#define IN_ORDER " ORDER BY id"

static const char *const reads[] = {
    SAME_WHERE("k = $value" IN_ORDER),
    SAME_WHERE("k IS $value AND id < $value_end ORDER BY id DESC LIMIT $small"),
    SAME_WHERE("name = $value" IN_ORDER),
    SAME_WHERE("n IN ($value, $value_too) AND id >= $id" IN_ORDER),
    SAME_WHERE("k IS " OF_ROW("k") " AND name IS " OF_ROW("upper(name)") IN_ORDER),
    SAME_WHERE("k = " OF_ROW("CAST(k AS NUMERIC)") IN_ORDER),
    SAME_WHERE("name = " OF_ROW("n") " OR n = " OF_ROW("name") IN_ORDER),
    SAME_WHERE("name = " OF_ROW("name || ' '") " COLLATE RTRIM" IN_ORDER),
    SAME_WHERE("id > $value AND id <= $value_end" IN_ORDER),
    SAME_WHERE("message LIKE '%' || " CUT("message") " || '%'" IN_ORDER),
    SAME_WHERE("message GLOB '*' || " CUT("message") " || '*'" IN_ORDER),
    SAME_CALL("$value", "1" IN_ORDER),
    SAME_CALL(CUT("upper(message)"), "1" IN_ORDER),
    SAME_CALL(CUT("CAST(message AS BLOB)"), "1 ORDER BY id DESC"),
    SAME_CALL("CAST(" CUT("CAST(message AS BLOB)") " AS TEXT)", "k IS " OF_ROW("k") IN_ORDER),
    SAME("s(" CUT("message") ", $value)" IN_ORDER,
         "t WHERE " HOLDS(CUT("message")) " AND " HOLDS("$value") IN_ORDER),
    "SELECT json_valid(bloom_table_info('s'))",
};

static const char *const writes[] = {
    "INSERT INTO t VALUES (NULL, $value, $value, $value, $value)",
    "INSERT INTO t SELECT id + $id, n, k, name, message || $value FROM t LIMIT $small",
    "REPLACE INTO t VALUES ($id, $value_k, $value_name, $value_n, $value)",
    "UPDATE t SET k = $value, name = $value, n = $value WHERE id BETWEEN $id AND $id + $small",
    "UPDATE t SET message = $value || message || $value_end WHERE id >= $id",
    "UPDATE t SET message = $value WHERE id = " OF_ROW("id"),
    "UPDATE OR REPLACE t SET rowid = $id_new WHERE id = " OF_ROW("id"),
    "DELETE FROM t WHERE id BETWEEN $id AND $id_end",
    "INSERT INTO s(bloom_command) VALUES ('refresh')",
};

/* It repairs all but a newer format. */
static void rebuild(struct fuzz_session *session) {
  sqlite3_stmt *command =
      statement_for(session->db, "INSERT INTO s(bloom_command) VALUES ('rebuild')");
  int rc = finish(command);
  if (rc != SQLITE_OK && (session->is_valid || !strstr(sqlite3_errmsg(session->db), "newer bloom")))
    fail(command, sqlite3_errmsg(session->db));
  session->is_valid = rc == SQLITE_OK;
}

void run_input(struct input *input) {
  struct fuzz_session session = {TAKE_FROM(input, databases), "SELECT bloom_index_check('s')",
                                 true};
  sqlite3 *db = session.db;
  sqlite3_stmt *read = statement_for(db, "SELECT * FROM s('line') WHERE name IN ('zz1', 'ZZ2')");
  expect_true(statement_for(db, "BEGIN"));
  for (int i = 0; i < MAX_STEPS && has_more(input) && !sqlite3_get_autocommit(db); i++) {
    size_t step = take_below(input, 32);
    if (step < 13) {
      run_in_session(&session, bind_by_name(input, db, TAKE_FROM(input, reads), SMALL_BOUND));
    } else if (step < 26) {
      run_in_session(&session, bind_by_name(input, db, TAKE_FROM(input, writes), SMALL_BOUND));
    } else if (step < 29) {
      forge_skip_table(input, db);
      session.is_valid = false;
      check_session(&session);
    } else if (step < 31) {
      read_on_in_session(&session, read, take_below(input, 4));
    } else {
      rebuild(&session);
    }
  }
  sqlite3_reset(read);
  if (!sqlite3_get_autocommit(db)) {
    check_session(&session);
    expect_true(statement_for(db, "ROLLBACK"));
  }
}
