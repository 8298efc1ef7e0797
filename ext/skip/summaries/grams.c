/* Chooses the grams that a search for a text or a pattern asks for. */
#include "grams.h"

#define NOT_ASCII UINT64_C(0x8080808080808080)

/* The size of the regular character of several bytes at `text`, or 0. */
static size_t regular_size(const uint8_t *text, size_t left) {
  static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
  size_t size = text[0] >= 0xF0 ? 4 : text[0] >= 0xE0 ? 3 : 2;
  if (text[0] < 0xC0 || text[0] > 0xF4 || size > left)
    return 0;
  uint32_t point = text[0] & 0x7FU >> size;
  for (size_t i = 1; i < size; i++) {
    if ((text[i] & 0xC0) != 0x80)
      return 0;
    point = point << 6 | (text[i] & 0x3FU);
  }
  bool is_character = point >= lowest[size] && point <= 0x10FFFF && point >> 11 != 0xD800 >> 11 &&
                      point >> 1 != 0xFFFE >> 1;
  return is_character ? size : 0;
}

bool bloom_is_regular(const uint8_t *text, size_t size) {
  for (size_t at = 0, step; at < size; at += step) {
    if (size - at >= 8 && (bloom_load64(text + at) & NOT_ASCII) == 0)
      step = 8;
    else if ((step = text[at] < 0x80 ? 1 : regular_size(text + at, size - at)) == 0)
      return false;
  }
  return true;
}

/* Which bytes in a row's text can match a search's bytes beyond ASCII. */
enum gram_reading { SAME_BYTES, SAME_BYTES_IF_REGULAR, ANY_BYTES };

static void add_gram(struct bloom_grams *grams, const uint8_t *text, enum bloom_gram_size size,
                     enum gram_reading reading) {
  static const char letters_of_reals[] = "0123456789.+-einf";
  uint64_t window = 0;
  bool may_be_real = true;
  for (unsigned i = 0; i < size; i++) {
    window = bloom_slide(window, text[i]);
    may_be_real &=
        memchr(letters_of_reals, bloom_lower(text[i]), sizeof letters_of_reals - 1) != NULL;
  }
  struct bloom_key key = {bloom_gram_hash(bloom_gram(window, size)),
                          bloom_gram_flag(size) | (may_be_real ? BLOOM_MAY_BE_REAL : 0U)};
  bool is_ascii = (window & NOT_ASCII) == 0;
  if (grams->count == BLOOM_MAX_GRAMS || (!is_ascii && reading == ANY_BYTES))
    return;
  if (!is_ascii && reading == SAME_BYTES_IF_REGULAR)
    key.flags |= BLOOM_MAY_BE_IRREGULAR;
  for (size_t i = 0; i < grams->count; i++) {
    if (grams->keys[i].hash == key.hash)
      return;
  }
  grams->keys[grams->count++] = key;
}

/* Grams that overlap tend to occur together, so those that do not come first: a search stops
 * reading a group as soon as no zone in it is left. */
static void add_grams_of_size(struct bloom_grams *grams, const uint8_t *text, size_t length,
                              enum bloom_gram_size size, enum gram_reading reading, size_t limit) {
  static const size_t phases[] = {0, 2, 1, 3};
  size_t starts = length < size ? 0 : length - size + 1;
  size_t count = starts < limit ? starts : limit;
  for (size_t phase = 0; phase < BLOOM_COUNT(phases); phase++) {
    for (size_t i = phases[phase]; i < count; i += BLOOM_COUNT(phases))
      add_gram(grams, text + (size_t)((uint64_t)i * starts / count), size, reading);
  }
}

static void add_literal_run(struct bloom_grams *grams, const uint8_t *text, size_t length,
                            enum gram_reading reading, size_t limit) {
  add_grams_of_size(grams, text, length, BLOOM_SHORT_GRAM, reading, limit / 2);
  add_grams_of_size(grams, text, length, BLOOM_LONG_GRAM, reading, limit / 2);
}

static enum gram_reading reading_by_character(const uint8_t *text, size_t size) {
  return bloom_is_regular(text, size) ? SAME_BYTES_IF_REGULAR : ANY_BYTES;
}

void bloom_grams_of_text(struct bloom_grams *grams, const uint8_t *text, size_t size,
                         bool by_character) {
  add_literal_run(grams, text, size, by_character ? reading_by_character(text, size) : SAME_BYTES,
                  BLOOM_MAX_GRAMS);
}

/* Moves past a GLOB's [set], in which a ] that comes first is a member. */
static const char *past_set(const char *at) {
  at += 1 + (at[1] == '^');
  at += *at == ']';
  at += strcspn(at, "]");
  return at + (*at != '\0');
}

void bloom_grams_of_pattern(struct bloom_grams *grams, const char *pattern, bool is_glob) {
  enum gram_reading reading = reading_by_character((const uint8_t *)pattern, strlen(pattern));
  for (const char *at = pattern; *at && grams->count < BLOOM_MAX_GRAMS;) {
    size_t run = strcspn(at, is_glob ? "*?[" : "%_");
    add_literal_run(grams, (const uint8_t *)at, run, reading, BLOOM_MAX_GRAMS - grams->count);
    at += run;
    at = is_glob && *at == '[' ? past_set(at) : at + (*at != '\0');
  }
}
