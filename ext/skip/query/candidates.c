/* Listing the candidates of a search, window by window. */
#include "candidates.h"

#include "../../host/array.h"
#include "../schema/scans.h"

/* Windows start small, for a query that stops early, and grow, for one that does not. */
#define FIRST_WINDOW_SPANS ((size_t)64)
#define MAX_WINDOW_SPANS ((size_t)32768)
#define WINDOW_GROWTH 8U
#define WAITING_ROWS_FOR_SPAN 16U

void bloom_candidates_start(struct bloom_candidates *candidates,
                            const struct bloom_skip_state *state, bool is_descending) {
  candidates->clause_count = 0;
  candidates->unlisted = BLOOM_ALL_ROWIDS;
  candidates->is_descending = is_descending;
  candidates->counts_tail = false;
  candidates->state = *state;
  candidates->is_state_fresh = true;
  candidates->max_spans = 0;
  candidates->head = candidates->count = 0;
  candidates->listed_rows = candidates->listed_spans = 0;
}

void bloom_candidates_free(struct bloom_candidates *candidates) {
  sqlite3_free(candidates->window.spans);
  sqlite3_free(candidates->other_window.spans);
  sqlite3_free(candidates->queue);
}

static int64_t rows_in_window(const struct bloom_window *window) {
  int64_t rows = 0;
  for (size_t i = 0; i < window->count; i++)
    rows += window->spans[i].rows;
  return rows;
}

/* Searches a later clause only between the spans that are left. If it passes fewer rows than the
 * first clause did, it goes first in the next window. */
static int narrow_by_clause(struct bloom_candidates *candidates, int i, int64_t *rows_of_first) {
  struct bloom_window *window = &candidates->window;
  struct bloom_window *other = &candidates->other_window;
  const struct bloom_clause *clause = candidates->clauses[i];
  struct bloom_range between = {window->spans[0].ids.first,
                                window->spans[window->count - 1].ids.last};
  bloom_window_start(other, between, window->is_descending, window->max_spans);
  int rc = clause->summary->store->search(clause, other);
  if (rc != SQLITE_OK)
    return rc;
  bloom_window_finish(other);
  /* Outside `between` there is nothing to miss, so only an end that has moved ends the window. */
  if (bloom_range_is_empty(other->ids))
    return bloom_shadow_damaged(candidates->zones->tracker->shadow, "its filters are out of order");
  other->ids.first = other->ids.first == between.first ? INT64_MIN : other->ids.first;
  other->ids.last = other->ids.last == between.last ? INT64_MAX : other->ids.last;
  if (rows_in_window(other) < *rows_of_first / 2) {
    *rows_of_first = rows_in_window(other);
    candidates->clauses[i] = candidates->clauses[0];
    candidates->clauses[0] = clause;
  }
  return bloom_window_intersect(window, other);
}

static int search_summaries(struct bloom_candidates *candidates) {
  struct bloom_window *window = &candidates->window;
  const struct bloom_clause *first = candidates->clauses[0];
  int rc = SQLITE_OK;
  for (int i = 0; i < candidates->clause_count && rc == SQLITE_OK; i++)
    rc = bloom_summary_load(&candidates->state, candidates->clauses[i]->summary);
  if (rc == SQLITE_OK)
    rc = first->summary->store->search(first, window);
  bloom_window_finish(window);
  int64_t rows_of_first = rows_in_window(window);
  for (int i = 1; i < candidates->clause_count && window->count > 0 && rc == SQLITE_OK; i++)
    rc = narrow_by_clause(candidates, i, &rows_of_first);
  return rc;
}

struct waiting_spans {
  struct bloom_window *window;
  size_t count;
};

static int take_waiting_id(void *data, const struct bloom_record *record) {
  struct waiting_spans *waiting = data;
  int64_t id = record->integers[0];
  if (waiting->count++ <= waiting->window->max_spans * WAITING_ROWS_FOR_SPAN)
    return bloom_window_add_id(waiting->window, id, false);
  bloom_window_end_before(waiting->window, (struct bloom_range){id, id});
  return SQLITE_DONE;
}

static int add_waiting_rows(struct bloom_candidates *candidates) {
  struct waiting_spans waiting = {&candidates->window, 0};
  int rc = bloom_waiting_read(candidates->zones, candidates->window.ids, candidates->is_descending,
                              take_waiting_id, &waiting);
  bloom_window_finish(&candidates->window);
  return rc;
}

static int enqueue_span(struct bloom_candidates *candidates, struct bloom_span span) {
  if (candidates->head == candidates->count)
    candidates->head = candidates->count = 0;
  struct bloom_span *queue =
      bloom_reserve(candidates->queue, candidates->count + 1, &candidates->capacity, sizeof *queue);
  if (!queue)
    return SQLITE_NOMEM;
  candidates->queue = queue;
  queue[candidates->count++] = span;
  candidates->listed_rows += span.rows;
  candidates->listed_spans++;
  return SQLITE_OK;
}

/* For a window that is finished. */
static int enqueue_window(struct bloom_candidates *candidates) {
  const struct bloom_window *window = &candidates->window;
  int rc = SQLITE_OK;
  for (size_t i = 0; i < window->count && rc == SQLITE_OK; i++)
    rc = enqueue_span(candidates,
                      window->spans[candidates->is_descending ? window->count - 1 - i : i]);
  if (rc == SQLITE_OK)
    candidates->unlisted =
        bloom_range_beyond(candidates->unlisted, window->ids, candidates->is_descending);
  return rc;
}

