/* One side of a comparison of sets: a set or a table named `seen`, in a WAL database of its own
 * with the default cache, that takes 1,000 URLs a commit. */
#ifndef BLOOM_BENCH_SET_SIDE_H
#define BLOOM_BENCH_SET_SIDE_H

#include "bench.h"

#define TIMED_KEYS 30000
#define DEFAULT_CACHE_KB 2000
#define BULK_CACHE_KB 300000

struct design {
  const char *name, *create;
  const char *insert; /* the values of a row, for the URL ?1 */
  const char *find;   /* of the key %s */
};

struct side {
  char *path;
  sqlite3 *db;
  sqlite3_stmt *insert, *find, *find_batch;
  int keys; /* how many URLs it has taken, and so the number of the next */
  /* Times are in microseconds a key. */
  double add, check, check_batch, check_cached, bytes, rate;
};

void open_side(struct side *side, const struct design *design);
void close_side(struct side *side);
void set_caches(struct side *sides, size_t count, int kilobytes);

/* Adds URLs in bulk, until it has taken so many. */
void fill_to(struct side *side, int keys);
/* Adds TIMED_KEYS more. Returns microseconds a key. */
double time_adding(struct side *side);
/* Asks for absent keys, with a statement each, in one transaction. Returns the seconds taken. */
double check_keys(struct side *side);
double file_size(const struct side *side);
/* Fills in every figure but `add`, for up to four sides. */
void measure_sides(struct side *sides, size_t count);

#endif
