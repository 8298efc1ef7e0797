/* Searching for any part of a text through bloom_skip, against a LIKE scan and against FTS5's
 * trigram index. */
#include "rivals.h"
#include "texts.h"

#define TEXTS 21
#define FIXED_TEXT_ROUNDS 5
#define LONGEST_TEXT 16
/* A rare text is in at most this many rows. */
#define RARE 10
#define APPENDED_COMMITS 50
#define HUGE_VALUE 100000000

#define CREATE_SKIP "CREATE VIRTUAL TABLE x USING bloom_skip(t, substrings(message))"

/* The smallest and quickest form that FTS5 documents. */
#define CREATE_FTS5                                                                                \
  "CREATE VIRTUAL TABLE f USING fts5(message, content=t, content_rowid=id, tokenize=trigram,"      \
  " detail=none, columnsize=0);"                                                                   \
  "INSERT INTO f(f) VALUES ('rebuild');"                                                           \
  "CREATE TRIGGER keep_f AFTER INSERT ON t BEGIN"                                                  \
  " INSERT INTO f(rowid, message) VALUES (new.id, new.message); END"

static const char *const searches[SIDES] = {
    [BARE] = "SELECT id, message FROM t WHERE message LIKE '%' || ? || '%'",
    [RIVAL] = "SELECT rowid, message FROM f WHERE message LIKE '%' || ? || '%'",
    [SKIP] = "SELECT id, message FROM x(?)",
};

/* Rows that are appended start again from the first line. */
static struct lines lines;

static void line_at(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  size_t i = (size_t)sqlite3_value_int64(argv[0]) - 1;
  sqlite3_result_text(context, lines.line[i % lines.count], -1, SQLITE_STATIC);
}

static void add_functions(sqlite3 *db) {
  CHECK(sqlite3_create_function(db, "line", 1, SQLITE_UTF8, NULL, line_at, NULL, NULL) ==
        SQLITE_OK);
}

static const struct sample messages = {"CREATE TABLE t(id INTEGER PRIMARY KEY, message TEXT)",
                                       "message", "line(%s)", add_functions};

struct corpus {
  const char *name;
  double size_target;
  /* Texts that most zones hold: in a few rows of each, and in many. */
  const char *sparse_text, *dense_text;
};

struct run {
  struct contender sides[SIDES];
  sqlite3_stmt *searches[SIDES];
  size_t rows;
  uint64_t seed;
};

/* LIKE can seek only text with no wildcard, as an ESCAPE clause keeps FTS5 from its index. */
static bool cut_text(struct run *run, size_t size, char *text) {
  const char *line = lines.line[random_below(&run->seed, run->rows)];
  size_t length = strlen(line);
  if (length < size)
    return false;
  memcpy(text, line + random_below(&run->seed, length - size + 1), size);
  text[size] = '\0';
  for (const char *at = text; *at; at++) {
    if (*at == '%' || *at == '_' || (unsigned char)*at > 127)
      return false;
  }
  return true;
}

static bool is_rare(const struct run *run, const char *text) {
  return query_integer(
             run->sides[RIVAL].db,
             "SELECT count(*) FROM (SELECT 1 FROM f WHERE message LIKE '%%%q%%' LIMIT %d)", text,
             RARE + 1) <= RARE;
}

struct timings {
  double milliseconds[SIDES][TEXTS], rows[TEXTS], zones_read[TEXTS];
  size_t count;
};

static void time_search(const struct run *run, const char *text, struct timings *timings) {
  struct answer answers[SIDES];
  for (int side = 0; side < SIDES; side++) {
    /* Or the search that chose the text would have left its pages in the cache. */
    run_sql(run->sides[side].db, "PRAGMA shrink_memory");
    sqlite3_bind_text(run->searches[side], 1, text, -1, SQLITE_TRANSIENT);
    answers[side] = time_answer(run->searches[side]);
    expect_same_answer(answers[BARE], answers[side]);
    timings->milliseconds[side][timings->count] = answers[side].seconds * 1e3;
  }
  CHECK(answers[BARE].rows > 0);
  timings->rows[timings->count] = (double)answers[BARE].rows;
  timings->zones_read[timings->count++] = (double)skip_info(run->sides[SKIP].db, "zones_read");
}

