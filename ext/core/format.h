/* The only writer and the only parser of a filter's stored bytes: a header, then the bit array.
 * FORMAT.md defines them. */
#ifndef BLOOM_CORE_FORMAT_H
#define BLOOM_CORE_FORMAT_H

#include "filter.h"
#include "key.h"

#define BLOOM_HEADER_SIZE 48U
#define BLOOM_FORMAT_VERSION 1

enum bloom_header_offset {
  BLOOM_AT_VERSION = 4,
  BLOOM_AT_KIND = 5,
  BLOOM_AT_COLLATION = 6,
  BLOOM_AT_HASHES = 7,
  BLOOM_AT_WORDS = 8,
  BLOOM_AT_FP_DIGITS = 12,
  BLOOM_AT_FP_SCALE = 16, /* one byte, then three that must be zero */
  BLOOM_AT_N = 20,
  BLOOM_AT_FLAGS = 28,
  BLOOM_AT_BITS_CHECKSUM = 36,
  BLOOM_AT_HEADER_CHECKSUM = 44
};

#define BLOOM_CLASSIC 0
#define BLOOM_MAGIC ((const uint8_t[]){0x89, 'B', 'L', 'M'})

static inline bool bloom_has_magic(const uint8_t *bytes, size_t size) {
  return size >= BLOOM_AT_VERSION && memcmp(bytes, BLOOM_MAGIC, BLOOM_AT_VERSION) == 0;
}

static inline uint32_t bloom_header_checksum(const uint8_t *blob) {
  return (uint32_t)XXH3_64bits(blob, BLOOM_AT_HEADER_CHECKSUM);
}

/* A parsed header. All zeros means the empty filter that has no size, which is built from no
 * rows. */
struct bloom_header {
  struct bloom_shape shape;
  enum bloom_collation collation;
  uint64_t flags;
  uint64_t n; /* as planned; n and fp are 0 for a filter from bloom_new_bits */
  struct bloom_rate fp;
};

enum bloom_fault {
  BLOOM_VALID,
  BLOOM_NOT_A_FILTER,
  BLOOM_SHORT_HEADER,
  BLOOM_OTHER_VERSION,
  BLOOM_DAMAGED_HEADER,
  BLOOM_UNKNOWN_FEATURE,
  BLOOM_WRONG_LENGTH,
  BLOOM_DAMAGED_BITS
};

static inline uint64_t bloom_filter_size(struct bloom_shape shape) {
  return BLOOM_HEADER_SIZE + shape.bits / 8;
}

/* Writes the header, with both checksums, in front of the finished bits. */
BLOOM_LOCAL void bloom_seal(uint8_t *blob, const struct bloom_header *header);

/* True when the header's fields are consistent. Anyone can forge a checksum, so a matching one is
 * not enough. */
static inline bool bloom_fields_agree(const struct bloom_header *header) {
  struct bloom_shape shape = header->shape;
  if (header->collation == BLOOM_EXACT && (header->flags & BLOOM_NUMBER_FLAGS))
    return false;
  bool has_size = shape.bits != 0 && shape.hashes >= 1 && shape.hashes <= BLOOM_MAX_HASHES;
  if (__builtin_expect(header->n >= 1 && header->n <= BLOOM_MAX_KEYS, 1))
    return has_size && bloom_rate_is_valid(header->fp);
  bool is_sizeless = shape.bits == 0 && shape.hashes == 0 && header->flags == 0 &&
                     header->collation == BLOOM_FOLDED;
  return header->n == 0 && header->fp.digits == 0 && header->fp.scale == 0 &&
         (has_size || is_sizeless);
}

/* Checks the header and the length, in constant time. It reads no more than the header, and
 * fills `header` when the result is BLOOM_VALID or BLOOM_WRONG_LENGTH. Inline, as a search runs it
 * for every filter. */
static inline enum bloom_fault bloom_parse(const uint8_t *blob, size_t size,
                                           struct bloom_header *header) {
  if (!bloom_has_magic(blob, size))
    return BLOOM_NOT_A_FILTER;
  if (size > BLOOM_AT_VERSION && blob[BLOOM_AT_VERSION] != BLOOM_FORMAT_VERSION)
    return BLOOM_OTHER_VERSION;
  if (size < BLOOM_HEADER_SIZE)
    return BLOOM_SHORT_HEADER;
  if (bloom_load32(blob + BLOOM_AT_HEADER_CHECKSUM) != bloom_header_checksum(blob))
    return BLOOM_DAMAGED_HEADER;

  header->shape.bits = (uint64_t)bloom_load32(blob + BLOOM_AT_WORDS) * BLOOM_WORD_BITS;
  header->shape.hashes = blob[BLOOM_AT_HASHES];
  header->collation = (enum bloom_collation)blob[BLOOM_AT_COLLATION];
  header->flags = bloom_load64(blob + BLOOM_AT_FLAGS);
  header->n = bloom_load64(blob + BLOOM_AT_N);
  header->fp.digits = bloom_load32(blob + BLOOM_AT_FP_DIGITS);
  header->fp.scale = bloom_load32(blob + BLOOM_AT_FP_SCALE);
  if (blob[BLOOM_AT_KIND] != BLOOM_CLASSIC || blob[BLOOM_AT_COLLATION] >= BLOOM_COLLATIONS ||
      header->fp.scale > UINT8_MAX || (header->flags & ~(BLOOM_NUMBER_FLAGS | BLOOM_FLAG_NULL)))
    return BLOOM_UNKNOWN_FEATURE;
  if (!bloom_fields_agree(header))
    return BLOOM_DAMAGED_HEADER;
  return size == bloom_filter_size(header->shape) ? BLOOM_VALID : BLOOM_WRONG_LENGTH;
}

/* bloom_parse, and then the checksum of the bits. */
BLOOM_LOCAL enum bloom_fault bloom_verify(const uint8_t *blob, size_t size,
                                          struct bloom_header *header);

/* True when the answer for a key depends on the bit array, and not only on the header. */
static inline bool bloom_bits_decide(const struct bloom_header *header, struct bloom_key key) {
  return header->shape.bits != 0 && !bloom_key_is_null(key) &&
         !bloom_flags_pass(header->flags, key);
}

/* Checks a key against a parsed filter. False means "definitely not". */
static inline bool bloom_may_hold(const uint8_t *blob, const struct bloom_header *header,
                                  struct bloom_key key) {
  if (bloom_flags_pass(header->flags, key))
    return true;
  return !bloom_key_is_null(key) && bloom_test(blob + BLOOM_HEADER_SIZE, header->shape, key.hash);
}

#endif
