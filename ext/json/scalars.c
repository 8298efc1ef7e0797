/* Gives each string and each number one spelling, so that comparing bytes compares values. */
#include "../core/number.h"
#include "builder.h"

#define UNICODE_ESCAPE_SIZE 6 /* \uXXXX */

/* Returns the free end of the tree's `decoded` buffer. Decoding never lengthens a value, so a
 * buffer of the input's size never has to move while nodes point into it. */
static uint8_t *decoding_space(struct bloom_json_builder *builder) {
  struct bloom_json_tree *tree = builder->tree;
  uint8_t *decoded = bloom_reserve(tree->decoded, builder->input_size, &tree->decoded_capacity, 1);
  if (!decoded) {
    builder->failure = BLOOM_JSON_NO_MEMORY;
    return NULL;
  }
  tree->decoded = decoded;
  return decoded + builder->decoded_size;
}

/* The UTF-16 code unit of a \uXXXX at `at`, or -1 if there is none. */
static int32_t escaped_code_unit(const uint8_t *at, const uint8_t *end) {
  if (end - at < UNICODE_ESCAPE_SIZE || at[0] != '\\' || at[1] != 'u')
    return -1;
  int32_t unit = 0;
  for (int i = 2; i < UNICODE_ESCAPE_SIZE; i++) {
    int letter = at[i] | 0x20;
    if (at[i] >= '0' && at[i] <= '9')
      unit = unit * 16 + (at[i] - '0');
    else if (letter >= 'a' && letter <= 'f')
      unit = unit * 16 + (letter - 'a' + 10);
    else
      return -1;
  }
  return unit;
}

/* Reads the escape at `*at` and moves past it. Returns its code point, or -1 if RFC 8259 has no
 * such escape. A lone surrogate stands for itself, as it does in SQLite. */
static int32_t read_escape(const uint8_t **at, const uint8_t *end) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  int32_t unit = escaped_code_unit(*at, end);
  if (unit < 0) {
    const char *letter = end - *at > 1 ? memchr(letters, (*at)[1], sizeof letters - 1) : NULL;
    if (!letter)
      return -1;
    *at += 2;
    return meanings[letter - letters];
  }
  *at += UNICODE_ESCAPE_SIZE;
  int32_t low = unit >= 0xD800 && unit < 0xDC00 ? escaped_code_unit(*at, end) : -1;
  if (low < 0xDC00 || low >= 0xE000)
    return unit;
  *at += UNICODE_ESCAPE_SIZE;
  return 0x10000 + (unit - 0xD800) * 0x400 + (low - 0xDC00);
}

static uint8_t *write_utf8(uint8_t *to, int32_t code_point) {
  static const uint8_t first_byte[] = {0x00, 0xC0, 0xE0, 0xF0};
  int more = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
  *to++ = (uint8_t)(first_byte[more] | code_point >> 6 * more);
  while (more-- > 0)
    *to++ = (uint8_t)(0x80 | (code_point >> 6 * more & 0x3F));
  return to;
}

bool bloom_json_unescape(struct bloom_json_builder *builder, struct bloom_json_span *string) {
  uint8_t *first = decoding_space(builder), *to = first;
  if (!first)
    return false;
  for (const uint8_t *at = string->bytes, *end = at + string->size; at < end;) {
    if (*at != '\\') {
      *to++ = *at++;
      continue;
    }
    int32_t code_point = read_escape(&at, end);
    if (code_point < 0)
      return false;
    to = write_utf8(to, code_point);
  }
  *string = (struct bloom_json_span){first, (size_t)(to - first)};
  builder->decoded_size += string->size;
  return true;
}

bool bloom_json_set_number(struct bloom_json_builder *builder, struct bloom_json_node *node,
                           struct bloom_json_span text) {
  struct bloom_number number;
  if (!bloom_parse_number(text.bytes, text.size, &number))
    return false;
  node->value = (struct bloom_json_span){number.first, (size_t)(number.end - number.first)};
  node->exponent = number.exponent;
  node->type =
      number.negative && node->value.size > 0 ? BLOOM_JSON_NEGATIVE_NUMBER : BLOOM_JSON_NUMBER;
  if (!number.has_point)
    return true;

  uint8_t *digits = decoding_space(builder);
  if (!digits)
    return false;
  node->value = (struct bloom_json_span){digits, 0};
  for (const uint8_t *at = number.first; at < number.end; at++) {
    if (*at != '.')
      digits[node->value.size++] = *at;
  }
  builder->decoded_size += node->value.size;
  return true;
}
