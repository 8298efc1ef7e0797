/* The arguments of CREATE VIRTUAL TABLE ... USING bloom_skip(table, columns..., options...). */
#ifndef BLOOM_SKIP_DEFINITION_H
#define BLOOM_SKIP_DEFINITION_H

#include "../vtab/options.h"

#define BLOOM_MAX_LISTED 16

/* The names are as they were when the table was created. Starts zeroed. */
struct bloom_definition {
  char *table;
  char *listed[BLOOM_MAX_LISTED]; /* the key columns, and then the substrings column */
  int listed_count, key_count;
  int64_t zone_rows;
  double fp;
  bool is_manual;
};

static inline bool bloom_has_substrings(const struct bloom_definition *definition) {
  return definition->listed_count > definition->key_count;
}

BLOOM_LOCAL const struct bloom_options *bloom_skip_options(void);
/* An error unless the arguments named a table and a column. */
BLOOM_LOCAL int bloom_definition_check(const struct bloom_definition *definition,
                                       struct bloom_shadow *shadow);
BLOOM_LOCAL void bloom_definition_free(struct bloom_definition *definition);

#endif
