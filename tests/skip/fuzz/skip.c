/* A skip table s whose base table is written, and whose own tables are forged, between searches
 * and during them. A write to the base table must succeed. A search may report damage, unless the
 * integrity check has found none: then it must agree with the base table, and s must stay valid. */
#include "../common/seal_skip.h"
#include "fuzz/session.h"
#include "skip/forge.h"

#define MAX_STEPS 6
#define SMALL_BOUND 32

#define COMMAND(word) "INSERT INTO s(bloom_command) VALUES ('" word "')"
#define LATE_ROWS                                                                                  \
  "UPDATE t SET k = -k, message = id || message WHERE id IN (-3, 0, 21);" COMMAND("refresh")

static const struct {
  const char *encoding, *options, *setup;
  enum { NO_JOB, MERGE, GARBAGE, REWRITE } job;
} samples[] = {
    {"UTF-8", "rows=3, fp=0.000001", LATE_ROWS, NO_JOB},
    {"UTF-8", "rows=3, refresh=manual", "", NO_JOB},
    {"UTF-16le", "rows=2, fp=0.3", LATE_ROWS, NO_JOB},
    {"UTF-16be", "rows=16, fp=1e-9", "", NO_JOB},
    {"UTF-8", "rows=1", "INSERT INTO t(k) VALUES (1), (2)", MERGE},
    {"UTF-8", "rows=1", "INSERT INTO t(k) VALUES (1), (2)", GARBAGE},
    {"UTF-8", "rows=1", "", REWRITE},
};
static sqlite3 *databases[COUNT(samples)];

/* Upkeep leaves a merge or garbage unfinished only in a table that is too large to fuzz, so those
 * are planted. Garbage is a merge that was given up. */
static void plant_merge(sqlite3 *db, bool is_given_up) {
  run_sql(db, "UPDATE s_keyblocks SET data = begin_merge(data, 0, 2) WHERE id = 0");
  if (is_given_up)
    run_sql(db,
            "UPDATE s_keyblocks SET data = patch(patch(patch(data, %d, 0, 0), %d, 0, 0),"
            " length(data) - 9, 0, %d) WHERE id = 0",
            MANIFEST_HEADER + ENTRY_AT_STATUS, MANIFEST_HEADER + MANIFEST_ENTRY + ENTRY_AT_STATUS,
            ROLE_GARBAGE);
  seal_skip_table(db, "s", SEAL_MANIFEST);
  CHECK(count_segments(db, "s", is_given_up ? ROLE_GARBAGE : ROLE_MERGING) == 1);
}

void set_up(void) {
  for (size_t i = 0; i < COUNT(databases); i++) {
    sqlite3 *db = databases[i] = open_target_database(samples[i].encoding);
    set_up_forging(db);
    run_sql(
        db,
        "CREATE TABLE t(id INTEGER PRIMARY KEY, k, name TEXT COLLATE NOCASE, n NUMERIC, message,"
        " doc AS (CASE WHEN n > 0 THEN '{\"n\":[' || n || '],\"by\":\"' || name || '\"}' ELSE "
        "message END));"
        "CREATE INDEX t_n ON t(n);"
        "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 16) "
        "INSERT INTO t SELECT 3 * i - 9, nullif(i %% 9, 0), 'Zz' || (i %% 5), i / 2.0,"
        " 'Line ' || (i * 7919) || char(201, 8364, 128512) || '_100%%' FROM up;"
        "CREATE VIRTUAL TABLE s USING bloom_skip(t, k, name, n, substrings(message), json(doc), "
        "%s);"
        "CREATE VIRTUAL TABLE keys USING bloom_skip(t, k, %s); %s",
        samples[i].options, samples[i].options, samples[i].setup);
    if (samples[i].job == MERGE || samples[i].job == GARBAGE)
      plant_merge(db, samples[i].job == GARBAGE);
    for (int row = 0; samples[i].job == REWRITE && !is_rewriting(db, "s"); row++) {
      CHECK(row < 100);
      run_sql(db, "UPDATE t SET k = %d WHERE id = %d", 100 + row, row % 16 * 3 - 6);
    }
    expect_text(db, "ok", "SELECT bloom_index_check('s')");
  }
}

#define IDS(from) "(SELECT group_concat(id) FROM (SELECT id FROM " from "))"
#define SAME(skip, plain) "SELECT " IDS(skip) " IS " IDS(plain)
#define SAME_WHERE(terms) SAME("s WHERE " terms, "t WHERE " terms)
#define HOLDS(text) "instr(lower(message), lower(" text ")) > 0"
#define SAME_CALL(text, more)                                                                      \
  SAME("s WHERE bloom_text1 = " text " AND " more, "t WHERE " HOLDS(text) " AND " more)
