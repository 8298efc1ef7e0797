/* Noting the ids that a search reads, and counting their zones. */
#include "last_search.h"

#include "../../host/array.h"

#include <stdlib.h>

/* A longer search has its zones counted as it goes, to bound the memory. */
#define MAX_NOTED_RANGES 8192U

int bloom_count_zones_read(struct bloom_last_search *last, struct bloom_zones *zones) {
  int64_t next = INT64_MIN; /* the zones that end below this have been counted */
  int rc = SQLITE_OK;
  if (last->count > 1)
    qsort(last->ranges, last->count, sizeof *last->ranges, bloom_compare_ids);
  for (size_t i = 0; i < last->count && rc == SQLITE_OK; i++) {
    struct bloom_range ids = last->ranges[i];
    struct bloom_zone zone;
    next = ids.first > next ? ids.first : next;
    while (next <= ids.last && (rc = bloom_zone_from(zones, next, &zone)) == SQLITE_OK &&
           zone.rows > 0 && zone.first <= ids.last) {
      last->zones_counted++;
      next = zone.last + 1;
    }
  }
  last->count = 0;
  return rc;
}

int bloom_note_ids_read(struct bloom_last_search *last, const void *owner,
                        struct bloom_zones *zones, struct bloom_range ids) {
  if (last->owner != owner)
    return SQLITE_OK;
  int rc = last->count == MAX_NOTED_RANGES ? bloom_count_zones_read(last, zones) : SQLITE_OK;
  struct bloom_range *ranges =
      bloom_reserve(last->ranges, last->count + 1, &last->capacity, sizeof *ranges);
  if (!ranges)
    return SQLITE_NOMEM;
  last->ranges = ranges;
  ranges[last->count++] = ids;
  return rc;
}

void bloom_note_early_end(struct bloom_last_search *last, const void *owner, int64_t id,
                          bool is_descending) {
  if (last->owner != owner || last->count == 0)
    return;
  struct bloom_range *ids = &last->ranges[last->count - 1];
  if (bloom_range_has(*ids, id))
    *(is_descending ? &ids->first : &ids->last) = id;
}
