/* The hashes of a tree's paths and (path, value) pairs. ../FORMAT.md defines them. */
#ifndef BLOOM_JSON_HASHES_H
#define BLOOM_JSON_HASHES_H

#include "tree.h"

/* Writes the hash of each node's path to `paths`, which has room for one for each node. Unlike
 * the stored paths, these count arrays, so that a lookup of 1 in [[1], 1] passes over the [1]. */
BLOOM_LOCAL void bloom_json_hash_lookup_paths(const struct bloom_json_tree *tree, uint64_t *paths);

/* Only a scalar's pair is stored. That of an array or object tells just its path and type. */
BLOOM_LOCAL uint64_t bloom_json_hash_pair(const struct bloom_json_node *node, uint64_t path);

/* Writes the pairs of the scalars that are not shadowed, and returns their number. `hashes` has
 * room for one for each node. */
BLOOM_LOCAL size_t bloom_json_hash_scalars(const struct bloom_json_tree *tree, uint64_t *hashes);

#endif
