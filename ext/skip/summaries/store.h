/* How a summary is stored: by the hashes of its rows, or in a filter for each zone. Each use starts
 * with `load` or `reset`, and one that changes anything ends with `save`. */
#ifndef BLOOM_SKIP_SUMMARIES_STORE_H
#define BLOOM_SKIP_SUMMARIES_STORE_H

#include "../../vtab/window.h"

struct bloom_summary;
struct bloom_clause;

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
  uint64_t detail; /* whatever else the store must remember */
};

/* What a store is told about a range of ids, so that it can free what it no longer needs. */
enum bloom_zone_change {
  BLOOM_ZONE_DROPPED,
  BLOOM_ONLY_THESE_REMAIN,
  BLOOM_REWRITE_STARTED, /* every row will be added again, from the lowest id up */
  BLOOM_REWRITTEN        /* these ids have been; all ids once the rewrite has ended */
};

struct bloom_summary_store {
  size_t size;         /* of its struct, which starts zeroed */
  int64_t max_waiting; /* rows that may wait, so that it gets its late rows in good batches */
  bool (*is_shadow)(const char *table_prefix, const char *suffix);
  bool (*open)(struct bloom_summary *summary);  /* touches no table; false if memory ran out */
  void (*close)(struct bloom_summary *summary); /* also after that */

  int (*reset)(struct bloom_summary *summary); /* creates or empties its tables */
  int (*load)(struct bloom_summary *summary, struct bloom_summary_state state);
  /* With `is_bounded`, merging may be left for the next save. */
  int (*save)(struct bloom_summary *summary, bool is_bounded, struct bloom_summary_state *state);

  /* `zone` already counts the row, and this adds the size of its text. With no zone it is a late
   * row: one that was waiting, and lies among rows that were added before. */
  int (*add_row)(struct bloom_summary *summary, sqlite3_stmt *row, struct bloom_zone *zone);
  int (*finish_zone)(struct bloom_summary *summary, const struct bloom_zone *zone);
  int (*note_change)(struct bloom_summary *summary, enum bloom_zone_change change,
                     struct bloom_range ids);
  /* True if late and deleted rows make a rewrite worthwhile, for a table of this size. */
  bool (*is_wasteful)(const struct bloom_summary *summary, int64_t rows, int64_t zones);
  int (*measure)(struct bloom_summary *summary, int64_t *bytes);

  /* Adds to the window every row below the tail that may pass the clause, and is not waiting. */
  int (*search)(const struct bloom_clause *clause, struct bloom_window *window);
  /* The same for a window in the tail. SQLITE_DONE if it cannot tell. It needs no `load`. */
  int (*search_tail)(const struct bloom_clause *clause, int64_t tail_start,
                     struct bloom_window *window);
  /* About how many nanoseconds a search of the whole table takes for a clause that is rare. */
  int64_t (*search_cost)(const struct bloom_clause *clause, int64_t zones);

  /* The integrity check starts with the ids that a rewrite has yet to build again, and goes through
   * the rows that are not waiting in order of id. It names each zone before its rows, and ends with
   * a zone of no rows. A row that the summary lacks is reported with bloom_summary_lacks_row, by
   * one of these calls. */
  int (*start_check)(struct bloom_summary *summary, struct bloom_range unrewritten);
  int (*check_zone)(struct bloom_summary *summary, const struct bloom_zone *zone);
  int (*check_row)(struct bloom_summary *summary, sqlite3_stmt *row);
  void (*end_check)(struct bloom_summary *summary); /* also after an error */
};

#endif
