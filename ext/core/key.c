/* Hashes values by the key rule. A function that takes a secret gives the public hash for NULL. */
#include "key.h"

#include "composite.h"
#include "number.h"

#include <math.h>

/* Decimals of up to this many digits survive a trip through a double. */
#define EXACT_DIGITS 15
/* Text is folded through a buffer of this size. */
#define FOLD_CHUNK 256
/* Up to this size, XXH3 is small enough to inline. */
#define QUICK_TEXT 128

/* Forces inlining, so that the compiler drops the tests of a secret that is a constant NULL. */
#define KEY_INLINE __attribute__((always_inline)) static inline

typedef uint8_t byte_vector __attribute__((vector_size(16)));

/* Lowers A-Z in up to 16 bytes, and marks the lanes that hold a NUL. */
static inline byte_vector fold_piece(uint8_t *to, const uint8_t *from, size_t size) {
  byte_vector bytes = ~(byte_vector){0};
  memcpy(&bytes, from, size);
  bytes |= (byte_vector)(bytes - 'A' < 26) & 0x20;
  memcpy(to, &bytes, size);
  return (byte_vector)(bytes == 0);
}

/* Copies text with A-Z lowered, and says whether it has a NUL. The last piece overlaps the one
 * before it instead of looping over single bytes. */
