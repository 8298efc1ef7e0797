/* Each way to read or write an index, under every fault. */
#include "faults/sample.h"
#include "faults/sweep.h"

static const char *const searches[] = {
    "SELECT rowid FROM x('all') WHERE rowid BETWEEN '6' AND '10.5'",
    "SELECT i, x.rowid FROM t CROSS JOIN x(k) WHERE i BETWEEN 5 AND 7",
    "SELECT rowid FROM x(?1) UNION ALL SELECT rowid FROM x(?2) UNION ALL SELECT max(rowid) FROM x",
    "SELECT filter FROM x WHERE rowid < 10 ORDER BY rowid DESC LIMIT 5",
    "SELECT x.rowid, i FROM x LEFT JOIN t ON i = 1 AND bloom_check(filter, 3) WHERE x.rowid < 5",
    "SELECT filter FROM x WHERE rowid BETWEEN 7 AND 9",
    "SELECT bloom_check(filter, ?1) FROM x WHERE rowid = 3 AND NOT bloom_check(filter, ?2)",
    "SELECT bloom_index_check('x', 'main'), bloom_table_info('x')",
};

/* Each takes the number of keys that a filter is for. */
#define FILTER "bloom_add(bloom_new(%d, 0.01), 'new')"
static const struct change changes[] = {
    /* One row, for which SQLite keeps no statement journal, and a merge. */
    {"INSERT INTO x(filter) VALUES (" FILTER ")", true, 1},
    {"INSERT OR FAIL INTO x(rowid, filter) SELECT -i, " FILTER " FROM t WHERE i <= 2", false, 1},
    /* Two rows leave the group of eight, which is then rewritten. */
    {"UPDATE OR REPLACE x SET rowid = '2', filter = " FILTER " WHERE rowid = 1", false, 1},
    {"DELETE FROM x WHERE rowid IN (8, 9)", false, 1},
    {"CREATE VIRTUAL TABLE y USING bloom_index", true, 7},
    {"ALTER TABLE x RENAME TO y", true, 101},
    {"DROP TABLE x", true, 7},
};

/* Each index's soundness and rows. */
static char *contents(sqlite3 *db) {
  char *text = sqlite3_mprintf("indexes");
  sqlite3_stmt *indexes = prepare(db, "SELECT name FROM sqlite_master WHERE sql LIKE '%%USING%%'");
  while (sqlite3_step(indexes) == SQLITE_ROW) {
    const unsigned char *name = sqlite3_column_text(indexes, 0);
    text = sqlite3_mprintf("%z; %z; %z", text, query_text(db, "SELECT bloom_index_check(%Q)", name),
                           query_text(db, "SELECT rowid, hex(filter) FROM %s", name));
  }
  CHECK(sqlite3_finalize(indexes) == SQLITE_OK);
  return text;
}

/* `setup` is SQL that runs once the index x exists, and `keys` sizes its filters. */
static void sweep_writes(const struct fault *fault, const char *path, const char *setup, int keys) {
  const struct subject subject = {open_sample("UTF-8", setup, keys), path, contents};
  int points = 0;
  for (size_t i = 0; i < COUNT(changes); i++) {
    char *sql = sqlite3_mprintf(changes[i].sql, keys);
    points += sweep_change(fault, &subject,
                           &(struct change){sql, changes[i].is_first_use, changes[i].stride});
    sqlite3_free(sql);
  }
  CHECK(points > 20);
  close_database(subject.sample);
}

static void sweep_in_memory(const struct fault *fault) {
  sqlite3 *sample = open_sample(fault->encoding, "", 10);
  for (size_t i = 0; i < COUNT(searches); i++)
    sweep_query(fault, sample, searches[i]);
  close_database(sample);
  sweep_writes(fault, ":memory:", "", 10);
}

static void sweep_full_disks(void) {
  sweep_writes(&disk_full, "full.db", "", 5000);

  /* A merge frees its pages before it takes any, so the file seldom fills during one. */
  static const char *const tables[] = {"state", "rows", "groups", "stripes"};
  char *ballast = ballast_triggers("x", tables, COUNT(tables));
  sweep_writes(&disk_full, "full.db", ballast, 10);
  sqlite3_free(ballast);

  sqlite3 *db = open_database("wal.db");
  run_sql(db, "PRAGMA page_size = 1024; PRAGMA journal_mode = WAL");
  close_database(db);
  sweep_writes(&disk_full, "wal.db", "", 5000);
}

int main(void) {
  sweep_full_disks();
  with_interrupts(sweep_in_memory);
  with_failing_allocations(sweep_in_memory);
  return 0;
}
