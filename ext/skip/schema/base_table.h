/* The base table's columns, as its schema has them now. */
#ifndef BLOOM_SKIP_SCHEMA_BASE_TABLE_H
#define BLOOM_SKIP_SCHEMA_BASE_TABLE_H

#include "../../vtab/statements.h"

/* The hidden columns come first, so that each has a bit of its own in a plan's colUsed. */
#define BLOOM_MAX_TEXTS 4
#define BLOOM_COMMAND_COLUMN BLOOM_MAX_TEXTS
#define BLOOM_HIDDEN_COLUMNS (BLOOM_COMMAND_COLUMN + 1)

/* INTEGER, REAL and NUMERIC act alike in a comparison. */
enum bloom_affinity { BLOOM_NO_AFFINITY, BLOOM_TEXT_AFFINITY, BLOOM_NUMERIC_AFFINITY };

struct bloom_column {
  char *name, *type, *collation;
  enum bloom_affinity affinity;
  bool is_generated;
  bool is_input; /* its name is in the expression of a generated column */
};

/* Starts zeroed. */
struct bloom_base {
  char *name; /* NULL unless there is such a table */
  struct bloom_column *columns;
  int count;
  bool has_unique_index;
  int id; /* the INTEGER PRIMARY KEY column, or -1 */
};

/* If the name is not that of an ordinary table, this leaves the base zeroed and says why. */
BLOOM_LOCAL int bloom_base_read(struct bloom_base *base, struct bloom_shadow *shadow,
                                const char *name, struct bloom_message *why);
BLOOM_LOCAL void bloom_base_free(struct bloom_base *base);

/* -1 if there is no such column. */
BLOOM_LOCAL int bloom_base_find(const struct bloom_base *base, const char *name);

static inline const char *bloom_base_id(const struct bloom_base *base) {
  return base->id < 0 ? "_rowid_" : base->columns[base->id].name;
}

/* Only the names of a table's columns, from a schema that is out of date and so cannot be queried.
 * Leaves the base without columns if that fails. */
BLOOM_LOCAL int bloom_base_guess(struct bloom_base *base, struct bloom_shadow *shadow,
                                 const char *name);

/* Whether the skip table has the base's columns. In a shared cache it keeps those that the first
 * connection declared, whatever the later ones say. */
BLOOM_LOCAL int bloom_base_is_mirrored(const struct bloom_base *base, struct bloom_shadow *shadow,
                                       bool *is_mirrored);

/* The skip table's CREATE TABLE, from sqlite3_malloc. */
BLOOM_LOCAL char *bloom_base_declaration(const struct bloom_base *base, bool with_collations);

#endif
