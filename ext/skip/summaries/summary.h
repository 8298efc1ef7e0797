/* A summary tells a search which rows it need not read. A table has one for each kind of listed
 * column. The kind says what its terms mean, and keeps its data in one of the stores of store.h.
 * summaries.c lists the kinds, and no other folder knows them.
 *
 * An operation that returns an int returns a result code, with its reason in the shadow. A `row` is
 * a statement from bloom_listed_scan, standing on the row. */
#ifndef BLOOM_SKIP_SUMMARIES_SUMMARY_H
#define BLOOM_SKIP_SUMMARIES_SUMMARY_H

#include "../../host/function.h"
#include "store.h"
#include "term.h"

/* Starts zeroed. */
struct bloom_key_list {
  struct bloom_key *list;
  size_t count, capacity;
};

/* SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_key_list_add(struct bloom_key_list *to, const struct bloom_key *keys,
                                   size_t count);

static inline int bloom_compare_hashes(const void *a, const void *b) {
  uint64_t first = ((const struct bloom_key *)a)->hash;
  uint64_t second = ((const struct bloom_key *)b)->hash;
  return (first > second) - (first < second);
}

/* In the store of hashes, a row that has this key passes every clause that needs all of its keys.
 */
#define BLOOM_PASSES_ALL ((struct bloom_key){0, 0})

/* What one term asks of a summary. Starts zeroed. */
struct bloom_clause {
  struct bloom_summary *summary;
  bool prunes;                /* so the summary can be searched for it */
  bool is_any_of;             /* a row needs any one of the keys, and otherwise all of them */
  struct bloom_key_list keys; /* sorted by hash, for the store of hashes */
  void *matcher;              /* for test_row; NULL where SQLite tests the term itself */
};

/* The first member of each store's own struct. */
struct bloom_summary {
  const struct bloom_summary_kind *kind;
  const struct bloom_summary_store *store;
  struct bloom_tracker *tracker;
  struct bloom_zone_finder zones;
  int number;                     /* its place in the table's list */
  int first_listed, listed_count; /* its listed columns */
  void *state;                    /* the kind's own */
};

struct bloom_summary_kind {
  const char *keyword;           /* as in keyword(column); NULL for columns that are only named */
  const char *const *parameters; /* what a call can give it, ending in NULL */
  bool has_parameters_in_every_table;
  const char *tests; /* the other terms that it takes, as a string of enum bloom_test */
  struct bloom_function function; /* what BLOOM_TEST_FUNCTION stands for, if it has a `call` */
  bloom_call *call;
  int (*open)(struct bloom_summary *summary); /* these two may be NULL */
  void (*close)(struct bloom_summary *summary);

  const struct bloom_summary_store *(*store)(void);
  const char *table_prefix; /* of the store's tables */
  /* For the store of hashes: appends a row's keys, and adds the size of any long value to `*bytes`.
   * A column's false positives are `fp` if it has so many keys in each row. */
  int (*hash_row)(struct bloom_summary *summary, sqlite3_stmt *row, struct bloom_key_list *keys,
                  int64_t *bytes);
  double keys_in_column;

  /* Fills in a clause, which has its summary and no keys. The table has about `rows` rows. */
  int (*make_clause)(struct bloom_clause *clause, const struct bloom_skip_term *term,
                     sqlite3_value *argument, int64_t rows);
  /* For a clause with a matcher: the exact test, which may convert the value to UTF-8 text. */
  int (*test_row)(const struct bloom_clause *clause, sqlite3_value *value, bool *matches);
  void (*free_matcher)(void *matcher);
};

static inline int bloom_find_zone(const struct bloom_summary *summary, int64_t id,
                                  struct bloom_zone *zone) {
  return summary->zones.find(summary->zones.zones, id, zone);
}

/* The row's value in the summary's `i`th column. */
static inline sqlite3_value *bloom_summary_value(const struct bloom_summary *summary,
                                                 sqlite3_stmt *row, int i) {
  return sqlite3_column_value(row, 1 + summary->first_listed + i);
}

static inline int bloom_summary_lacks_row(const struct bloom_summary *summary, int64_t id) {
  return bloom_shadow_damaged(summary->tracker->shadow, "row %lld of %!.40s is not in its filters",
                              (sqlite3_int64)id, bloom_base_name(summary->tracker));
}

/* We are called inside a statement, so we hold the mutex that a column's value needs. */
static inline int64_t bloom_row_id(sqlite3_stmt *row) {
  return sqlite3_value_int64(sqlite3_column_value(row, 0));
}

#endif
