/* Stored integers and checksums, written from ext/FORMAT.md so that forged bytes get past them. */
#ifndef BLOOM_TESTS_SEAL_H
#define BLOOM_TESTS_SEAL_H

#define XXH_INLINE_ALL
#include <stdint.h>
#include <xxhash.h>

enum { AT_WORDS = 8, AT_BITS_CHECKSUM = 36, AT_HEADER_CHECKSUM = 44, HEADER = 48 };

static inline uint64_t load(const uint8_t *from, int bytes) {
  uint64_t value = 0;
  for (int i = 0; i < bytes; i++)
    value |= (uint64_t)from[i] << 8 * i;
  return value;
}

static inline void store(uint8_t *to, int bytes, uint64_t value) {
  for (int i = 0; i < bytes; i++)
    to[i] = (uint8_t)(value >> 8 * i);
}

static inline void seal_header(uint8_t *header) {
  store(header + AT_HEADER_CHECKSUM, 4, XXH3_64bits(header, AT_HEADER_CHECKSUM));
}

#endif
