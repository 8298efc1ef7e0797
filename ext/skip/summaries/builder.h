/* Making a zone and its filters of rows from bloom_listed_scan. */
#ifndef BLOOM_SKIP_SUMMARIES_BUILDER_H
#define BLOOM_SKIP_SUMMARIES_BUILDER_H

#include "../zones/zones.h"
#include "grams.h"

/* Starts zeroed, but for the table and the size of grams. */
struct bloom_builder {
  struct bloom_skip *skip;
  enum bloom_gram_size gram_size; /* each zone chooses it for the next */
  struct bloom_zone zone;         /* so far */
  uint64_t flags[BLOOM_SKIP_STORES];
  enum bloom_collation rules[BLOOM_MAX_LISTED];
  uint64_t *hashes; /* of the keys, repeats included */
  size_t hash_count, hash_capacity;
  uint32_t *grams; /* each once */
  size_t gram_count, gram_capacity;
  uint32_t *has_gram; /* a bitmap */
};

/* Adds the scan's current row to the zone. */
BLOOM_LOCAL int bloom_builder_add(struct bloom_builder *builder, sqlite3_stmt *scan);
/* Stores the zone, which must have rows, and starts the next. */
BLOOM_LOCAL int bloom_builder_finish(struct bloom_builder *builder);
BLOOM_LOCAL void bloom_builder_free(struct bloom_builder *builder);

#endif
