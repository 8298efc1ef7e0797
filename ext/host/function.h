/* What a SQL function is given when it is registered. */
#ifndef BLOOM_HOST_FUNCTION_H
#define BLOOM_HOST_FUNCTION_H

#include "api.h"

/* The user data of each registered function. A stand-in for bloom_check needs only the name. */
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