static void report_searches(const struct run *run, const char *what, struct timings *timings,
                            enum goal goal, double scan_target, double fts5_target) {
  double ms[SIDES];
  for (int side = 0; side < SIDES; side++)
    ms[side] = median(timings->milliseconds[side], timings->count);
  printf("  %s: in %.0f rows; read %.0f of %lld zones\n", what,
         median(timings->rows, timings->count), median(timings->zones_read, timings->count),
         (long long)skip_info(run->sides[SKIP].db, "zones"));
  report("  against the scan", ms[SKIP], ms[BARE], "ms", goal, scan_target);
  report("  against FTS5", ms[SKIP], ms[RIVAL], "ms", AT_MOST, fts5_target);
}

static void time_cut_texts(struct run *run, size_t size, bool only_rare) {
  struct timings timings = {0};
  while (timings.count < TEXTS) {
    char text[LONGEST_TEXT + 1];
    if (cut_text(run, size, text) && (!only_rare || is_rare(run, text)))
      time_search(run, text, &timings);
  }
  char what[40];
  snprintf(what, sizeof what, "%s text of %zu bytes", only_rare ? "a rare" : "any", size);
  report_searches(run, what, &timings, AT_LEAST, only_rare ? 75 : 0, only_rare ? 1 : 0);
}

static void time_common_text(const struct run *run, const char *text) {
  struct timings timings = {0};
  while (timings.count < FIXED_TEXT_ROUNDS)
    time_search(run, text, &timings);
  char what[40];
  snprintf(what, sizeof what, "'%s'", text);
  report_searches(run, what, &timings, AT_MOST, 2, 0);
}

static void time_searches(struct run *run, const struct corpus *corpus) {
  static const size_t sizes[] = {LONGEST_TEXT, 10, 6, 4};
  for (int side = 0; side < SIDES; side++)
    run->searches[side] = prepare(run->sides[side].db, "%s", searches[side]);
  time_cut_texts(run, LONGEST_TEXT, true);
  for (size_t i = 0; i < COUNT(sizes); i++)
    time_cut_texts(run, sizes[i], false);
  time_common_text(run, corpus->sparse_text);
  time_common_text(run, corpus->dense_text);
  for (int side = 0; side < SIDES; side++)
    sqlite3_finalize(run->searches[side]);
}

static void create_indexes(struct run *run, const struct corpus *corpus) {
  struct contender *sides = run->sides;
  double seconds[SIDES];
  sides[BARE] = open_contender(&messages, "bare");
  run_sql(sides[BARE].db, NUMBERS "INSERT INTO t SELECT i, line(i) FROM numbers", (int)run->rows);
  sides[RIVAL] = copy_and_index(&messages, &sides[BARE], "fts5", CREATE_FTS5, &seconds[RIVAL]);
  sides[SKIP] = copy_and_index(&messages, &sides[BARE], "skip", CREATE_SKIP, &seconds[SKIP]);
  report("creating it, against FTS5", seconds[SKIP], seconds[RIVAL], "s", AT_LEAST, 10);

  run_sql(sides[RIVAL].db, "INSERT INTO f(f) VALUES ('optimize')");
  const double bare = megabytes(sides[BARE].db), skip = megabytes(sides[SKIP].db) - bare;
  report("size, against FTS5", skip, megabytes(sides[RIVAL].db) - bare, "MB", AT_LEAST,
         corpus->size_target);
  report("  against the table", skip, bare, "MB", AT_LEAST, 0);
}

