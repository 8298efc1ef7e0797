/* Encodes and decodes a set's state, and plans the current generation from it. */
#include "state.h"

/* Format 1 ends before the seed, and a set with no window ends after it. The checksum is last. */
enum {
  SET_AT_DIGITS = 0,
  SET_AT_SCALE = 4,
  SET_AT_N = 8,
  SET_AT_KEYS = 16,
  SET_AT_CHECKSUM_SUM = 24,
  SET_AT_BYTES = 32,
  SET_AT_SEED = 40,
  SET_AT_PASSED = 48 /* followed by the keys of each older generation */
};
#define SET_FIELD_SIZE 8U

_Static_assert(BLOOM_SET_MAX_KEEP <= 1U << (16 - BLOOM_RUN_COUNT_BITS), "an age fits its field");

/* The state's size without its checksum. */
static size_t size_of_set_fields(const struct bloom_set_settings *settings) {
  if (settings->version == BLOOM_SET_UNSEEDED_FORMAT)
    return SET_AT_SEED;
  return SET_AT_PASSED + (size_t)settings->keep * SET_FIELD_SIZE;
}

size_t bloom_state_encode(const struct bloom_set_state *state,
                          uint8_t bytes[BLOOM_SET_MAX_STATE_SIZE]) {
  const struct bloom_set_settings *settings = &state->settings;
  bloom_store32(bytes + SET_AT_DIGITS, settings->fp.digits);
  bloom_store32(bytes + SET_AT_SCALE, settings->fp.scale);
  bloom_store64(bytes + SET_AT_N, settings->n);
  bloom_store64(bytes + SET_AT_KEYS, state->keys[0]);
  bloom_store64(bytes + SET_AT_CHECKSUM_SUM, state->sums.checksums);
  bloom_store64(bytes + SET_AT_BYTES, state->sums.bytes);
  bloom_store64(bytes + SET_AT_SEED, settings->seed);
  bloom_store64(bytes + SET_AT_PASSED, state->sums.passed);
  for (size_t age = 1; age < settings->keep; age++)
    bloom_store64(bytes + SET_AT_PASSED + age * SET_FIELD_SIZE, state->keys[age]);
  size_t size = size_of_set_fields(settings);
  bloom_store64(bytes + size, XXH3_64bits(bytes, size));
  return size + SET_FIELD_SIZE;
}

bool bloom_state_decode(unsigned version, const uint8_t *bytes, size_t size,
                        struct bloom_set_state *state) {
  if (size < SET_FIELD_SIZE || size > BLOOM_SET_MAX_STATE_SIZE)
    return false;
  size -= SET_FIELD_SIZE;
  struct bloom_set_settings *settings = &state->settings;
  settings->version = version;
  settings->keep = size > SET_AT_PASSED ? (unsigned)(size - SET_AT_PASSED) / SET_FIELD_SIZE : 0;
  if (size != size_of_set_fields(settings) ||
      bloom_load64(bytes + size) != XXH3_64bits(bytes, size))
    return false;
  settings->fp.digits = bloom_load32(bytes + SET_AT_DIGITS);
  settings->fp.scale = bloom_load32(bytes + SET_AT_SCALE);
  settings->n = bloom_load64(bytes + SET_AT_N);
  settings->seed = size > SET_AT_SEED ? bloom_load64(bytes + SET_AT_SEED) : 0;
  state->keys[0] = bloom_load64(bytes + SET_AT_KEYS);
  state->sums.checksums = bloom_load64(bytes + SET_AT_CHECKSUM_SUM);
  state->sums.bytes = bloom_load64(bytes + SET_AT_BYTES);
  state->sums.passed = size > SET_AT_PASSED ? bloom_load64(bytes + SET_AT_PASSED) : 0;
  for (size_t age = 1; age < settings->keep; age++)
    state->keys[age] = bloom_load64(bytes + SET_AT_PASSED + age * SET_FIELD_SIZE);
  return settings->n >= 1 &&
         settings->n <= bloom_layers_max_n(settings->fp, bloom_set_generations(settings)) &&
         state->keys[0] < UINT64_MAX;
}

/* The keys that the current generation's first layer has room for: n, or those of the largest older
 * generation. So steady traffic needs one layer a generation, whatever n is. */
static uint64_t expected_generation_keys(const struct bloom_set_state *state) {
  const struct bloom_set_settings *settings = &state->settings;
  uint64_t largest = 0;
  for (unsigned age = 1; age < settings->keep; age++)
    largest = state->keys[age] > largest ? state->keys[age] : largest;
  if (largest <= settings->n)
    return settings->n;
  uint64_t max_n = bloom_layers_max_n(settings->fp, settings->keep);
  return largest < max_n ? largest : max_n;
}

bool bloom_state_plan(const struct bloom_set_state *state, uint64_t keys,
                      struct bloom_layers *layers) {
  const struct bloom_set_settings *settings = &state->settings;
  return bloom_layers_plan(bloom_layers_allowance(settings->fp, bloom_set_generations(settings)),
                           expected_generation_keys(state), keys, layers);
}
