/* Writes a filter's header and checksums, and verifies a whole filter. */
#include "format.h"

#include "wide_hash.h"

static uint64_t bits_checksum(const uint8_t *blob, struct bloom_shape shape) {
  size_t size = (size_t)(shape.bits / 8);
#ifdef BLOOM_HAS_WIDE_HASH
  if (__builtin_cpu_supports("avx2"))
    return bloom_wide_hash(blob + BLOOM_HEADER_SIZE, size);
#endif
  return XXH3_64bits(blob + BLOOM_HEADER_SIZE, size);
}

void bloom_seal(uint8_t *blob, const struct bloom_header *header) {
  BLOOM_ASSERT(bloom_fields_agree(header));
  BLOOM_ASSERT(header->shape.bits % BLOOM_WORD_BITS == 0);
  BLOOM_ASSERT(header->shape.bits / BLOOM_WORD_BITS <= UINT32_MAX);
  memcpy(blob, BLOOM_MAGIC, BLOOM_AT_VERSION);
  blob[BLOOM_AT_VERSION] = BLOOM_FORMAT_VERSION;
  blob[BLOOM_AT_KIND] = BLOOM_CLASSIC;
  blob[BLOOM_AT_COLLATION] = (uint8_t)header->collation;
  blob[BLOOM_AT_HASHES] = (uint8_t)header->shape.hashes;
  bloom_store32(blob + BLOOM_AT_WORDS, (uint32_t)(header->shape.bits / BLOOM_WORD_BITS));
  bloom_store32(blob + BLOOM_AT_FP_DIGITS, header->fp.digits);
  bloom_store32(blob + BLOOM_AT_FP_SCALE, header->fp.scale);
  bloom_store64(blob + BLOOM_AT_N, header->n);
  bloom_store64(blob + BLOOM_AT_FLAGS, header->flags);
  bloom_store64(blob + BLOOM_AT_BITS_CHECKSUM, bits_checksum(blob, header->shape));
  bloom_store32(blob + BLOOM_AT_HEADER_CHECKSUM, bloom_header_checksum(blob));
}

enum bloom_fault bloom_verify(const uint8_t *blob, size_t size, struct bloom_header *header) {
  enum bloom_fault fault = bloom_parse(blob, size, header);
  if (fault == BLOOM_VALID &&
      bloom_load64(blob + BLOOM_AT_BITS_CHECKSUM) != bits_checksum(blob, header->shape))
    return BLOOM_DAMAGED_BITS;
  return fault;
}
