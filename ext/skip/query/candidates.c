#include "candidates.h"

#include "../schema/status.h"

#include <stdlib.h>

/* A window ends after so many zones, more each time, or so many waiting rows. */
#define FIRST_WINDOW_ZONES ((size_t)16)
#define LAST_WINDOW_ZONES ((size_t)4096)
#define WINDOW_GROWTH 16
#define WINDOW_WAITING 1024U
/* Stepping over so many rows costs less than a seek. */
#define NEAR_IDS 16U

#define NO_IDS ((struct bloom_range){INT64_MAX, INT64_MIN})

void bloom_candidates_reset(struct bloom_candidates *candidates, bool is_descending) {
  candidates->clause_count = 0;
  candidates->span_count = 0;
  candidates->left = BLOOM_ALL_ROWIDS;
  candidates->is_descending = is_descending;
  candidates->max_zones = FIRST_WINDOW_ZONES;
}

void bloom_candidates_free(struct bloom_candidates *candidates) {
  for (int i = 0; i < BLOOM_SKIP_STORES; i++)
    bloom_search_close(candidates->searches[i]);
  for (size_t i = 0; i < BLOOM_COUNT(candidates->clauses); i++)
    sqlite3_free(candidates->clauses[i].keys);
  sqlite3_free(candidates->spans);
}

struct bloom_clause *bloom_candidates_clause(struct bloom_candidates *candidates,
                                             enum bloom_skip_store store, bool is_any) {
  struct bloom_clause *it = candidates->clauses;
  for (; it < candidates->clauses + candidates->clause_count; it++) {
    if (!is_any && !it->is_any && it->store == store)
      return it;
  }
  BLOOM_ASSERT((size_t)candidates->clause_count < BLOOM_COUNT(candidates->clauses));
  candidates->clause_count++;
  *it = (struct bloom_clause){store, is_any, it->keys, 0, it->capacity};
  return it;
}

/* Returns an array with room for one more item, or NULL, leaving it as it was. */
static void *with_room(void *array, size_t count, size_t *capacity, size_t item_size) {
  if (count < *capacity)
    return array;
  void *larger = sqlite3_realloc64(array, (2 * count + 16) * item_size);
  if (larger)
    *capacity = 2 * count + 16;
  return larger;
}

int bloom_clause_add(struct bloom_clause *clause, struct bloom_key key) {
  struct bloom_search_key *keys =
      with_room(clause->keys, clause->count, &clause->capacity, sizeof *keys);
  if (!keys)
    return SQLITE_NOMEM;
  clause->keys = keys;
  for (int collation = 0; collation < BLOOM_COLLATIONS; collation++)
    keys[clause->count].under[collation] = key;
  clause->count++;
  return SQLITE_OK;
}

static int add_span(struct bloom_candidates *candidates, struct bloom_range ids, int zones) {
  struct bloom_span *spans = with_room(candidates->spans, candidates->span_count,
                                       &candidates->span_capacity, sizeof *spans);
  if (!spans)
    return SQLITE_NOMEM;
  candidates->spans = spans;
  spans[candidates->span_count++] = (struct bloom_span){ids, zones};
  return SQLITE_OK;
}

static struct bloom_range overlap(struct bloom_range a, struct bloom_range b) {
  return (struct bloom_range){a.first > b.first ? a.first : b.first,
                              a.last < b.last ? a.last : b.last};
}

static bool is_empty_range(struct bloom_range ids) {
  return ids.first > ids.last;
}

/* Zones by their last ids, in the order of the search. A descending one keeps their complements,
 * which sort the other way round. */
struct zone_list {
  int64_t *ids;
  size_t count, capacity;
};

/* A window being filled. Its ids shrink from the far end when it has found enough. */
struct filling {
  struct bloom_candidates *candidates;
  struct bloom_range ids;
  struct bloom_range zone_ids; /* the last ids of the zones that are still in question */
  unsigned waiting;
  uint64_t last_waiting;
};

static int64_t in_search_order(const struct filling *filling, int64_t id) {
  return filling->candidates->is_descending ? ~id : id;
}

static int take_waiting_id(void *data, const struct bloom_record *record) {
  struct filling *filling = data;
  struct bloom_candidates *candidates = filling->candidates;
  int64_t id = record->integers[0];
  if (id < filling->ids.first || id > filling->ids.last)
    return bloom_shadow_damaged(bloom_skip_shadow(candidates->skip), "row %lld waits out of order",
                                (sqlite3_int64)id);
  uint64_t gap = (uint64_t)in_search_order(filling, id) - filling->last_waiting;
  filling->last_waiting = (uint64_t)in_search_order(filling, id);
  if ((filling->waiting == 0 || gap > NEAR_IDS) &&
      add_span(candidates, (struct bloom_range){id, id}, 0) != SQLITE_OK)
    return SQLITE_NOMEM;
  struct bloom_range *span = &candidates->spans[candidates->span_count - 1].ids;
  *(candidates->is_descending ? &span->first : &span->last) = id;
  if (++filling->waiting < WINDOW_WAITING)
    return SQLITE_OK;
  *(candidates->is_descending ? &filling->ids.first : &filling->ids.last) = id;
  return SQLITE_DONE;
}

