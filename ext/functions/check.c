/* bloom_check(filter, key). It answers 0 only from bits that have passed a checksum. There are
 * three ways to know that, from the fastest to the slowest:
 *
 * 1. The filter was verified earlier and cannot have changed, as it is pinned or a bound constant.
 *
 * 2. The cache line that holds the clear bit still has the checksum that verified.h recorded.
 *
 * 3. The whole filter is verified now. */
#include "check.h"
#include "../host/arguments.h"
#include "pin.h"
#include "verified.h"

/* A bound filter cannot change while its statement runs. So when one is a constant argument, its
 * record is kept as SQLite's auxiliary data for that argument. The record's address and header are
 * still compared on each call: SQLite treats an expression with date('now') as constant, although
 * it can choose another filter at the next step. */
#define FILTER_ARGUMENT 0

static inline void answer_from(sqlite3_context *context, const uint8_t *blob,
                               const struct bloom_header *header, sqlite3_value *key_value) {
  struct bloom_key key;
  if (bloom_key_argument(context, key_value, header->collation, &key))
    sqlite3_result_int(context, bloom_may_hold(blob, header, key));
}

/* Answers using the line checksums. Returns false, with no result set, if the line that would give
 * a 0 has changed. */
static inline bool answer_by_line(sqlite3_context *context, const struct bloom_verified *known,
                                  const uint8_t *blob, sqlite3_value *key_value) {
  const struct bloom_header *header = &known->header;
  struct bloom_key key;
  if (!bloom_key_argument(context, key_value, header->collation, &key))
    return true;
  if (!bloom_bits_decide(header, key)) {
    sqlite3_result_int(context, bloom_flags_pass(header->flags, key));
    return true;
  }
  uint64_t clear = bloom_find_clear(blob + BLOOM_HEADER_SIZE, header->shape, key.hash);
  if (clear != BLOOM_ALL_SET &&
      !bloom_line_is_valid(known, blob, BLOOM_HEADER_SIZE + (size_t)(clear / 8)))
    return false;
  sqlite3_result_int(context, clear == BLOOM_ALL_SET);
  return true;
}

/* Handles an argument that is not a valid filter. NULL gives 1, and anything else gives an
 * error. */
__attribute__((noinline, cold)) static void check_without_filter(sqlite3_context *context,
                                                                 sqlite3_value **argv) {
  struct bloom_filter filter;
  if (bloom_filter_argument(context, argv[0], argv[1], &filter))
    sqlite3_result_int(context, 1);
}

static bool keep_while_constant(sqlite3_context *context, const struct bloom_filter *filter) {
  struct bloom_verified *kept = sqlite3_malloc64(sizeof *kept);
  if (!kept)
    return false;
  bloom_verified_set(kept, filter, false);
  sqlite3_set_auxdata(context, FILTER_ARGUMENT, kept, sqlite3_free);
  return true;
}

/* Verifies the whole filter unless it is pinned, records it in `list`, and answers. `known` is the
 * list's old record for this address, or NULL. */
__attribute__((noinline)) static void check_in_full(sqlite3_context *context, sqlite3_value **argv,
                                                    struct bloom_filter *filter,
                                                    struct bloom_verified_list *list,
                                                    struct bloom_verified *known) {
  bool is_pinned = !known && bloom_is_pinned(context, filter->blob);
  enum bloom_fault fault = is_pinned ? bloom_parse(filter->blob, filter->size, &filter->header)
                                     : bloom_verify(filter->blob, filter->size, &filter->header);
  if (fault != BLOOM_VALID) {
    if (known)
      bloom_verified_remove(list, known);
    check_without_filter(context, argv);
  } else if (list && (!bloom_verified_add(list, known, filter, is_pinned) ||
                      (list->is_bound && !keep_while_constant(context, filter)))) {
    sqlite3_result_error_nomem(context);
  } else {
    answer_from(context, filter->blob, &filter->header, argv[1]);
  }
}

static inline void check_blob(sqlite3_context *context, sqlite3_value **argv,
                              struct bloom_filter *filter) {
  const struct bloom_verified *constant = sqlite3_get_auxdata(context, FILTER_ARGUMENT);
  if (constant && constant->address == (uintptr_t)filter->blob &&
      bloom_verified_matches(constant, filter)) {
    answer_from(context, filter->blob, &constant->header, argv[1]);
    return;
  }
  struct bloom_verified_list *list;
  struct bloom_verified *known = bloom_verified_find(context, argv[0], filter->blob, &list);
  if (known && known->is_pinned && known->size == filter->size)
    answer_from(context, filter->blob, &known->header, argv[1]);
  else if (!known || !bloom_verified_use_lines(known, filter) ||
           !answer_by_line(context, known, filter->blob, argv[1]))
    check_in_full(context, argv, filter, list, known);
}

__attribute__((flatten)) void bloom_sql_check(sqlite3_context *context, int argc,
                                              sqlite3_value **argv) {
  (void)argc;
  struct bloom_value value;
  if (sqlite3_value_type(argv[0]) != SQLITE_BLOB) {
    check_without_filter(context, argv);
  } else if (!bloom_read_typed(argv[0], SQLITE_BLOB, &value)) {
    sqlite3_result_error_nomem(context);
  } else {
    struct bloom_filter filter;
    filter.blob = value.bytes;
    filter.size = value.size;
    check_blob(context, argv, &filter);
  }
}
