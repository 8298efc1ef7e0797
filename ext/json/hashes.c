/* Hashes paths, pairs and whole documents. */
#include "hashes.h"

#include "reader.h"

/* `tag` is 0 for a key, and tells a value's type and exponent. */
static uint64_t hash_under_path(uint64_t path, uint64_t tag, struct bloom_json_span span) {
  return XXH3_64bits_withSeed(span.bytes, span.size, path + tag * BLOOM_GOLDEN);
}

/* The path of an array's element is the array's plus `element_step`. */
static inline void hash_paths(const struct bloom_json_tree *tree, uint64_t element_step,
                              uint64_t *paths) {
  paths[0] = 0;
  for (uint32_t i = 1; i < tree->count; i++) {
    const struct bloom_json_node *node = &tree->nodes[i];
    paths[i] = node->key.bytes ? hash_under_path(paths[node->parent], 0, node->key)
                               : paths[node->parent] + element_step;
  }
}

void bloom_json_hash_lookup_paths(const struct bloom_json_tree *tree, uint64_t *paths) {
  hash_paths(tree, 1, paths);
}

uint64_t bloom_json_hash_pair(const struct bloom_json_node *node, uint64_t path) {
  return hash_under_path(path, node->type + 16 * (uint64_t)node->exponent, node->value);
}

size_t bloom_json_hash_scalars(const struct bloom_json_tree *tree, uint64_t *hashes) {
  size_t count = 0;
  hash_paths(tree, 0, hashes); /* each path is read before a pair overwrites it */
  for (uint32_t i = 0; i < tree->count; i++) {
    if (bloom_json_is_scalar(&tree->nodes[i]) && !tree->nodes[i].is_shadowed)
      hashes[count++] = bloom_json_hash_pair(&tree->nodes[i], hashes[i]);
  }
  return count;
}

int bloom_json_document_hashes(struct bloom_json_reader *reader, sqlite3_value *document,
                               enum bloom_json_outcome *outcome, struct bloom_json_hashes *hashes) {
  struct bloom_json_input input;
  struct bloom_json_tree *tree = &reader->document;
  *hashes = (struct bloom_json_hashes){0};
  *outcome = BLOOM_JSON_ALWAYS_READ;
  bloom_json_reader_trim(reader);
  enum bloom_json_built built = bloom_json_read(&input, document, tree, BLOOM_JSON_MAX_VALUES);
  if (built == BLOOM_JSON_NO_MEMORY)
    return SQLITE_NOMEM;
  if (built != BLOOM_JSON_BUILT) {
    if (input.bytes.size == 0 && input.type != BLOOM_REAL)
      *outcome = BLOOM_JSON_MATCHES_NOTHING;
    return SQLITE_OK;
  }
  uint64_t *room =
      bloom_reserve(reader->hashes, tree->count, &reader->hashes_capacity, sizeof *room);
  if (!room)
    return SQLITE_NOMEM;
  reader->hashes = room;
  *hashes = (struct bloom_json_hashes){room, bloom_json_hash_scalars(tree, room)};
  *outcome = BLOOM_JSON_HASHED;
  return SQLITE_OK;
}