static int compare_ids(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Sorts the list and drops repeats. If too many are left, the window ends after those it keeps. A
 * zone answers for the ids down to the end of the one below it. */
static void trim_zones(struct filling *filling, struct zone_list *list) {
  size_t limit = filling->candidates->max_zones;
  size_t kept = 0;
  if (list->count > 1)
    qsort(list->ids, list->count, sizeof list->ids[0], compare_ids);
  for (size_t i = 0; i < list->count; i++) {
    if (kept == 0 || list->ids[i] != list->ids[kept - 1])
      list->ids[kept++] = list->ids[i];
  }
  list->count = kept < limit ? kept : limit;
  if (kept <= limit)
    return;
  struct bloom_range rest = filling->candidates->is_descending
                                ? (struct bloom_range){~list->ids[limit] + 1, INT64_MAX}
                                : (struct bloom_range){INT64_MIN, list->ids[limit - 1]};
  filling->ids = overlap(filling->ids, rest);
  filling->zone_ids = overlap(filling->zone_ids, rest);
}

static int search_store(struct filling *filling, enum bloom_skip_store store,
                        const struct bloom_search_key *keys, size_t count, struct zone_list *list) {
  struct bloom_candidates *candidates = filling->candidates;
  struct bloom_search **search = &candidates->searches[store];
  if (!*search && (*search = bloom_search_open(candidates->skip->stores[store])) == NULL)
    return SQLITE_NOMEM;
  struct bloom_criteria criteria = {.range = filling->zone_ids,
                                    .keys = keys,
                                    .key_count = count,
                                    .is_descending = candidates->is_descending};
  int rc = bloom_search_start(*search, &criteria);
  for (size_t found = 0; rc == SQLITE_OK && !bloom_search_at_end(*search); found++) {
    int64_t *ids = with_room(list->ids, list->count, &list->capacity, sizeof *ids);
    if (!ids)
      return SQLITE_NOMEM;
    list->ids = ids;
    ids[list->count++] = in_search_order(filling, bloom_search_rowid(*search));
    if (found == candidates->max_zones)
      break;
    rc = bloom_search_next(*search);
  }
  return rc;
}

static int search_clause(struct filling *filling, const struct bloom_clause *clause,
                         struct zone_list *list) {
  size_t step = clause->is_any ? 1 : clause->count;
  int rc = SQLITE_OK;
  list->count = 0;
  for (size_t i = 0; i < clause->count && rc == SQLITE_OK; i += step) {
    rc = search_store(filling, clause->store, clause->keys + i, step, list);
    if (i + step == clause->count || list->count > 2 * filling->candidates->max_zones)
      trim_zones(filling, list);
  }
  return rc;
}

static void keep_common(struct zone_list *list, const struct zone_list *other) {
  size_t kept = 0;
  for (size_t i = 0, j = 0; i < list->count; i++) {
    while (j < other->count && other->ids[j] < list->ids[i])
      j++;
    if (j < other->count && other->ids[j] == list->ids[i])
      list->ids[kept++] = list->ids[i];
  }
  list->count = kept;
}

static int search_clauses(struct filling *filling, struct zone_list *list) {
  const struct bloom_candidates *candidates = filling->candidates;
  struct zone_list other = {0};
  int rc = search_clause(filling, &candidates->clauses[0], list);
  for (int i = 1; i < candidates->clause_count && list->count > 0 && rc == SQLITE_OK; i++) {
    int64_t nearest = in_search_order(filling, list->ids[0]);
    int64_t farthest = in_search_order(filling, list->ids[list->count - 1]);
    filling->zone_ids = candidates->is_descending ? (struct bloom_range){farthest, nearest}
                                                  : (struct bloom_range){nearest, farthest};
    rc = search_clause(filling, &candidates->clauses[i], &other);
    keep_common(list, &other);
  }
  sqlite3_free(other.ids);
  return rc;
}

static int add_zones(struct filling *filling) {
  struct bloom_skip *skip = filling->candidates->skip;
  struct zone_list list = {0};
  struct bloom_zone zone;
  int rc = bloom_zone_from(skip, filling->ids.last, &zone);
  filling->zone_ids = (struct bloom_range){filling->ids.first, zone.rows ? zone.last : INT64_MAX};
  if (rc == SQLITE_OK)
    rc = search_clauses(filling, &list);
  for (size_t i = 0; i < list.count && rc == SQLITE_OK; i++) {
    rc = bloom_zone_named(skip, in_search_order(filling, list.ids[i]), &zone);
    if (rc == SQLITE_OK)
      rc = add_span(filling->candidates, (struct bloom_range){zone.first, zone.last}, 1);
  }
  sqlite3_free(list.ids);
  if (rc == SQLITE_OK && is_empty_range(filling->ids))
    return bloom_shadow_damaged(bloom_skip_shadow(skip), "it has filters for no zone");
  return rc;
}

static int compare_spans(const void *a, const void *b) {
  return compare_ids(&((const struct bloom_span *)a)->ids.first,
                     &((const struct bloom_span *)b)->ids.first);
}

/* Cuts the spans to the window, and joins those that overlap, so that no row comes twice. */
static void arrange_spans(struct bloom_candidates *candidates, struct bloom_range window) {
  struct bloom_span *spans = candidates->spans;
  size_t kept = 0;
  qsort(spans, candidates->span_count, sizeof spans[0], compare_spans);
  for (size_t i = 0; i < candidates->span_count; i++) {
    struct bloom_span span = {overlap(spans[i].ids, window), spans[i].zones};
    if (is_empty_range(span.ids))
      continue;
    if (kept == 0 || span.ids.first > spans[kept - 1].ids.last) {
      spans[kept++] = span;
      continue;
    }
    spans[kept - 1].zones += span.zones;
    if (span.ids.last > spans[kept - 1].ids.last)
      spans[kept - 1].ids.last = span.ids.last;
  }
  candidates->span_count = kept;
  for (size_t i = 0; !candidates->is_descending && i < kept / 2; i++) {
    struct bloom_span span = spans[i];
    spans[i] = spans[kept - 1 - i];
    spans[kept - 1 - i] = span;
  }
}

static int fill_from_zones(struct filling *filling, const struct bloom_skip_state *state) {
  struct bloom_candidates *candidates = filling->candidates;
  /* That counts the waiting rows, which is too much for each window. */
  bool is_first = candidates->max_zones == FIRST_WINDOW_ZONES;
  int rc = is_first ? bloom_skip_state_verify(candidates->skip, state) : SQLITE_OK;
  if (rc == SQLITE_OK)
    rc = bloom_waiting_read(candidates->skip, filling->ids, candidates->is_descending,
                            take_waiting_id, filling);
  if (rc == SQLITE_OK)
    rc = add_span(candidates, (struct bloom_range){BLOOM_UNCHOSEN_ID, BLOOM_UNCHOSEN_ID}, 0);
  if (rc == SQLITE_OK)
    rc = add_zones(filling);
  if (rc == SQLITE_OK)
    arrange_spans(candidates, filling->ids);
  if (candidates->max_zones < LAST_WINDOW_ZONES)
    candidates->max_zones *= WINDOW_GROWTH;
  return rc;
}

/* A window is either all that is left of the tail, or some of the zones. */
static int fill_window(struct bloom_candidates *candidates) {
  struct bloom_range left = candidates->left;
  struct filling filling = {.candidates = candidates, .ids = left};
  struct bloom_skip_state state;
  const char *problem;
  int rc = bloom_schema_status_state(candidates->skip, &state, &problem);
  if (rc != SQLITE_OK)
    return rc;
  int64_t tail = problem ? INT64_MIN : state.tail_start;
  if ((candidates->is_descending ? left.last : left.first) >= tail) {
    filling.ids = overlap(left, (struct bloom_range){tail, INT64_MAX});
    rc = add_span(candidates, filling.ids, 0);
  } else {
    filling.ids = overlap(left, (struct bloom_range){INT64_MIN, tail - 1});
    rc = fill_from_zones(&filling, &state);
  }
  if (rc != SQLITE_OK || (filling.ids.first == left.first && filling.ids.last == left.last))
    candidates->left = NO_IDS;
  else if (candidates->is_descending)
    candidates->left.last = filling.ids.first - 1;
  else
    candidates->left.first = filling.ids.last + 1;
  return rc;
}

int bloom_candidates_next(struct bloom_candidates *candidates, struct bloom_span *span) {
  BLOOM_ASSERT(candidates->clause_count > 0);
  while (candidates->span_count == 0) {
    int rc = is_empty_range(candidates->left) ? SQLITE_DONE : fill_window(candidates);
    if (rc != SQLITE_OK) {
      candidates->span_count = 0;
      return rc;
    }
  }
  *span = candidates->spans[--candidates->span_count];
  return SQLITE_ROW;
}
