/* Byte order, wide multiplication and hashing, the same on every platform. */
#ifndef BLOOM_CORE_BASE_H
#define BLOOM_CORE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#if XXH_VERSION_NUMBER < 800
#error "bloom needs xxHash 0.8.0 or later: XXH3 gave other values before that"
#endif

/* Without SSE, GCC warns that the ABI for returning vectors differs. That is harmless here, as
 * xxHash is inlined and no vector crosses a file's boundary. */
#if defined(__i386__) && !defined(__SSE__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wpsabi"
#endif

/* Declares a function that several of bloom's files share. It is static in the single-file
 * build. */
#ifdef BLOOM_SINGLE_FILE
#define BLOOM_LOCAL static
#else
#define BLOOM_LOCAL extern
#endif

/* Checks an invariant in the test builds. Never use it on input, which needs a real check. */
#ifdef BLOOM_DEBUG
#include <assert.h>
#define BLOOM_ASSERT(condition) assert(condition)
#else
#define BLOOM_ASSERT(condition) ((void)sizeof(condition))
#endif

#define BLOOM_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* 2^64 divided by the golden ratio: its multiples spread evenly over 64 bits. */
#define BLOOM_GOLDEN UINT64_C(0x9E3779B97F4A7C15)

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define BLOOM_LITTLE32(x) __builtin_bswap32(x)
#define BLOOM_LITTLE64(x) __builtin_bswap64(x)
#else
#define BLOOM_LITTLE32(x) (x)
#define BLOOM_LITTLE64(x) (x)
#endif

/* Stored integers are little-endian and may sit at any address. */
static inline uint32_t bloom_load32(const uint8_t *from) {
  uint32_t value;
  memcpy(&value, from, sizeof value);
  return BLOOM_LITTLE32(value);
}

static inline uint64_t bloom_load64(const uint8_t *from) {
  uint64_t value;
  memcpy(&value, from, sizeof value);
  return BLOOM_LITTLE64(value);
}

static inline void bloom_store32(uint8_t *to, uint32_t value) {
  value = BLOOM_LITTLE32(value);
  memcpy(to, &value, sizeof value);
}

static inline void bloom_store64(uint8_t *to, uint64_t value) {
  value = BLOOM_LITTLE64(value);
  memcpy(to, &value, sizeof value);
}

static inline uint64_t bloom_real_bits(double real) {
  uint64_t bits;
  memcpy(&bits, &real, sizeof bits);
  return bits;
}

/* floor(a * b / 2^64). */
static inline uint64_t bloom_multiply_high(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
  return (uint64_t)(__extension__(unsigned __int128) a * b >> 64);
#else
  uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
  uint64_t first = a_high * b_low + (a_low * b_low >> 32);
  uint64_t second = a_low * b_high + (uint32_t)first;
  return a_high * b_high + (first >> 32) + (second >> 32);
#endif
}

#endif
