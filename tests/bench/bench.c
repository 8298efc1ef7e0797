/* bench LIBRARY SCRATCH_DIRECTORY [PART...] */
#include "bench.h"

#include <time.h>

#define ROUNDS 7

const char *scratch_directory;

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count) {
  qsort(values, count, sizeof *values, compare_doubles);
  return values[count / 2];
}

int64_t run_statement(sqlite3_stmt *statement) {
  int64_t last = 0;
  while (sqlite3_step(statement) == SQLITE_ROW)
    last = sqlite3_column_int64(statement, 0);
  if (sqlite3_reset(statement) != SQLITE_OK)
    die("%s: %s", sqlite3_sql(statement), sqlite3_errmsg(sqlite3_db_handle(statement)));
  return last;
}

void race(sqlite3_stmt *const *statements, double *seconds, size_t count) {
  double times[8][ROUNDS];
  CHECK(count <= COUNT(times));
  for (size_t round = 0; round < ROUNDS; round++) {
    for (size_t i = 0; i < count; i++) {
      double start = seconds_now();
      run_statement(statements[i]);
      times[i][round] = seconds_now() - start;
    }
  }
  for (size_t i = 0; i < count; i++)
    seconds[i] = median(times[i], ROUNDS);
}

int64_t peak_memory(sqlite3_stmt *statement) {
  int64_t before = sqlite3_memory_used();
  sqlite3_memory_highwater(1);
  run_statement(statement);
  return sqlite3_memory_highwater(0) - before;
}

void report_heading(const char *heading) {
  printf("\n%s\n", heading);
}

void report(const char *what, double ours, double base, const char *unit, enum goal goal,
            double target) {
  double ratio = goal == AT_LEAST ? base / ours : ours / base;
  printf("  %-46s %9.4g vs %9.4g %-3s %7.2fx", what, ours, base, unit, ratio);
  if (goal == AT_LEAST)
    printf(" faster");
  if (goal != NO_GOAL && target > 0)
    printf("  (target %g: %s)", target,
           (goal == AT_LEAST ? ratio >= target : ratio <= target) ? "met" : "MISSED");
  printf("\n");
  fflush(stdout);
}

char *scratch_path(const char *name) {
  char *path = sqlite3_mprintf("%s/bench-%s.db", scratch_directory, name);
  remove(path);
  return path;
}

void remove_database(char *path) {
  remove(path);
  sqlite3_free(path);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } parts[] = {{"build", bench_build}, {"check", bench_check},   {"forms", bench_forms},
               {"joins", bench_joins}, {"memory", bench_memory}, {"union", bench_union},
               {"index", bench_index}};
  CHECK(argc >= 3);
  bloom_library = argv[1];
  scratch_directory = argv[2];
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1);
  printf("SQLite %s\n", sqlite3_libversion());
  for (size_t i = 0; i < COUNT(parts); i++) {
    bool chosen = argc == 3;
    for (int word = 3; word < argc; word++)
      chosen |= strcmp(argv[word], parts[i].name) == 0;
    if (chosen)
      parts[i].run();
  }
  return 0;
}
