/* Collecting the distinct grams of a zone's text, and making a filter of them. */
#include "gram_filter.h"

#include "../../host/array.h"

/* A search needs all of its grams to pass, so a high false-positive rate will do: these sizes give
 * about one in three. */
#define GRAM_HASHES 2U
#define BITS_FOR_TEN_SHORT_GRAMS 24U
#define BITS_FOR_TEN_LONG_GRAMS 23U
/* A filter costs its header anyway, so a small one gets more bits than its grams need. */
#define MIN_GRAM_WORDS 16U

/* Text is taken for ids when it has this many grams, and a new one every few bytes. */
#define GRAMS_OF_IDS 16384U
#define BYTES_FOR_GRAM_OF_IDS 5

/* Text is taken a piece at a time, so that a huge value needs no room for its repeats. */
#define TEXT_PIECE ((size_t)4096)
#define MAX_GRAM_ROOM (((size_t)1 << BLOOM_GRAM_BITS) + TEXT_PIECE)
#define GRAM_BITMAP_BYTES (((size_t)1 << BLOOM_GRAM_BITS) / 8)

static bool make_room_for_grams(struct bloom_gram_builder *builder, size_t more) {
  if (builder->gram_count + more <= builder->gram_capacity)
    return true;
  if (!builder->has_gram && (builder->has_gram = bloom_allocate_zeros(GRAM_BITMAP_BYTES)) == NULL)
    return false;
  size_t capacity = builder->gram_count + builder->gram_count / 2 + 2 * TEXT_PIECE;
  if (capacity > MAX_GRAM_ROOM)
    capacity = MAX_GRAM_ROOM;
  uint32_t *grams = sqlite3_realloc64(builder->grams, capacity * sizeof *grams);
  if (!grams)
    return false;
  builder->grams = grams;
  builder->gram_capacity = capacity;
  return true;
}

/* Whether a gram is new cannot be predicted, so nothing branches on it. */
static bool add_text_grams(struct bloom_gram_builder *builder, const uint8_t *text, size_t size) {
  enum bloom_gram_size gram_size = builder->gram_size;
  uint64_t window = 0;
  size_t at = 0;
  for (; at + 1 < gram_size && at < size; at++)
    window = bloom_slide(window, text[at]);
  while (at < size) {
    size_t end = size - at < TEXT_PIECE ? size : at + TEXT_PIECE;
    if (!make_room_for_grams(builder, end - at))
      return false;
    uint32_t *next = builder->grams + builder->gram_count;
    uint32_t *bitmap = builder->has_gram;
    for (; at < end; at++) {
      window = bloom_slide(window, text[at]);
      uint32_t gram = bloom_gram(window, gram_size);
      uint32_t word = bitmap[gram / 32];
      uint32_t marked = word | 1U << gram % 32;
      bitmap[gram / 32] = marked;
      *next = gram;
      next += marked != word;
    }
    builder->gram_count = (size_t)(next - builder->grams);
  }
  return true;
}

bool bloom_gram_builder_add(struct bloom_gram_builder *builder, sqlite3_value *column,
                            int64_t *text_bytes) {
  int type = sqlite3_value_type(column);
  struct bloom_value text;
  if (type == SQLITE_FLOAT)
    builder->flags |= BLOOM_HOLDS_REAL;
  if (type == SQLITE_FLOAT || type == SQLITE_NULL)
    return true;
  if (!bloom_read_typed(column, SQLITE_TEXT, &text))
    return false;
  if (!bloom_is_regular(text.bytes, text.size))
    builder->flags |= BLOOM_HOLDS_IRREGULAR;
  *text_bytes += (int64_t)text.size;
  builder->text_bytes += (int64_t)text.size;
  return add_text_grams(builder, text.bytes, text.size);
}

static struct bloom_shape shape_for_grams(size_t grams, enum bloom_gram_size size) {
  unsigned bits_for_ten =
      size == BLOOM_SHORT_GRAM ? BITS_FOR_TEN_SHORT_GRAMS : BITS_FOR_TEN_LONG_GRAMS;
  uint64_t words = (uint64_t)grams * bits_for_ten / 10 / BLOOM_WORD_BITS;
  return (struct bloom_shape){(words < MIN_GRAM_WORDS ? MIN_GRAM_WORDS : words) * BLOOM_WORD_BITS,
                              GRAM_HASHES};
}

enum bloom_gram_size bloom_next_gram_size(const struct bloom_gram_builder *builder) {
  size_t count = builder->gram_count;
  bool has_ids =
      count >= GRAMS_OF_IDS && (int64_t)count * BYTES_FOR_GRAM_OF_IDS > builder->text_bytes;
  return has_ids ? BLOOM_LONG_GRAM : BLOOM_SHORT_GRAM;
}

uint8_t *bloom_gram_builder_finish(struct bloom_gram_builder *builder, size_t offset,
                                   size_t *size) {
  size_t count = builder->gram_count;
  struct bloom_header header = {.shape = shape_for_grams(count, builder->gram_size),
                                .collation = BLOOM_BINARY,
                                .flags = builder->flags | bloom_gram_flag(builder->gram_size)};
  *size = offset + (size_t)bloom_filter_size(header.shape);
  uint8_t *bytes = bloom_allocate_zeros(*size);
  if (!bytes)
    return NULL;
  uint8_t *filter = bytes + offset;
  for (size_t i = 0; i < count; i++) {
    uint64_t hash = bloom_gram_hash(builder->grams[i]);
    bloom_set(filter + BLOOM_HEADER_SIZE, header.shape, hash, hash);
    builder->has_gram[builder->grams[i] / 32] = 0;
  }
  bloom_seal(filter, &header);
  builder->text_bytes = 0;
  builder->gram_count = 0;
  builder->flags = 0;
  return bytes;
}

void bloom_gram_builder_clear(struct bloom_gram_builder *builder) {
  sqlite3_free(builder->grams);
  sqlite3_free(builder->has_gram);
  *builder = (struct bloom_gram_builder){.gram_size = builder->gram_size};
}

static bool has_flag(const struct bloom_filter *filter, uint64_t flag) {
  return (filter->header.flags & flag) != 0;
}

int bloom_gram_filter_holds(const struct bloom_filter *filter, sqlite3_value *column, bool *holds) {
  int type = sqlite3_value_type(column);
  struct bloom_value text;
  if (type == SQLITE_FLOAT || type == SQLITE_NULL) {
    *holds = type == SQLITE_NULL || has_flag(filter, BLOOM_HOLDS_REAL);
    return SQLITE_OK;
  }
  if (!bloom_read_typed(column, SQLITE_TEXT, &text))
    return SQLITE_NOMEM;
  enum bloom_gram_size size =
      has_flag(filter, bloom_gram_flag(BLOOM_LONG_GRAM)) ? BLOOM_LONG_GRAM : BLOOM_SHORT_GRAM;
  *holds = has_flag(filter, bloom_gram_flag(size)) &&
           (bloom_is_regular(text.bytes, text.size) || has_flag(filter, BLOOM_HOLDS_IRREGULAR));
  uint64_t window = 0;
  for (size_t at = 0; at < text.size && *holds; at++) {
    window = bloom_slide(window, text.bytes[at]);
    *holds = at + 1 < size || bloom_test(filter->blob + BLOOM_HEADER_SIZE, filter->header.shape,
                                         bloom_gram_hash(bloom_gram(window, size)));
  }
  return SQLITE_OK;
}
