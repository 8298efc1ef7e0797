/* The BLOB that carries several values as one key. It keeps them as given, because only the
 * filter it meets knows the collation to hash them under. */
#ifndef BLOOM_CORE_COMPOSITE_H
#define BLOOM_CORE_COMPOSITE_H

#include "value.h"

#define BLOOM_COMPOSITE_TAG_SIZE 8

/* True when the value is a BLOB made of the tag and one or more whole parts. */
BLOOM_LOCAL bool bloom_is_composite(const struct bloom_value *value);

/* Reads the part at `*offset` of a BLOB and moves past it. False when no whole part is there. */
BLOOM_LOCAL bool bloom_composite_read(const struct bloom_value *blob, size_t *offset,
                                      struct bloom_value *part);

/* A composite is written as its tag, then each part. A part that is itself a composite
 * contributes its own parts, so reading never recurses. The writers return their end. */
BLOOM_LOCAL size_t bloom_composite_part_size(const struct bloom_value *part);
BLOOM_LOCAL uint8_t *bloom_composite_write_tag(uint8_t *to);
BLOOM_LOCAL uint8_t *bloom_composite_write_part(uint8_t *to, const struct bloom_value *part);

#endif
