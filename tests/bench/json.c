/* Searching a JSON column through bloom_skip, against a scan, an index on an expression, a side
 * table of every (path, value, id), and PostgreSQL's GIN index. */
#include "json_postgres.h"

#define DOCUMENTS 500000
#define RARE_PROBES 200
#define SCAN_PROBES 3
#define ROUNDS 3

#define CREATE_SKIP_TABLE "CREATE VIRTUAL TABLE x USING bloom_skip(t, json(doc))"
#define SEARCH_SKIP_TABLE "SELECT id FROM x(?2)"

/* Only appends are measured, so this leaves out the triggers for updates and deletes. */
static const char create_side_table[] =
    "CREATE TABLE pairs(path, value, id, PRIMARY KEY (path, value, id)) WITHOUT ROWID;"
    "CREATE TRIGGER add_pairs AFTER INSERT ON t BEGIN"
    "  INSERT OR IGNORE INTO pairs"
    "  SELECT CASE typeof(key) WHEN 'integer' THEN path ELSE fullkey END, atom, new.id"
    "  FROM json_tree(new.doc) WHERE atom IS NOT NULL;"
    "END";

struct json_tables {
  const struct json_shape *shape;
  struct contender sides[SIDES]; /* grown by appends; the rival has the side table */
  struct contender indexed;      /* has an index on the expression of each rare value */
  struct gin_figures gin;
};

/* The targets were set for the full number of documents. */
static void report_json(const char *what, double ours, double base, const char *unit,
                        enum goal goal, double target) {
  report(what, ours, base, unit, goal, scaled(DOCUMENTS) == DOCUMENTS ? target : 0);
}

static void grow_tables(struct json_tables *tables) {
  static const char *const names[SIDES] = {"json", "json-side-table", "json-skip"};
  for (int side = 0; side < SIDES; side++) {
    tables->sides[side] = open_contender(&tables->shape->sample, names[side]);
    set_up_for_writing(tables->sides[side].db);
  }
  run_sql(tables->sides[RIVAL].db, "%s", create_side_table);
  run_sql(tables->sides[SKIP].db, CREATE_SKIP_TABLE);
  double us[SIDES];
  race_appends(&tables->shape->sample, tables->sides, STATEMENT_A_ROW,
               scaled(DOCUMENTS) / ROWS_A_COMMIT, us);
  report_json("an append, against the side table", us[SKIP], us[RIVAL], "us", AT_LEAST, 3);
  report("an append, against the bare table", us[SKIP], us[BARE], "us", NO_GOAL, 0);
}

/* Fills a table of the values and patterns to search for, beside the bare table. */
static void choose_probes(const struct json_tables *tables) {
  sqlite3 *db = tables->sides[BARE].db;
  uint64_t rows = (uint64_t)query_integer(db, "SELECT max(id) FROM t"), seed = 1;
  run_sql(db, "CREATE TEMP TABLE probes(search, value, pattern)");
  for (int i = 0; i < JSON_SEARCHES; i++) {
    const struct json_search *search = &tables->shape->searches[i];
    for (int left = i == MOST_ROWS ? 1 : RARE_PROBES; left > 0; left--)
      run_sql(db,
              "INSERT INTO probes SELECT %d, value, printf(%Q, json_quote(value))"
              " FROM (SELECT json_extract(doc, %Q) AS value FROM t WHERE id = %lld)",
              i, search->pattern, search->path, (long long)random_below(&seed, rows) + 1);
  }
}

static void compare_sizes_and_builds(struct json_tables *tables) {
  const struct json_shape *shape = tables->shape;
  const struct contender *bare = &tables->sides[BARE];
  const struct gin_figures *gin = &tables->gin;
  double seconds, base = megabytes(bare->db), grown = megabytes(tables->sides[SKIP].db) - base;
  report_figure("the table", base, "MB");
  report_figure("PostgreSQL's version", gin->version, "");
  report_json("size when grown, against GIN", grown, gin->megabytes, "MB", AT_LEAST, 6);
  report("size when grown, against the side table", grown,
         megabytes(tables->sides[RIVAL].db) - base, "MB", AT_LEAST, 0);

  struct contender built =
      copy_and_index(&shape->sample, bare, "json-built", CREATE_SKIP_TABLE, &seconds);
  report_json("creating it, against GIN", seconds, gin->build_seconds, "s", AT_LEAST, 2);
  double with_table = megabytes(built.db);
  run_sql(built.db, "DROP TABLE x");
  report("size when created, against GIN", with_table - megabytes(built.db), gin->megabytes, "MB",
         AT_LEAST, 0);
  for (int i = 0; i < MOST_ROWS; i++)
    run_sql(built.db, "CREATE INDEX by_%d ON t(json_extract(doc, %Q))", i, shape->searches[i].path);
  report("size when grown, against 2 expression indexes", grown, megabytes(built.db) - base, "MB",
         AT_LEAST, 0);
  tables->indexed = built;
}

