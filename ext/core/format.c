#include "format.h"

enum header_offset {
  AT_VERSION = 4,
  AT_KIND = 5,
  AT_COLLATION = 6,
  AT_HASHES = 7,
  AT_WORDS = 8,
  AT_FP_DIGITS = 12,
  AT_FP_SCALE = 16, /* one byte, then three that must be zero */
  AT_N = 20,
  AT_FLAGS = 28,
  AT_BITS_CHECKSUM = 36,
  AT_HEADER_CHECKSUM = 44
};

#define KIND_CLASSIC 0

static const uint8_t filter_magic[4] = {0x89, 'B', 'L', 'M'};

static inline uint32_t header_checksum(const uint8_t *blob) {
  return (uint32_t)XXH3_64bits(blob, AT_HEADER_CHECKSUM);
}

static uint64_t bits_checksum(const uint8_t *blob, struct bloom_shape shape) {
  return XXH3_64bits(blob + BLOOM_HEADER_SIZE, (size_t)(shape.bits / 8));
}

void bloom_seal(uint8_t *blob, const struct bloom_header *header) {
  memcpy(blob, filter_magic, sizeof filter_magic);
  blob[AT_VERSION] = BLOOM_FORMAT_VERSION;
  blob[AT_KIND] = KIND_CLASSIC;
  blob[AT_COLLATION] = (uint8_t)header->collation;
  blob[AT_HASHES] = (uint8_t)header->shape.hashes;
  bloom_store32(blob + AT_WORDS, (uint32_t)(header->shape.bits / BLOOM_WORD_BITS));
  bloom_store32(blob + AT_FP_DIGITS, header->fp.digits);
  bloom_store32(blob + AT_FP_SCALE, header->fp.scale);
  bloom_store64(blob + AT_N, header->n);
  bloom_store64(blob + AT_FLAGS, header->flags);
  bloom_store64(blob + AT_BITS_CHECKSUM, bits_checksum(blob, header->shape));
  bloom_store32(blob + AT_HEADER_CHECKSUM, header_checksum(blob));
}

/* A matching checksum does not show that we wrote the header, so the fields are checked too. */
static bool fields_agree(const struct bloom_header *header) {
  bool unplanned = header->n == 0 && header->fp.digits == 0 && header->fp.scale == 0;
  if (header->shape.bits == 0)
    return unplanned && header->shape.hashes == 0 && header->flags == 0 &&
           header->collation == BLOOM_FOLDED;
  if (header->shape.hashes < 1 || header->shape.hashes > BLOOM_MAX_HASHES)
    return false;
  return (header->n >= 1 && header->n <= BLOOM_MAX_KEYS && bloom_rate_is_valid(header->fp)) ||
         unplanned;
}

__attribute__((flatten)) enum bloom_fault bloom_parse(const uint8_t *blob, size_t size,
                                                      struct bloom_header *header) {
  if (size < sizeof filter_magic || memcmp(blob, filter_magic, sizeof filter_magic) != 0)
    return BLOOM_NOT_A_FILTER;
  if (size > AT_VERSION && blob[AT_VERSION] != BLOOM_FORMAT_VERSION)
    return BLOOM_OTHER_VERSION;
  if (size < BLOOM_HEADER_SIZE)
    return BLOOM_SHORT_HEADER;
  if (bloom_load32(blob + AT_HEADER_CHECKSUM) != header_checksum(blob))
    return BLOOM_DAMAGED_HEADER;

  header->shape.bits = (uint64_t)bloom_load32(blob + AT_WORDS) * BLOOM_WORD_BITS;
  header->shape.hashes = blob[AT_HASHES];
  header->collation = (enum bloom_collation)blob[AT_COLLATION];
  header->flags = bloom_load64(blob + AT_FLAGS);
  header->n = bloom_load64(blob + AT_N);
  header->fp.digits = bloom_load32(blob + AT_FP_DIGITS);
  header->fp.scale = bloom_load32(blob + AT_FP_SCALE);
  if (blob[AT_KIND] != KIND_CLASSIC || blob[AT_COLLATION] >= BLOOM_COLLATIONS ||
      header->fp.scale > UINT8_MAX || (header->flags & ~(BLOOM_KIND_FLAGS | BLOOM_FLAG_NULL)))
    return BLOOM_UNKNOWN_FEATURE;
  if (!fields_agree(header))
    return BLOOM_DAMAGED_HEADER;
  return size == bloom_filter_size(header->shape) ? BLOOM_SOUND : BLOOM_WRONG_LENGTH;
}

enum bloom_fault bloom_verify(const uint8_t *blob, size_t size, struct bloom_header *header) {
  enum bloom_fault fault = bloom_parse(blob, size, header);
  if (fault == BLOOM_SOUND &&
      bloom_load64(blob + AT_BITS_CHECKSUM) != bits_checksum(blob, header->shape))
    return BLOOM_DAMAGED_BITS;
  return fault;
}

int bloom_stored_version(const uint8_t *blob) {
  return blob[AT_VERSION];
}
