/* Remembers which filters bloom_check has verified, so that it need not checksum a whole filter for
 * every key. A statement remembers filters until it is reset. Bound filters outlive a reset, so the
 * connection remembers those.
 *
 * A filter is recognised by its address and its header. That is not proof, as SQLite may have put a
 * damaged copy at the same address. So a record also keeps a checksum of each "line", which is a
 * 64-byte cache line of the filter. A check answers 0 only if the line with the clear bit still
 * matches its checksum. */
#ifndef BLOOM_FUNCTIONS_VERIFIED_H
#define BLOOM_FUNCTIONS_VERIFIED_H

#include "../host/function.h"
#include "../host/values.h"

#define BLOOM_LINE_SIZE 64U

/* The index of a statement's list among SQLite's auxiliary data (see pin.h). It spells "BLMV". */
#define BLOOM_VERIFIED_INDEX (-0x424C4D56)

struct bloom_verified {
  struct bloom_verified *next; /* in its bucket */
  uintptr_t address;
  size_t size;
  uint8_t stored_header[BLOOM_HEADER_SIZE];
  struct bloom_header header; /* current only if it is pinned or has lines */
  bool is_pinned;             /* we own its bytes, so they cannot change */
  uint32_t *lines;            /* checksums, made only when the filter is seen a second time */
  size_t checks_left;         /* checks by line before the next full verification */
};

/* A hash table of verified filters, keyed by address. Starts zeroed, except for `is_bound`. */
struct bloom_verified_list {
  bool is_bound; /* this is the connection's list of bound filters */
  struct bloom_verified **buckets;
  size_t count, bucket_count;
  size_t line_bytes;
};

/* Gives the running statement a list. NULL if it cannot have one. */
BLOOM_LOCAL struct bloom_verified_list *bloom_verified_start(sqlite3_context *context);
BLOOM_LOCAL void bloom_verified_clear(struct bloom_verified_list *list);

/* Records a filter that is pinned or was just verified in full. `old` is the list's record for the
 * same address, or NULL, and is replaced. Returns false if memory ran out. */
BLOOM_LOCAL bool bloom_verified_add(struct bloom_verified_list *list, struct bloom_verified *old,
                                    const struct bloom_filter *filter, bool is_pinned);
BLOOM_LOCAL void bloom_verified_remove(struct bloom_verified_list *list,
                                       struct bloom_verified *known);

static inline void bloom_verified_set(struct bloom_verified *known,
                                      const struct bloom_filter *filter, bool is_pinned) {
  *known = (struct bloom_verified){.address = (uintptr_t)filter->blob,
                                   .size = filter->size,
                                   .header = filter->header,
                                   .is_pinned = is_pinned};
  memcpy(known->stored_header, filter->blob, BLOOM_HEADER_SIZE);
}

static inline struct bloom_verified **bloom_verified_bucket(const struct bloom_verified_list *list,
                                                            uintptr_t address) {
  return &list->buckets[bloom_multiply_high(address * BLOOM_GOLDEN, list->bucket_count)];
}

static inline struct bloom_verified *bloom_verified_at(const struct bloom_verified_list *list,
                                                       const uint8_t *blob) {
  if (!list || list->count == 0)
    return NULL;
  struct bloom_verified *known = *bloom_verified_bucket(list, (uintptr_t)blob);
  while (known && known->address != (uintptr_t)blob)
    known = known->next;
  return known;
}

/* Returns the record for a BLOB's address, or NULL. Sets `*list` to the list that such a record
 * belongs in, or to NULL if there is none. */
static inline struct bloom_verified *bloom_verified_find(sqlite3_context *context,
                                                         sqlite3_value *value, const uint8_t *blob,
                                                         struct bloom_verified_list **list) {
  *list = sqlite3_get_auxdata(context, BLOOM_VERIFIED_INDEX);
  struct bloom_verified *known = bloom_verified_at(*list, blob);
  if (known)
    return known;
  if (sqlite3_value_frombind(value)) {
    *list = bloom_function_of(context)->bound_filters;
    return bloom_verified_at(*list, blob);
  }
  if (!*list)
    *list = bloom_verified_start(context);
  return NULL;
}

static inline bool bloom_verified_matches(const struct bloom_verified *known,
                                          const struct bloom_filter *filter) {
  return known->size == filter->size &&
         memcmp(known->stored_header, filter->blob, BLOOM_HEADER_SIZE) == 0;
}

/* True when this check may use the line checksums. It counts the check. */
static inline bool bloom_verified_use_lines(struct bloom_verified *known,
                                            const struct bloom_filter *filter) {
  if (known->checks_left == 0 || !bloom_verified_matches(known, filter))
    return false;
  BLOOM_ASSERT(known->lines);
  known->checks_left--;
  return true;
}

/* The line that holds a byte of the filter. Lines are aligned in memory, so that checksumming one
 * touches no other cache line. The first and the last can be short. */
static inline size_t bloom_line_of(const uint8_t *blob, size_t offset) {
  return (offset + (uintptr_t)blob % BLOOM_LINE_SIZE) / BLOOM_LINE_SIZE;
}

static inline uint32_t bloom_line_checksum(const uint8_t *blob, size_t size, size_t line) {
  size_t end = (line + 1) * BLOOM_LINE_SIZE - (uintptr_t)blob % BLOOM_LINE_SIZE;
  if (__builtin_expect(line > 0 && end <= size, 1))
    return (uint32_t)XXH3_64bits(blob + end - BLOOM_LINE_SIZE, BLOOM_LINE_SIZE);
  size_t start = line > 0 ? end - BLOOM_LINE_SIZE : 0;
  return (uint32_t)XXH3_64bits(blob + start, (end < size ? end : size) - start);
}

/* True when the line that holds a byte is as it was when the filter was verified. */
static inline bool bloom_line_is_valid(const struct bloom_verified *known, const uint8_t *blob,
                                       size_t offset) {
  BLOOM_ASSERT(offset < known->size);
  size_t line = bloom_line_of(blob, offset);
  return known->lines[line] == bloom_line_checksum(blob, known->size, line);
}

#endif
