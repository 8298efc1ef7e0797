/* A second copy of XXH3, for CPUs with AVX2. It gives the same hash twice as fast, which speeds up
 * a scan of many filters.
 *
 * xxHash allows one instruction set in each source file, so the single-file build does not have
 * this copy. Neither does Windows, where GCC misaligns the stack for AVX. */
#ifndef BLOOM_CORE_WIDE_HASH_H
#define BLOOM_CORE_WIDE_HASH_H

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__) && !defined(BLOOM_SINGLE_FILE)
#define BLOOM_HAS_WIDE_HASH

/* Only for a CPU that has AVX2. */
uint64_t bloom_wide_hash(const uint8_t *bytes, size_t size);
#endif

#endif
