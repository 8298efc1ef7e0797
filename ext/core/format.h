/* A filter's stored bytes, as FORMAT.md describes them: the one writer and the one parser. */
#ifndef BLOOM_CORE_FORMAT_H
#define BLOOM_CORE_FORMAT_H

#include "filter.h"
#include "key.h"

#define BLOOM_HEADER_SIZE 48U
#define BLOOM_FORMAT_VERSION 1

/* All zeros is the sizeless empty filter. */
struct bloom_header {
  struct bloom_shape shape;
  enum bloom_collation collation;
  uint64_t flags;
  uint64_t n; /* as planned; n and fp are 0 for a filter of an explicit shape */
  struct bloom_rate fp;
};

enum bloom_fault {
  BLOOM_SOUND,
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

/* Checks the header and the length, in constant time. It reads no more than the header, and
 * fills `header` when the result is BLOOM_SOUND or BLOOM_WRONG_LENGTH. */
BLOOM_LOCAL enum bloom_fault bloom_parse(const uint8_t *blob, size_t size,
                                         struct bloom_header *header);

/* bloom_parse, and then the checksum of the bits. */
BLOOM_LOCAL enum bloom_fault bloom_verify(const uint8_t *blob, size_t size,
                                          struct bloom_header *header);

/* The format version of a BLOB for which bloom_parse gave BLOOM_OTHER_VERSION. */
BLOOM_LOCAL int bloom_stored_version(const uint8_t *blob);

/* The answer of a parsed filter: false is "definitely not". */
static inline bool bloom_may_hold(const uint8_t *blob, const struct bloom_header *header,
                                  struct bloom_key key) {
  if (bloom_flags_pass(header->flags, key))
    return true;
  return !bloom_key_is_null(key) && bloom_test(blob + BLOOM_HEADER_SIZE, header->shape, key.hash);
}

#endif
