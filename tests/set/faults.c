/* Each way to read or write a set, under every fault. */
#include "faults/sweep.h"

/* At this n and fp, the first layer has room for 384 keys, which is also where a block splits. */
#define CREATE "CREATE VIRTUAL TABLE x USING bloom_set(n=384, fp=0.000733)"

static const char *const reads[] = {
    "SELECT i, key FROM t LEFT JOIN x('key ' || i) WHERE i BETWEEN 383 AND 386",
    "SELECT (SELECT key FROM x(?1)), (SELECT key FROM x(?2))",
    "SELECT bloom_index_check('x'), bloom_table_info('x', 'main')",
};

static const struct change changes[] = {
    /* One row, for which SQLite keeps no statement journal. It splits and opens a layer. */
    {"INSERT INTO x VALUES ('new')", true, 1},
    {"INSERT OR IGNORE INTO x SELECT 'key ' || i FROM t WHERE i BETWEEN 384 AND 386", false, 1},
    {"INSERT INTO x(bloom_command) VALUES ('clear')", false, 1},
    {"CREATE VIRTUAL TABLE y USING bloom_set(fp=0.01)", true, 7},
    {"ALTER TABLE x RENAME TO y", true, 101},
    {"DROP TABLE x", true, 7},
};

static sqlite3 *open_set_sample(const char *encoding, const char *setup) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db,
          "PRAGMA page_size = 1024; PRAGMA encoding = %Q; CREATE TABLE t(i INTEGER PRIMARY KEY);"
          "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 390) "
          "INSERT INTO t SELECT i FROM up;" CREATE ";"
          "INSERT INTO x SELECT 'key ' || i FROM t WHERE i <= 384; %s",
          encoding, setup);
  const char *shape =
      "SELECT bloom_table_info('x') LIKE '%%\"layers\":%d,%%', count(*) FROM x_blocks";
  expect_text(db, "1,1", shape, 1);
  run_sql(db, "BEGIN; %s", changes[0].sql);
  expect_text(db, "1,2", shape, 2);
  run_sql(db, "ROLLBACK");
  return db;
}

/* Each set's soundness, and its state, whose ledger covers every block. */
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
  const struct subject subject = {open_set_sample("UTF-8", setup), path, contents};
  int points = 0;
  for (size_t i = 0; i < COUNT(changes); i++)
    points += sweep_change(fault, &subject, &changes[i]);
  CHECK(points > 10);
  close_database(subject.sample);
}

static void sweep_in_memory(const struct fault *fault) {
  sqlite3 *sample = open_set_sample(fault->encoding, "");
  for (size_t i = 0; i < COUNT(reads); i++)
    sweep_query(fault, sample, reads[i]);
  close_database(sample);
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
