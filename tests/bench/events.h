/* The table on which the skip table's keys are measured: an id, two integers and a trace id. */
#ifndef BLOOM_BENCH_EVENTS_H
#define BLOOM_BENCH_EVENTS_H

#include "rivals.h"

#define TARGET_ROWS 5000000
#define CREATE_BY_TRACE "CREATE VIRTUAL TABLE x USING bloom_skip(t, trace)"

/* Its SQL function trace_id(i) gives trace id number i, or NULL for a multiple of 500. */
extern const struct sample events;

/* One table in three files. */
struct event_tables {
  struct contender sides[SIDES];
  int rows;
  int64_t keys; /* the trace ids are those from 1 to this */
  bool has_targets;
  uint64_t seed;
  double create_seconds[SIDES];
};

/* Row i has the id and the trace id's number that these two SQL expressions of i give. The two
 * indexes are created after the rows. */
struct event_tables make_event_tables(int rows, const char *id, const char *key);
void close_event_tables(struct event_tables *tables);

static inline const char *table_of(int side) {
  return side == SKIP ? "x" : "t";
}

/* Prints a target only for tables that have the size it was set for. */
void report_target(const struct event_tables *tables, const char *what, double ours, double base,
                   const char *unit, enum goal goal, double target);
void report_size(const struct event_tables *tables, const char *what, double target);

/* Gives the microseconds of a lookup with the B-tree and with the skip table. Each side does
 * `count` lookups in a row, each with a new key. That is repeated, and the median taken. */
void time_lookups(struct event_tables *tables, int count, int rounds, double *microseconds);

/* Runs a write `count` times on each side, at ROWS_A_COMMIT a commit, and gives the microseconds of
 * one. ?1 is a random row's id, and ?2 counts from 1. */
void time_writes(struct event_tables *tables, const char *sql, int count, bool prepares_each,
                 double *microseconds);

double processor_milliseconds(void);

#endif
