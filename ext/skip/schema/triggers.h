/* The triggers through which a skip table sees each write to its base table. Their text is part of
 * the stored format: a table whose triggers say anything else does not trust its filters. */
#ifndef BLOOM_SKIP_SCHEMA_TRIGGERS_H
#define BLOOM_SKIP_SCHEMA_TRIGGERS_H

#include "../skip.h"

/* The command that they send in `auto`, with the row's id and the size of its text. */
#define BLOOM_UPKEEP "upkeep"

/* These need a schema status that has found the base table fit. `name` is the skip table's. */
BLOOM_LOCAL int bloom_triggers_create(struct bloom_skip *skip, const char *name);
/* Says whether all are there and unchanged. While the skip table is being renamed,
 * SQLite may have written `new_name` into them already. */
BLOOM_LOCAL int bloom_triggers_check(struct bloom_skip *skip, const char *new_name,
                                     bool *are_there);

BLOOM_LOCAL int bloom_triggers_drop(struct bloom_skip *skip);

#endif
