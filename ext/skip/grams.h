/* Substrings as keys. A gram is a run of four bytes of UTF-8, with A to Z lowered. A zone's filter
 * holds every gram of its text, so it holds every gram of any part of that text. */
#ifndef BLOOM_SKIP_GRAMS_H
#define BLOOM_SKIP_GRAMS_H

#include "../core/key.h"

#define BLOOM_GRAM_SIZE 4U

/* Two things in a zone can match a search without having its grams. The filter says so in its
 * flags, and the grams that are affected carry the partner flag, which passes it.
 *
 * - A REAL, whose text differs between SQLite versions.
 * - Irregular text, which SQLite can read as characters that have other bytes. */
#define BLOOM_HOLDS_REAL BLOOM_NUMBER_REAL
#define BLOOM_MAY_BE_REAL BLOOM_NUMBER_DECIMAL_TEXT
#define BLOOM_HOLDS_IRREGULAR BLOOM_NUMBER_INTEGER
#define BLOOM_MAY_BE_IRREGULAR BLOOM_NUMBER_LONG_DECIMAL_TEXT

static inline uint8_t bloom_lower(uint8_t byte) {
  return (uint8_t)(byte + ((unsigned)byte - 'A' < 26) * 32);
}

/* The gram that ends with `byte`, given the one before it. */
static inline uint32_t bloom_next_gram(uint32_t gram, uint8_t byte) {
  return gram >> 8 | (uint32_t)bloom_lower(byte) << 24;
}

/* Four NULs count as the gram 1, so that 0 can mark a free slot. */
static inline uint64_t bloom_gram_hash(uint32_t gram) {
  return bloom_hash_integer(gram ? gram : 1);
}

/* False for text that is not well-formed UTF-8, or that has U+FFFE or U+FFFF. */
BLOOM_LOCAL bool bloom_is_regular(const uint8_t *text, size_t size);

/* More grams would cost a search more than they could save. */
#define BLOOM_MOST_GRAMS 48U

/* The grams that a zone must have. Starts zeroed. */
struct bloom_grams {
  struct bloom_key keys[BLOOM_MOST_GRAMS];
  size_t count;
};

/* Adds at most `most` grams of a text. `by_character` says that SQLite decodes both sides before it
 * compares them. */
BLOOM_LOCAL void bloom_grams_of_text(struct bloom_grams *grams, const uint8_t *text, size_t size,
                                     bool by_character, size_t most);

/* Adds those of the literal runs of a pattern for LIKE with no ESCAPE, or for GLOB. */
BLOOM_LOCAL void bloom_grams_of_pattern(struct bloom_grams *grams, const char *pattern,
                                        bool is_glob);

#endif
