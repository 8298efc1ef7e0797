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
  race_for(ROUNDS, statements, seconds, count);
}

void race_for(size_t rounds, sqlite3_stmt *const *statements, double *seconds, size_t count) {
  double times[8][ROUNDS];
  CHECK(count <= COUNT(times) && rounds <= ROUNDS);
  for (size_t round = 0; round < rounds; round++) {
    for (size_t i = 0; i < count; i++) {
      double start = seconds_now();
      run_statement(statements[i]);
      times[i][round] = seconds_now() - start;
    }
  }
  for (size_t i = 0; i < count; i++)
    seconds[i] = median(times[i], rounds);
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
    printf(strcmp(unit, "MB") == 0 ? " smaller" : " faster");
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

static struct part {
  const char *name;
  void (*run)(void);
  bool is_on_request;
} parts[64];
static size_t part_count;

void add_part(const char *name, void (*run)(void), bool is_on_request) {
  CHECK(part_count < COUNT(parts));
  parts[part_count++] = (struct part){name, run, is_on_request};
}

static const struct part *part_named(const char *name) {
  for (size_t i = 0; i < part_count; i++) {
    if (strcmp(name, parts[i].name) == 0)
      return &parts[i];
  }
  fprintf(stderr, "The benchmark's parts are:");
  for (size_t i = 0; i < part_count; i++)
    fprintf(stderr, " %s", parts[i].name);
  die("\nThere is none named '%s'.", name);
}

int main(int argc, char **argv) {
  CHECK(argc >= 3);
  bloom_library = argv[1];
  scratch_directory = argv[2];
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1);
  printf("SQLite %s\n", sqlite3_libversion());
  for (int word = 3; word < argc; word++)
    part_named(argv[word])->run();
  for (size_t i = 0; argc == 3 && i < part_count; i++) {
    if (!parts[i].is_on_request)
      parts[i].run();
  }
  return 0;
}
