/* Collecting, sorting and intersecting the spans of a window. */
#include "window.h"

#include "../host/array.h"

#include <stdlib.h>

#define NEAR_IDS 16U

static int append_span(struct bloom_window *window, struct bloom_span span) {
  struct bloom_span *spans =
      bloom_reserve(window->spans, window->count + 1, &window->capacity, sizeof *spans);
  if (!spans)
    return SQLITE_NOMEM;
  window->spans = spans;
  spans[window->count++] = span;
  return SQLITE_OK;
}

int bloom_window_add(struct bloom_window *window, struct bloom_span span) {
  span.ids = bloom_range_overlap(span.ids, window->ids);
  if (bloom_range_is_empty(span.ids))
    return SQLITE_OK;
  int rc = append_span(window, span);
  if (window->count > 2 * window->max_spans)
    bloom_window_finish(window);
  return rc;
}

static void join_spans(struct bloom_span *span, const struct bloom_span *next) {
  span->ids = bloom_range_hull(span->ids, next->ids);
  span->rows = next->rows > INT32_MAX - span->rows ? INT32_MAX : span->rows + next->rows;
  span->passed_filter |= next->passed_filter;
}

int bloom_window_add_id(struct bloom_window *window, int64_t id, bool passed_filter) {
  struct bloom_span span = {{id, id}, 1, passed_filter};
  if (window->count == 0 || !bloom_range_has(window->ids, id))
    return bloom_window_add(window, span);
  struct bloom_span *last = &window->spans[window->count - 1];
  uint64_t gap = id < last->ids.first ? (uint64_t)last->ids.first - (uint64_t)id
                                      : (uint64_t)id - (uint64_t)last->ids.last;
  if (gap > NEAR_IDS || last->passed_filter != passed_filter)
    return bloom_window_add(window, span);
  span.rows = (int32_t)gap;
  join_spans(last, &span);
  return SQLITE_OK;
}

void bloom_window_end_before(struct bloom_window *window, struct bloom_range ids) {
  window->ids = bloom_range_beyond(window->ids, ids, !window->is_descending);
}

static void sort_spans(struct bloom_window *window) {
  for (size_t i = 1; i < window->count; i++) {
    if (window->spans[i].ids.first < window->spans[i - 1].ids.first) {
      qsort(window->spans, window->count, sizeof *window->spans, bloom_compare_ids);
      return;
    }
  }
}

void bloom_window_finish(struct bloom_window *window) {
  struct bloom_span *spans = window->spans;
  size_t kept = 0;
  sort_spans(window);
  for (size_t i = 0; i < window->count; i++) {
    struct bloom_span span = spans[i];
    span.ids = bloom_range_overlap(span.ids, window->ids);
    if (bloom_range_is_empty(span.ids))
      continue;
    int64_t reach = kept > 0 ? spans[kept - 1].ids.last : 0;
    if (kept > 0 && (span.ids.first <= reach || span.ids.first - 1 == reach))
      join_spans(&spans[kept - 1], &span);
    else
      spans[kept++] = span;
  }
  window->count = kept < window->max_spans ? kept : window->max_spans;
  size_t excess = kept - window->count;
  if (excess == 0)
    return;
  bloom_window_end_before(window, spans[window->is_descending ? excess - 1 : window->count].ids);
  if (window->is_descending)
    memmove(spans, spans + excess, window->count * sizeof *spans);
}

/* The common parts are appended after the window's own spans, and then moved to the front. */
int bloom_window_intersect(struct bloom_window *window, const struct bloom_window *other) {
  size_t count = window->count;
  for (size_t i = 0, j = 0; i < count && j < other->count;) {
    struct bloom_span ours = window->spans[i];
    struct bloom_span theirs = other->spans[j];
    struct bloom_span common = {bloom_range_overlap(ours.ids, theirs.ids),
                                ours.rows < theirs.rows ? ours.rows : theirs.rows, true};
    if (!bloom_range_is_empty(common.ids) && append_span(window, common) != SQLITE_OK)
      return SQLITE_NOMEM;
    ++*(ours.ids.last < theirs.ids.last ? &i : &j);
  }
  window->count -= count;
  if (window->count > 0)
    memmove(window->spans, window->spans + count, window->count * sizeof *window->spans);
  window->ids = bloom_range_overlap(window->ids, other->ids);
  return SQLITE_OK;
}
