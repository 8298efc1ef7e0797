/* Shares a set's false-positive rate among its generations and their layers. */
#include "layers.h"

#define HASH_BITS 64U
/* Two more bits give a layer room for four times the keys at the same rate. */
#define LAYER_STEP 2U
/* The second layer has a far smaller share of the rate than the first. This keeps it about as
 * roomy. */
#define FIRST_LAYER_STEP 5U
#define LOWEST_RATE_SCALE 17U

static uint64_t power_of_ten(unsigned exponent) {
  uint64_t power = 1;
  while (exponent-- > 0)
    power *= 10;
  return power;
}

uint64_t bloom_layers_max_n(struct bloom_rate fp, unsigned generations) {
  if (!bloom_rate_is_valid(fp) || fp.scale > LOWEST_RATE_SCALE)
    return 0;
  uint64_t limit = fp.digits * power_of_ten(LOWEST_RATE_SCALE - fp.scale) / generations;
  return limit < BLOOM_MAX_KEYS ? limit : BLOOM_MAX_KEYS;
}

/* Finds floor(fp * 2^63) by long division. The divisor is below 2^57, so each step can take seven
 * bits without overflow. */
uint64_t bloom_layers_allowance(struct bloom_rate fp, unsigned generations) {
  uint64_t divisor = power_of_ten(fp.scale);
  uint64_t quotient = 0;
  uint64_t rest = fp.digits;
  for (unsigned done = 0; done < HASH_BITS - 1; done += 7) {
    quotient = quotient << 7 | (rest << 7) / divisor;
    rest = (rest << 7) % divisor;
  }
  return quotient / generations * 2;
}

/* Opens a layer that may pass `share` hashes, and returns the keys that do not fit in it. */
static uint64_t open_layer(struct bloom_layers *layers, unsigned bits, uint64_t share,
                           uint64_t keys) {
  BLOOM_ASSERT(layers->count < BLOOM_MAX_LAYERS);
  uint64_t room = share >> (HASH_BITS - bits);
  uint64_t taken = keys < room ? keys : room;
  layers->at[layers->count++] = (struct bloom_layer){bits, room, taken};
  return keys - taken;
}

/* The first layer has half of the allowance. The later ones, up to 64 bits, share the other half
 * equally. */
bool bloom_layers_plan(uint64_t allowance, uint64_t n, uint64_t keys, struct bloom_layers *layers) {
  uint64_t half = allowance / 2;
  BLOOM_ASSERT(n >= 1 && n <= half);
  /* The fewest bits, from 1, that leave room for n. Lining up the top bits is at most one short. */
  unsigned bits = HASH_BITS - (unsigned)(__builtin_clzll(n) - __builtin_clzll(half));
  bits += half >> (HASH_BITS - bits) < n;
  layers->count = 0;
  keys = open_layer(layers, bits, half, keys);

  bits += FIRST_LAYER_STEP;
  bits += bits % LAYER_STEP;
  if (keys > 0 && bits <= HASH_BITS) {
    uint64_t share = half / ((HASH_BITS - bits) / LAYER_STEP + 1);
    for (; keys > 0 && bits <= HASH_BITS; bits += LAYER_STEP)
      keys = open_layer(layers, bits, share, keys);
  }
  return keys == 0;
}

uint64_t bloom_layers_passed(const struct bloom_layers *layers) {
  uint64_t passed = 0;
  for (unsigned i = 0; i < layers->count; i++)
    passed += layers->at[i].keys << (HASH_BITS - layers->at[i].bits);
  return passed;
}
