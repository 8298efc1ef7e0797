/* The hash table of verified filters: adding them, recording their line checksums and evicting
 * them. */
#include "verified.h"

#include "pin.h"

/* Past either limit, random filters are evicted, so that speed falls off gradually. Line checksums
 * take a sixteenth of their filter's size. The newest filter gets them even if it alone is over the
 * limit. */
#define MAX_VERIFIED 32768
#define MAX_LINE_BYTES ((size_t)64 << 20)

#define FIRST_BUCKETS 8

/* A bound filter is verified in full again after it has been checked by line once for each of its
 * lines, plus this many times. Spread over those checks, that costs about one line each. After it,
 * check.c treats the filter as a constant for the rest of the statement. */
#define MIN_CHECKS_BY_LINE 256

static size_t line_bytes_for(size_t filter_size) {
  return (filter_size / BLOOM_LINE_SIZE + 2) * sizeof(uint32_t);
}

void bloom_verified_remove(struct bloom_verified_list *list, struct bloom_verified *known) {
  struct bloom_verified **link = bloom_verified_bucket(list, known->address);
  while (*link != known)
    link = &(*link)->next;
  *link = known->next;
  list->count--;
  if (known->lines)
    list->line_bytes -= line_bytes_for(known->size);
  sqlite3_free(known->lines);
  sqlite3_free(known);
}

static void empty_bucket(struct bloom_verified_list *list, size_t bucket) {
  while (list->buckets[bucket])
    bloom_verified_remove(list, list->buckets[bucket]);
}

void bloom_verified_clear(struct bloom_verified_list *list) {
  for (size_t i = 0; i < list->bucket_count; i++)
    empty_bucket(list, i);
  BLOOM_ASSERT(list->count == 0 && list->line_bytes == 0);
  sqlite3_free(list->buckets);
}

static void free_verified_list(void *list) {
  bloom_verified_clear(list);
  sqlite3_free(list);
}

struct bloom_verified_list *bloom_verified_start(sqlite3_context *context) {
  const struct bloom_pin_host *host = bloom_function_of(context)->pin_host;
  if (host && host->trial == BLOOM_TRIAL_FAILED)
    return NULL;
  struct bloom_verified_list *list = sqlite3_malloc64(sizeof *list);
  if (!list)
    return NULL;
  *list = (struct bloom_verified_list){0};
  sqlite3_set_auxdata(context, BLOOM_VERIFIED_INDEX, list, free_verified_list);
  return sqlite3_get_auxdata(context, BLOOM_VERIFIED_INDEX); /* it may have been dropped at once */
}

static void link_verified(struct bloom_verified_list *list, struct bloom_verified *known) {
  struct bloom_verified **bucket = bloom_verified_bucket(list, known->address);
  known->next = *bucket;
  *bucket = known;
}

static bool grow_buckets(struct bloom_verified_list *list) {
  struct bloom_verified **old = list->buckets;
  size_t old_count = list->bucket_count;
  size_t count = old_count ? old_count * 2 : FIRST_BUCKETS;
  size_t bytes = count * sizeof(struct bloom_verified *);
  struct bloom_verified **buckets = sqlite3_malloc64(bytes);
  if (!buckets)
    return false;
  list->buckets = memset(buckets, 0, bytes);
  list->bucket_count = count;
  for (size_t i = 0; i < old_count; i++) {
    for (struct bloom_verified *known = old[i], *next; known; known = next) {
      next = known->next;
      link_verified(list, known);
    }
  }
  sqlite3_free(old);
  return true;
}

/* Makes room for one more filter, whose checksums take `line_bytes`. */
static bool make_room_to_verify(struct bloom_verified_list *list, size_t line_bytes) {
  while (list->count == MAX_VERIFIED ||
         (list->count > 0 && list->line_bytes + line_bytes > MAX_LINE_BYTES)) {
    uint32_t choice;
    sqlite3_randomness(sizeof choice, &choice);
    empty_bucket(list, choice % list->bucket_count);
  }
  return list->count < list->bucket_count || grow_buckets(list);
}

static size_t checks_by_line(const struct bloom_verified_list *list, size_t filter_size) {
  return list->is_bound ? filter_size / BLOOM_LINE_SIZE + MIN_CHECKS_BY_LINE : SIZE_MAX;
}

static bool record_lines(struct bloom_verified_list *list, struct bloom_verified *known,
                         const uint8_t *blob) {
  known->lines = sqlite3_malloc64(line_bytes_for(known->size));
  if (!known->lines)
    return false;
  list->line_bytes += line_bytes_for(known->size);
  size_t last = bloom_line_of(blob, known->size - 1);
  for (size_t line = 0; line <= last; line++)
    known->lines[line] = bloom_line_checksum(blob, known->size, line);
  known->checks_left = checks_by_line(list, known->size);
  return true;
}

bool bloom_verified_add(struct bloom_verified_list *list, struct bloom_verified *old,
                        const struct bloom_filter *filter, bool is_pinned) {
  bool seen_before = old && bloom_verified_matches(old, filter);
  if (seen_before && old->lines) {
    old->checks_left = checks_by_line(list, filter->size);
    return true;
  }
  /* Reuse the record. This is the usual case in a scan of many filters, which SQLite reads one
   * after another into the same buffer. */
  if (old && !seen_before && !old->lines && !old->is_pinned) {
    old->size = filter->size;
    memcpy(old->stored_header, filter->blob, BLOOM_HEADER_SIZE);
    return true;
  }
  if (old)
    bloom_verified_remove(list, old);
  if (!make_room_to_verify(list, seen_before ? line_bytes_for(filter->size) : 0))
    return false;
  struct bloom_verified *known = sqlite3_malloc64(sizeof *known);
  if (!known)
    return false;
  bloom_verified_set(known, filter, is_pinned);
  link_verified(list, known);
  list->count++;
  return !seen_before || record_lines(list, known, filter->blob);
}
