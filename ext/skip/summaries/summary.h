/* A summary tells a search which rows it need not read. A table has one for each kind of listed
 * column, and this interface hides the kinds from the other folders. summaries.c lists them.
 *
 * An operation that returns an int returns a result code, with its reason in the shadow. Each use
 * starts with `load` or `reset`, and one that changes anything ends with `save`. */
#ifndef BLOOM_SKIP_SUMMARIES_SUMMARY_H
#define BLOOM_SKIP_SUMMARIES_SUMMARY_H

#include "../../vtab/window.h"
#include "term.h"

/* The rows that had ids from `first` to `last` when it was built. A zone that was not found has no
 * rows. */
struct bloom_zone {
  int64_t first, last;
  int64_t rows, text_bytes;
};

/* Finds the first zone that ends at `id` or above. */
struct bloom_zone_finder {
  int (*find)(void *zones, int64_t id, struct bloom_zone *zone);
  void *zones;
};

/* What a summary keeps in the skip table's state. */
struct bloom_summary_state {
  uint64_t stamp;  /* a checksum of its store */
  uint64_t detail; /* whatever else the kind must remember */
};

/* What one term asks of a summary. Starts zeroed. */
struct bloom_clause {
  struct bloom_summary *summary;
  bool prunes;            /* so the summary can be searched for it */
  bool is_any_of;         /* a row needs any one of the keys, and otherwise all of them */
  struct bloom_key *keys; /* sorted by hash if any will do */
  size_t count, capacity;
  void *matcher; /* for test_row; NULL where SQLite tests the term itself */
};

/* The first member of each kind's own struct. */
struct bloom_summary {
  const struct bloom_summary_kind *kind;
  struct bloom_tracker *tracker;
  struct bloom_zone_finder zones;
  int number;                     /* its place in the table's list */
  int first_listed, listed_count; /* its listed columns */
};

/* A `row` is a statement from bloom_listed_scan, standing on the row. */
struct bloom_summary_kind {
  const char *keyword; /* as in keyword(column); NULL for the columns that are listed by name */
  const char *const *parameters; /* what a call can give it, ending in NULL */
  bool has_parameters_in_every_table;
  const char *tests; /* the other terms that it takes, as a string of enum bloom_test */
  size_t size;       /* of its struct, which starts zeroed */
  bool (*is_shadow)(const char *suffix);

  bool (*open)(struct bloom_summary *summary);  /* touches no table; false if memory ran out */
  void (*close)(struct bloom_summary *summary); /* also after that */
  int (*reset)(struct bloom_summary *summary);  /* creates or empties its tables */
  int (*load)(struct bloom_summary *summary, struct bloom_summary_state state);
  /* With `is_bounded`, merging may be left for the next save. */
  int (*save)(struct bloom_summary *summary, bool is_bounded, struct bloom_summary_state *state);

  /* Building a zone. `zone` already counts the row, and add_row adds the size of its text. */
  int (*add_row)(struct bloom_summary *summary, sqlite3_stmt *row, struct bloom_zone *zone);
  int (*finish_zone)(struct bloom_summary *summary, const struct bloom_zone *zone);

  /* A kind either keeps something for each zone, which is built again when a row changes ... */
  int (*drop_zone)(struct bloom_summary *summary, const struct bloom_zone *zone);
  /* ... or takes changed rows one by one, and then has all of these, which are explained in
   * segments.h. The operations that a kind lacks are NULL. */
  int (*add_late_row)(struct bloom_summary *summary, sqlite3_stmt *row);
  int (*keep_only)(struct bloom_summary *summary, struct bloom_range ids);
  bool (*is_wasteful)(const struct bloom_summary *summary, int64_t rows);
  int (*start_rewrite)(struct bloom_summary *summary);
  void (*release)(struct bloom_summary *summary, int64_t rewritten_through);

  /* Fills in a clause, which has its summary and no keys. The table has about `rows` rows. */
  int (*make_clause)(struct bloom_clause *clause, const struct bloom_skip_term *term,
                     sqlite3_value *argument, int64_t rows);
  /* For a clause with a matcher: the exact test, which may convert the value to UTF-8 text. */
  int (*test_row)(const struct bloom_clause *clause, sqlite3_value *value, bool *matches);
  void (*free_matcher)(void *matcher);
  /* Adds to the window every row that may pass the clause. */
  int (*search)(const struct bloom_clause *clause, struct bloom_window *window);
  /* About how many nanoseconds a search of the whole table takes for a clause that is rare. */
  int64_t (*search_cost)(const struct bloom_clause *clause, int64_t zones);
  int (*measure)(struct bloom_summary *summary, int64_t *bytes);

  /* The integrity check starts with the ids that a rewrite has yet to build again, and goes through
   * the rows that are not waiting in order of id. It names each zone before its rows, and ends with
   * a zone of no rows. A row that the summary lacks is reported with bloom_summary_lacks_row, by
   * one of these calls. */
  int (*start_check)(struct bloom_summary *summary, struct bloom_range unrewritten);
  int (*check_zone)(struct bloom_summary *summary, const struct bloom_zone *zone);
  int (*check_row)(struct bloom_summary *summary, sqlite3_stmt *row);
  void (*end_check)(struct bloom_summary *summary); /* also after an error */
};

/* SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_clause_add(struct bloom_clause *clause, const struct bloom_key *keys,
                                 size_t count);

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
