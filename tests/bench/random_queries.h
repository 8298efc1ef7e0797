/* Seeded tables, and queries on them that name a listed key or a text. */
#ifndef BLOOM_BENCH_RANDOM_QUERIES_H
#define BLOOM_BENCH_RANDOM_QUERIES_H

#include "bench.h"

#define MAX_PARAMETERS 16

enum { ON_BASE_TABLE, ON_SKIP_TABLE, QUERY_SIDES };
enum { COLUMN_K, COLUMN_A, COLUMN_B, RANDOM_COLUMNS };

/* The base table is e(id, a, b, k, level, m). Its skip table f lists k, level and substrings(m).
 * The types and values of k, a and b vary, and so do the indexes. */
struct random_table {
  sqlite3 *db;
  int rows;
  char *sql; /* that creates and fills both */
  bool is_text[RANDOM_COLUMNS];
};

/* What two right results must share. After a LIMIT, rows that tie in the order may differ. */
enum same_results { SAME_ROWS, SAME_ROWS_IN_ORDER, SAME_VALUES_OF_A, SAME_COUNT };

/* Its first two columns are id and a, unless it has only a count. */
struct random_query {
  char *sql[QUERY_SIDES];
  char *parameters[MAX_PARAMETERS]; /* as literals */
  int parameter_count;
  enum same_results same;
};

struct random_table open_random_table(uint64_t *seed, int rows);
void close_random_table(struct random_table *table);

struct random_query draw_query(const struct random_table *table, uint64_t *seed);
void free_query(struct random_query *query);

#endif
