/* The arithmetic of filters: sizes for rates, rates for sizes, and estimates from the bits set. */
#ifndef BLOOM_CORE_SIZING_H
#define BLOOM_CORE_SIZING_H

#include "base.h"

#define BLOOM_WORD_BITS 64U
#define BLOOM_MAX_HASHES 64U
#define BLOOM_MAX_KEYS UINT64_C(1000000000000000)

/* A filter's shape: its number of bits, and how many of them each key sets. */
struct bloom_shape {
  uint64_t bits; /* a multiple of BLOOM_WORD_BITS */
  unsigned hashes;
};

/* A false-positive rate as a decimal of nine digits: digits / 10^scale. SQLite versions can parse
 * one literal into slightly different doubles. The decimal is the same on all of them, and so are
 * the filter's bytes. */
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

/* Truncates fp to nine digits. It must be at least bloom_lowest_rate(1), and below 1. */
BLOOM_LOCAL struct bloom_rate bloom_rate_from_real(double fp);
BLOOM_LOCAL double bloom_rate_to_real(struct bloom_rate fp);

/* The lowest rate allowed for n keys. It is twice the chance that an absent key has the same 64-bit
 * hash as one of them. */
BLOOM_LOCAL double bloom_lowest_rate(uint64_t n);

/* The smallest filter that meets fp with n keys, for 1 <= n <= BLOOM_MAX_KEYS and fp no lower
 * than bloom_lowest_rate(n). */
BLOOM_LOCAL struct bloom_shape bloom_shape_for_rate(uint64_t n, struct bloom_rate fp);

/* The number of hashes with the lowest textbook rate. */
BLOOM_LOCAL unsigned bloom_best_hashes(uint64_t n, uint64_t bits);

/* (1 - (1 - 1/m)^(kn))^k. */
BLOOM_LOCAL double bloom_textbook_rate(uint64_t n, struct bloom_shape shape);

/* The rate that real filters have on average. It is above the textbook rate for tiny filters, and
 * where 64-bit hash collisions matter. If the two agree within 0.1%, this returns the textbook
 * rate. */
BLOOM_LOCAL double bloom_expected_rate(uint64_t n, struct bloom_shape shape);

/* Estimate a filter's rate and its number of keys from how many bits are set. The number of keys is
 * infinite when every bit is set. */
BLOOM_LOCAL double bloom_current_rate(struct bloom_shape shape, uint64_t bits_set);
BLOOM_LOCAL double bloom_estimate_keys(struct bloom_shape shape, uint64_t bits_set);

/* True when more bits are set than n keys can explain, or all are. n is 0 if it is not known. */
BLOOM_LOCAL bool bloom_is_overfull(uint64_t n, struct bloom_shape shape, uint64_t bits_set);

#endif
