/* A skip table s whose base table is written, and whose own tables are forged, between searches
 * and during them. Any statement may report damage, unless the integrity check has found none: then
 * each must succeed, agree with the base table and leave the skip table sound. */
#include "common/target.h"
#include "skip/forge.h"

#define MOST_STEPS 6

static const struct {
  const char *encoding, *options;
} samples[] = {
    {"UTF-8", "rows=3, fp=0.000001"},
    {"UTF-8", "rows=3, refresh=manual"},
    {"UTF-16le", "rows=2"},
    {"UTF-16be", "rows=16, fp=0.000001"},
};
static sqlite3 *databases[COUNT(samples)];

struct session {
  sqlite3 *db;
  bool is_sound;
};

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

static bool reports_damage(sqlite3 *db, int rc) {
  const char *message = sqlite3_errmsg(db);
  return rc == SQLITE_CORRUPT_VTAB || (rc == SQLITE_ERROR && strstr(message, "newer bloom")) ||
         (rc == SQLITE_IOERR && strstr(message, "is damaged")) ||
         (rc == SQLITE_FULL && strstr(message, "no more writes"));
}

static void judge(const struct session *session, sqlite3_stmt *statement, int rc) {
  bool is_bad_id = rc == SQLITE_CONSTRAINT_PRIMARYKEY || rc == SQLITE_MISMATCH;
  if (rc != SQLITE_OK && !is_bad_id && (session->is_sound || !reports_damage(session->db, rc)))
    fail(statement, sqlite3_errmsg(session->db));
}

static void check_integrity(struct session *session) {
  sqlite3_stmt *check = statement_for(session->db, "SELECT bloom_index_check('s')");
  const char *report =
      sqlite3_step(check) == SQLITE_ROW ? (const char *)sqlite3_column_text(check, 0) : "";
  bool is_sound = strcmp(report, "ok") == 0;
  if (session->is_sound && !is_sound)
    fail(check, report);
  judge(session, check, sqlite3_reset(check));
  session->is_sound = is_sound;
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

/* A parameter's name says what it is given: $small is below 32, $id is any integer, and $value is
 * of any type. */
static void run_statement(struct input *input, const struct session *session, const char *sql) {
  sqlite3_stmt *statement = statement_for(session->db, sql);
  for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
    char kind = sqlite3_bind_parameter_name(statement, i)[1];
    if (kind == 'v')
      bind_value(input, statement, i);
    else
      sqlite3_bind_int64(statement, i,
                         kind == 's' ? (int64_t)take_below(input, 32) : take_integer(input));
  }
  if (sqlite3_step(statement) == SQLITE_ROW && session->is_sound &&
      sqlite3_column_int(statement, 0) != 1)
    fail(statement, "the skip table gave a wrong answer");
  judge(session, statement, sqlite3_reset(statement));
}

/* It mends all but a newer format. */
static void rebuild(struct session *session) {
  sqlite3_stmt *command =
      statement_for(session->db, "INSERT INTO s(bloom_command) VALUES ('rebuild')");
  int rc = finish(command);
  if (rc != SQLITE_OK && (session->is_sound || !strstr(sqlite3_errmsg(session->db), "newer bloom")))
    fail(command, sqlite3_errmsg(session->db));
  session->is_sound = rc == SQLITE_OK;
}

/* The open read may have seen damage that is now undone, so it is never held to be sound. */
static void read_on(const struct session *session, sqlite3_stmt *read, size_t rows) {
  int rc = SQLITE_ROW;
  for (size_t i = 0; i <= rows && rc == SQLITE_ROW; i++)
    rc = sqlite3_step(read);
  if (rc != SQLITE_ROW)
    judge(&(struct session){session->db, false}, read, sqlite3_reset(read));
}

void run_input(struct input *input) {
  struct session session = {TAKE_FROM(input, databases), true};
  sqlite3 *db = session.db;
  sqlite3_stmt *read = statement_for(db, "SELECT * FROM s('line') WHERE name IN ('zz1', 'ZZ2')");
  expect_true(statement_for(db, "BEGIN"));
  for (int i = 0; i < MOST_STEPS && has_more(input) && !sqlite3_get_autocommit(db); i++) {
    size_t step = take_below(input, 32);
    if (step < 13) {
      run_statement(input, &session, TAKE_FROM(input, reads));
    } else if (step < 26) {
      run_statement(input, &session, TAKE_FROM(input, writes));
    } else if (step < 29) {
      forge_skip_table(input, db);
      session.is_sound = false;
      check_integrity(&session);
    } else if (step < 31) {
      read_on(&session, read, take_below(input, 4));
    } else {
      rebuild(&session);
    }
  }
  sqlite3_reset(read);
  if (!sqlite3_get_autocommit(db)) {
    check_integrity(&session);
    expect_true(statement_for(db, "ROLLBACK"));
  }
}
