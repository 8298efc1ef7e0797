/* The arithmetic of a set: how many bits of its hash each key keeps.
 *
 * A key that keeps b bits makes the set pass 2^-b of all hashes, so the rate is a sum with a term
 * for each stored key. Everything here is in integers, and the same on every platform. */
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

/* The highest n for a rate, fp * 10^17 up to BLOOM_MAX_KEYS, or 0 for a rate that is not on offer.
 * A set has room for at least so many keys, whatever its n. */
BLOOM_LOCAL uint64_t bloom_layers_max_n(struct bloom_rate fp);

/* The layers that a set has opened once it stores `keys`. Its first has room for at least n, which
 * is from 1 to bloom_layers_max_n(fp). False when no layers can hold so many within the rate. */
BLOOM_LOCAL bool bloom_layers_plan(struct bloom_rate fp, uint64_t n, uint64_t keys,
                                   struct bloom_layers *layers);

/* The share of all hashes that they pass. */
BLOOM_LOCAL double bloom_layers_rate(const struct bloom_layers *layers);

#endif
