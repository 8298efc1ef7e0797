#include "builder.h"

#include "keys.h"

/* A search needs all of its grams to pass, so each may pass often: one in three does with these. */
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

static void *allocate_zeros(size_t size) {
  void *zeros = sqlite3_malloc64(size);
  return zeros ? memset(zeros, 0, size) : NULL;
}

static bool make_room_for_keys(struct bloom_builder *builder) {
  const struct bloom_skip *skip = builder->skip;
  size_t count = (size_t)skip->definition.key_count;
  if (builder->hash_count + count <= builder->hash_capacity)
    return true;
  size_t capacity = builder->hash_capacity + (size_t)skip->definition.zone_rows * count;
  uint64_t *hashes = sqlite3_realloc64(builder->hashes, capacity * sizeof *hashes);
  if (!hashes)
    return false;
  builder->hashes = hashes;
  builder->hash_capacity = capacity;
  for (size_t slot = 0; slot < count; slot++)
    builder->rules[slot] =
        bloom_column_rule(&skip->schema_status.base.columns[skip->schema_status.listed[slot]]);
  return true;
}

static bool add_row_keys(struct bloom_builder *builder, sqlite3_stmt *scan) {
  if (!make_room_for_keys(builder))
    return false;
  for (int slot = 0; slot < builder->skip->definition.key_count; slot++) {
    struct bloom_value value;
    if (!bloom_read_value(sqlite3_column_value(scan, 1 + slot), &value))
      return false;
    struct bloom_key key = bloom_column_key(&value, slot, builder->rules[slot]);
    builder->flags[BLOOM_KEY_STORE] |= key.flags;
    builder->hashes[builder->hash_count++] = key.hash;
  }
  return true;
}

