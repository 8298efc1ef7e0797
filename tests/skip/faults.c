/* Each way to read or write a skip table, under every fault. */
#include "common/skip_sample.h"
#include "faults/sweep.h"

/* Each search, and the way that it must take for the sweep to cover that way. */
static const struct search {
  const char *method, *sql;
  int stride;
} searches[] = {
    {"filters", "SELECT * FROM x WHERE k IN ('late', 'moved', 'Key 122', '8', 16)", 1},
    {"filters", "SELECT id FROM x WHERE name IN (SELECT name FROM t WHERE id < 6) AND k > 100", 3},
    {"filters",
     "SELECT id FROM x WHERE name = 'NAME 3' AND id BETWEEN '30' AND 123.5 ORDER BY id DESC", 1},
    {"filters",
     "SELECT t.id, x.id FROM t LEFT JOIN x ON x.k IS t.k AND x.id < 40 WHERE t.id IN (2, 10)", 1},
    {"filters", "SELECT id, message FROM x('{}', 'LINE <12', 'the log', 2)", 1},
    {NULL, "SELECT count(*) FROM x('{}', ?1) UNION ALL SELECT count(*) FROM x('{}', ?2)", 1},
    {"filters", "SELECT id FROM x WHERE bloom_text1 = 'has moved'", 1},
    /* The later rows of the join are looked for in the cache of the tail's hashes. */
    {"filters", "SELECT x.id FROM t CROSS JOIN x(t.doc) WHERE t.id IN (20, 30, 122)", 1},
    {NULL, "SELECT id FROM x WHERE message LIKE '%e <4_> of%' AND message GLOB '*the log'", 1},
    {"scan", "SELECT sum(length(message)) FROM x WHERE id > 100", 1},
    /* The index on ts wins the race, in its own order and in that of ids. */
    {"index", "SELECT id FROM x WHERE name = 'name 3' AND ts > 100 ORDER BY ts DESC", 1},
    {"index",
     "SELECT id FROM x WHERE name IN ('name 3', 'name 4') AND ts BETWEEN 40 AND 46 ORDER BY id", 1},
    {"join index", "SELECT count(*), sum(x.id) FROM t CROSS JOIN x ON x.name = t.name", 67},
    {NULL, "SELECT bloom_table_info('x') NOTNULL", 1},
    {NULL, "SELECT bloom_index_check('x')", 11},
};

/* With more rows, the index loses. */
static const struct search long_searches[] = {
    {"filters", "SELECT id FROM x('{}', 'came') WHERE ts > 0", 7},
    {"filters", "SELECT id FROM x WHERE k = 'moved' ORDER BY ts DESC", 7},
};

#define RECREATE_BASE                                                                              \
  "CREATE TEMP TABLE kept AS SELECT * FROM t; DROP TABLE t; CREATE TABLE t(" SKIP_SAMPLE_COLUMNS   \
  "); INSERT INTO t SELECT id, k, name, message, ts FROM kept"

#define KEEP_THREE_ZONES "DELETE FROM t WHERE id > 24;"
#define UPKEEP(sql) FORGET_UPKEEP_BUDGET sql

