/* The benchmark's clock and report. Every figure is a ratio of two things measured in one run. */
#ifndef BLOOM_BENCH_H
#define BLOOM_BENCH_H

#include "support.h"

/* A recursive CTE `numbers(i)` of 1 to %d, as not every host has generate_series. */
#define NUMBERS                                                                                    \
  "WITH RECURSIVE numbers(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers WHERE i < %d) "

/* A key of 25 bytes in mixed case, and a scattered integer. Both differ for each i. */
#define TEXT_KEY(i) "printf('Ann%%010d@Example.com', (" i ") * 2654435761 %% 4294967311)"
#define INTEGER_KEY(i) "((" i ") * 2654435761 %% 4294967311)"

extern const char *scratch_directory;

double seconds_now(void);
double median(double *values, size_t count);

/* Runs a statement to its end, and returns the first value of its last row. */
int64_t run_statement(sqlite3_stmt *statement);

/* Times statements in turn, several times over, and gives each one's median in seconds. */
void race(sqlite3_stmt *const *statements, double *seconds, size_t count);
/* The same with fewer rounds, for statements that take seconds. */
void race_for(size_t rounds, sqlite3_stmt *const *statements, double *seconds, size_t count);

/* The most memory that SQLite's allocator held during a run, above what it held before. */
int64_t peak_memory(sqlite3_stmt *statement);

enum goal { NO_GOAL, AT_MOST, AT_LEAST };

void report_heading(const char *heading);
/* Prints ours / base, or base / ours for a goal of AT_LEAST. */
void report(const char *what, double ours, double base, const char *unit, enum goal goal,
            double target);

/* A new, empty database file in the scratch directory. Free the path with sqlite3_free. */
char *scratch_path(const char *name);
void remove_database(char *path);

/* BENCH_PART(name) { ... } defines a part, which `make bench ONLY=name` runs alone. */
#define BENCH_PART(name) BENCH_PART_WITH(name, false)
/* The same for a part that is too long to run with the others. */
#define BENCH_PART_ON_REQUEST(name) BENCH_PART_WITH(name, true)
#define BENCH_PART_WITH(name, is_on_request)                                                       \
  static void bench_##name(void);                                                                  \
  __attribute__((constructor)) static void add_##name##_part(void) {                               \
    add_part(#name, bench_##name, is_on_request);                                                  \
  }                                                                                                \
  static void bench_##name(void)
void add_part(const char *name, void (*run)(void), bool is_on_request);

#endif
