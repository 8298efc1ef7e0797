/* What a skip table of format 1 has in the schema and later ones do not. Such a table scans until
 * it is rebuilt. A running statement cannot drop a table, so those of format 1 then stay, empty,
 * until the skip table itself is dropped. */
#ifndef BLOOM_SKIP_SCHEMA_FORMAT1_H
#define BLOOM_SKIP_SCHEMA_FORMAT1_H

#include "../../vtab/statements.h"

/* Format 1's triggers send this command, and it does nothing. */
#define BLOOM_FORMAT1_UPKEEP "upkeep"

/* Once this set of tables is open, DROP and RENAME act on those of them that exist. */
BLOOM_LOCAL void bloom_format1_open(struct bloom_tables *tables, struct bloom_shadow *shadow);
BLOOM_LOCAL bool bloom_format1_is_shadow(const char *suffix);

/* True if the schema has a table that only format 1 would have made under this name. */
BLOOM_LOCAL int bloom_format1_has_leftovers(const struct bloom_tables *tables, bool *has);

BLOOM_LOCAL bool bloom_format1_is_trigger(const char *sql);
/* Drops the view, and the triggers whose names later formats do not have. */
BLOOM_LOCAL int bloom_format1_drop_triggers(struct bloom_shadow *shadow);
BLOOM_LOCAL int bloom_format1_empty_tables(struct bloom_tables *tables);
/* Renames the tables that each rebuild of format 1 added, or without a name drops them. */
BLOOM_LOCAL int bloom_format1_move_witnesses(struct bloom_shadow *shadow, const char *name);

#endif
