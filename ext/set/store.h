/* A set's two shadow tables: reading and writing its state and its blocks.
 *
 * A function that returns an int returns a SQLite result code, with its reason in the shadow. */
#ifndef BLOOM_SET_STORE_H
#define BLOOM_SET_STORE_H

#include "../vtab/shadow.h"
#include "state.h"

/* The format and the secret are a cache of the state, so that a lookup reads only its block. A
 * rollback or another connection can make them stale. Then no block's checksum matches, and the
 * lookup reads the state again. */
struct bloom_key_set {
  struct bloom_tables tables;
  struct bloom_block_format format;
  struct bloom_secret secret; /* unused in format 1 */
  uint64_t seed;              /* of that secret */
};

BLOOM_LOCAL const struct bloom_schema *bloom_set_schema(void);

/* Reads no table. The cache starts as format 1, whose blocks can be used without the state. */
BLOOM_LOCAL void bloom_set_open(struct bloom_key_set *set, struct bloom_shadow *shadow,
                                enum bloom_collation collation);

/* Makes the cache agree with the settings, and tests whether it does. */
BLOOM_LOCAL void bloom_set_use_settings(struct bloom_key_set *set,
                                        const struct bloom_set_settings *settings);
BLOOM_LOCAL bool bloom_set_uses_settings(const struct bloom_key_set *set,
                                         const struct bloom_set_settings *settings);

/* These leave the cache alone. To the first, a damaged or newer state is no error. */
BLOOM_LOCAL int bloom_set_try_state(struct bloom_key_set *set, struct bloom_set_state *state,
                                    bool *is_valid);
BLOOM_LOCAL int bloom_set_read_state(struct bloom_key_set *set, struct bloom_set_state *state);
/* Also plans the current generation's layers. */
BLOOM_LOCAL int bloom_set_read_layers(struct bloom_key_set *set, struct bloom_set_state *state,
                                      struct bloom_layers *layers);
BLOOM_LOCAL int bloom_set_write_state(struct bloom_key_set *set,
                                      const struct bloom_set_state *state);

/* Gets a block, which lasts until it returns. It may read the state, but must not write. */
typedef int bloom_block_reader(void *data, const struct bloom_block *block);

/* Gives `reader` the block of a hash. A row that does not parse in the cached format is damage,
 * unless `is_unparsed` is given: then it only sets that. */
BLOOM_LOCAL int bloom_set_read_block(struct bloom_key_set *set, uint64_t hash,
                                     bloom_block_reader *reader, void *data, bool *is_unparsed);
/* Gives `reader` every block, in order of id. */
BLOOM_LOCAL int bloom_set_read_all_blocks(struct bloom_key_set *set, bloom_block_reader *reader,
                                          void *data);
BLOOM_LOCAL int bloom_set_write_block(struct bloom_key_set *set, const struct bloom_block_row *row);
BLOOM_LOCAL int bloom_set_delete_block(struct bloom_key_set *set, int64_t id);

/* Errors for damage. `fault` ends the sentence "block 7 ...". */
BLOOM_LOCAL int bloom_set_block_is_missing(struct bloom_key_set *set);
BLOOM_LOCAL int bloom_set_block_is_damaged(struct bloom_key_set *set, int64_t id,
                                           const char *fault);

#endif
