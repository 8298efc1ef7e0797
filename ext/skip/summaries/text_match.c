/* Testing a row for the text of a call. */
#include "text_match.h"

#include "grams.h"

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

static struct bloom_search_text *copy_as_lowered(const struct bloom_value *text, bool is_utf16) {
  struct bloom_search_text *copy = sqlite3_malloc64(sizeof *copy + text->size);
  if (!copy)
    return NULL;
  copy->is_utf16 = is_utf16;
  copy->size = text->size;
  for (size_t i = 0; i < text->size; i++)
    copy->bytes[i] = bloom_lower(text->bytes[i]);
  if (is_utf16)
    repair_for_utf16(copy->bytes, copy->size);
  return copy;
}

/* A copy has no connection to say how a number is written, and the original must keep its encoding
 * for the next search. */
struct bloom_search_text *bloom_search_text_new(sqlite3_value *text, bool is_utf16) {
  bool is_number = sqlite3_value_type(text) <= SQLITE_FLOAT;
  sqlite3_value *copy = is_number ? NULL : sqlite3_value_dup(text);
  struct bloom_value value;
  struct bloom_search_text *search_text =
      (copy || is_number) && bloom_read_typed(copy ? copy : text, SQLITE_TEXT, &value)
          ? copy_as_lowered(&value, is_utf16)
          : NULL;
  sqlite3_value_free(copy);
  return search_text;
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

int bloom_search_text_find(const struct bloom_search_text *search_text, sqlite3_value *column,
                           bool *is_found) {
  struct bloom_value value;
  *is_found = false;
  if (sqlite3_value_type(column) == SQLITE_NULL)
    return SQLITE_OK;
  if (!bloom_read_typed(column, SQLITE_TEXT, &value))
    return SQLITE_NOMEM;
  if (!search_text->is_utf16 || bloom_is_regular(value.bytes, value.size)) {
    *is_found = contains_search_text(value.bytes, value.size, search_text);
    return SQLITE_OK;
  }
  struct bloom_search_text *repaired = copy_as_lowered(&value, true);
  int rc = repaired ? SQLITE_OK : SQLITE_NOMEM;
  *is_found = repaired && contains_search_text(repaired->bytes, repaired->size, search_text);
  sqlite3_free(repaired);
  return rc;
}
