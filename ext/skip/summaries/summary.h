/* A summary tells a search which rows it need not read. There are two kinds, one of keys and one of
 * substrings, and this interface hides which is which from refreshing and from searching.
 *
 * An operation that returns an int returns a result code, with its reason in the shadow. Each use
 * starts with `load` or `reset`, and one that changes anything ends with `save`. */
#ifndef BLOOM_SKIP_SUMMARIES_SUMMARY_H
#define BLOOM_SKIP_SUMMARIES_SUMMARY_H

#include "../../vtab/window.h"
#include "../schema/source.h"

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
  uint64_t stamp; /* a checksum of its store */
  uint64_t extra;
};

/* What a row's summary must pass for the row to match one term. */
struct bloom_clause {
  struct bloom_summary *summary;
  struct bloom_key *keys; /* any one of these keys, sorted by hash, or all of these grams */
  size_t count, capacity;
};

/* The first member of each kind's own struct. */
struct bloom_summary {
  const struct bloom_summary_kind *kind;
  struct bloom_source *source;
};

/* A `row` is a statement from bloom_listed_scan, standing on the row. */
struct bloom_summary_kind {
  void (*close)(struct bloom_summary *summary);
  int (*reset)(struct bloom_summary *summary); /* creates or empties its tables */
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

/* These touch no table. NULL when memory ran out. */
BLOOM_LOCAL struct bloom_summary *bloom_key_summary_open(struct bloom_source *source);
BLOOM_LOCAL struct bloom_summary *bloom_text_summary_open(struct bloom_source *source,
                                                          struct bloom_zone_finder zones);
BLOOM_LOCAL bool bloom_key_summary_is_shadow(const char *suffix);
BLOOM_LOCAL bool bloom_text_summary_is_shadow(const char *suffix);

static inline int bloom_summary_lacks_row(const struct bloom_summary *summary, int64_t id) {
  return bloom_shadow_damaged(summary->source->shadow, "row %lld of %!.40s is not in its filters",
                              (sqlite3_int64)id, summary->source->status.base.name);
}

/* We are called inside a statement, so we hold the mutex that a column's value needs. */
static inline int64_t bloom_row_id(sqlite3_stmt *row) {
  return sqlite3_value_int64(sqlite3_column_value(row, 0));
}

#endif
