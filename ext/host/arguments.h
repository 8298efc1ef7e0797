/* Reading the arguments of SQL functions. Each reader returns false after setting the error. */
#ifndef BLOOM_HOST_ARGUMENTS_H
#define BLOOM_HOST_ARGUMENTS_H

#include "values.h"

/* Sets an error that starts with the function's name. `format` is for sqlite3_mprintf. */
BLOOM_LOCAL void bloom_fail(sqlite3_context *context, const char *format, ...);

/* Reads ([n [, fp [, collation]]]) into an otherwise zeroed header. fp defaults to 1%. The header's
 * n is 0 if n is left out, or if it is NULL and `n_may_be_null`. */
BLOOM_LOCAL bool bloom_plan_arguments(sqlite3_context *context, int argc, sqlite3_value **argv,
                                      bool n_may_be_null, struct bloom_header *header);

/* Sets the header's shape from its n and fp. Fails if fp is too low for a 64-bit hash. */
BLOOM_LOCAL bool bloom_plan_shape(sqlite3_context *context, struct bloom_header *header);

BLOOM_LOCAL bool bloom_n_argument(sqlite3_context *context, sqlite3_value *value, uint64_t *n);
BLOOM_LOCAL bool bloom_bits_argument(sqlite3_context *context, sqlite3_value *value,
                                     uint64_t *bits);
BLOOM_LOCAL bool bloom_hashes_argument(sqlite3_context *context, sqlite3_value *value,
                                       unsigned *hashes);
BLOOM_LOCAL bool bloom_collation_argument(sqlite3_context *context, sqlite3_value *value,
                                          enum bloom_collation *collation);

/* Reads and verifies a whole filter. For SQL NULL, `filter->blob` is NULL. `key` is the function's
 * key argument, or NULL if it has none; it lets the error point out swapped arguments. */
BLOOM_LOCAL bool bloom_filter_argument(sqlite3_context *context, sqlite3_value *value,
                                       sqlite3_value *key, struct bloom_filter *filter);

static inline bool bloom_key_argument(sqlite3_context *context, sqlite3_value *value,
                                      enum bloom_collation collation, struct bloom_key *key) {
  if (bloom_read_key(value, collation, key))
    return true;
  sqlite3_result_error_nomem(context);
  return false;
}

#endif
