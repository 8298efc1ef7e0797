/* The steps of building a tree that text and JSONB share. A step that cannot go on returns false or
 * NULL, and `failure` says why. */
#ifndef BLOOM_JSON_BUILDER_H
#define BLOOM_JSON_BUILDER_H

#include "tree.h"

struct bloom_json_builder {
  struct bloom_json_tree *tree;
  size_t input_size, decoded_size;
  uint32_t max_values;
  uint32_t depth, open; /* how many arrays and objects are open, and the innermost of them */
  enum bloom_json_built failure;
};

static inline struct bloom_json_builder bloom_json_start(struct bloom_json_tree *tree,
                                                         size_t input_size, uint32_t max_values) {
  tree->count = tree->depth = 0;
  return (struct bloom_json_builder){.tree = tree,
                                     .input_size = input_size,
                                     .max_values = max_values,
                                     .failure = BLOOM_JSON_NOT_STANDARD};
}

/* Adds a node to the innermost open array or object. The caller sets its type. */
static inline struct bloom_json_node *bloom_json_add(struct bloom_json_builder *builder) {
  struct bloom_json_tree *tree = builder->tree;
  if (tree->count == builder->max_values) {
    builder->failure = BLOOM_JSON_TOO_MANY_VALUES;
    return NULL;
  }
  struct bloom_json_node *nodes =
      bloom_reserve(tree->nodes, (size_t)tree->count + 1, &tree->capacity, sizeof *nodes);
  if (!nodes) {
    builder->failure = BLOOM_JSON_NO_MEMORY;
    return NULL;
  }
  tree->nodes = nodes;
  struct bloom_json_node *node = &nodes[tree->count++];
  *node = (struct bloom_json_node){.parent = builder->open, .end = tree->count};
  return node;
}

/* Makes the last node an open array or object. */
static inline bool bloom_json_open(struct bloom_json_builder *builder, enum bloom_json_type type) {
  struct bloom_json_tree *tree = builder->tree;
  builder->open = tree->count - 1;
  tree->nodes[builder->open].type = type;
  if (++builder->depth > tree->depth)
    tree->depth = builder->depth;
  return builder->depth <= BLOOM_JSON_MAX_DEPTH;
}

static inline void bloom_json_close(struct bloom_json_builder *builder) {
  struct bloom_json_node *node = &builder->tree->nodes[builder->open];
  node->end = builder->tree->count;
  builder->open = node->parent;
  builder->depth--;
}

static inline bool bloom_json_in_object(const struct bloom_json_builder *builder) {
  return builder->depth > 0 && builder->tree->nodes[builder->open].type == BLOOM_JSON_OBJECT;
}

/* Replaces a span of the input by a copy in which RFC 8259's escapes are decoded. */
BLOOM_LOCAL bool bloom_json_unescape(struct bloom_json_builder *builder,
                                     struct bloom_json_span *string);

/* Makes the node the number that a span of the input spells in decimal. */
BLOOM_LOCAL bool bloom_json_set_number(struct bloom_json_builder *builder,
                                       struct bloom_json_node *node, struct bloom_json_span text);

#endif
