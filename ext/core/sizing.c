/* Chooses a filter's size and number of hashes, and computes its false-positive rates. In the
 * formulas, m is the number of bits, k the number of hashes and n the number of keys. */
#include "sizing.h"

#include <math.h>

#define LN_2 0.6931471805599453

/* Five standard deviations: a filter holding exactly n keys is called overfull about once in
 * three million. */
#define OVERFULL_DEVIATIONS 5.0

struct bloom_rate bloom_rate_from_real(double fp) {
  /* Parsing or scaling can leave fp slightly too low. The nudge stops truncation from turning 0.01
   * into 0.00999999999. */
  const double nudge = 1.37e-5;
  unsigned scale = BLOOM_RATE_MIN_SCALE;
  double scaled = fp * 1e9;
  for (; scaled + nudge < BLOOM_RATE_MIN_DIGITS; scale++)
    scaled *= 10;
  return (struct bloom_rate){(uint32_t)fmin(scaled + nudge, BLOOM_RATE_MAX_DIGITS), scale};
}

double bloom_rate_to_real(struct bloom_rate fp) {
  return fp.digits / pow(10, fp.scale);
}

double bloom_lowest_rate(uint64_t n) {
  return (double)n * 0x1p-63;
}

/* The expected fraction of the bits that n keys set. */
static double fill_mean(uint64_t n, struct bloom_shape shape) {
  return -expm1((double)n * shape.hashes * log1p(-1 / (double)shape.bits));
}

/* The variance of that fraction, from the probabilities that one bit and two bits stay clear. The
 * formula avoids subtracting nearly equal numbers, which would lose precision. */
static double fill_variance(uint64_t n, struct bloom_shape shape, double mean) {
  double m = (double)shape.bits;
  double pair = expm1((double)n * shape.hashes * log1p(-1 / ((m - 1) * (m - 1))));
  double clear = 1 - mean;
  return fmax(0, clear * mean / m + (1 - 1 / m) * clear * clear * pair);
}

double bloom_textbook_rate(uint64_t n, struct bloom_shape shape) {
  return pow(fill_mean(n, shape), shape.hashes);
}

/* The true rate is mean(fill^k), while the textbook uses mean(fill)^k. `spread` is a second-order
 * correction for the difference, and slightly overestimates it. */
double bloom_expected_rate(uint64_t n, struct bloom_shape shape) {
  double k = shape.hashes;
  double mean = fill_mean(n, shape);
  double textbook = pow(mean, k);
  double spread = exp(k * (k - 1) / 2 * fill_variance(n, shape, mean) / (mean * mean));
  double rate = textbook * spread + (double)n * 0x1p-64;
  return rate > textbook * 1.001 ? rate : textbook;
}

/* Moves the number of hashes by `step` while that lowers the rate and the rate is above `enough`.
 * Returns the rate it ends on. */
static double walk_hashes(uint64_t n, struct bloom_shape *shape, double rate, int step,
                          double enough) {
  while (rate > enough) {
    struct bloom_shape next = {shape->bits, (unsigned)((int)shape->hashes + step)};
    if (next.hashes < 1 || next.hashes > BLOOM_MAX_HASHES)
      break;
    double next_rate = bloom_expected_rate(n, next);
    if (next_rate >= rate)
      break;
    *shape = next;
    rate = next_rate;
  }
  return rate;
}

/* Chooses the number of hashes for a filter of `words` 64-bit words, and returns true if it meets
 * the target rate. It uses more than the usual log2(1/fp) hashes only if it must, as fewer hashes
 * leave a small filter more room for extra keys. */
static bool try_words(uint64_t n, double target, uint64_t words, struct bloom_shape *shape) {
  shape->bits = words * BLOOM_WORD_BITS;
  shape->hashes = (unsigned)fmax(1, ceil(-log2(target)));
  double rate = walk_hashes(n, shape, bloom_expected_rate(n, *shape), -1, 0);
  return walk_hashes(n, shape, rate, +1, target) <= target;
}

struct bloom_shape bloom_shape_for_rate(uint64_t n, struct bloom_rate fp) {
  BLOOM_ASSERT(n >= 1 && n <= BLOOM_MAX_KEYS && bloom_rate_is_valid(fp));
  /* Aim slightly above fp, at a value that is not a round number. Rounding differences between math
   * libraries then cannot change the size, and a rate copied from a plan gives the same plan. */
  double target = (fp.digits + 1.37) / pow(10, fp.scale);

  /* No filter can be smaller than n ln(1/fp) / (ln 2)^2 bits. Grow from there in doubling steps
   * until the target is met, then bisect. */
  double bound = fmax(0, (double)n * -log(target) / (LN_2 * LN_2));
  uint64_t too_few = (uint64_t)(bound * 0.999999 / BLOOM_WORD_BITS);
  uint64_t enough = too_few + 1;
  struct bloom_shape best;
  for (uint64_t step = 1; !try_words(n, target, enough, &best); step *= 2) {
    too_few = enough;
    enough += step;
  }
  while (enough - too_few > 1) {
    uint64_t middle = too_few + (enough - too_few) / 2;
    struct bloom_shape shape;
    if (try_words(n, target, middle, &shape)) {
      enough = middle;
      best = shape;
    } else {
      too_few = middle;
    }
  }
  return best;
}

unsigned bloom_best_hashes(uint64_t n, uint64_t bits) {
  /* The rate is lowest where half of the bits are set; try the whole numbers on both sides. */
  double ideal = -LN_2 / ((double)n * log1p(-1 / (double)bits));
  unsigned below = (unsigned)fmin(fmax(ideal, 1), BLOOM_MAX_HASHES - 1);
  double rate_below = bloom_textbook_rate(n, (struct bloom_shape){bits, below});
  double rate_above = bloom_textbook_rate(n, (struct bloom_shape){bits, below + 1});
  return rate_above < rate_below || ideal >= BLOOM_MAX_HASHES ? below + 1 : below;
}

double bloom_current_rate(struct bloom_shape shape, uint64_t bits_set) {
  return bits_set == 0 ? 0 : pow((double)bits_set / (double)shape.bits, shape.hashes);
}

double bloom_estimate_keys(struct bloom_shape shape, uint64_t bits_set) {
  if (bits_set == 0)
    return 0;
  double m = (double)shape.bits;
  return log1p(-(double)bits_set / m) / (shape.hashes * log1p(-1 / m));
}

bool bloom_is_overfull(uint64_t n, struct bloom_shape shape, uint64_t bits_set) {
  if (bits_set == 0 || n == 0 || bits_set == shape.bits)
    return bits_set != 0 && bits_set == shape.bits;
  double mean = fill_mean(n, shape);
  double likely = mean + OVERFULL_DEVIATIONS * sqrt(fill_variance(n, shape, mean));
  return bits_set > n * shape.hashes || (double)bits_set > ceil(likely * (double)shape.bits);
}
