/* A window: the spans of ids that a search must read, within one range of ids.
 *
 * A window holds a bounded number of spans. When it is given more, it keeps those that the search
 * reaches first and shrinks its range to match, and the next window goes on from there. So memory
 * is bounded, and a query with a LIMIT stops early. */
#ifndef BLOOM_VTAB_WINDOW_H
#define BLOOM_VTAB_WINDOW_H

#include "range.h"

struct bloom_span {
  struct bloom_range ids;
  int32_t rows;       /* an estimate */
  bool passed_filter; /* as opposed to rows that no filter covers yet */
};

/* Starts zeroed. */
struct bloom_window {
  struct bloom_range ids;
  bool is_descending;
  size_t max_spans;
  struct bloom_span *spans;
  size_t count, capacity;
};

static inline void bloom_window_start(struct bloom_window *window, struct bloom_range ids,
                                      bool is_descending, size_t max_spans) {
  *window =
      (struct bloom_window){ids, is_descending, max_spans, window->spans, 0, window->capacity};
}

/* Takes spans in any order, and ignores their parts outside the window. SQLITE_OK or NOMEM. */
BLOOM_LOCAL int bloom_window_add(struct bloom_window *window, struct bloom_span span);

/* Adds one row. If it is near the last span that was added, that span grows over it instead, since
 * stepping over a few rows costs less than a seek. */
BLOOM_LOCAL int bloom_window_add_id(struct bloom_window *window, int64_t id, bool passed_filter);

/* Ends the window where the search would reach these ids. A source that stops adding spans calls
 * this with the first span that it leaves out. */
BLOOM_LOCAL void bloom_window_end_before(struct bloom_window *window, struct bloom_range ids);

/* Sorts the spans by ascending id, joins those that touch, and keeps at most `max_spans`. */
BLOOM_LOCAL void bloom_window_finish(struct bloom_window *window);

/* Keeps only the ids that are also in `other`. Both must be finished. SQLITE_OK or NOMEM. */
BLOOM_LOCAL int bloom_window_intersect(struct bloom_window *window,
                                       const struct bloom_window *other);

#endif
