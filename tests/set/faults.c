/* Each way to read or write a set, under every fault. */
#include "faults/sweep.h"

#define ROTATE "INSERT INTO x(bloom_command) VALUES ('rotate')"
#define SHAPE "SELECT bloom_table_info('x') LIKE '%%\"layers\":%d,%%', count(*) FROM x_blocks"

static const char *const reads[] = {
    "SELECT i, key FROM t LEFT JOIN x('key ' || i) WHERE i BETWEEN 383 AND 386",
    "SELECT (SELECT key FROM x(?1)), (SELECT key FROM x(?2))",
    "SELECT bloom_index_check('x'), bloom_table_info('x', 'main')",
};

static const struct change plain_changes[] = {
    /* One row, for which SQLite keeps no statement journal. It splits and opens a layer. */
    {"INSERT INTO x VALUES ('new')", true, 1},
    {"INSERT OR IGNORE INTO x SELECT 'key ' || i FROM t WHERE i BETWEEN 384 AND 386", false, 1},
    /* The set has SQLite list this statement's program, to see that it is not the target. */
    {"INSERT OR IGNORE INTO offers VALUES ('new') RETURNING 1", true, 1},
    {"INSERT INTO x(bloom_command) VALUES ('clear')", false, 1},
    {"CREATE VIRTUAL TABLE y USING bloom_set(fp=0.01, seed=1)", true, 7},
    {"ALTER TABLE x RENAME TO y", true, 101},
    {"DROP TABLE x", true, 7},
};

/* At this n and fp, the first layer has room for 384 keys, which is also where a block splits. The
 * seed is fixed but is not in x's options, so a fault that made 'clear' draw another would show. */
static void make_plain_set(sqlite3 *db) {
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_set(n=384, fp=0.000733);"
              "CREATE VIRTUAL TABLE fixed USING bloom_set(seed=1);"
              "REPLACE INTO x_state SELECT * FROM fixed_state; DROP TABLE fixed;"
              "INSERT INTO x(bloom_command) VALUES ('clear');"
              "INSERT INTO x SELECT 'key ' || i FROM t WHERE i <= 384;"
              "CREATE TABLE offers(key); CREATE TRIGGER offer AFTER INSERT ON offers BEGIN "
              "INSERT INTO x VALUES (new.key); END");
  expect_text(db, "1,1", SHAPE, 1);
  run_sql(db, "BEGIN; %s", plain_changes[0].sql);
  expect_text(db, "1,2", SHAPE, 2);
  run_sql(db, "ROLLBACK");
}

static const struct change window_changes[] = {
    /* It drops a generation, ages another and merges two blocks. */
    {ROTATE, true, 1},
    /* A renewal writes, and then reports a repeat. */
    {"INSERT OR IGNORE INTO x VALUES ('key 1')", false, 1},
    {"INSERT OR IGNORE INTO x VALUES ('key 385'), ('key 390'), ('new')", false, 1},
};

static void make_window(sqlite3 *db) {
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_set(keep=2, seed=2);"
              "INSERT INTO x SELECT 'key ' || i FROM t WHERE i <= 385;" ROTATE ";"
              "INSERT INTO x SELECT 'key ' || i FROM t WHERE i > 385");
  expect_text(db, "1,2", SHAPE, 1);
  run_sql(db, "BEGIN;" ROTATE);
  expect_text(db, "1,1", SHAPE, 1);
  run_sql(db, "ROLLBACK");
}

static const struct kind {
  void (*make)(sqlite3 *db);
  const struct change *changes;
  size_t change_count;
} kinds[] = {{make_plain_set, plain_changes, COUNT(plain_changes)},
             {make_window, window_changes, COUNT(window_changes)}};

static sqlite3 *open_set_sample(const struct kind *kind, const char *encoding, const char *setup) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "PRAGMA page_size = 1024; PRAGMA encoding = %Q; CREATE TABLE t(i INTEGER PRIMARY KEY);"
          "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 390) "
          "INSERT INTO t SELECT i FROM up",
          encoding);
  kind->make(db);
  run_sql(db, "%s", setup);
  return db;
}

/* Each set's integrity check, and its state, whose sum of checksums covers every block. */
static char *contents(sqlite3 *db) {
  char *text = sqlite3_mprintf("sets");
  sqlite3_stmt *sets = prepare(db, "SELECT name FROM sqlite_master WHERE sql LIKE '%%USING%%'");
  while (sqlite3_step(sets) == SQLITE_ROW) {
    const unsigned char *name = sqlite3_column_text(sets, 0);
    text = sqlite3_mprintf(
        "%z; %s; %z", text, name,
        query_text(db, "SELECT bloom_index_check(%Q), hex(data) FROM %s_state", name, name));
  }
  CHECK(sqlite3_finalize(sets) == SQLITE_OK);
  return text;
}

static void sweep_writes(const struct fault *fault, const char *path, const char *setup) {
  for (const struct kind *kind = kinds; kind < kinds + COUNT(kinds); kind++) {
    const struct subject subject = {open_set_sample(kind, "UTF-8", setup), path, contents};
    int points = 0;
    for (size_t i = 0; i < kind->change_count; i++) {
      if (sqlite3_libversion_number() >= 3035000 || !strstr(kind->changes[i].sql, "RETURNING"))
        points += sweep_change(fault, &subject, &kind->changes[i]);
    }
    CHECK(points > 10);
    close_database(subject.sample);
  }
}

static void sweep_in_memory(const struct fault *fault) {
  for (const struct kind *kind = kinds; kind < kinds + COUNT(kinds); kind++) {
    sqlite3 *sample = open_set_sample(kind, fault->encoding, "");
    for (size_t i = 0; i < COUNT(reads); i++)
      sweep_query(fault, sample, reads[i]);
    close_database(sample);
  }
  sweep_writes(fault, ":memory:", "");
}

int main(void) {
  static const char *const tables[] = {"blocks", "state"};
  char *ballast = ballast_triggers("x", tables, COUNT(tables));
  sweep_writes(&disk_full, "full.db", ballast);
  sqlite3_free(ballast);
  with_interrupts(sweep_in_memory);
  with_failing_allocations(sweep_in_memory);
  return 0;
}