static const struct trial {
  const char *refresh, *setup, *sql;
  bool is_first_use;
  int stride;
} trials[] = {
    /* A zone of the tail, and a merge. */
    {"auto", "",
     UPKEEP("INSERT INTO t VALUES (NULL, 'new', 'New', 'A line', 0), (NULL, 1, 2, 3, 4)"), false,
     7},
    {"auto", "INSERT INTO t(k) VALUES (0)", UPKEEP("INSERT OR FAIL INTO t(k) VALUES (1)"), true,
     47},
    /* Enough rows wait that they are taken in. */
    {"auto", "", UPKEEP("UPDATE t SET message = 'Changed ' || id WHERE id IN (4, 6, 70)"), false,
     17},
    {"auto", "", UPKEEP("REPLACE INTO t(id) VALUES (1), (3), (4), (5), (7), (-3), (9)"), false, 53},
    /* The same with only keys. */
    {"auto", "DROP TABLE x; CREATE VIRTUAL TABLE x USING bloom_skip(t, k, name, rows=4)",
     UPKEEP("UPDATE t SET k = 'changed' WHERE id IN (4, 6, 70, 72)"), false, 7},
    /* Ids are used again, which cuts a segment short. */
    {"auto", "DELETE FROM t WHERE id > 100", UPKEEP("INSERT INTO t(k) VALUES (1), (2), (3)"), false,
     17},
    {"manual", "", UPKEEP("UPDATE t SET id = 71 WHERE id = 4"), false, 3},
    {"manual", "DELETE FROM t WHERE id BETWEEN 34 AND 62", SKIP_COMMAND("refresh"), false, 29},
    {"auto", KEEP_THREE_ZONES, SKIP_COMMAND("rebuild"), false, 101},
    {"auto", KEEP_THREE_ZONES RECREATE_BASE, SKIP_COMMAND("refresh"), true, 127},
    {"auto", KEEP_THREE_ZONES "DROP TABLE x",
     "CREATE VIRTUAL TABLE x USING bloom_skip(t, k, substrings(message), json(doc), rows=4)", true,
     101},
    {"auto", "", "ALTER TABLE x RENAME TO y", true, 5003},
    {"auto", "", "DROP TABLE x", true, 79},
};

/* The last rows, and each skip table's check and state. */
static char *contents(sqlite3 *db) {
  char *text =
      query_text(db, "SELECT *, (SELECT count(*) FROM t) FROM t ORDER BY id DESC LIMIT 99");
  sqlite3_stmt *tables = prepare(db, "SELECT name FROM sqlite_master WHERE sql LIKE '%%USING%%'");
  while (sqlite3_step(tables) == SQLITE_ROW) {
    const unsigned char *name = sqlite3_column_text(tables, 0);
    text = sqlite3_mprintf(
        "%z; %z", text,
        query_text(db,
                   "SELECT bloom_index_check(%Q), json_extract(bloom_table_info(%Q), '$.intact', "
                   "'$.zones', '$.tail_rows', '$.waiting_rows', '$.bytes')",
                   name, name));
  }
  CHECK(sqlite3_finalize(tables) == SQLITE_OK);
  return text;
}

/* Closes the sample. With a full disk, each write to these tables needs new pages. */
static void sweep_write(const struct fault *fault, sqlite3 *sample, const char *setup,
                        struct change change, char *(*contents_of)(sqlite3 *)) {
  static const char *const tables[] = {"state", "zones", "keyblocks", "jsonblocks"};
  const struct subject subject = {sample,
                                  fault == &disk_full ? "full.db" : ":memory:", contents_of};
  run_sql(sample, "%s", setup);
  char *name =
      query_text(sample, "SELECT name FROM sqlite_master WHERE name IN ('x', 'by_itself')");
  /* Format 1 has only the first two, and a table without json() the first three. */
  size_t count = strcmp(name, "x") ? 2 : 3;
  count += (size_t)query_integer(sample,
                                 "SELECT count(*) FROM sqlite_master WHERE name = 'x_jsonblocks'");
  if (fault == &disk_full && *name)
    run_sql(sample, "%z", ballast_triggers(name, tables, count));
  sqlite3_free(name);
  if (fault == &disk_full)
    run_sql(sample, "VACUUM");
  sweep_change(fault, &subject, &change);
  close_database(sample);
  remove(subject.path);
}

static char *rows_and_recorded_fault(sqlite3 *db) {
  return query_text(db, "SELECT count(*), (SELECT bloom_fault FROM x_boundary) FROM t");
}

/* A step of each long job, its end, and giving it up. Strides are for a full disk, for interrupts
 * and for allocations. */
