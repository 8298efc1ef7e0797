/* What the benchmarks of bloom_skip share: one table in three database files, where it has no
 * index, the index that SQLite offers, and a skip table. */
#ifndef BLOOM_BENCH_RIVALS_H
#define BLOOM_BENCH_RIVALS_H

#include "bench.h"

#define ROWS_A_COMMIT 1000

enum { BARE, RIVAL, SKIP, SIDES };

struct contender {
  char *path;
  sqlite3 *db;
};

/* A table t, whose row number i can be made again from i alone. */
struct sample {
  const char *create;
  const char *columns; /* all but the id */
  const char *values;  /* for those columns, as SQL in which each %s stands for i; three at most */
  void (*add_functions)(sqlite3 *db);
};

/* `count` times the environment's BENCH_SCALE, which is 1 unless it is set. */
int scaled(int count);

/* A number that looks random, and differs for each i. */
uint64_t scatter(uint64_t i);
/* Writes the 32 hexadecimal digits of trace id number i, and no terminator. */
void write_trace_id(char *to, uint64_t i);

struct contender open_contender(const struct sample *sample, const char *name);
void close_contender(struct contender *contender);

/* A synced copy of `bare`, in which `sql` has run. Gives the median time of three such runs, or
 * the time of the first if that is over five seconds. */
struct contender copy_and_index(const struct sample *sample, const struct contender *bare,
                                const char *name, const char *sql, double *seconds);

/* The pages in use. */
double megabytes(sqlite3 *db);

/* WAL with synchronous = NORMAL, which is how a busy log is written. */
void set_up_for_writing(sqlite3 *db);

/* A statement that inserts row number ?1. */
sqlite3_stmt *prepare_insert(const struct sample *sample, sqlite3 *db);

enum statements { STATEMENT_A_ROW, STATEMENT_A_COMMIT };

/* Timed writes start and end with a checkpoint, so that they pay for their own pages alone. */
double time_checkpoint(sqlite3 *db);

/* Appends the next rows, with the sides taking turns. Gives each one's microseconds for a row. */
void race_appends(const struct sample *sample, const struct contender *sides,
                  enum statements statements, int commits, double *microseconds);

struct answer {
  int64_t rows;
  uint64_t digest; /* of each row's integers and the sizes of its texts, in any order of rows */
  double seconds;
};
struct answer time_answer(sqlite3_stmt *query);
void expect_same_answer(struct answer a, struct answer b);

/* A field of bloom_table_info for the skip table x. */
int64_t skip_info(sqlite3 *db, const char *field);

/* For a figure that has nothing to be compared with. */
void report_figure(const char *what, double value, const char *unit);

#endif
