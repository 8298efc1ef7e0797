/* The rows of sqlite_master that concern one skip table. That table has no index, so they are all
 * read in one pass. */
#ifndef BLOOM_SKIP_SCHEMA_OBJECTS_H
#define BLOOM_SKIP_SCHEMA_OBJECTS_H

#include "../../vtab/statements.h"

enum bloom_object_type { BLOOM_TABLE, BLOOM_VIRTUAL_TABLE, BLOOM_VIEW, BLOOM_INDEX, BLOOM_TRIGGER };

struct bloom_object {
  enum bloom_object_type type;
  char *name, *table, *sql;
};

/* In the order of sqlite_master, which is the order of their creation. Starts zeroed. */
struct bloom_objects {
  struct bloom_object *list;
  size_t count, capacity;
};

/* Reads the base table and everything on it, the index of this name wherever it is, and everything
 * on the skip table's own ordinary tables. */
BLOOM_LOCAL int bloom_objects_read(struct bloom_objects *objects, struct bloom_shadow *shadow,
                                   const char *base, const char *index);
BLOOM_LOCAL void bloom_objects_free(struct bloom_objects *objects);

/* The trigger of this name, or without `is_trigger` the table, view or index. NULL if none. */
BLOOM_LOCAL const struct bloom_object *bloom_objects_find(const struct bloom_objects *objects,
                                                          const char *name, bool is_trigger);

/* True if `name` is the skip table's name, an underscore and the suffix. */
BLOOM_LOCAL bool bloom_is_own_name(const struct bloom_shadow *shadow, const char *name,
                                   const char *suffix);

#endif
