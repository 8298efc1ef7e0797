/* Turning a query's terms into what a zone's filters must pass. */
#ifndef BLOOM_SKIP_CLAUSES_H
#define BLOOM_SKIP_CLAUSES_H

#include "candidates.h"
#include "needles.h"
#include "plan.h"

/* For a term that prunes. One on the id narrows the candidates' range instead. */
BLOOM_LOCAL int bloom_prune_by_term(struct bloom_candidates *candidates,
                                    const struct bloom_skip_term *term, sqlite3_value *argument);
BLOOM_LOCAL int bloom_prune_by_needles(struct bloom_candidates *candidates,
                                       const struct bloom_needles *needles);

#endif
