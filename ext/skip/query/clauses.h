/* Turning a query's terms into the clauses that a row's summaries must pass. */
#ifndef BLOOM_SKIP_QUERY_CLAUSES_H
#define BLOOM_SKIP_QUERY_CLAUSES_H

#include "candidates.h"
#include "plan.h"
#include "search_texts.h"

/* For a term on a listed column that prunes. It adds no clause if that would not pay. */
BLOOM_LOCAL int bloom_prune_by_term(struct bloom_candidates *candidates,
                                    const struct bloom_skip_term *term, sqlite3_value *argument);
BLOOM_LOCAL int bloom_prune_by_texts(struct bloom_candidates *candidates,
                                     const struct bloom_search_texts *texts);

#endif
