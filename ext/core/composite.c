/* Reads and writes composite keys. FORMAT.md defines their bytes. */
#include "composite.h"

static const uint8_t composite_tag[BLOOM_COMPOSITE_TAG_SIZE] = {0x8A, 'B', 'L', 'M',
                                                                'K',  'E', 'Y', 1};

bool bloom_composite_read(const struct bloom_value *blob, size_t *offset,
                          struct bloom_value *part) {
  if (*offset >= blob->size)
    return false;
  const uint8_t *body = blob->bytes + *offset + 1;
  size_t left = blob->size - *offset - 1;
  part->type = (enum bloom_type)body[-1];
  switch (part->type) {
  case BLOOM_NULL:
    *offset += 1;
    return true;
  case BLOOM_INTEGER:
  case BLOOM_REAL:
    if (left < 8)
      return false;
    part->integer = (int64_t)bloom_load64(body);
    memcpy(&part->real, &part->integer, sizeof part->real);
    *offset += 1 + 8;
    return true;
  case BLOOM_TEXT:
  case BLOOM_BLOB:
    if (left < 4 || bloom_load32(body) > left - 4)
      return false;
    part->size = bloom_load32(body);
    part->bytes = body + 4;
    *offset += 1 + 4 + part->size;
    return true;
  }
  return false;
}

bool bloom_is_composite(const struct bloom_value *value) {
  if (value->type != BLOOM_BLOB || value->size <= sizeof composite_tag ||
      memcmp(value->bytes, composite_tag, sizeof composite_tag) != 0)
    return false;
  size_t offset = sizeof composite_tag;
  struct bloom_value part;
  while (bloom_composite_read(value, &offset, &part))
    continue;
  return offset == value->size;
}

size_t bloom_composite_part_size(const struct bloom_value *part) {
  if (part->type == BLOOM_NULL)
    return 1;
  if (part->type == BLOOM_INTEGER || part->type == BLOOM_REAL)
    return 1 + 8;
  return bloom_is_composite(part) ? part->size - sizeof composite_tag : 1 + 4 + part->size;
}

static uint8_t *put_bytes(uint8_t *to, const uint8_t *from, size_t size) {
  memcpy(to, from, size);
  return to + size;
}

uint8_t *bloom_composite_write_tag(uint8_t *to) {
  return put_bytes(to, composite_tag, sizeof composite_tag);
}

uint8_t *bloom_composite_write_part(uint8_t *to, const struct bloom_value *part) {
  if (bloom_is_composite(part))
    return put_bytes(to, part->bytes + sizeof composite_tag, part->size - sizeof composite_tag);
  *to++ = (uint8_t)part->type;
  if (part->type == BLOOM_NULL)
    return to;
  if (part->type == BLOOM_INTEGER || part->type == BLOOM_REAL) {
    bloom_store64(to,
                  part->type == BLOOM_REAL ? bloom_real_bits(part->real) : (uint64_t)part->integer);
    return to + 8;
  }
  bloom_store32(to, (uint32_t)part->size);
  return put_bytes(to + 4, part->bytes, part->size);
}
