/* ALTER TABLE of every kind, on the base table and on the skip table. */
#include "scenarios.h"

struct alteration {
  const char *sql;
  struct names names; /* afterwards */
  int since_version;
};

static const struct alteration alterations[] = {
    {"ALTER TABLE events RENAME TO \"the 'log'\"",
     {"fast", "the 'log'", "id", "user", "message"},
     0},
    {"ALTER TABLE events RENAME TO a; ALTER TABLE a RENAME TO events",
     {"fast", "events", "id", "user", "message"},
     0},
    {"ALTER TABLE events RENAME user TO \"who \"\"\"",
     {"fast", "events", "id", "who \"", "message"},
     0},
    {"ALTER TABLE events RENAME message TO body", {"fast", "events", "id", "user", "body"}, 0},
    {"ALTER TABLE events RENAME id TO number", {"fast", "events", "number", "user", "message"}, 0},
    {"ALTER TABLE events RENAME note TO remark", {"fast", "events", "id", "user", "message"}, 0},
    {"ALTER TABLE events RENAME user TO a; ALTER TABLE events RENAME message TO user; ALTER TABLE "
     "events RENAME a TO message",
     {"fast", "events", "id", "message", "user"},
     0},
    {"ALTER TABLE events ADD level INTEGER DEFAULT 3",
     {"fast", "events", "id", "user", "message"},
     0},
    {"ALTER TABLE events ADD loud AS (upper(user))",
     {"fast", "events", "id", "user", "message"},
     0},
    {"ALTER TABLE events DROP note", {"fast", "events", "id", "user", "message"}, 3035000},
    {"ALTER TABLE events ALTER user SET NOT NULL",
     {"fast", "events", "id", "user", "message"},
     3053000},
    {"BEGIN; ALTER TABLE events RENAME TO never; ALTER TABLE never ADD more; ROLLBACK",
     {"fast", "events", "id", "user", "message"},
     0},
    {"ALTER TABLE fast RENAME TO \"so 'quick'\"",
     {"so 'quick'", "events", "id", "user", "message"},
     0},
    {"ALTER TABLE fast RENAME TO a; ALTER TABLE a RENAME TO fast",
     {"fast", "events", "id", "user", "message"},
     0},
    {"ALTER TABLE events RENAME TO raw; ALTER TABLE fast RENAME TO events",
     {"events", "raw", "id", "user", "message"},
     0},
    {"BEGIN; ALTER TABLE fast RENAME TO never; DELETE FROM events WHERE id = 9; ROLLBACK",
     {"fast", "events", "id", "user", "message"},
     0},
};

enum by { SAME_CONNECTION, ANOTHER_CONNECTION, PROGRAM_WITHOUT_BLOOM };

static void try_alteration(const struct alteration *alteration, bool is_legacy, enum by by) {
  const struct names *names = &alteration->names;
  set_scenario("%s; legacy_alter_table = %d, by %d", alteration->sql, is_legacy, by);
  sqlite3 *db = open_sample();
  churn(db, &first_names);
  expect_text(db, "1", "SELECT id FROM fast WHERE user = 'user1'");
  sqlite3 *alterer = by == SAME_CONNECTION      ? db
                     : by == ANOTHER_CONNECTION ? open_database(PATH)
                                                : open_without_bloom(PATH);
  run_sql(alterer, "PRAGMA synchronous = OFF; PRAGMA legacy_alter_table = %d; %s", is_legacy,
          alteration->sql);
  if (alterer != db)
    close_database(alterer);

  churn(db, names);
  expect_healthy(db, names);
  db = reopen(db);
  churn(db, names);
  command(db, names->skip, by == SAME_CONNECTION ? "refresh" : "rebuild");
  expect_healthy(db, names);
  expect_clean_drop(db, names->skip, names->table);
  close_database(db);
}

static void test_refused_alterations(void) {
  set_scenario("alterations that are refused");
  sqlite3 *db = open_sample();
  expect_error(db, "virtual table", "ALTER TABLE fast ADD more");
  expect_error(db, "virtual table", "ALTER TABLE fast RENAME user TO who");
  if (sqlite3_libversion_number() >= 3035000) {
    expect_error(db, "fast_", "ALTER TABLE events DROP user");
    expect_error(db, "fast_", "ALTER TABLE events DROP message");
  }
  run_sql(db, "CREATE TABLE taken_waiting(x)");
  expect_error(db, "taken_waiting", "ALTER TABLE fast RENAME TO taken");
  churn(db, &first_names);
  expect_healthy(db, &first_names);
  expect_clean_drop(db, "fast", "events,taken_waiting");
  close_database(db);
}

/* The old names of a renamed table, and of its base, are free for others. */
static void test_reused_names(void) {
  static const struct names renamed = {"old_fast", "old_events", "id", "user", "message"};
  set_scenario("names that are used again");
  sqlite3 *db = open_sample();
  run_sql(db, "ALTER TABLE fast RENAME TO old_fast; ALTER TABLE events RENAME TO old_events;"
              "CREATE TABLE events" EVENTS_COLUMNS);
  add_events(db, &first_names, 5001, 5000 + SAMPLE_ROWS);
  run_sql(db,
          "CREATE VIRTUAL TABLE fast USING bloom_skip(events, user, substrings(message), rows=16, "
          "refresh=%s)",
          refresh_mode);
  for (int i = 0; i < 2; i++) {
    churn(db, &first_names);
    churn(db, &renamed);
    expect_healthy(db, &first_names);
    expect_healthy(db, &renamed);
    db = reopen(db);
  }
  run_sql(db, "DROP TABLE old_fast");
  expect_healthy(db, &first_names);
  expect_clean_drop(db, "fast", "events,old_events");
  close_database(db);
}

void test_alter_table(void) {
  for (size_t i = 0; i < COUNT(alterations); i++) {
    const struct alteration *alteration = &alterations[i];
    if (sqlite3_libversion_number() < alteration->since_version)
      continue;
    bool needs_bloom = strstr(alteration->sql, "TABLE fast") != NULL;
    try_alteration(alteration, false, SAME_CONNECTION);
    try_alteration(alteration, false,
                   needs_bloom || is_manual() ? ANOTHER_CONNECTION : PROGRAM_WITHOUT_BLOOM);
    if (strstr(alteration->sql, "RENAME"))
      try_alteration(alteration, true,
                     needs_bloom || is_manual() ? SAME_CONNECTION : PROGRAM_WITHOUT_BLOOM);
  }
  test_refused_alterations();
  test_reused_names();
}
