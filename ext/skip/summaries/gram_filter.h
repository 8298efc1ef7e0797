/* A zone's filter of grams: building one from the zone's text, and checking one against it. */
#ifndef BLOOM_SKIP_SUMMARIES_GRAM_FILTER_H
#define BLOOM_SKIP_SUMMARIES_GRAM_FILTER_H

#include "../../host/values.h"
#include "grams.h"

/* Starts zeroed, but for the size of grams. */
struct bloom_gram_builder {
  enum bloom_gram_size gram_size; /* each zone chooses it for the next */
  int64_t text_bytes;
  uint64_t flags;
  uint32_t *grams; /* each once */
  size_t gram_count, gram_capacity;
  uint32_t *has_gram; /* a bitmap */
};

/* Adds a value's grams, and its size to `*text_bytes`. False when memory ran out. */
BLOOM_LOCAL bool bloom_gram_builder_add(struct bloom_gram_builder *builder, sqlite3_value *column,
                                        int64_t *text_bytes);
/* Chooses the size of the next zone's grams from this zone, before its filter is finished. */
BLOOM_LOCAL enum bloom_gram_size bloom_next_gram_size(const struct bloom_gram_builder *builder);
/* Returns `*size` bytes from sqlite3_malloc, with the filter from `offset` on, and starts the next.
 * NULL when memory ran out. */
BLOOM_LOCAL uint8_t *bloom_gram_builder_finish(struct bloom_gram_builder *builder, size_t offset,
                                               size_t *size);
/* Frees its memory and forgets what was added. It can be used again. */
BLOOM_LOCAL void bloom_gram_builder_clear(struct bloom_gram_builder *builder);

/* Says whether a filter passes every part of a value. SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_gram_filter_holds(const struct bloom_filter *filter, sqlite3_value *column,
                                        bool *holds);

#endif