static const struct job_trial {
  enum skip_job job;
  int strides[3];
  const char *setup, *sql;
} job_trials[] = {
    {MERGING, {97, 1201, 211}, APPEND_TO_SKIP_SAMPLE(31), UPKEEP(APPEND_TO_SKIP_SAMPLE(1))},
    {MERGING, {251, 20011, 401}, "", SKIP_COMMAND("refresh")},
    {MERGING, {251, 10007, 1009}, "DELETE FROM t WHERE id > 2000", SKIP_COMMAND("refresh")},
    {REWRITING, {1, 47, 13}, "", UPKEEP(APPEND_TO_SKIP_SAMPLE(4))},
    {REWRITING, {11, 503, 101}, "", SKIP_COMMAND("refresh")},
    {DELETING_GARBAGE, {7, 601, 101}, APPEND_TO_SKIP_SAMPLE(31), UPKEEP(APPEND_TO_SKIP_SAMPLE(1))},
};

/* The samples take long to build, so each is built once for each kind of fault. */
static void sweep_jobs(const struct fault *fault) {
  int kind = fault == &disk_full ? 0 : fault->code == SQLITE_INTERRUPT ? 1 : 2;
  for (enum skip_job job = 0; job < SKIP_JOBS; job++) {
    sqlite3 *sample = open_busy_skip_sample(fault->encoding, job);
    for (const struct job_trial *trial = job_trials; trial < job_trials + COUNT(job_trials);
         trial++) {
      if (trial->job != job)
        continue;
      sqlite3 *copy = copy_database(sample, ":memory:");
      run_sql(copy, "%s", trial->setup);
      CHECK(is_busy_with(copy, job));
      sweep_write(fault, copy, "", (struct change){trial->sql, false, trial->strides[kind]},
                  contents);
    }
    close_database(sample);
  }
}

static void sweep_writes(const struct fault *fault) {
  bool is_full = fault == &disk_full;
  for (const struct trial *trial = trials; trial < trials + COUNT(trials); trial++)
    sweep_write(fault, open_skip_sample(fault->encoding, trial->refresh), trial->setup,
                (struct change){trial->sql, trial->is_first_use, is_full ? 1 : trial->stride},
                contents);
  /* Upkeep meets damage, and records that. A fault while it is being undone must not be lost. */
  sweep_write(fault, open_skip_sample(fault->encoding, "auto"),
              "DELETE FROM x_keyblocks WHERE id > 0",
              (struct change){UPKEEP("INSERT INTO t(k) VALUES (1), (2)"), false, 1},
              rows_and_recorded_fault);
  sweep_write(fault, open_format1_sample(),
              "DELETE FROM things WHERE id > 40; CREATE VIEW t AS SELECT * FROM things",
              (struct change){"INSERT INTO by_itself(bloom_command) VALUES ('refresh')", true,
                              is_full ? 1 : 401},
              contents);
  sweep_jobs(fault);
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

static void sweep_search(const struct fault *fault, sqlite3 *sample, const struct search *search) {
  const struct fault at_stride = sampled(fault, search->stride);
  CHECK(sweep_call(&at_stride, sample, search->sql) > 0);
  if (search->method)
    expect_text(sample, search->method,
                "SELECT json_extract(bloom_table_info('x'), '$.last_search') -- %s", search->sql);
}

static void sweep_in_memory(const struct fault *fault) {
  sqlite3 *sample = open_skip_sample(fault->encoding, "auto");
  for (size_t i = 0; i < COUNT(searches); i++)
    sweep_search(fault, sample, &searches[i]);
  run_sql(sample, "%s", APPEND_TO_SKIP_SAMPLE(300));
  for (size_t i = 0; i < COUNT(long_searches); i++)
    sweep_search(fault, sample, &long_searches[i]);
  const struct fault seldom = sampled(fault, 11);
  sweep_query(&seldom, sample, "SELECT id FROM x('{}', 'came') WHERE k IN ('late', 2) ORDER BY ts");
  close_database(sample);
  sweep_writes(fault);
}

int main(void) {
  sweep_writes(&disk_full);
  with_interrupts(sweep_in_memory);
  with_failing_allocations(sweep_in_memory);
  return 0;
}
