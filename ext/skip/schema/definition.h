/* What CREATE VIRTUAL TABLE ... USING bloom_skip(table, columns..., options...) asked for. */
#ifndef BLOOM_SKIP_SCHEMA_DEFINITION_H
#define BLOOM_SKIP_SCHEMA_DEFINITION_H

#include "../../host/api.h"

#define BLOOM_MAX_LISTED 16
#define BLOOM_MAX_PARAMETERS 5

/* The names are as they were when the table was created. Starts zeroed. */
struct bloom_definition {
  char *table;
  char *listed[BLOOM_MAX_LISTED]; /* the key columns, and then the substrings column */
  int listed_count, key_count;
  const char *parameters[BLOOM_MAX_PARAMETERS]; /* the names of what a call takes */
  int parameter_count;
  int64_t zone_rows;
  double fp;
  bool is_manual;
  bool is_incomplete; /* a newer release's arguments may list more, so it can only be dropped */
};

static inline bool bloom_has_substrings(const struct bloom_definition *definition) {
  return definition->listed_count > definition->key_count;
}

#endif
