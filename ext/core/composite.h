/* A composite key: the BLOB that bloom_key makes from several values, called its parts. The parts
 * are stored unhashed, because their hash depends on the collation of the filter that is used. */
#ifndef BLOOM_CORE_COMPOSITE_H
#define BLOOM_CORE_COMPOSITE_H

#include "value.h"

#define BLOOM_COMPOSITE_TAG_SIZE 8

/* True when the value is a BLOB made of the tag and one or more whole parts. */
BLOOM_LOCAL bool bloom_is_composite(const struct bloom_value *value);

/* Reads the part at `*offset` of a BLOB and moves past it. False when no whole part is there. */
BLOOM_LOCAL bool bloom_composite_read(const struct bloom_value *blob, size_t *offset,
                                      struct bloom_value *part);

/* Write the tag first, then each part. A part that is itself a composite is flattened into its own
 * parts, so reading never recurses. Both writers return the address after their last byte. */
BLOOM_LOCAL size_t bloom_composite_part_size(const struct bloom_value *part);
BLOOM_LOCAL uint8_t *bloom_composite_write_tag(uint8_t *to);
BLOOM_LOCAL uint8_t *bloom_composite_write_part(uint8_t *to, const struct bloom_value *part);

#endif
