/* The exports of the WebAssembly module: core/'s parser, key rule and bit test, for a caller that
 * can pass only numbers and addresses. ext/node/filter/ is that caller, and README.md says how
 * it uses the module's memory. */
#include "../core/composite.h"
#include "../core/format.h"
#include "../core/names.h"

#include <stdlib.h>

#define EXPORT(name) __attribute__((export_name(#name))) name

/* How many hashes are computed before their bits are tested. Apart from the hashing, the reads of a
 * large filter can overlap. */
#define HASHES_AHEAD 64

struct filter {
  struct bloom_header header;
  uint8_t blob[];
};

/* Returns NULL when memory has run out. */
void *EXPORT(allocate)(size_t size) {
  return malloc(size);
}

void EXPORT(release)(void *block) {
  free(block);
}

/* Where the BLOB goes in a filter's block of memory. */
size_t EXPORT(blob_offset)(void) {
  return offsetof(struct filter, blob);
}

/* Verifies the BLOB and fills in the header. Returns NULL, or a message that says what is wrong.
 * The caller fills in the message's {names}. */
const char *EXPORT(verify)(struct filter *filter, size_t size) {
  switch (bloom_verify(filter->blob, size, &filter->header)) {
  case BLOOM_VALID:
    return NULL;
  case BLOOM_NOT_A_FILTER:
    break;
  case BLOOM_SHORT_HEADER:
    return "the filter is cut short: it ends inside its header, after {size} bytes";
  case BLOOM_OTHER_VERSION:
    return "the filter is damaged or from a newer bloom: its format is unknown to this one";
  case BLOOM_DAMAGED_HEADER:
    return "the filter's header is damaged";
  case BLOOM_UNKNOWN_FEATURE:
    return "the filter is from a newer bloom: its kind, collation or flags are unknown to this one";
  case BLOOM_WRONG_LENGTH:
    return size < bloom_filter_size(filter->header.shape)
               ? "the filter is cut short: its header says {stated} bytes, got {size}"
               : "the filter is too long: its header says {stated} bytes, got {size}";
  case BLOOM_DAMAGED_BITS:
    return "the filter's bits are damaged (wrong checksum)";
  }
  return "expected a filter (a BLOB from bloom_build), got {size} bytes: {start}";
}

double EXPORT(stated_size)(const struct filter *filter) {
  return (double)bloom_filter_size(filter->header.shape);
}

static bool may_hold(const struct filter *filter, struct bloom_key key) {
  return bloom_may_hold(filter->blob, &filter->header, key);
}

bool EXPORT(check_text)(const struct filter *filter, const uint8_t *text, size_t size) {
  return may_hold(filter, bloom_text_key(text, size, filter->header.collation));
}

/* Checks `count` texts that lie one after another, each ended by a NUL, and writes a byte for each
 * answer. Returns false if they end before `size` does, because a text has a NUL of its own. */
bool EXPORT(check_texts)(const struct filter *filter, const uint8_t *texts, size_t size,
                         size_t count, uint8_t *answers) {
  const uint8_t *end = texts + size;
  struct bloom_key keys[HASHES_AHEAD];
  for (size_t done = 0; done < count; done += HASHES_AHEAD) {
    size_t ahead = count - done < HASHES_AHEAD ? count - done : HASHES_AHEAD;
    for (size_t i = 0; i < ahead; i++) {
      const uint8_t *nul = memchr(texts, 0, (size_t)(end - texts));
      keys[i] = bloom_text_key(texts, (size_t)(nul - texts), filter->header.collation);
      texts = nul + 1;
    }
    for (size_t i = 0; i < ahead; i++)
      answers[done + i] = may_hold(filter, keys[i]);
  }
  return texts == end;
}

/* The value that check_value and write_part use. Each of the next five functions sets it. */
static struct bloom_value current;

void EXPORT(set_null)(void) {
  current = (struct bloom_value){.type = BLOOM_NULL};
}

void EXPORT(set_integer)(int64_t integer) {
  current = (struct bloom_value){.type = BLOOM_INTEGER, .integer = integer};
}

void EXPORT(set_real)(double real) {
  current = (struct bloom_value){.type = BLOOM_REAL, .real = real};
}

void EXPORT(set_text)(const uint8_t *bytes, size_t size) {
  current = (struct bloom_value){.type = BLOOM_TEXT, .bytes = bytes, .size = size};
}

void EXPORT(set_blob)(const uint8_t *bytes, size_t size) {
  current = (struct bloom_value){.type = BLOOM_BLOB, .bytes = bytes, .size = size};
}

bool EXPORT(check_value)(const struct filter *filter) {
  return may_hold(filter, bloom_value_key(&current, filter->header.collation));
}

/* These two write a composite key, and return the address after their last byte. */
uint8_t *EXPORT(write_tag)(uint8_t *to) {
  return bloom_composite_write_tag(to);
}

uint8_t *EXPORT(write_part)(uint8_t *to) {
  return bloom_composite_write_part(to, &current);
}

/* Writes the numbers of bloom_info, in the order in which ext/node/filter/info.js reads them. */
void EXPORT(write_info)(const struct filter *filter, double *to) {
  const struct bloom_header *header = &filter->header;
  uint64_t bits_set = bloom_count_bits(filter->blob + BLOOM_HEADER_SIZE, header->shape.bits);
  *to++ = (double)header->n;
  *to++ = bloom_rate_to_real(header->fp);
  *to++ = (double)header->shape.bits;
  *to++ = header->shape.hashes;
  *to++ = BLOOM_FORMAT_VERSION;
  *to++ = (double)bits_set;
  *to++ = bloom_estimate_keys(header->shape, bits_set);
  *to++ = bloom_current_rate(header->shape, bits_set);
  *to++ = bloom_is_overfull(header->n, header->shape, bits_set);
  *to = (header->flags & BLOOM_FLAG_NULL) != 0;
}

const char *EXPORT(collation_name)(const struct filter *filter) {
  return bloom_collation_name(filter->header.collation);
}

/* The kinds of number that were added, or else those that always pass. Column 0 is for plain keys,
 * and 1 to 7 are for the parts of composite keys. */
unsigned EXPORT(number_kinds)(const struct filter *filter, unsigned column, bool passing) {
  uint64_t flags = filter->header.flags;
  return (uint8_t)((passing ? bloom_partners(flags) : flags) >> 8 * column);
}

/* The name of the nth of those kinds, or NULL after the last. */
const char *EXPORT(kind_name)(unsigned kinds, unsigned nth) {
  for (size_t i = 0; i < BLOOM_COUNT(bloom_number_kinds); i++) {
    if ((kinds & bloom_number_kinds[i].flag) && nth-- == 0)
      return bloom_number_kinds[i].name;
  }
  return NULL;
}
