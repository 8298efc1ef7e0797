/* Writing a log and searching its text, through bloom_skip, a LIKE scan and FTS5's trigram index:
 * the searches that people type, and a table whose ids are hashes. */
#include "rivals.h"
#include "texts.h"

#define LOG_ROWS 500000
#define HASHED_ROWS 200000
#define TEXTS 7

enum form { SCAN, SMALL_FTS5, FULL_FTS5, SKIP_TABLE, FORMS };

#define FTS5_WITH(detail)                                                                          \
  "CREATE VIRTUAL TABLE f USING fts5(message, content=t, content_rowid=id, tokenize=trigram,"      \
  " detail=" detail ", columnsize=0);"                                                             \
  "CREATE TRIGGER keep_f AFTER INSERT ON t BEGIN"                                                  \
  " INSERT INTO f(rowid, message) VALUES (new.id, new.message); END"

static const struct {
  const char *name, *create, *search;
} forms[FORMS] = {
    [SCAN] = {"the bare table", "", "SELECT id, message FROM t WHERE message LIKE '%' || ? || '%'"},
    [SMALL_FTS5] = {"FTS5, detail=none", FTS5_WITH("none"),
                    "SELECT rowid, message FROM f WHERE message LIKE '%' || ? || '%'"},
    [FULL_FTS5] = {"FTS5, detail=full", FTS5_WITH("full"),
                   "SELECT rowid, message FROM f WHERE f MATCH '\"' || ? || '\"'"},
    [SKIP_TABLE] = {"bloom_skip", "CREATE VIRTUAL TABLE x USING bloom_skip(t, substrings(message))",
                    "SELECT id, message FROM x(?)"},
};

/* A text is cut from a random line that has `before` and then `start`. It is `start`, and up to
 * `digits` of the hexadecimal digits that follow. */
static const struct search {
  const char *name, *before, *start;
  size_t digits;
} searches[] = {
    {"a whole trace id", "trace=", "", 32},
    {"the first 8 digits of a trace id", "trace=", "", 8},
    {"an IP address", "from ", "10.0.4.", 3},
    {"a user's number with its word", "", "user ", 6},
    {"an order's number with its word", "", "orders/", 6},
    {"a rare error phrase", "", "connection refused", 0},
    {"a common word", "", "invoice", 0},
};

static struct lines lines;

static void line_at(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  sqlite3_result_text(context, lines.line[sqlite3_value_int64(argv[0])], -1, SQLITE_STATIC);
}

static void hashed_id(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  sqlite3_result_int64(context, (int64_t)(scatter((uint64_t)sqlite3_value_int64(argv[0])) >> 1));
}

static void add_functions(sqlite3 *db) {
  CHECK(sqlite3_create_function(db, "line", 1, SQLITE_UTF8, NULL, line_at, NULL, NULL) ==
        SQLITE_OK);
  CHECK(sqlite3_create_function(db, "hashed", 1, SQLITE_UTF8, NULL, hashed_id, NULL, NULL) ==
        SQLITE_OK);
}

static const struct sample log_table = {.create =
                                            "CREATE TABLE t(id INTEGER PRIMARY KEY, message TEXT)",
                                        .add_functions = add_functions};

/* The same lines in each form. */
struct log {
  struct contender sides[FORMS];
  double microseconds[FORMS]; /* to write a row */
  double megabytes[FORMS];    /* beyond those of the bare table */
};

static bool is_fts5(enum form form) {
  return form == SMALL_FTS5 || form == FULL_FTS5;
}

/* The forms take turns, a commit each. FTS5 writes a segment whenever a rowid falls, so it is given
 * the rows of a commit in order of id. `id` is a function of the line's number, or "". */
static void write_lines(struct log *log, const char *id) {
  sqlite3_stmt *inserts[FORMS];
  double seconds[FORMS] = {0};
  for (enum form form = SCAN; form < FORMS; form++)
    inserts[form] =
        prepare(log->sides[form].db, "INSERT INTO t SELECT %s(?1 + i), line(?1 + i) FROM batch %s",
                id, *id && is_fts5(form) ? "ORDER BY 1" : "");
  for (size_t first = 0; first < lines.count; first += ROWS_A_COMMIT) {
    for (enum form form = SCAN; form < FORMS; form++) {
      sqlite3_bind_int64(inserts[form], 1, (int64_t)first);
      double start = seconds_now();
      run_statement(inserts[form]);
      seconds[form] += seconds_now() - start;
    }
  }
  for (enum form form = SCAN; form < FORMS; form++) {
    sqlite3_finalize(inserts[form]);
    log->microseconds[form] =
        (seconds[form] + time_checkpoint(log->sides[form].db)) * 1e6 / (double)lines.count;
  }
}

/* FTS5 is optimized afterwards, untimed. The skip table stays as its writes left it. */
static struct log grow_log(const char *id) {
  struct log log;
  for (enum form form = SCAN; form < FORMS; form++) {
    char name[16];
    snprintf(name, sizeof name, "log%d", (int)form);
    log.sides[form] = open_contender(&log_table, name);
    set_up_for_writing(log.sides[form].db);
    run_sql(log.sides[form].db, "%s", forms[form].create);
  }
  write_lines(&log, id);
  for (enum form form = SCAN; form < FORMS; form++) {
    sqlite3 *db = log.sides[form].db;
    if (is_fts5(form))
      run_sql(db, "INSERT INTO f(f) VALUES ('optimize')");
    time_checkpoint(db);
    log.megabytes[form] = megabytes(db) - megabytes(log.sides[SCAN].db);
  }
  return log;
}

