/* Telling SQLite the skip table's columns, which are the base table's and a few hidden ones. SQLite
 * keeps them until it connects the table again, so they can fall behind the base table. */
#ifndef BLOOM_SKIP_SCHEMA_DECLARATION_H
#define BLOOM_SKIP_SCHEMA_DECLARATION_H

#include "../../vtab/table.h"
#include "tracker.h"

/* The hidden columns come first, so that each has a bit of its own in a plan's colUsed. They are:
 *
 *   bloom_argument, bloom_text2, bloom_text3, bloom_text4, bloom_command, bloom_text1
 *
 * SQLite gives a call's arguments to them in order, so the first parameter has two columns: one for
 * calls, and one with its name. That is how the cursor tells a query that selects the parameter
 * from a call whose arguments SQLite has withheld. The widest tables lack the last column. */
#define BLOOM_MAX_HIDDEN (BLOOM_MAX_PARAMETERS + 2)

/* Starts zeroed. */
struct bloom_declaration {
  int hidden_count;
  uint64_t signature; /* of the columns that SQLite was told, or 0 for placeholder columns */
  struct bloom_message refusal; /* why SQLite could not be told the real ones, or "" */
  bool is_confirmed;            /* SQLite has been seen to hold them */
};

static inline int bloom_command_column(const struct bloom_definition *definition) {
  return definition->parameter_count;
}

/* For any hidden column but the command's. */
static inline int bloom_parameter_of_column(const struct bloom_definition *definition, int column) {
  return column < definition->parameter_count ? column : 0;
}

/* A hash of all that a query's meaning depends on: names, affinities and collations. Never 0. */
BLOOM_LOCAL uint64_t bloom_columns_signature(const struct bloom_base *base);

/* Declares the base table's columns, or the stored ones while it is gone. Unless the table is being
 * created, it falls back to placeholder columns: a table that does not open could not be dropped.
 */
BLOOM_LOCAL int bloom_declare_columns(struct bloom_declaration *declaration,
                                      struct bloom_table *table, struct bloom_tracker *tracker);
/* For when the connection's copy of the schema is out of date, so that it cannot be queried. */
BLOOM_LOCAL int bloom_declare_for_old_schema(struct bloom_declaration *declaration,
                                             struct bloom_table *table,
                                             struct bloom_tracker *tracker);

/* True if a column's number on the skip table is known to mean the same on the base table. */
static inline bool bloom_declaration_is_current(const struct bloom_declaration *declaration,
                                                const struct bloom_tracker *tracker) {
  return tracker->status.base.id_name && declaration->signature == tracker->status.signature;
}

/* An error, which says what to do, unless the base table can be queried with these columns. */
BLOOM_LOCAL int bloom_declaration_check(struct bloom_declaration *declaration,
                                        struct bloom_tracker *tracker);

#endif
