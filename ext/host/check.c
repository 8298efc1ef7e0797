/* bloom_check(filter, key) */
#include "arguments.h"
#include "function.h"

/* The filter is NULL, which may hold anything, or the full reader will say what is wrong. */
__attribute__((noinline, cold)) static void check_without_filter(sqlite3_context *context,
                                                                 sqlite3_value **argv) {
  struct bloom_filter filter;
  if (bloom_filter_argument(context, argv[0], argv[1], &filter))
    sqlite3_result_int(context, 1);
}

/* Validates the header and the length on every call, but not the bits: a check must cost the same
 * whatever the filter's size. */
__attribute__((flatten)) void bloom_sql_check(sqlite3_context *context, int argc,
                                              sqlite3_value **argv) {
  (void)argc;
  struct bloom_value filter;
  struct bloom_header header;
  struct bloom_key key;
  bool is_blob = sqlite3_value_type(argv[0]) == SQLITE_BLOB;
  if (is_blob && !bloom_read_typed(argv[0], SQLITE_BLOB, &filter))
    sqlite3_result_error_nomem(context);
  else if (!is_blob || bloom_parse(filter.bytes, filter.size, &header) != BLOOM_SOUND)
    check_without_filter(context, argv);
  else if (bloom_key_argument(context, argv[1], header.collation, &key))
    sqlite3_result_int(context, bloom_may_hold(filter.bytes, &header, key));
}
