/* The arithmetic of a set: how many bits of its hash each key keeps.
 *
 * A key that keeps b bits makes the set pass 2^-b of all hashes, so the rate is a sum with a term
 * for each stored key. Each generation of a window has its own layers and an equal share of the
 * rate. A set with no window is one generation. Everything here is in integers, and so the same on
 * every platform. */
#ifndef BLOOM_SET_LAYERS_H
#define BLOOM_SET_LAYERS_H

#include "../core/sizing.h"

#define BLOOM_MAX_LAYERS 32U
#define BLOOM_SET_LOWEST_RATE 1e-9

/* Keys fill the layers in order, and each layer keeps more bits than the one before. */
struct bloom_layers {
  unsigned count;
  struct bloom_layer {
    unsigned bits;
    uint64_t room; /* in keys */
    uint64_t keys;
  } at[BLOOM_MAX_LAYERS];
};

/* The highest n: fp * 10^17 / generations, up to BLOOM_MAX_KEYS, or 0 for an unsupported rate. A
 * generation has room for at least so many keys, whatever its n. */
BLOOM_LOCAL uint64_t bloom_layers_max_n(struct bloom_rate fp, unsigned generations);

/* How many of the 2^64 hashes one generation may pass. */
BLOOM_LOCAL uint64_t bloom_layers_allowance(struct bloom_rate fp, unsigned generations);

/* Plans the layers of a generation that stores `keys`. The first has room for at least n, which is
 * from 1 to bloom_layers_max_n. False when no layers can hold so many within the allowance. */
BLOOM_LOCAL bool bloom_layers_plan(uint64_t allowance, uint64_t n, uint64_t keys,
                                   struct bloom_layers *layers);

/* How many hashes the layers' keys pass. */
BLOOM_LOCAL uint64_t bloom_layers_passed(const struct bloom_layers *layers);

/* The bits that the latest key keeps. */
static inline unsigned bloom_layers_last_bits(const struct bloom_layers *layers) {
  return layers->at[layers->count - 1].bits;
}

#endif
