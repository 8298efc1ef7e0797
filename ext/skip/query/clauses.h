/* Turning a query's terms into what a zone's filters must pass. */
#ifndef BLOOM_SKIP_QUERY_CLAUSES_H
#define BLOOM_SKIP_QUERY_CLAUSES_H

#include "candidates.h"
#include "plan.h"
#include "search_texts.h"

/* For a term that prunes. One on the id narrows the candidates' range instead. */
BLOOM_LOCAL int bloom_prune_by_term(struct bloom_candidates *candidates,
                                    const struct bloom_skip_term *term, sqlite3_value *argument);
BLOOM_LOCAL int bloom_prune_by_search_texts(struct bloom_candidates *candidates,
                                            const struct bloom_search_texts *search_texts);

#endif