/* Runs a query for the first probes of a search, with ?1 the value and ?2 the pattern. Gives all
 * their rows, and the mean time of one. */
static struct answer run_probes(const struct json_tables *tables, int search, int limit,
                                sqlite3_stmt *query) {
  sqlite3_stmt *probes = prepare(
      tables->sides[BARE].db,
      "SELECT value, pattern FROM probes WHERE search = %d ORDER BY rowid LIMIT %d", search, limit);
  struct answer all = {0};
  int count = 0;
  for (; sqlite3_step(probes) == SQLITE_ROW; count++) {
    for (int i = 0; i < sqlite3_bind_parameter_count(query); i++)
      sqlite3_bind_value(query, i + 1, sqlite3_column_value(probes, i));
    struct answer one = time_answer(query);
    all = (struct answer){all.rows + one.rows, all.digest + one.digest, all.seconds + one.seconds};
  }
  CHECK(sqlite3_finalize(probes) == SQLITE_OK && count > 0);
  all.seconds /= count;
  return all;
}

static void compare_search(const struct json_tables *tables, int search) {
  enum { SCAN, FUNCTION, INDEX, SKIP_TABLE, WAYS };
  const struct json_search *it = &tables->shape->searches[search];
  sqlite3_stmt *queries[WAYS] = {
      prepare(tables->sides[BARE].db, "SELECT id FROM t WHERE %s", it->condition),
      prepare(tables->sides[BARE].db, "SELECT id FROM t WHERE bloom_json_contains(doc, ?2)"),
      prepare(tables->indexed.db, "SELECT id FROM t WHERE %s", it->condition),
      prepare(tables->sides[SKIP].db, SEARCH_SKIP_TABLE)};
  double times[WAYS][ROUNDS], ms[WAYS];
  for (int round = 0; round < ROUNDS; round++) {
    struct answer answers[WAYS];
    for (int way = 0; way < WAYS; way++) {
      answers[way] =
          run_probes(tables, search, way < INDEX ? SCAN_PROBES : RARE_PROBES, queries[way]);
      times[way][round] = answers[way].seconds * 1e3;
    }
    expect_same_answer(answers[SCAN], answers[FUNCTION]);
    expect_same_answer(answers[INDEX], answers[SKIP_TABLE]);
    CHECK(answers[SKIP_TABLE].rows > 0 &&
          answers[SKIP_TABLE].rows == (int64_t)tables->gin.rows[search]);
  }
  for (int way = 0; way < WAYS; way++) {
    ms[way] = median(times[way], ROUNDS);
    sqlite3_finalize(queries[way]);
  }

  printf("  %s\n", it->what);
  if (search == MOST_ROWS) {
    report_json("  against the json_extract scan", ms[SKIP_TABLE], ms[SCAN], "ms", AT_MOST, 4);
  } else {
    report_json("  against the json_extract scan", ms[SKIP_TABLE], ms[SCAN], "ms", AT_LEAST, 300);
    report("  against an expression index", ms[SKIP_TABLE], ms[INDEX], "ms", NO_GOAL, 0);
  }
  report("  against GIN", ms[SKIP_TABLE], tables->gin.search_seconds[search] * 1e3, "ms", NO_GOAL,
         0);
  report("  bloom_json_contains, against the scan", ms[FUNCTION], ms[SCAN], "ms", NO_GOAL, 0);
}

BENCH_PART(json) {
  for (size_t i = 0; i < COUNT(json_shapes); i++) {
    struct json_tables tables = {.shape = &json_shapes[i]};
    char heading[80];
    snprintf(heading, sizeof heading, "JSON: %d %s", scaled(DOCUMENTS), tables.shape->name);
    report_heading(heading);
    grow_tables(&tables);
    choose_probes(&tables);
    tables.gin = measure_gin(tables.sides[BARE].db);
    compare_sizes_and_builds(&tables);
    for (int search = 0; search < JSON_SEARCHES; search++)
      compare_search(&tables, search);
    close_contender(&tables.indexed);
    for (int side = 0; side < SIDES; side++)
      close_contender(&tables.sides[side]);
  }
}
