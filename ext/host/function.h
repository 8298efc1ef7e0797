/* The user data and the callback types of bloom's SQL functions. */
#ifndef BLOOM_HOST_FUNCTION_H
#define BLOOM_HOST_FUNCTION_H

#include "api.h"

/* The user data of a registered function. bloom_index's overload of bloom_check sets only
 * `name`. */
struct bloom_function {
  const char *name;
  struct bloom_pin_host *pin_host;
  struct bloom_verified_list *bound_filters;
  struct bloom_registry *registry;
};

static inline const struct bloom_function *bloom_function_of(sqlite3_context *context) {
  return sqlite3_user_data(context);
}

typedef void bloom_call(sqlite3_context *context, int argc, sqlite3_value **argv);
typedef void bloom_final(sqlite3_context *context);

#endif
