/* The documents on which JSON searches are measured, and the searches. */
#ifndef BLOOM_BENCH_JSON_SHAPES_H
#define BLOOM_BENCH_JSON_SHAPES_H

#include "rivals.h"

/* Each search is for the value that a random row has at `path`. */
struct json_search {
  const char *what, *path;
  const char *pattern;   /* with %s for that value as JSON */
  const char *condition; /* the same search in plain SQL, with ?1 for that value */
};

enum { RARE_VALUE, RARE_AND_COMMON, MOST_ROWS, JSON_SEARCHES };

struct json_shape {
  const char *name;
  struct sample sample; /* of a table t(id, doc) */
  struct json_search searches[JSON_SEARCHES];
};

extern const struct json_shape json_shapes[2];

#endif
