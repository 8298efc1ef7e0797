/* A list of ids that grows. */
#ifndef BLOOM_VTAB_ID_LIST_H
#define BLOOM_VTAB_ID_LIST_H

#include "../host/array.h"
#include "range.h"

#include <stdlib.h>

/* Starts zeroed. */
struct bloom_id_list {
  int64_t *ids;
  size_t count, capacity;
};

static inline int bloom_id_list_add(struct bloom_id_list *list, int64_t id) {
  int64_t *ids = bloom_reserve(list->ids, list->count + 1, &list->capacity, sizeof *ids);
  if (!ids)
    return SQLITE_NOMEM;
  list->ids = ids;
  ids[list->count++] = id;
  return SQLITE_OK;
}

static inline void bloom_id_list_sort(struct bloom_id_list *list) {
  if (list->count > 1)
    qsort(list->ids, list->count, sizeof *list->ids, bloom_compare_ids);
}

/* For a sorted list. */
static inline bool bloom_id_list_has(const struct bloom_id_list *list, int64_t id) {
  size_t at = bloom_seek_id(list->ids, list->count, sizeof id, id);
  return at < list->count && list->ids[at] == id;
}

#endif
