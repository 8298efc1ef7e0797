#include "rivals.h"

#include <unistd.h>

#define BUILDS 3
#define LONG_BUILD_SECONDS 5
#define APPEND_ROUNDS 5

int scaled(int count) {
  const char *setting = getenv("BENCH_SCALE");
  char *end = NULL;
  double scale = setting ? strtod(setting, &end) : 1;
  if ((end && *end) || !(scale >= 0.01 && scale <= 1))
    die("BENCH_SCALE must be from 0.01 to 1, got '%s'", setting);
  return (int)(count * scale);
}

uint64_t scatter(uint64_t i) {
  for (int round = 0; round < 3; round++) {
    i = (i + 1) * UINT64_C(0x9E3779B97F4A7C15);
    i ^= i >> 32;
  }
  return i;
}

void write_trace_id(char *to, uint64_t i) {
  const uint64_t halves[] = {scatter(2 * i), scatter(2 * i + 1)};
  for (int digit = 0; digit < 32; digit++)
    to[digit] = "0123456789abcdef"[halves[digit / 16] >> digit % 16 * 4 & 15];
}

static sqlite3 *connect_to(const struct sample *sample, const char *path) {
  sqlite3 *db = open_database(path);
  sample->add_functions(db);
  run_sql(db,
          "CREATE TEMP TABLE batch(i INTEGER PRIMARY KEY);" NUMBERS
          "INSERT INTO batch SELECT i - 1 FROM numbers",
          ROWS_A_COMMIT);
  return db;
}

struct contender open_contender(const struct sample *sample, const char *name) {
  char *path = scratch_path(name);
  sqlite3 *db = connect_to(sample, path);
  run_sql(db, "%s", sample->create);
  return (struct contender){path, db};
}

void close_contender(struct contender *contender) {
  close_database(contender->db);
  remove_database(contender->path);
}

/* Unless the copy is synced, the first commit in it pays for writing all of it. */
static struct contender copy_contender(const struct sample *sample, const struct contender *from,
                                       const char *name) {
  char *path = scratch_path(name);
  run_sql(from->db, "VACUUM INTO %Q", path);
  FILE *file = fopen(path, "r+b");
  CHECK(file && fsync(fileno(file)) == 0 && fclose(file) == 0);
  return (struct contender){path, connect_to(sample, path)};
}

struct contender copy_and_index(const struct sample *sample, const struct contender *bare,
                                const char *name, const char *sql, double *seconds) {
  double times[BUILDS];
  for (size_t builds = 1;; builds++) {
    struct contender copy = copy_contender(sample, bare, name);
    double start = seconds_now();
    run_sql(copy.db, "%s", sql);
    times[builds - 1] = seconds_now() - start;
    if (builds == BUILDS || times[0] > LONG_BUILD_SECONDS) {
      *seconds = median(times, builds);
      return copy;
    }
    close_contender(&copy);
  }
}

double megabytes(sqlite3 *db) {
  int64_t pages =
      query_integer(db, "PRAGMA page_count") - query_integer(db, "PRAGMA freelist_count");
  return (double)(pages * query_integer(db, "PRAGMA page_size")) / 1e6;
}

void set_up_for_writing(sqlite3 *db) {
  run_sql(db, "PRAGMA main.journal_mode = WAL; PRAGMA synchronous = NORMAL");
}

static char *values_of(const struct sample *sample, const char *i) {
  return sqlite3_mprintf(sample->values, i, i, i);
}

sqlite3_stmt *prepare_insert(const struct sample *sample, sqlite3 *db) {
  return prepare(db, "INSERT INTO t(%s) VALUES (%z)", sample->columns, values_of(sample, "?1"));
}

static double time_appending(const struct sample *sample, sqlite3 *db, enum statements statements,
                             int commits) {
  int step = statements == STATEMENT_A_ROW ? 1 : ROWS_A_COMMIT;
  sqlite3_stmt *insert = step == 1 ? prepare_insert(sample, db)
                                   : prepare(db, "INSERT INTO t(%s) SELECT %z FROM batch",
                                             sample->columns, values_of(sample, "(?1 + i)"));
  int64_t next = query_integer(db, "SELECT coalesce(max(id), 0) + 1 FROM t");
  double start = seconds_now();
  for (int commit = 0; commit < commits; commit++) {
    run_sql(db, "BEGIN");
    for (int64_t end = next + ROWS_A_COMMIT; next < end; next += step) {
      sqlite3_bind_int64(insert, 1, next);
      run_statement(insert);
    }
    run_sql(db, "COMMIT");
  }
  double seconds = seconds_now() - start;
  sqlite3_finalize(insert);
  return seconds;
}

double time_checkpoint(sqlite3 *db) {
  double start = seconds_now();
  run_sql(db, "PRAGMA main.wal_checkpoint");
  return seconds_now() - start;
}

/* A mean, as checkpoints and merges fall in a few of the rounds and are part of the cost. */
void race_appends(const struct sample *sample, const struct contender *sides,
                  enum statements statements, int commits, double *microseconds) {
  const int commits_a_round = (commits + APPEND_ROUNDS - 1) / APPEND_ROUNDS;
  double seconds[SIDES] = {0};
  for (int side = 0; side < SIDES; side++)
    time_checkpoint(sides[side].db);
  for (int round = 0; round < APPEND_ROUNDS; round++) {
    for (int side = 0; side < SIDES; side++)
      seconds[side] += time_appending(sample, sides[side].db, statements, commits_a_round);
  }
  for (int side = 0; side < SIDES; side++)
    microseconds[side] = (seconds[side] + time_checkpoint(sides[side].db)) * 1e6 /
                         (APPEND_ROUNDS * commits_a_round * ROWS_A_COMMIT);
}

struct answer time_answer(sqlite3_stmt *query) {
  struct answer answer = {0};
  const int columns = sqlite3_column_count(query);
  double start = seconds_now();
  for (; sqlite3_step(query) == SQLITE_ROW; answer.rows++) {
    uint64_t row = 0;
    for (int i = 0; i < columns; i++)
      row = scatter(row) + (uint64_t)(sqlite3_column_type(query, i) == SQLITE_INTEGER
                                          ? sqlite3_column_int64(query, i)
                                          : sqlite3_column_bytes(query, i));
    answer.digest += scatter(row);
  }
  if (sqlite3_reset(query) != SQLITE_OK)
    die("%s: %s", sqlite3_sql(query), sqlite3_errmsg(sqlite3_db_handle(query)));
  answer.seconds = seconds_now() - start;
  return answer;
}

void expect_same_answer(struct answer a, struct answer b) {
  if (a.rows != b.rows || a.digest != b.digest)
    die("two forms of a query gave different answers, of %lld and %lld rows", (long long)a.rows,
        (long long)b.rows);
}

int64_t skip_info(sqlite3 *db, const char *field) {
  return query_integer(db, "SELECT json_extract(bloom_table_info('x'), '$.%s')", field);
}

void report_figure(const char *what, double value, const char *unit) {
  printf("  %-46s %9.4g %s\n", what, value, unit);
  fflush(stdout);
}
