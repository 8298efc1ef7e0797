/* A generation's layers never pass more than its share of fp, and hold as many keys as is promised.
 * No test could insert so many, so this calls the arithmetic itself. */
#include "../../ext/set/layers.c" /* NOLINT(bugprone-suspicious-include) */
#include "support.h"

static void check_plan(struct bloom_rate fp, unsigned generations, uint64_t n) {
  uint64_t allowance = bloom_layers_allowance(fp, generations);
  struct bloom_layers layers;
  CHECK(!bloom_layers_plan(allowance, n, UINT64_MAX, &layers));
  CHECK(layers.at[0].room >= n && (layers.at[0].room < 2 * n || layers.at[0].bits == 1));
  long double rate = 0;
  uint64_t room = 0;
  for (unsigned i = 0; i < layers.count; i++) {
    const struct bloom_layer *layer = &layers.at[i];
    CHECK(layer->keys == layer->room && layer->room > 0 && layer->bits <= 64);
    CHECK(i == 0 || layer->bits > layers.at[i - 1].bits);
    rate += (long double)layer->keys / 2 / (long double)(UINT64_C(1) << (layer->bits - 1));
    room += layer->room;
  }
  long double allowed = (long double)fp.digits / (long double)power_of_ten(fp.scale) / generations;
  CHECK(rate <= allowed * (1 + 1e-15L) && rate > allowed / 4);
  CHECK((long double)room >= allowed * 1e17L && bloom_layers_passed(&layers) <= allowance);

  unsigned count = layers.count;
  CHECK(bloom_layers_plan(allowance, n, room, &layers) && layers.count == count);
  CHECK(!bloom_layers_plan(allowance, n, room + 1, &layers));
  CHECK(bloom_layers_plan(allowance, n, layers.at[0].room, &layers) && layers.count == 1);
}

int main(void) {
  uint64_t seed = 1;
  for (unsigned scale = BLOOM_RATE_MIN_SCALE; scale <= LOWEST_RATE_SCALE; scale++) {
    for (uint32_t i = 0; i < 200; i++) {
      uint32_t span = BLOOM_RATE_MAX_DIGITS - BLOOM_RATE_MIN_DIGITS;
      uint32_t above = i < 4 ? i % 2 * span : (uint32_t)random_below(&seed, span);
      struct bloom_rate fp = {BLOOM_RATE_MIN_DIGITS + above, scale};
      unsigned generations = i < 4   ? 1 + i / 2 * 99
                             : i % 2 ? 1
                                     : 1 + (unsigned)random_below(&seed, 100);
      uint64_t limit = bloom_layers_max_n(fp, generations);
      for (uint64_t n = 1; n < limit; n += 1 + random_below(&seed, n))
        check_plan(fp, generations, n);
      check_plan(fp, generations, limit);
    }
  }
  CHECK(bloom_layers_max_n((struct bloom_rate){BLOOM_RATE_MAX_DIGITS, 18}, 1) == 0);
  return 0;
}