static inline bool fold(uint8_t *to, const uint8_t *from, size_t size) {
  byte_vector nuls = {0};
  if (size >= 16) {
    for (size_t i = 0; i + 16 < size; i += 16)
      nuls |= fold_piece(to + i, from + i, 16);
    nuls |= fold_piece(to + size - 16, from + size - 16, 16);
  } else if (size >= 8) {
    nuls = fold_piece(to, from, 8) | fold_piece(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    nuls = fold_piece(to, from, 4) | fold_piece(to + size - 4, from + size - 4, 4);
  } else {
    for (size_t i = 0; i < size; i++)
      nuls |= fold_piece(to + i, from + i, 1);
  }
  uint64_t halves[2];
  memcpy(halves, &nuls, sizeof halves);
  return (halves[0] | halves[1]) != 0;
}

__attribute__((noinline, flatten)) static uint64_t
hash_with_secret(const uint8_t *bytes, size_t size, const struct bloom_secret *secret) {
  return XXH3_64bits_withSecret(bytes, size, secret->bytes, sizeof secret->bytes);
}

KEY_INLINE uint64_t hash_text(const uint8_t *text, size_t size, const struct bloom_secret *secret) {
  return secret ? hash_with_secret(text, size, secret) : XXH3_64bits(text, size);
}

/* XXH3 takes a secret or a seed, so with a secret the domain is added afterwards. */
KEY_INLINE uint64_t hash_in_domain(const uint8_t *bytes, size_t size, enum bloom_domain domain,
                                   const struct bloom_secret *secret) {
  return secret ? hash_with_secret(bytes, size, secret) + bloom_seed(domain)
                : XXH3_64bits_withSeed(bytes, size, bloom_seed(domain));
}

/* Starts hash_text for text that comes in pieces. */
static void start_text_hash(XXH3_state_t *state, const struct bloom_secret *secret) {
  XXH3_INITSTATE(state);
  if (secret)
    XXH3_64bits_reset_withSecret(state, secret->bytes, sizeof secret->bytes);
  else
    XXH3_64bits_reset(state);
}

__attribute__((noinline)) static uint64_t hash_long_folded(const uint8_t *text, size_t size,
                                                           const struct bloom_secret *secret) {
  uint8_t chunk[FOLD_CHUNK];
  XXH3_state_t state;
  start_text_hash(&state, secret);
  for (size_t done = 0; done < size; done += sizeof chunk) {
    size_t part = size - done < sizeof chunk ? size - done : sizeof chunk;
    fold(chunk, text + done, part);
    XXH3_64bits_update(&state, chunk, part);
  }
  return XXH3_64bits_digest(&state);
}

static uint64_t hash_folded(const uint8_t *text, size_t size, const struct bloom_secret *secret) {
  uint8_t folded[FOLD_CHUNK];
  if (size > sizeof folded)
    return hash_long_folded(text, size, secret);
  fold(folded, text, size);
  return hash_text(folded, size, secret);
}

static inline uint64_t hash_pair(uint64_t first, uint64_t second, enum bloom_domain domain,
                                 const struct bloom_secret *secret) {
  uint8_t bytes[16];
  bloom_store64(bytes, first);
  bloom_store64(bytes + 8, second);
  return hash_in_domain(bytes, sizeof bytes, domain, secret);
}

static inline struct bloom_key whole_number_key(int64_t integer, enum bloom_collation collation,
                                                const struct bloom_secret *secret) {
  uint8_t bytes[8];
  bloom_store64(bytes, (uint64_t)integer);
  return (struct bloom_key){hash_in_domain(bytes, sizeof bytes, BLOOM_DOMAIN_INTEGER, secret),
                            bloom_integer_key(integer, collation).flags};
}

/* The hash of the significant digits, as if the point were not among them. */
static uint64_t hash_digits(const struct bloom_number *number, const struct bloom_secret *secret) {
  size_t size = (size_t)(number->end - number->first);
  const uint8_t *point = number->has_point ? memchr(number->first, '.', size) : NULL;
  if (!point)
    return hash_text(number->first, size, secret);
  XXH3_state_t state;
  start_text_hash(&state, secret);
  XXH3_64bits_update(&state, number->first, (size_t)(point - number->first));
  XXH3_64bits_update(&state, point + 1, (size_t)(number->end - point - 1));
  return XXH3_64bits_digest(&state);
}

static struct bloom_key number_key(const struct bloom_number *number, bool cut_at_nul,
                                   const struct bloom_secret *secret) {
  struct bloom_key key;
  if (number->is_integer) {
    key = whole_number_key(number->integer, BLOOM_FOLDED, secret);
    if (!number->has_point && !number->has_exponent && !cut_at_nul) {
      key.flags &= BLOOM_NUMBER_BIG_INTEGER;
      return key;
    }
  } else {
    uint64_t scale_and_sign = (uint64_t)number->exponent * 2 + number->negative;
    key.hash = hash_pair(hash_digits(number, secret), scale_and_sign, BLOOM_DOMAIN_DECIMAL, secret);
  }
  key.flags = BLOOM_NUMBER_DECIMAL_TEXT;
  if (number->has_exponent || number->written_digits > EXACT_DIGITS)
    key.flags |= BLOOM_NUMBER_LONG_DECIMAL_TEXT;
  return key;
}

/* Under TEXT affinity an infinite REAL becomes 'Inf' or '-Inf'. */
static bool spells_infinity(const uint8_t *text, size_t size) {
  if (size != 3 && (size != 4 || text[0] != '-'))
    return false;
  text += size - 3;
  return (text[0] | 0x20) == 'i' && (text[1] | 0x20) == 'n' && (text[2] | 0x20) == 'f';
}

static struct bloom_key any_text_key(const uint8_t *text, size_t size,
                                     enum bloom_collation collation,
                                     const struct bloom_secret *secret) {
  const uint8_t *nul = memchr(text, 0, size);
  size_t length = nul ? (size_t)(nul - text) : size;
  struct bloom_number number;
  if (bloom_parse_number(text, length, &number))
    return number_key(&number, nul != NULL, secret);

  while (length > 0 && text[length - 1] == ' ')
    length--;
  return (struct bloom_key){collation == BLOOM_BINARY ? hash_text(text, size, secret)
                                                      : hash_folded(text, length, secret),
                            spells_infinity(text, length) ? BLOOM_NUMBER_DECIMAL_TEXT : 0U};
}

/* A copy with no tests for a secret, kept out of the quick path's code. */
__attribute__((noinline, flatten)) static struct bloom_key
any_public_text_key(const uint8_t *text, size_t size, enum bloom_collation collation) {
  return any_text_key(text, size, collation, NULL);
}

/* The quick path: the first and last byte of most text show that it is not a number and has no
 * trailing space. */
KEY_INLINE struct bloom_key quick_text_key(const uint8_t *text, size_t size,
                                           enum bloom_collation collation,
                                           const struct bloom_secret *secret) {
  if (collation == BLOOM_EXACT)
    return (struct bloom_key){hash_text(text, size, secret), 0};
  uint8_t folded[QUICK_TEXT];
  if (size >= sizeof "-inf" && size <= sizeof folded && text[size - 1] != ' ' &&
      !(bloom_may_bound_number(text[0]) && bloom_may_bound_number(text[size - 1])) &&
      !fold(folded, text, size))
    return (struct bloom_key){hash_text(collation == BLOOM_BINARY ? text : folded, size, secret),
                              0};
  return secret ? any_text_key(text, size, collation, secret)
                : any_public_text_key(text, size, collation);
}

__attribute__((flatten)) struct bloom_key bloom_text_key(const uint8_t *text, size_t size,
                                                         enum bloom_collation collation) {
  return quick_text_key(text, size, collation, NULL);
}

/* Without an affinity, SQLite compares an INTEGER with a REAL by their exact values. */
static struct bloom_key real_key(double real, enum bloom_collation collation,
                                 const struct bloom_secret *secret) {
  bool big = fabs(real) >= 0x1p53 && fabs(real) <= 0x1p63;
  unsigned kinds = BLOOM_NUMBER_REAL | (big ? BLOOM_NUMBER_BIG_REAL : 0U);
  struct bloom_key key = {.flags = collation == BLOOM_EXACT ? 0 : kinds};
  if (bloom_real_is_integer(real))
    key.hash = whole_number_key((int64_t)real, collation, secret).hash;
  else
    key.hash = hash_pair(bloom_real_bits(real), 0, BLOOM_DOMAIN_REAL, secret);
  return key;
}

static struct bloom_key single_key(const struct bloom_value *value, enum bloom_collation collation,
                                   const struct bloom_secret *secret) {
  switch (value->type) {
  case BLOOM_INTEGER:
    return whole_number_key(value->integer, collation, secret);
  case BLOOM_REAL:
    return real_key(value->real, collation, secret);
  case BLOOM_TEXT:
    return secret ? quick_text_key(value->bytes, value->size, collation, secret)
                  : bloom_text_key(value->bytes, value->size, collation);
  case BLOOM_BLOB:
    return (struct bloom_key){hash_in_domain(value->bytes, value->size, BLOOM_DOMAIN_BLOB, secret),
                              0};
  default:
    return (struct bloom_key){0, BLOOM_FLAG_NULL};
  }
}

/* Each part's kinds go to a byte of their own. Pooled, an INTEGER in one column and a 20-digit id
 * in the next would look like a rounding pair, and the filter would pass everything. */
static struct bloom_key composite_key(const struct bloom_value *blob,
                                      enum bloom_collation collation,
                                      const struct bloom_secret *secret) {
  struct bloom_key whole = {0, 0};
  struct bloom_value value = {0};
  size_t offset = BLOOM_COMPOSITE_TAG_SIZE;
  for (size_t i = 0; bloom_composite_read(blob, &offset, &value); i++) {
    struct bloom_key part = single_key(&value, collation, secret);
    if (i == 0 && offset == blob->size)
      return part;
    whole.hash = hash_pair(whole.hash, part.hash, BLOOM_DOMAIN_COMPOSITE, secret);
    whole.flags |= (part.flags & BLOOM_NUMBER_FLAGS) << 8 * (1 + i % BLOOM_PART_SLOTS);
  }
  return whole;
}

static struct bloom_key any_value_key(const struct bloom_value *value,
                                      enum bloom_collation collation,
                                      const struct bloom_secret *secret) {
  return bloom_is_composite(value) ? composite_key(value, collation, secret)
                                   : single_key(value, collation, secret);
}

/* Flattened, so that the public hash has no tests for a secret. */
__attribute__((flatten)) struct bloom_key bloom_value_key(const struct bloom_value *value,
                                                          enum bloom_collation collation) {
  return any_value_key(value, collation, NULL);
}

struct bloom_key bloom_secret_key(const struct bloom_value *value, enum bloom_collation collation,
                                  const struct bloom_secret *secret) {
  return any_value_key(value, collation, secret);
}

void bloom_secret_from_seed(uint64_t seed, struct bloom_secret *secret) {
  const size_t words = sizeof secret->bytes / 8;
  for (size_t i = 0; i < words; i++)
    bloom_store64(secret->bytes + 8 * i, hash_pair(seed, i, BLOOM_DOMAIN_SECRET, NULL));
  secret->fingerprint = hash_pair(seed, words, BLOOM_DOMAIN_SECRET, NULL);
}
