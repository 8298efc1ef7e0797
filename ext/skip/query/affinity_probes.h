/* Turning the safe form of a condition, such as a bound on a time in text, into the bare comparison
 * that an index can serve.
 *
 * The term may also match values of other kinds; pushdown.h lists them. Few columns hold any
 * such value, and a few seeks in the index can show that. */
#ifndef BLOOM_SKIP_QUERY_AFFINITY_PROBES_H
#define BLOOM_SKIP_QUERY_AFFINITY_PROBES_H

#include "pushdown.h"

BLOOM_LOCAL int bloom_rule_out_risks(struct bloom_pushdown *pushdown);

#endif
