/* A compiled pattern. */
#ifndef BLOOM_JSON_PATTERN_H
#define BLOOM_JSON_PATTERN_H

#include "tree.h"

struct bloom_json_pattern {
  struct bloom_json_tree tree;
  uint64_t *paths;  /* the hash of each node's path, as in a lookup table */
  uint64_t *hashes; /* of the pairs that a document must have */
  size_t hash_count;
  uint8_t source[]; /* the text or JSONB that the tree points into */
};

#endif
