/* Builds a tree from JSON text. */
#include "builder.h"

struct text_cursor {
  const uint8_t *at, *end;
};

/* Skips white space and returns the next byte, or 0 at the end. */
static inline uint8_t peek_token(struct text_cursor *text) {
  for (; text->at < text->end; text->at++) {
    uint8_t byte = *text->at;
    if (byte > ' ' || (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t'))
      return byte;
  }
  return 0;
}

static inline bool take_token(struct text_cursor *text, uint8_t token) {
  bool is_next = peek_token(text) == token;
  text->at += is_next;
  return is_next;
}

/* Finds the first quote or backslash, eight bytes at a time. Returns `end` if there is none. */
static inline const uint8_t *find_quote_or_backslash(const uint8_t *at, const uint8_t *end) {
  const uint64_t ones = UINT64_MAX / 255;
  for (; end - at >= 8; at += 8) {
    uint64_t quotes = bloom_load64(at) ^ ones * '"', backslashes = bloom_load64(at) ^ ones * '\\';
    /* The lowest bit that is set here is the top bit of the first zero byte in either word. */
    uint64_t found =
        (((quotes - ones) & ~quotes) | ((backslashes - ones) & ~backslashes)) & ones * 0x80;
    if (found)
      return at + __builtin_ctzll(found) / 8;
  }
  while (at < end && *at != '"' && *at != '\\')
    at++;
  return at;
}

/* Reads the rest of a string after its opening quote. */
static inline bool take_string(struct bloom_json_builder *builder, struct text_cursor *text,
                               struct bloom_json_span *string) {
  const uint8_t *stop = find_quote_or_backslash(text->at, text->end);
  bool has_escape = false;
  for (; text->end - stop >= 2 && *stop == '\\'; has_escape = true)
    stop = find_quote_or_backslash(stop + 2, text->end);
  if (stop == text->end || *stop != '"') {
    text->at = text->end;
    return false;
  }
  *string = (struct bloom_json_span){text->at, (size_t)(stop - text->at)};
  if (has_escape && !bloom_json_unescape(builder, string))
    return false;
  text->at = stop + 1;
  return true;
}

static inline bool take_word(struct text_cursor *text, const char *word) {
  size_t size = strlen(word);
  if ((size_t)(text->end - text->at) < size || memcmp(text->at, word, size) != 0)
    return false;
  text->at += size;
  return true;
}

static inline bool is_number_byte(uint8_t byte) {
  return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-' || byte == '+' || byte == 'e' ||
         byte == 'E';
}

static inline bool take_number(struct bloom_json_builder *builder, struct text_cursor *text,
                               struct bloom_json_node *node) {
  const uint8_t *stop = text->at;
  while (stop < text->end && is_number_byte(*stop))
    stop++;
  if (!bloom_json_set_number(builder, node,
                             (struct bloom_json_span){text->at, (size_t)(stop - text->at)}))
    return false;
  text->at = stop;
  return true;
}

/* Reads a scalar or an opening bracket, and in an object the key before it. */
static inline bool take_node(struct bloom_json_builder *builder, struct text_cursor *text) {
  struct bloom_json_node *node = bloom_json_add(builder);
  if (!node)
    return false;
  if (bloom_json_in_object(builder) &&
      !(take_token(text, '"') && take_string(builder, text, &node->key) && take_token(text, ':')))
    return false;
  switch (peek_token(text)) {
  case '"':
    text->at++;
    node->type = BLOOM_JSON_STRING;
    return take_string(builder, text, &node->value);
  case '{':
    text->at++;
    return bloom_json_open(builder, BLOOM_JSON_OBJECT);
  case '[':
    text->at++;
    return bloom_json_open(builder, BLOOM_JSON_ARRAY);
  case 'n':
    node->type = BLOOM_JSON_NULL;
    return take_word(text, "null");
  case 'f':
    node->type = BLOOM_JSON_FALSE;
    return take_word(text, "false");
  case 't':
    node->type = BLOOM_JSON_TRUE;
    return take_word(text, "true");
  default:
    return take_number(builder, text, node);
  }
}

static inline bool take_document(struct bloom_json_builder *builder, struct text_cursor *text) {
  while (take_node(builder, text)) {
    while (builder->depth > 0 && take_token(text, bloom_json_in_object(builder) ? '}' : ']'))
      bloom_json_close(builder);
    if (builder->depth == 0)
      return peek_token(text) == 0 && text->at == text->end;
    bool has_child = builder->open + 1 < builder->tree->count;
    if (has_child && !take_token(text, ','))
      return false;
  }
  return false;
}

enum bloom_json_built bloom_json_tree_from_text(struct bloom_json_tree *tree,
                                                struct bloom_json_span input, uint32_t max_values) {
  struct bloom_json_builder builder = bloom_json_start(tree, input.size, max_values);
  struct text_cursor text = {input.bytes, input.bytes + input.size};
  bool is_built = take_document(&builder, &text);
  tree->stopped_at = (size_t)(text.at - input.bytes);
  return is_built ? BLOOM_JSON_BUILT : builder.failure;
}
