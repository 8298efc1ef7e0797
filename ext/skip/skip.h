/* The bloom_skip virtual table, and what the files at the top of this folder share. README.md
 * explains the parts. */
#ifndef BLOOM_SKIP_SKIP_H
#define BLOOM_SKIP_SKIP_H

#include "query/query.h"

struct bloom_skip {
  struct bloom_table table;
  struct bloom_tracker tracker;
  struct bloom_declaration declaration;
  struct bloom_zones zones;
  struct bloom_queries queries;
  unsigned named_generation; /* of the status whose names upkeep has stored */
};

static inline struct bloom_skip *bloom_skip_of(void *base) {
  return base;
}

/* arguments.c */
BLOOM_LOCAL const struct bloom_options *bloom_skip_options(void);
/* An error unless the arguments named a table and a column. */
BLOOM_LOCAL int bloom_definition_check(const struct bloom_definition *definition,
                                       struct bloom_shadow *shadow);

/* commands.c */
BLOOM_LOCAL int bloom_skip_build(struct bloom_skip *skip);
BLOOM_LOCAL int bloom_skip_update(sqlite3_vtab *base, int argc, sqlite3_value **argv,
                                  sqlite3_int64 *rowid);

/* info.c */
BLOOM_LOCAL int bloom_skip_describe(struct bloom_table *table, sqlite3_str *json);

#endif