/* Lists the tail, if that is what the search comes to next: the rows that pass the first clause
 * whose store can tell, or else all. */
static int list_tail(struct bloom_candidates *candidates, int64_t start, bool *was_next) {
  struct bloom_window *window = &candidates->window;
  struct bloom_range unlisted = candidates->unlisted;
  struct bloom_range ids = bloom_range_overlap(unlisted, (struct bloom_range){start, INT64_MAX});
  *was_next = !bloom_range_is_empty(ids) && (candidates->is_descending || unlisted.first >= start);
  if (!*was_next)
    return SQLITE_OK;
  bloom_window_start(window, ids, candidates->is_descending, MAX_WINDOW_SPANS);
  int rc = SQLITE_DONE;
  for (int i = 0; i < candidates->clause_count && rc == SQLITE_DONE && !candidates->state.problem;
       i++)
    rc = candidates->clauses[i]->summary->store->search_tail(candidates->clauses[i], start, window);
  if (rc == SQLITE_DONE) {
    struct bloom_tracker *tracker = candidates->zones->tracker;
    int64_t rows = 0;
    rc = candidates->counts_tail
             ? bloom_estimate_rows(tracker, ids, 2 * tracker->definition.zone_rows, &rows)
             : SQLITE_OK;
    if (rc == SQLITE_OK)
      rc = bloom_window_add(window, (struct bloom_span){ids, (int32_t)rows, false});
  }
  bloom_window_finish(window);
  return rc == SQLITE_OK ? enqueue_window(candidates) : rc;
}

/* Each key of a list is likely to have a span of its own, and each window looks for all of them. */
static size_t next_window_size(const struct bloom_candidates *candidates) {
  size_t size = candidates->max_spans * WINDOW_GROWTH;
  for (int i = 0; i < candidates->clause_count && candidates->max_spans == 0; i++) {
    const struct bloom_clause *clause = candidates->clauses[i];
    size += clause->is_any_of ? 2 * clause->keys.count : 0;
  }
  size += candidates->max_spans == 0 ? FIRST_WINDOW_SPANS : 0;
  return size < MAX_WINDOW_SPANS ? size : MAX_WINDOW_SPANS;
}

static int list_window(struct bloom_candidates *candidates, int64_t tail_start) {
  struct bloom_window *window = &candidates->window;
  candidates->max_spans = next_window_size(candidates);
  bloom_window_start(
      window,
      bloom_range_overlap(candidates->unlisted, (struct bloom_range){INT64_MIN, tail_start - 1}),
      candidates->is_descending, candidates->max_spans);
  int rc = search_summaries(candidates);
  if (rc == SQLITE_OK && candidates->state.has_waiting)
    rc = add_waiting_rows(candidates);
  if (rc == SQLITE_OK && bloom_range_is_empty(window->ids))
    rc = bloom_shadow_damaged(candidates->zones->tracker->shadow, "its filters are out of order");
  if (rc == SQLITE_OK)
    rc = enqueue_window(candidates);
  return bloom_zones_note_result(candidates->zones, rc);
}

/* A table that has started to scan is all tail. */
int bloom_candidates_list_more(struct bloom_candidates *candidates) {
  BLOOM_ASSERT(candidates->clause_count > 0 && !bloom_candidates_are_listed(candidates));
  int rc = candidates->is_state_fresh ? SQLITE_OK
                                      : bloom_state_read(candidates->zones, &candidates->state);
  int64_t tail_start = candidates->state.problem ? INT64_MIN : candidates->state.tail_start;
  bool was_tail = false;
  candidates->is_state_fresh = false;
  if (rc == SQLITE_OK)
    rc = list_tail(candidates, tail_start, &was_tail);
  if (rc == SQLITE_OK && !was_tail && (rc = list_window(candidates, tail_start)) == SQLITE_OK)
    rc = list_tail(candidates, tail_start, &was_tail);
  return rc;
}

/* Takes about `rows` rows off the near end of a span, as if its ids were evenly spread. */
static struct bloom_span split_span(struct bloom_span *span, int32_t rows, bool is_descending) {
  uint64_t length =
      ((uint64_t)span->ids.last - (uint64_t)span->ids.first) / (uint64_t)(span->rows / rows);
  struct bloom_span piece = {span->ids, rows, span->passed_filter};
  if (is_descending) {
    piece.ids.first = (int64_t)((uint64_t)span->ids.last - length);
    span->ids.last = piece.ids.first - 1;
  } else {
    piece.ids.last = (int64_t)((uint64_t)span->ids.first + length);
    span->ids.first = piece.ids.last + 1;
  }
  span->rows -= rows;
  return piece;
}

int bloom_candidates_next(struct bloom_candidates *candidates, int32_t max_rows,
                          struct bloom_span *span) {
  while (candidates->head == candidates->count) {
    int rc = bloom_candidates_are_listed(candidates) ? SQLITE_DONE
                                                     : bloom_candidates_list_more(candidates);
    if (rc != SQLITE_OK)
      return rc;
  }
  struct bloom_span *next = &candidates->queue[candidates->head];
  bool is_split =
      next->passed_filter && next->rows / 2 >= max_rows && next->ids.first < next->ids.last;
  *span = is_split ? split_span(next, max_rows, candidates->is_descending) : *next;
  candidates->head += !is_split;
  return SQLITE_ROW;
}
