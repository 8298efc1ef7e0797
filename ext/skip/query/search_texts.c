/* Testing a row for the texts of a call. */
#include "search_texts.h"

#include "../summaries/grams.h"

#define LANES 16U
typedef uint8_t lane_vector __attribute__((vector_size(LANES)));

/* In a UTF-16 database the result of lower() is converted to UTF-16 and back, which turns a lone
 * surrogate, U+FFFE and U+FFFF into U+FFFD. Text that came from UTF-16 has no other flaws. */
static void repair_for_utf16(uint8_t *text, size_t size) {
  for (size_t i = 0; i + 2 < size; i++) {
    if ((text[i] == 0xED && text[i + 1] >= 0xA0) ||
        (text[i] == 0xEF && text[i + 1] == 0xBF && text[i + 2] >= 0xBE)) {
      text[i] = 0xEF;
      text[i + 1] = 0xBF;
      text[i + 2] = 0xBD;
    }
  }
}

static uint8_t *copy_as_lowered(const uint8_t *text, size_t size, bool is_utf16) {
  uint8_t *copy = sqlite3_malloc64(size + 1);
  for (size_t i = 0; copy && i < size; i++)
    copy[i] = bloom_lower(text[i]);
  if (copy && is_utf16)
    repair_for_utf16(copy, size);
  return copy;
}

int bloom_search_texts_add(struct bloom_search_texts *search_texts, sqlite3_value *text) {
  BLOOM_ASSERT(search_texts->count < BLOOM_MAX_HIDDEN);
  struct bloom_value value;
  if (!bloom_read_typed(text, SQLITE_TEXT, &value))
    return SQLITE_NOMEM;
  uint8_t *bytes = copy_as_lowered(value.bytes, value.size, search_texts->is_utf16);
  if (!bytes)
    return SQLITE_NOMEM;
  search_texts->list[search_texts->count++] = (struct bloom_search_text){bytes, value.size};
  return SQLITE_OK;
}

void bloom_search_texts_clear(struct bloom_search_texts *search_texts) {
  while (search_texts->count > 0)
    sqlite3_free(search_texts->list[--search_texts->count].bytes);
}

static bool starts_with(const uint8_t *text, const struct bloom_search_text *search_text) {
  for (size_t i = 0; i < search_text->size; i++) {
    if (bloom_lower(text[i]) != search_text->bytes[i])
      return false;
  }
  return true;
}

/* Tries 16 places at once by the search text's first and last bytes, with the bit of case ignored.
 */
static bool starts_in_lanes(const uint8_t *text, const struct bloom_search_text *search_text) {
  lane_vector firsts;
  lane_vector lasts;
  memcpy(&firsts, text, LANES);
  memcpy(&lasts, text + search_text->size - 1, LANES);
  lane_vector differences =
      (firsts ^ search_text->bytes[0]) | (lasts ^ search_text->bytes[search_text->size - 1]);
  lane_vector hits = (lane_vector)((differences & 0xDF) == 0);
  uint64_t halves[2];
  memcpy(halves, &hits, LANES);
  for (unsigned lane = 0; (halves[0] | halves[1]) != 0 && lane < LANES; lane++) {
    if (hits[lane] && starts_with(text + lane, search_text))
      return true;
  }
  return false;
}

static bool contains_search_text(const uint8_t *text, size_t size,
                                 const struct bloom_search_text *search_text) {
  if (search_text->size == 0 || search_text->size > size)
    return search_text->size == 0;
  /* After the first byte, instr tries only bytes that can start a character. */
  size_t starts = (search_text->bytes[0] & 0xC0) == 0x80 ? 1 : size - search_text->size + 1;
  if (starts < LANES) {
    for (size_t at = 0; at < starts; at++) {
      if (starts_with(text + at, search_text))
        return true;
    }
    return false;
  }
  for (size_t at = 0; at + LANES < starts; at += LANES) {
    if (starts_in_lanes(text + at, search_text))
      return true;
  }
  return starts_in_lanes(text + starts - LANES, search_text);
}

int bloom_search_texts_find(const struct bloom_search_texts *search_texts, sqlite3_value *column,
                            bool *has_all) {
  struct bloom_value value;
  uint8_t *repaired = NULL;
  *has_all = sqlite3_value_type(column) != SQLITE_NULL;
  if (!*has_all)
    return SQLITE_OK;
  if (!bloom_read_typed(column, SQLITE_TEXT, &value))
    return SQLITE_NOMEM;
  if (search_texts->is_utf16 && !bloom_is_regular(value.bytes, value.size) &&
      (value.bytes = repaired = copy_as_lowered(value.bytes, value.size, true)) == NULL)
    return SQLITE_NOMEM;
  for (int i = 0; i < search_texts->count && *has_all; i++)
    *has_all = contains_search_text(value.bytes, value.size, &search_texts->list[i]);
  if (repaired)
    sqlite3_free(repaired);
  return SQLITE_OK;
}
