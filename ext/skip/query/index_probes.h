/* Making a doubtful term, such as a bound on a time in text, into a plain comparison that an index
 * can serve.
 *
 * Such a term may also match values of other kinds; pushdown.h lists them. Few columns hold any
 * such value, and a few seeks in the index can show that. */
#ifndef BLOOM_SKIP_QUERY_INDEX_PROBES_H
#define BLOOM_SKIP_QUERY_INDEX_PROBES_H

#include "pushdown.h"

BLOOM_LOCAL int bloom_settle_doubts(struct bloom_pushdown *pushdown);

#endif
