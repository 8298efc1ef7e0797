/* Making bounds of text, such as times, into plain comparisons that an index can serve.
 *
 * A bound of text may also match values of other kinds; pushdown.h lists them. Few columns hold any
 * such value, and a few seeks in the index can show that. */
#ifndef BLOOM_SKIP_QUERY_TEXT_BOUNDS_H
#define BLOOM_SKIP_QUERY_TEXT_BOUNDS_H

#include "pushdown.h"

BLOOM_LOCAL int bloom_settle_text_bounds(struct bloom_pushdown *pushdown);

#endif
