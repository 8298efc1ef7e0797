/* Compiles XXH3 with AVX2 instructions. */
#include "wide_hash.h"

#ifdef BLOOM_HAS_WIDE_HASH
#pragma GCC target("avx2")
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t bloom_wide_hash(const uint8_t *bytes, size_t size) {
  return XXH3_64bits(bytes, size);
}
#endif
