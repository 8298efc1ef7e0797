/* The kinds of summary, and the stores that they choose from. Only this folder includes this. */
#ifndef BLOOM_SKIP_SUMMARIES_KINDS_H
#define BLOOM_SKIP_SUMMARIES_KINDS_H

#include "summary.h"

BLOOM_LOCAL const struct bloom_summary_kind *bloom_keys_kind(void);
BLOOM_LOCAL const struct bloom_summary_kind *bloom_substrings_kind(void);
BLOOM_LOCAL const struct bloom_summary_kind *bloom_json_kind(void);

BLOOM_LOCAL const struct bloom_summary_store *bloom_hash_store(void);
BLOOM_LOCAL const struct bloom_summary_store *bloom_gram_store(void);

#endif
