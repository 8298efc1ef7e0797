/* The arithmetic of filters: sizes for rates, rates for sizes, and estimates from the bits set. */
#ifndef BLOOM_CORE_SIZING_H
#define BLOOM_CORE_SIZING_H

#include "base.h"

#define BLOOM_WORD_BITS 64U
#define BLOOM_MAX_HASHES 64U
#define BLOOM_MAX_KEYS UINT64_C(1000000000000000)

struct bloom_shape {
  uint64_t bits; /* a multiple of BLOOM_WORD_BITS */
  unsigned hashes;
};

/* A rate as digits / 10^scale, with nine digits. SQLite versions can parse one literal to
 * neighbouring doubles; as a decimal it is the same everywhere, and so are the filter's bytes. */
struct bloom_rate {
  uint32_t digits;
  unsigned scale;
};

#define BLOOM_RATE_MIN_DIGITS 100000000U
#define BLOOM_RATE_MAX_DIGITS 999999999U
#define BLOOM_RATE_MIN_SCALE 9U
#define BLOOM_RATE_MAX_SCALE 27U

static inline bool bloom_rate_is_valid(struct bloom_rate fp) {
  return fp.digits >= BLOOM_RATE_MIN_DIGITS && fp.digits <= BLOOM_RATE_MAX_DIGITS &&
         fp.scale >= BLOOM_RATE_MIN_SCALE && fp.scale <= BLOOM_RATE_MAX_SCALE;
}

/* Cuts fp, which is at least bloom_lowest_rate(1) and below 1, to nine digits. */
BLOOM_LOCAL struct bloom_rate bloom_rate_from_real(double fp);
BLOOM_LOCAL double bloom_rate_to_real(struct bloom_rate fp);

/* The lowest rate on offer for n keys: twice the chance of sharing a 64-bit hash with one. */
BLOOM_LOCAL double bloom_lowest_rate(uint64_t n);

/* The smallest filter that meets fp with n keys, for 1 <= n <= BLOOM_MAX_KEYS and fp no lower
 * than bloom_lowest_rate(n). */
BLOOM_LOCAL struct bloom_shape bloom_shape_for_rate(uint64_t n, struct bloom_rate fp);

/* The number of hashes with the lowest textbook rate. */
BLOOM_LOCAL unsigned bloom_best_hashes(uint64_t n, uint64_t bits);

/* (1 - (1 - 1/m)^(kn))^k. */
BLOOM_LOCAL double bloom_textbook_rate(uint64_t n, struct bloom_shape shape);

/* The mean rate of real filters. It is above the textbook's when they are tiny, or when keys
 * sharing a hash matter; where the two agree within 0.1%, it is the textbook's. */
BLOOM_LOCAL double bloom_expected_rate(uint64_t n, struct bloom_shape shape);

/* What a count of set bits says. The estimate is infinite when every bit is set. */
BLOOM_LOCAL double bloom_current_rate(struct bloom_shape shape, uint64_t bits_set);
BLOOM_LOCAL double bloom_estimate_keys(struct bloom_shape shape, uint64_t bits_set);

/* True when more bits are set than n keys can explain, or all are. n is 0 without a plan. */
BLOOM_LOCAL bool bloom_is_overfull(uint64_t n, struct bloom_shape shape, uint64_t bits_set);

#endif