#define SAME_PATTERN(pattern, more)                                                                \
  SAME("s(" pattern ") WHERE " more, "t WHERE bloom_json_contains(doc, " pattern ") AND " more)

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
    SAME_PATTERN(OF_ROW("json_object('n', json_array(id / 6.0 + 1.5))"), "1" IN_ORDER),
    SAME_PATTERN("json_object('by', 'Zz' || $small, 'n', json_array($small_n))",
                 "1 ORDER BY id DESC"),
    SAME_PATTERN("json_object('by', 'Zz' || ($small % 5))", "k IS " OF_ROW("k") IN_ORDER),
    SAME_PATTERN("json_quote($small)", "id >= $id" IN_ORDER),
    SAME("s WHERE bloom_text1 = " CUT("message") " AND bloom_text2 = $value" IN_ORDER,
         "t WHERE " HOLDS(CUT("message")) " AND " HOLDS("$value") IN_ORDER),
    /* The index on n races the candidates. */
    SAME_WHERE("name IS " OF_ROW("name") " AND n > $value" IN_ORDER),
    SAME_WHERE("k IN ($small, $value) AND n <= $small_end ORDER BY n DESC, id DESC LIMIT $small"),
    SAME_CALL(CUT("message"), "1 ORDER BY n, id"),
    SAME_WHERE("name IN (SELECT name FROM t WHERE id > $id)" IN_ORDER),
    /* A join that is long enough for a join index. */
    "SELECT (SELECT total(s.id % 999) FROM t a CROSS JOIN t b CROSS JOIN s ON s.name = b.name"
    " AND a.id < 3 AND a.id > -9 AND b.id BETWEEN -9 AND 40) IS (SELECT total(s.id % 999) FROM t "
    "a, t b, t s"
    " WHERE s.name = b.name AND a.id < 3 AND a.id > -9 AND b.id BETWEEN -9 AND 40)",
    SAME("keys WHERE k IS " OF_ROW("k") IN_ORDER, "t WHERE k IS " OF_ROW("k") IN_ORDER),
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
    "UPDATE t SET k = id + $small WHERE id % 2",
};

/* The check has met any damage, so both commands repair all but a newer format. */
static void repair(struct input *input, struct fuzz_session *session) {
  static const char *const commands[] = {COMMAND("refresh"), COMMAND("rebuild")};
  check_session(session);
  sqlite3_stmt *command = statement_for(session->db, TAKE_FROM(input, commands));
  int rc = finish(command);
  if (rc != SQLITE_OK && (session->is_valid || !strstr(sqlite3_errmsg(session->db), "newer bloom")))
    fail(command, sqlite3_errmsg(session->db));
  session->is_valid = rc == SQLITE_OK;
}

/* A connection keeps a budget of writes for each token, which must not outlast an input. */
static void renew_tokens(sqlite3 *db) {
  expect_true(statement_for(db, "UPDATE s_boundary SET bloom_token = random()"));
  expect_true(statement_for(db, "UPDATE keys_boundary SET bloom_token = random()"));
}

void run_input(struct input *input) {
  struct fuzz_session session = {TAKE_FROM(input, databases), "SELECT bloom_index_check('s')",
                                 true};
  sqlite3 *db = session.db;
  sqlite3_stmt *read =
      statement_for(db, "SELECT * FROM s('{}', 'line') WHERE name IN ('zz1', 'ZZ2')");
  expect_true(statement_for(db, "BEGIN"));
  renew_tokens(db);
  for (int i = 0; i < MAX_STEPS && has_more(input); i++) {
    size_t step = take_below(input, 32);
    if (step < 11) {
      run_in_session(&session, bind_by_name(input, db, TAKE_FROM(input, reads), SMALL_BOUND));
    } else if (step < 22) {
      run_in_session(&(struct fuzz_session){db, .is_valid = true},
                     bind_by_name(input, db, TAKE_FROM(input, writes), SMALL_BOUND));
    } else if (step < 28) {
      forge_skip_table(input, db);
      session.is_valid = false;
      check_session(&session);
    } else if (step < 30) {
      read_on_in_session(&session, read, take_below(input, 4));
    } else {
      repair(input, &session);
    }
  }
  sqlite3_reset(read);
  check_session(&session);
  expect_true(statement_for(db, "SELECT bloom_index_check('keys') = 'ok'"));
  expect_true(statement_for(db, "ROLLBACK"));
}
