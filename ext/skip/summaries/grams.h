/* Substrings as keys. A gram is a run of bytes of UTF-8, with A to Z lowered. A zone's filter holds
 * every gram of its text, so it holds every gram of any part of that text.
 *
 * Grams are four bytes long, or five in a zone that is full of ids: a thousand trace ids have a
 * third of all runs of four hex digits. */
#ifndef BLOOM_SKIP_SUMMARIES_GRAMS_H
#define BLOOM_SKIP_SUMMARIES_GRAMS_H

#include "../../core/key.h"

enum bloom_gram_size { BLOOM_SHORT_GRAM = 4, BLOOM_LONG_GRAM = 5 };

/* A zone can match a search without having all of the search's grams. The filter says why in its
 * flags, and the grams that are affected carry the partner flag, which passes it.
 *
 * - It has a REAL, whose text differs between SQLite versions.
 * - It has irregular text, which SQLite can read as characters that have other bytes.
 * - Its grams are of the other size. */
#define BLOOM_HOLDS_REAL BLOOM_NUMBER_REAL
#define BLOOM_MAY_BE_REAL BLOOM_NUMBER_DECIMAL_TEXT
#define BLOOM_HOLDS_IRREGULAR BLOOM_NUMBER_INTEGER
#define BLOOM_MAY_BE_IRREGULAR BLOOM_NUMBER_LONG_DECIMAL_TEXT

/* The two sizes are partners, so a filter and a key both carry the flag of their own size. */
static inline uint64_t bloom_gram_flag(enum bloom_gram_size size) {
  return size == BLOOM_SHORT_GRAM ? BLOOM_NUMBER_BIG_INTEGER : BLOOM_NUMBER_BIG_REAL;
}

static inline uint8_t bloom_lower(uint8_t byte) {
  return (uint8_t)(byte + ((unsigned)byte - 'A' < 26) * 32);
}

/* Shifts one more byte into the last five of a text. The newest is the most significant. */
static inline uint64_t bloom_slide(uint64_t window, uint8_t byte) {
  return window >> 8 | (uint64_t)bloom_lower(byte) << 32;
}

/* A gram is kept as a hash of so few bits that a bitmap can say which ones a zone has. A zone has
 * under one in a hundred of them, so sharing a hash adds little to its false positives. */
#define BLOOM_GRAM_BITS 22

/* The gram that ends with the newest byte of the window. */
static inline uint32_t bloom_gram(uint64_t window, enum bloom_gram_size size) {
  return (uint32_t)((window >> 8 * (BLOOM_LONG_GRAM - size)) * BLOOM_GOLDEN >>
                    (64 - BLOOM_GRAM_BITS));
}

static inline uint64_t bloom_gram_hash(uint32_t gram) {
  return bloom_hash_integer(gram);
}

/* False for text that is not well-formed UTF-8, or that has U+FFFE or U+FFFF. */
BLOOM_LOCAL bool bloom_is_regular(const uint8_t *text, size_t size);

/* More grams would cost a search more than they could save. */
#define BLOOM_MAX_GRAMS 96U

/* The grams that a zone must have. Starts zeroed. */
struct bloom_grams {
  struct bloom_key keys[BLOOM_MAX_GRAMS];
  size_t count;
};

/* Adds the grams of a text. `by_character` says that SQLite decodes both sides before
 * it compares them. */
BLOOM_LOCAL void bloom_grams_of_text(struct bloom_grams *grams, const uint8_t *text, size_t size,
                                     bool by_character);

/* Adds those of the literal runs of a pattern for LIKE with no ESCAPE, or for GLOB. */
BLOOM_LOCAL void bloom_grams_of_pattern(struct bloom_grams *grams, const char *pattern,
                                        bool is_glob);

#endif