static bool make_room_for_grams(struct bloom_builder *builder, size_t more) {
  if (builder->gram_count + more <= builder->gram_capacity)
    return true;
  if (!builder->has_gram && (builder->has_gram = allocate_zeros(GRAM_BITMAP_BYTES)) == NULL)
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
static bool add_text_grams(struct bloom_builder *builder, const uint8_t *text, size_t size) {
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

static bool add_row_text(struct bloom_builder *builder, sqlite3_value *column) {
  int type = sqlite3_value_type(column);
  struct bloom_value text;
  if (type == SQLITE_FLOAT)
    builder->flags[BLOOM_TEXT_STORE] |= BLOOM_HOLDS_REAL;
  if (type == SQLITE_FLOAT || type == SQLITE_NULL)
    return true;
  if (!bloom_read_typed(column, SQLITE_TEXT, &text))
    return false;
  if (!bloom_is_regular(text.bytes, text.size))
    builder->flags[BLOOM_TEXT_STORE] |= BLOOM_HOLDS_IRREGULAR;
  builder->zone.text_bytes += (int64_t)text.size;
  return add_text_grams(builder, text.bytes, text.size);
}

/* We are called inside a statement, so we hold the mutex that a column's value needs. */
int bloom_builder_add(struct bloom_builder *builder, sqlite3_stmt *scan) {
  const struct bloom_definition *definition = &builder->skip->definition;
  struct bloom_zone *zone = &builder->zone;
  zone->last = sqlite3_value_int64(sqlite3_column_value(scan, 0));
  if (zone->rows++ == 0)
    zone->first = zone->last;
  bool added = add_row_keys(builder, scan) &&
               (!bloom_has_substrings(definition) ||
                add_row_text(builder, sqlite3_column_value(scan, definition->listed_count)));
  return added ? SQLITE_OK : SQLITE_NOMEM;
}

/* Counts in a bitmap with 32 bits for each hash, where under one key in 32 meets another. 0 when
 * memory ran out. */
static uint64_t count_distinct_keys(const struct bloom_builder *builder) {
  struct bloom_shape shape = {32 * (uint64_t)builder->hash_count, 1};
  uint8_t *bitmap = allocate_zeros((size_t)shape.bits / 8);
  for (size_t i = 0; bitmap && i < builder->hash_count; i++)
    bloom_set(bitmap, shape, builder->hashes[i], 0);
  uint64_t count = bitmap ? bloom_count_bits(bitmap, shape.bits) : 0;
  sqlite3_free(bitmap);
  count += count / 32;
  return count < builder->hash_count ? count : builder->hash_count;
}

static uint8_t *make_key_filter(struct bloom_builder *builder) {
  struct bloom_header header = {.collation = BLOOM_BINARY,
                                .flags = builder->flags[BLOOM_KEY_STORE],
                                .n = count_distinct_keys(builder),
                                .fp = bloom_rate_from_real(builder->skip->definition.fp)};
  if (header.n == 0)
    return NULL;
  header.shape = bloom_shape_for_rate(header.n, header.fp);
  uint8_t *filter = allocate_zeros((size_t)bloom_filter_size(header.shape));
  if (!filter)
    return NULL;
  for (size_t i = 0; i < builder->hash_count; i++)
    bloom_set(filter + BLOOM_HEADER_SIZE, header.shape, builder->hashes[i], builder->hashes[i]);
  bloom_seal(filter, &header);
  return filter;
}

static struct bloom_shape shape_for_grams(size_t grams, enum bloom_gram_size size) {
  unsigned bits_for_ten =
      size == BLOOM_SHORT_GRAM ? BITS_FOR_TEN_SHORT_GRAMS : BITS_FOR_TEN_LONG_GRAMS;
  uint64_t words = (uint64_t)grams * bits_for_ten / 10 / BLOOM_WORD_BITS;
  return (struct bloom_shape){(words < MIN_GRAM_WORDS ? MIN_GRAM_WORDS : words) * BLOOM_WORD_BITS,
                              GRAM_HASHES};
}

static uint8_t *make_text_filter(struct bloom_builder *builder) {
  size_t count = builder->gram_count;
  struct bloom_header header = {.shape = shape_for_grams(count, builder->gram_size),
                                .collation = BLOOM_BINARY,
                                .flags = builder->flags[BLOOM_TEXT_STORE] |
                                         bloom_gram_flag(builder->gram_size)};
  uint8_t *filter = allocate_zeros((size_t)bloom_filter_size(header.shape));
  if (!filter)
    return NULL;
  for (size_t i = 0; i < count; i++) {
    uint64_t hash = bloom_gram_hash(builder->grams[i]);
    bloom_set(filter + BLOOM_HEADER_SIZE, header.shape, hash, hash);
    builder->has_gram[builder->grams[i] / 32] = 0;
  }
  bloom_seal(filter, &header);
  bool has_ids =
      count >= GRAMS_OF_IDS && (int64_t)count * BYTES_FOR_GRAM_OF_IDS > builder->zone.text_bytes;
  builder->gram_size = has_ids ? BLOOM_LONG_GRAM : BLOOM_SHORT_GRAM;
  builder->gram_count = 0;
  return filter;
}

int bloom_builder_finish(struct bloom_builder *builder) {
  struct bloom_skip *skip = builder->skip;
  uint8_t *filters[BLOOM_SKIP_STORES] = {NULL};
  int rc = SQLITE_OK;
  for (int i = 0; i < BLOOM_SKIP_STORES; i++) {
    if (skip->stores[i])
      filters[i] = i == BLOOM_KEY_STORE ? make_key_filter(builder) : make_text_filter(builder);
    rc = skip->stores[i] && !filters[i] ? SQLITE_NOMEM : rc;
  }
  if (rc == SQLITE_OK)
    rc = bloom_zone_write(skip, &builder->zone, filters);
  for (int i = 0; i < BLOOM_SKIP_STORES; i++) {
    sqlite3_free(filters[i]);
    builder->flags[i] = 0;
  }
  builder->zone = (struct bloom_zone){0};
  builder->hash_count = 0;
  return rc;
}

void bloom_builder_free(struct bloom_builder *builder) {
  sqlite3_free(builder->hashes);
  sqlite3_free(builder->grams);
  sqlite3_free(builder->has_gram);
}
