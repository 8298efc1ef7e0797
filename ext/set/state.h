/* A set's state: the one row with its settings, its seed and its counts. Plain C; FORMAT.md defines
 * the bytes. */
#ifndef BLOOM_SET_STATE_H
#define BLOOM_SET_STATE_H

#include "block.h"
#include "layers.h"

/* Format 1 has the public hash and no window. New sets have format 2. */
#define BLOOM_SET_UNSEEDED_FORMAT 1U
#define BLOOM_SET_FORMAT 2U

#define BLOOM_SET_MAX_KEEP 100U
#define BLOOM_SET_MAX_STATE_SIZE (56 + 8 * BLOOM_SET_MAX_KEEP)

/* What is fixed when a set is created. */
struct bloom_set_settings {
  unsigned version;
  struct bloom_rate fp;
  uint64_t n;
  unsigned keep; /* 0 for a set with no window */
  uint64_t seed; /* 0 in format 1 */
};

struct bloom_set_state {
  struct bloom_set_settings settings;
  struct bloom_block_sums sums; /* only a window stores `passed`; otherwise the layers give it */
  /* By age, the prefixes that each generation added while it was current. */
  uint64_t keys[BLOOM_SET_MAX_KEEP];
};

static inline unsigned bloom_set_generations(const struct bloom_set_settings *settings) {
  return settings->keep > 0 ? settings->keep : 1;
}

/* Returns the size. */
BLOOM_LOCAL size_t bloom_state_encode(const struct bloom_set_state *state,
                                      uint8_t bytes[BLOOM_SET_MAX_STATE_SIZE]);
/* False unless the bytes are a whole and valid state of that version, which is 1 or 2. */
BLOOM_LOCAL bool bloom_state_decode(unsigned version, const uint8_t *bytes, size_t size,
                                    struct bloom_set_state *state);

/* Plans the layers that the current generation has with so many keys. False if they do not fit. */
BLOOM_LOCAL bool bloom_state_plan(const struct bloom_set_state *state, uint64_t keys,
                                  struct bloom_layers *layers);

#endif