static void close_log(struct log *log) {
  expect_text(log->sides[SKIP_TABLE].db, "ok", "SELECT bloom_index_check('x')");
  for (enum form form = SCAN; form < FORMS; form++)
    close_contender(&log->sides[form]);
}

static void report_costs(const struct log *log) {
  char what[64];
  for (enum form form = SCAN; form < SKIP_TABLE; form++) {
    snprintf(what, sizeof what, "writing a row, against %s", forms[form].name);
    report(what, log->microseconds[SKIP_TABLE], log->microseconds[form], "us",
           is_fts5(form) ? AT_LEAST : NO_GOAL, 0);
  }
  for (enum form form = SCAN; form < SKIP_TABLE; form++) {
    snprintf(what, sizeof what, "size, against %s", forms[form].name);
    report(what, log->megabytes[SKIP_TABLE],
           is_fts5(form) ? log->megabytes[form] : megabytes(log->sides[SCAN].db), "MB", AT_LEAST,
           0);
  }
}

/* Free it with sqlite3_free. */
static char *choose_text(const struct search *search, uint64_t *seed) {
  char marker[40];
  snprintf(marker, sizeof marker, "%s%s", search->before, search->start);
  const char *found = NULL;
  while (!found)
    found = strstr(lines.line[random_below(seed, lines.count)], marker);
  const char *number = found + strlen(marker);
  size_t digits = strspn(number, "0123456789abcdef");
  return sqlite3_mprintf("%s%.*s", search->start,
                         (int)(digits < search->digits ? digits : search->digits), number);
}

static struct answer time_text(const struct log *log, enum form form, const char *text,
                               const char *order) {
  sqlite3_stmt *query = prepare(log->sides[form].db, "%s %s", forms[form].search, order);
  run_sql(log->sides[form].db, "PRAGMA shrink_memory");
  sqlite3_bind_text(query, 1, text, -1, SQLITE_STATIC);
  struct answer answer = time_answer(query);
  sqlite3_finalize(query);
  return answer;
}

static void time_search(const struct log *log, const struct search *search, const char *order) {
  double times[FORMS][TEXTS], rows[TEXTS], ms[FORMS];
  uint64_t seed = 1;
  for (size_t i = 0; i < TEXTS; i++) {
    char *text = choose_text(search, &seed);
    struct answer answers[FORMS];
    for (enum form form = SCAN; form < FORMS; form++) {
      answers[form] = time_text(log, form, text, order);
      expect_same_answer(answers[SCAN], answers[form]);
      times[form][i] = answers[form].seconds * 1e3;
    }
    CHECK(answers[SCAN].rows > 0);
    rows[i] = (double)answers[SCAN].rows;
    sqlite3_free(text);
  }
  for (enum form form = SCAN; form < FORMS; form++)
    ms[form] = median(times[form], TEXTS);
  enum form best = ms[SMALL_FTS5] < ms[FULL_FTS5] ? SMALL_FTS5 : FULL_FTS5;
  printf("  %s, %s: %.0f rows\n", search->name, *order ? "the newest 20" : "all",
         median(rows, TEXTS));
  report("  against the scan", ms[SKIP_TABLE], ms[SCAN], "ms", AT_LEAST, 0);
  for (enum form form = SMALL_FTS5; form <= FULL_FTS5; form++) {
    char what[64];
    snprintf(what, sizeof what, "  against %s%s", forms[form].name,
             form == best ? " (its best)" : "");
    report(what, ms[SKIP_TABLE], ms[form], "ms", AT_LEAST, 0);
  }
}

/* Makes about so many lines, in whole commits. False if there is nothing to compare with. */
static bool start_part(int rows) {
  if (sqlite3_libversion_number() < 3034000 || !sqlite3_compileoption_used("ENABLE_FTS5")) {
    report_heading("Logs are left out: this SQLite has no trigram index to compare with.");
    return false;
  }
  lines = make_log_lines((size_t)(scaled(rows) / ROWS_A_COMMIT) * ROWS_A_COMMIT);
  return true;
}

static struct log report_log(const char *id, const char *kind_of_ids) {
  char heading[80];
  report_heading(sqlite3_snprintf(sizeof heading, heading, "A log grown to %,d lines, with %s ids",
                                  (int)lines.count, kind_of_ids));
  struct log log = grow_log(id);
  report_costs(&log);
  return log;
}

BENCH_PART(log_search) {
  if (!start_part(LOG_ROWS))
    return;
  struct log log = report_log("", "rising");
  for (size_t i = 0; i < COUNT(searches); i++) {
    time_search(&log, &searches[i], "");
    time_search(&log, &searches[i], "ORDER BY 1 DESC LIMIT 20");
  }
  close_log(&log);
  free_lines(&lines);
}

BENCH_PART(hashed_ids) {
  if (!start_part(HASHED_ROWS))
    return;
  struct log rising = report_log("", "rising");
  time_search(&rising, &searches[0], "");
  close_log(&rising);
  struct log hashed = report_log("hashed", "hashed");
  time_search(&hashed, &searches[0], "");
  close_log(&hashed);
  report_heading("Writing a row with hashed ids, against rising ids");
  for (enum form form = SCAN; form < FORMS; form++)
    report(forms[form].name, hashed.microseconds[form], rising.microseconds[form], "us", NO_GOAL,
           0);
  free_lines(&lines);
}
