/* Inserting, updating or deleting one row of an index. */
#ifndef BLOOM_INDEX_CHANGE_H
#define BLOOM_INDEX_CHANGE_H

#include "merge.h"

/* argv is the old rowid or NULL, and then, unless this is a DELETE, the new rowid and filter.
 * Whatever can be refused is refused before the first write. */
BLOOM_LOCAL int bloom_change_row(struct bloom_writer *writer, int argc, sqlite3_value **argv,
                                 sqlite3_int64 *rowid);

#endif
