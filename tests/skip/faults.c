/* Each way to read or write a skip table, under every fault. */
#include "common/skip_sample.h"
#include "faults/sweep.h"

static const char *const searches[] = {
    "SELECT * FROM x WHERE k IN ('late', 'Key 122', '8', 16)",
    "SELECT id FROM x WHERE name = 'NAME 3' AND id BETWEEN '30' AND 123.5 ORDER BY id DESC",
    "SELECT t.id, x.id FROM t LEFT JOIN x ON x.k IS t.k AND x.id < 40 WHERE t.id IN (2, 10)",
    "SELECT id, message FROM x('LINE <12', 'the log', 2)",
    "SELECT count(*) FROM x(?1) UNION ALL SELECT count(*) FROM x(?2)",
    "SELECT id FROM x WHERE message LIKE '%e <4_> of%' AND message GLOB '*the log'",
    "SELECT sum(length(message)) FROM x WHERE id > 100",
    "SELECT bloom_table_info('x') NOTNULL",
};

#define COMMAND(word) "INSERT INTO x(bloom_command) VALUES ('" word "')"
#define RECREATE_BASE                                                                              \
  "CREATE TEMP TABLE kept AS SELECT * FROM t; DROP TABLE t; CREATE TABLE t" SKIP_SAMPLE_COLUMNS    \
  "; INSERT INTO t SELECT * FROM kept"

#define KEEP_THREE_ZONES "DELETE FROM t WHERE id > 24;"

static const struct trial {
  const char *refresh, *setup, *sql;
  bool is_first_use;
  int stride;
} trials[] = {
    /* A zone of the tail, and a merge. */
    {"auto", "", "INSERT INTO t VALUES (NULL, 'new', 'New', 'A line'), (NULL, 1, 2, 3)", false, 3},
    {"auto", "INSERT INTO t(k) VALUES (0)", "INSERT OR FAIL INTO t(k) VALUES (1)", true, 47},
    /* Enough rows wait that their zones are rebuilt, and in the second one is split. */
    {"auto", "", "UPDATE t SET message = 'Changed ' || id WHERE id IN (4, 6, 70)", false, 11},
    {"auto", "", "REPLACE INTO t(id) VALUES (1), (3), (4), (5), (7), (-3), (9)", false, 29},
    /* Ids are used again. */
    {"auto", "DELETE FROM t WHERE id > 100", "INSERT INTO t(k) VALUES (1), (2), (3)", false, 13},
    {"manual", "", "UPDATE t SET id = 71 WHERE id = 4", false, 3},
    {"manual", "DELETE FROM t WHERE id BETWEEN 34 AND 62", COMMAND("refresh"), false, 17},
    {"auto", KEEP_THREE_ZONES, COMMAND("rebuild"), false, 11},
    {"auto", KEEP_THREE_ZONES RECREATE_BASE, COMMAND("rebuild"), true, 127},
    {"auto", KEEP_THREE_ZONES "DROP TABLE x",
     "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, substrings(message), rows=4)", true, 101},
    {"auto", "", "ALTER TABLE x RENAME TO y", true, 5003},
    {"auto", "", "DROP TABLE x", true, 79},
};

/* The rows, and each skip table's soundness and state. */
static char *contents(sqlite3 *db) {
  char *text = query_text(db, "SELECT * FROM t");
  sqlite3_stmt *tables = prepare(db, "SELECT name FROM sqlite_master WHERE sql LIKE '%%USING%%'");
  while (sqlite3_step(tables) == SQLITE_ROW) {
    const unsigned char *name = sqlite3_column_text(tables, 0);
    text = sqlite3_mprintf(
        "%z; %z", text,
        query_text(db,
                   "SELECT bloom_index_check(%Q), json_extract(bloom_table_info(%Q), '$.intact', "
                   "'$.zones', '$.tail_rows', '$.waiting_rows')",
                   name, name));
  }
  CHECK(sqlite3_finalize(tables) == SQLITE_OK);
  return text;
}

static void sweep_writes(const struct fault *fault, const char *path, const char *setup) {
  for (const struct trial *trial = trials; trial < trials + COUNT(trials); trial++) {
    const struct subject subject = {open_skip_sample(fault->encoding, trial->refresh), path,
                                    contents};
    run_sql(subject.sample, "%s; %s", setup, trial->setup);
    struct change change = {trial->sql, trial->is_first_use,
                            fault == &disk_full ? 1 : trial->stride};
    sweep_change(fault, &subject, &change);
    close_database(subject.sample);
    remove(path);
  }
}

static const struct fault *sampled_fault;
static int sampled_stride;

static void arm_sampled(sqlite3 *db, int point) {
  sampled_fault->arm(db, point * sampled_stride);
}

/* The fault at every stride-th point, as a change has it. */
static struct fault sampled(const struct fault *fault, int stride) {
  struct fault result = *fault;
  sampled_fault = fault;
  sampled_stride = getenv("EVERY_POINT") ? 1 : stride;
  result.arm = arm_sampled;
  return result;
}

static void sweep_in_memory(const struct fault *fault) {
  sqlite3 *sample = open_skip_sample(fault->encoding, "auto");
  for (size_t i = 0; i < COUNT(searches); i++)
    CHECK(sweep_call(fault, sample, searches[i]) > 0);
  const struct fault seldom = sampled(fault, 7);
  CHECK(sweep_call(&seldom, sample, "SELECT bloom_index_check('x')") > 0);
  sweep_query(&seldom, sample, "SELECT id FROM x('came') WHERE k = 'late'");
  close_database(sample);
  sweep_writes(fault, ":memory:", "");
}

int main(void) {
  static const char *const tables[] = {"state", "zones", "keystripes", "textgroups"};
  char *ballast = ballast_triggers("x", tables, COUNT(tables));
  sweep_writes(&disk_full, "full.db", ballast);
  sqlite3_free(ballast);
  with_interrupts(sweep_in_memory);
  with_failing_allocations(sweep_in_memory);
  return 0;
}
