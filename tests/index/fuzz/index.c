/* An index whose shadow tables are forged between reads and writes, and during reads. Any
 * statement may report damage, unless the integrity check has found none: then each must succeed,
 * give the right answer and leave the index valid. */
#include "../common/forge_index.h"
#include "../common/seal_index.h"
#include "fuzz/session.h"

#define MAX_STEPS 8

/* One more row makes the first merge once and the second twice. */
static const int row_counts[] = {15, 63};
static sqlite3 *databases[COUNT(row_counts)];

void set_up(void) {
  for (size_t i = 0; i < COUNT(databases); i++) {
    databases[i] = open_target_database("UTF-8");
    add_sealing_functions(databases[i]);
    run_sql(
        databases[i],
        "BEGIN; CREATE VIRTUAL TABLE x USING bloom_index;"
        "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < %d) "
        "INSERT INTO x(rowid, filter) SELECT 2 * i, CASE"
        " WHEN i %% 7 = 3 THEN NULL"
        " WHEN i %% 7 = 4 THEN (SELECT bloom_build(1) WHERE 0)"
        " WHEN i = 2 THEN bloom_add(bloom_new_bits(40000, 2), i, 0)"
        " ELSE bloom_add(bloom_new(i, 0.05, CASE i %% 2 WHEN 0 THEN 'binary' ELSE 'nocase' END),"
        " i, 0) END FROM up;"
        "DELETE FROM x WHERE rowid = 10; COMMIT",
        row_counts[i]);
  }
}

/* A unary plus or a CAST keeps a term from the index, so each read has its plain answer beside it.
 */
#define SAME_ROWS(indexed, plain)                                                                  \
  "SELECT (SELECT group_concat(rowid) FROM " indexed ") IS"                                        \
  " (SELECT group_concat(rowid) FROM x WHERE " plain ")"
static const char *const reads[] = {
    SAME_ROWS("x(?1)", "bloom_check(+filter, ?1)"),
    SAME_ROWS("x(0) WHERE bloom_check(filter, ?1)",
              "bloom_check(+filter, 0) AND bloom_check(+filter, ?1)"),
    SAME_ROWS("x WHERE rowid = ?1", "CAST(rowid AS INTEGER) = ?1"),
    SAME_ROWS("x WHERE rowid > ?1 AND rowid <= ?2",
              "CAST(rowid AS INTEGER) > ?1 AND CAST(rowid AS INTEGER) <= ?2"),
    ("SELECT (SELECT max(rowid) FROM x WHERE rowid < ?1) IS"
     " (SELECT max(+rowid) FROM x WHERE CAST(rowid AS INTEGER) < ?1)"),
    "SELECT count(bloom_info(filter)) >= 0 FROM x WHERE rowid = ?",
};

static const char *const writes[] = {
    "INSERT INTO x(filter) VALUES (bloom_add(bloom_new(5, 0.1), ?))",
    "REPLACE INTO x(rowid, filter) VALUES (?, bloom_new(4000, 0.01))",
    "INSERT INTO x(filter) VALUES (NULL), (NULL), (NULL), (NULL), (NULL), (NULL), (NULL), (NULL)",
    "UPDATE x SET filter = bloom_union(filter, filter) WHERE rowid = ?",
    "UPDATE OR REPLACE x SET rowid = ? WHERE rowid = ?",
    "DELETE FROM x WHERE rowid BETWEEN ? AND ?",
};

static void run_statement(struct input *input, const struct fuzz_session *session,
                          const char *sql) {
  sqlite3_stmt *statement = statement_for(session->db, sql);
  for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++)
    bind_value(input, statement, i);
  run_in_session(session, statement);
}

void run_input(struct input *input) {
  struct fuzz_session session = {TAKE_FROM(input, databases), "SELECT bloom_index_check('x')",
                                 true};
  sqlite3 *db = session.db;
  sqlite3_stmt *read = statement_for(db, "SELECT filter FROM x(0)");
  expect_true(statement_for(db, "BEGIN"));
  for (int i = 0; i < MAX_STEPS && has_more(input) && !sqlite3_get_autocommit(db); i++) {
    switch (take_below(input, 4)) {
    case 0:
      forge_index(input, db);
      session.is_valid = false;
      check_session(&session);
      break;
    case 1:
      run_statement(input, &session, TAKE_FROM(input, reads));
      break;
    case 2:
      run_statement(input, &session, TAKE_FROM(input, writes));
      break;
    default:
      read_on_in_session(&session, read, take_below(input, 8));
    }
  }
  sqlite3_reset(read);
  if (!sqlite3_get_autocommit(db)) {
    check_session(&session);
    expect_true(statement_for(db, "ROLLBACK"));
  }
}
