/* A sorted table of a tree's hashes, which finds a child of a large array or object without trying
 * its siblings. It lists every node under its pair, and a member of an object also under its
 * path. */
#ifndef BLOOM_JSON_LOOKUP_H
#define BLOOM_JSON_LOOKUP_H

#include "tree.h"

struct bloom_json_lookup {
  const struct bloom_json_node *nodes;
  struct bloom_json_entry *entries; /* from sqlite3_malloc; the owner frees it */
  size_t count;
};

/* Returns false if memory ran out. */
BLOOM_LOCAL bool bloom_json_lookup_build(struct bloom_json_lookup *lookup,
                                         const struct bloom_json_tree *tree);

/* How many nodes are listed under the hash. */
BLOOM_LOCAL size_t bloom_json_lookup_count(const struct bloom_json_lookup *lookup, uint64_t hash);

/* The first child of `parent`, from its child `from` on, that is or holds a node listed under the
 * hash. Returns the parent's `end` if there is none. */
BLOOM_LOCAL uint32_t bloom_json_lookup_child(const struct bloom_json_lookup *lookup, uint64_t hash,
                                             uint32_t parent, uint32_t from);

#endif
