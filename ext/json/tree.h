/* A JSON value as an array of nodes, in which equal strings and equal numbers have equal bytes.
 *
 * Building a tree does not validate: it takes some input that SQLite refuses, such as 01. But where
 * SQLite takes the input too, both read the same values. */
#ifndef BLOOM_JSON_TREE_H
#define BLOOM_JSON_TREE_H

#include "../host/array.h"

/* The deepest nesting that any SQLite takes. From 3.42 it takes half as much. */
#define BLOOM_JSON_MAX_DEPTH 2000

/* These numbers go into the stored hashes. */
enum bloom_json_type {
  BLOOM_JSON_NULL = 1,
  BLOOM_JSON_FALSE,
  BLOOM_JSON_TRUE,
  BLOOM_JSON_STRING,
  BLOOM_JSON_NUMBER, /* zero or above */
  BLOOM_JSON_NEGATIVE_NUMBER,
  BLOOM_JSON_ARRAY,
  BLOOM_JSON_OBJECT
};

/* Points into the tree's input, or into its `decoded` buffer. */
struct bloom_json_span {
  const uint8_t *bytes;
  size_t size;
};

/* Nodes are in document order. The root is node 0, a node's first child comes right after it, and
 * its next sibling is node `end`. */
struct bloom_json_node {
  struct bloom_json_span key;   /* `bytes` is NULL unless the node is a member of an object */
  struct bloom_json_span value; /* a string without escapes, or a number's significant digits */
  int64_t exponent;             /* a number is its digits times 10^exponent */
  uint32_t parent, end;
  enum bloom_json_type type;
  bool is_shadowed; /* in a pattern: the node is, or is inside, a later use of a repeated key */
};

/* Starts zeroed. Building reuses its memory. */
struct bloom_json_tree {
  struct bloom_json_node *nodes;
  size_t capacity;
  uint32_t count;
  uint32_t depth;    /* the deepest nesting that building met */
  size_t stopped_at; /* the offset at which building from text gave up */
  uint8_t *decoded;  /* the strings that had escapes, and the digits that had a point */
  size_t decoded_capacity;
};

enum bloom_json_built {
  BLOOM_JSON_BUILT,
  BLOOM_JSON_NOT_STANDARD, /* malformed, too deep, or spelled in JSON5 */
  BLOOM_JSON_TOO_MANY_VALUES,
  BLOOM_JSON_NO_MEMORY
};

/* Build from RFC 8259 text, or from SQLite's JSONB. The input must outlive the tree's use. */
BLOOM_LOCAL enum bloom_json_built bloom_json_tree_from_text(struct bloom_json_tree *tree,
                                                            struct bloom_json_span input,
                                                            uint32_t max_values);
BLOOM_LOCAL enum bloom_json_built bloom_json_tree_from_jsonb(struct bloom_json_tree *tree,
                                                             struct bloom_json_span input,
                                                             uint32_t max_values);

static inline void bloom_json_tree_clear(struct bloom_json_tree *tree) {
  sqlite3_free(tree->nodes);
  sqlite3_free(tree->decoded);
  *tree = (struct bloom_json_tree){0};
}

static inline bool bloom_json_is_scalar(const struct bloom_json_node *node) {
  return node->type < BLOOM_JSON_ARRAY;
}

static inline bool bloom_json_same_bytes(struct bloom_json_span a, struct bloom_json_span b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

#endif
