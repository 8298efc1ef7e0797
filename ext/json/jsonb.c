/* Builds a tree from JSONB, SQLite's binary JSON, which https://sqlite.org/jsonb.html defines. An
 * element is a header with its type and size, and then a payload. */
#include "builder.h"

/* The types 4, 6 and 9 hold JSON5's spellings, which are left to SQLite. */
enum jsonb_type {
  ELEMENT_NULL = 0,
  ELEMENT_TRUE = 1,
  ELEMENT_FALSE = 2,
  ELEMENT_INT = 3,
  ELEMENT_FLOAT = 5,
  ELEMENT_TEXT = 7,
  ELEMENT_ESCAPED_TEXT = 8,
  ELEMENT_RAW_TEXT = 10,
  ELEMENT_ARRAY = 11,
  ELEMENT_OBJECT = 12
};

/* A header's top four bits are the size, or from this number up say that the size follows in 1, 2,
 * 4 or 8 bytes. */
#define SIZE_FOLLOWS 12

struct jsonb_element {
  int type;
  struct bloom_json_span payload;
};

/* Reads the element at `*at`, which must lie before `end`, and moves past it. */
static inline bool take_element(const uint8_t **at, const uint8_t *end,
                                struct jsonb_element *element) {
  if (*at == end)
    return false;
  const uint8_t *next = *at + 1;
  uint64_t size = **at >> 4;
  if (size >= SIZE_FOLLOWS) {
    int size_bytes = 1 << (size - SIZE_FOLLOWS);
    if (end - next < size_bytes)
      return false;
    for (size = 0; size_bytes > 0; size_bytes--)
      size = size << 8 | *next++;
  }
  if (size > (uint64_t)(end - next))
    return false;
  *element = (struct jsonb_element){**at & 0x0F, {next, (size_t)size}};
  *at = next + size;
  return true;
}

static inline bool element_to_string(struct bloom_json_builder *builder,
                                     struct jsonb_element element, struct bloom_json_span *string) {
  *string = element.payload;
  if (element.type == ELEMENT_ESCAPED_TEXT)
    return bloom_json_unescape(builder, string);
  return element.type == ELEMENT_TEXT || element.type == ELEMENT_RAW_TEXT;
}

/* An open array or object keeps its payload in `value` until it is closed. */
static inline bool element_to_node(struct bloom_json_builder *builder, struct jsonb_element element,
                                   struct bloom_json_node *node) {
  switch (element.type) {
  case ELEMENT_NULL:
    node->type = BLOOM_JSON_NULL;
    return element.payload.size == 0;
  case ELEMENT_TRUE:
  case ELEMENT_FALSE:
    node->type = element.type == ELEMENT_TRUE ? BLOOM_JSON_TRUE : BLOOM_JSON_FALSE;
    return element.payload.size == 0;
  case ELEMENT_INT:
  case ELEMENT_FLOAT:
    return bloom_json_set_number(builder, node, element.payload);
  case ELEMENT_ARRAY:
  case ELEMENT_OBJECT:
    node->value = element.payload;
    return bloom_json_open(builder,
                           element.type == ELEMENT_ARRAY ? BLOOM_JSON_ARRAY : BLOOM_JSON_OBJECT);
  default:
    node->type = BLOOM_JSON_STRING;
    return element_to_string(builder, element, &node->value);
  }
}

/* Closes the arrays and objects that end at `at`. Returns the end of the innermost that is still
 * open, or NULL if none is. */
static inline const uint8_t *close_finished(struct bloom_json_builder *builder, const uint8_t *at) {
  while (builder->depth > 0) {
    struct bloom_json_span *payload = &builder->tree->nodes[builder->open].value;
    if (at < payload->bytes + payload->size)
      return payload->bytes + payload->size;
    *payload = (struct bloom_json_span){0};
    bloom_json_close(builder);
  }
  return NULL;
}

enum bloom_json_built bloom_json_tree_from_jsonb(struct bloom_json_tree *tree,
                                                 struct bloom_json_span input,
                                                 uint32_t max_values) {
  struct bloom_json_builder builder = bloom_json_start(tree, input.size, max_values);
  const uint8_t *at = input.bytes, *end = at + input.size;
  while (end) {
    struct jsonb_element element;
    struct bloom_json_node *node = bloom_json_add(&builder);
    if (!node)
      return builder.failure;
    if (bloom_json_in_object(&builder) &&
        !(take_element(&at, end, &element) && element_to_string(&builder, element, &node->key)))
      return builder.failure;
    if (!take_element(&at, end, &element) || !element_to_node(&builder, element, node))
      return builder.failure;
    if (!bloom_json_is_scalar(node))
      at = element.payload.bytes;
    end = close_finished(&builder, at);
  }
  return at == input.bytes + input.size ? BLOOM_JSON_BUILT : BLOOM_JSON_NOT_STANDARD;
}
