/* What the test programs and the benchmark share. Any unexpected error ends the program. */
#ifndef BLOOM_TESTS_SUPPORT_H
#define BLOOM_TESTS_SUPPORT_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define CHECK(condition)                                                                           \
  ((condition) ? (void)0 : die("%s:%d: failed: %s", __FILE__, __LINE__, #condition))

/* The library that open_database loads: "./bloom" unless it is changed. */
extern const char *bloom_library;

sqlite3 *open_database(const char *path);
void close_database(sqlite3 *db);

/* These take formats for sqlite3_mprintf. */
int try_sql(sqlite3 *db, const char *format, ...);
void run_sql(sqlite3 *db, const char *format, ...);
sqlite3_stmt *prepare(sqlite3 *db, const char *format, ...);
int64_t query_integer(sqlite3 *db, const char *format, ...);

/* Every value of every row, as text with commas between. Free it with sqlite3_free. */
char *query_text(sqlite3 *db, const char *format, ...);
void expect_text(sqlite3 *db, const char *expected, const char *format, ...);

/* A seeded number below `bound`. */
uint64_t random_below(uint64_t *seed, uint64_t bound);

#endif