/* FTS5 is at its best with one statement a commit, since it writes a segment for each. */
static void time_appends(const struct run *run) {
  double us[SIDES];
  for (int side = 0; side < SIDES; side++)
    set_up_for_writing(run->sides[side].db);
  race_appends(&messages, run->sides, STATEMENT_A_COMMIT, scaled(2 * APPENDED_COMMITS), us);
  report("appending a row, one statement a commit", us[SKIP], us[RIVAL], "us", AT_LEAST, 10);
  report("  against the bare table", us[SKIP], us[BARE], "us", NO_GOAL, 0);
  race_appends(&messages, run->sides, STATEMENT_A_ROW, scaled(APPENDED_COMMITS) / 2 + 1, us);
  report("appending a row, a statement each", us[SKIP], us[RIVAL], "us", AT_LEAST, 10);
  report("  against the bare table", us[SKIP], us[BARE], "us", NO_GOAL, 0);
}

static void run_corpus(const struct corpus *corpus, int rows) {
  struct run run = {.rows = (size_t)rows, .seed = 1};
  char *heading = sqlite3_mprintf("Substrings of %,d lines of %s", rows, corpus->name);
  report_heading(heading);
  sqlite3_free(heading);
  create_indexes(&run, corpus);
  time_searches(&run, corpus);
  time_appends(&run);
  expect_text(run.sides[SKIP].db, "ok", "SELECT bloom_index_check('x')");
  for (int side = 0; side < SIDES; side++)
    close_contender(&run.sides[side]);
  free_lines(&lines);
}

/* The most that SQLite's allocator held, which includes its own copies of the value. */
static double peak_with_text(sqlite3 *db, const char *sql, const char *text) {
  sqlite3_stmt *statement = prepare(db, "%s", sql);
  sqlite3_bind_text(statement, 1, text, -1, SQLITE_STATIC);
  double peak = (double)peak_memory(statement) / 1e6;
  sqlite3_finalize(statement);
  return peak;
}

/* Random bytes have the most different runs, so they need the largest filter. */
static void measure_huge_value(void) {
  const size_t size = (size_t)scaled(HUGE_VALUE);
  char *value = calloc(size + 1, 1);
  CHECK(value);
  uint64_t seed = 1;
  for (size_t i = 0; i < size - LONGEST_TEXT; i++)
    value[i] = (char)(1 + random_below(&seed, 127));
  const char *text = memcpy(value + size - LONGEST_TEXT, "the very end of.", LONGEST_TEXT + 1);
  char heading[80];
  snprintf(heading, sizeof heading, "Peak memory for a value of %g MB, against a bare table",
           (double)size / 1e6);
  report_heading(heading);

  struct contender bare = open_contender(&messages, "bare");
  struct contender skip = open_contender(&messages, "skip");
  run_sql(skip.db, CREATE_SKIP);
  const char *const insert = "INSERT INTO t(message) VALUES (?)";
  double inserting = peak_with_text(skip.db, insert, value);
  report("inserting it", inserting, peak_with_text(bare.db, insert, value), "MB", NO_GOAL, 0);
  const double scan = peak_with_text(bare.db, searches[BARE], text);
  report("making its filter, against a scan",
         peak_with_text(skip.db, "INSERT INTO x(bloom_command) VALUES (?)", "rebuild"), scan, "MB",
         NO_GOAL, 0);
  report("finding it, against a scan", peak_with_text(skip.db, searches[SKIP], text), scan, "MB",
         NO_GOAL, 0);
  CHECK(query_integer(skip.db, "SELECT count(*) FROM x(%Q)", text) == 1);
  close_contender(&bare);
  close_contender(&skip);
  free(value);
}

BENCH_PART(substrings) {
  if (sqlite3_libversion_number() < 3034000 || !sqlite3_compileoption_used("ENABLE_FTS5")) {
    report_heading("Substrings are left out: this SQLite has no trigram index to compare with.");
    return;
  }
  lines = read_source_lines();
  run_corpus(&(struct corpus){"Go source", 15, "package ", "return"}, scaled((int)lines.count));
  lines = make_log_lines((size_t)scaled(1000000 + 4 * APPENDED_COMMITS * ROWS_A_COMMIT));
  run_corpus(&(struct corpus){"logs", 8, "connection refused", "signed in"}, scaled(1000000));
  measure_huge_value();
}
