/* Builds and searches the sorted table of a tree's hashes. */
#include "lookup.h"

#include "hashes.h"

#include <stdlib.h>

struct bloom_json_entry {
  uint64_t hash;
  uint32_t node;
};

static int compare_json_entries(const void *left, const void *right) {
  const struct bloom_json_entry *a = left, *b = right;
  if (a->hash != b->hash)
    return a->hash < b->hash ? -1 : 1;
  return (a->node > b->node) - (a->node < b->node);
}

bool bloom_json_lookup_build(struct bloom_json_lookup *lookup, const struct bloom_json_tree *tree) {
  uint64_t *paths = sqlite3_malloc64(tree->count * (uint64_t)sizeof *paths);
  struct bloom_json_entry *entries =
      paths ? sqlite3_malloc64(tree->count * (uint64_t)(2 * sizeof *entries)) : NULL;
  *lookup = (struct bloom_json_lookup){tree->nodes, entries, 0};
  if (entries) {
    bloom_json_hash_lookup_paths(tree, paths);
    for (uint32_t i = 0; i < tree->count; i++) {
      const struct bloom_json_node *node = &tree->nodes[i];
      entries[lookup->count++] = (struct bloom_json_entry){bloom_json_hash_pair(node, paths[i]), i};
      if (node->key.bytes)
        entries[lookup->count++] = (struct bloom_json_entry){paths[i], i};
    }
    qsort(entries, lookup->count, sizeof *entries, compare_json_entries);
  }
  sqlite3_free(paths);
  return entries != NULL;
}

/* The position of the first entry that does not sort before (hash, node). */
static size_t first_entry_from(const struct bloom_json_lookup *lookup, uint64_t hash,
                               uint32_t node) {
  const struct bloom_json_entry sought = {hash, node};
  size_t low = 0, high = lookup->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (compare_json_entries(&lookup->entries[middle], &sought) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

size_t bloom_json_lookup_count(const struct bloom_json_lookup *lookup, uint64_t hash) {
  return first_entry_from(lookup, hash, UINT32_MAX) - first_entry_from(lookup, hash, 0);
}

uint32_t bloom_json_lookup_child(const struct bloom_json_lookup *lookup, uint64_t hash,
                                 uint32_t parent, uint32_t from) {
  const struct bloom_json_node *nodes = lookup->nodes;
  const struct bloom_json_entry *entry = &lookup->entries[first_entry_from(lookup, hash, from)];
  if (entry == lookup->entries + lookup->count || entry->hash != hash ||
      entry->node >= nodes[parent].end)
    return nodes[parent].end;
  if (entry->node < nodes[from].end)
    return from;
  uint32_t child = entry->node;
  while (nodes[child].parent != parent)
    child = nodes[child].parent;
  return child;
}
