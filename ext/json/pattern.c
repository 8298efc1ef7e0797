/* Compiles a pattern, or says what is wrong with it. */
#include "pattern.h"

#include "hashes.h"
#include "lookup.h"
#include "reader.h"

#include <stdlib.h>

#define MAX_PATTERN_BYTES 50000000
/* Every SQLite takes this much nesting. */
#define PORTABLE_DEPTH 1000
#define SHOWN_CHARACTERS 20

static int refuse_pattern(struct bloom_message *why, const char *format, int limit) {
  sqlite3_snprintf(sizeof why->text, why->text, format, limit);
  return SQLITE_ERROR;
}

/* `tree` is what bloom_json_read left, with the result `built`. */
static int refuse_malformed(const struct bloom_json_input *input,
                            const struct bloom_json_tree *tree, enum bloom_json_built built,
                            struct bloom_message *why) {
  if (tree->depth > PORTABLE_DEPTH)
    return refuse_pattern(why, "the pattern is nested more than %d deep", PORTABLE_DEPTH);
  struct bloom_message place = {""};
  if (input->type == BLOOM_TEXT && built != BLOOM_JSON_BUILT && !input->translation) {
    const char *rest = (const char *)input->bytes.bytes + tree->stopped_at;
    if (tree->count == 1 && tree->stopped_at == 0)
      place = (struct bloom_message){" (a string needs double quotes)"};
    else if (*rest)
      sqlite3_snprintf(sizeof place.text, place.text, " near '%!.*s'", SHOWN_CHARACTERS, rest);
    else
      place = (struct bloom_message){" (it ends too soon)"};
  }
  sqlite3_snprintf(sizeof why->text, why->text, "the pattern is malformed JSON%s, got %s",
                   input->bytes.size > 0 ? place.text : "", bloom_show(input->value).text);
  return SQLITE_ERROR;
}

/* Checks a value against the limits and with SQLite. On success `input->bytes` are standard JSON.
 */
static int read_pattern(struct bloom_json_reader *reader, sqlite3_value *value,
                        struct bloom_json_input *input, struct bloom_message *why) {
  struct bloom_json_tree *tree = &reader->document;
  tree->depth = 0;
  enum bloom_json_built built = bloom_json_read(input, value, tree, BLOOM_JSON_MAX_VALUES);
  if (input->bytes.size > MAX_PATTERN_BYTES)
    return refuse_pattern(why, "the pattern has more than %,d bytes", MAX_PATTERN_BYTES);
  int rc = SQLITE_OK;
  bool is_valid = false;
  if (built == BLOOM_JSON_BUILT)
    rc = bloom_json_validate(reader, input, &is_valid, why);
  else if (built == BLOOM_JSON_NOT_STANDARD)
    rc = bloom_json_translate(reader, input, why);
  if (input->translation) {
    built = bloom_json_tree_from_text(tree, input->bytes, BLOOM_JSON_MAX_VALUES);
    is_valid = built == BLOOM_JSON_BUILT;
  }
  if (built == BLOOM_JSON_NO_MEMORY)
    return SQLITE_NOMEM;
  if (built == BLOOM_JSON_TOO_MANY_VALUES)
    return refuse_pattern(why, "the pattern has more than %,d values", BLOOM_JSON_MAX_VALUES);
  return rc != SQLITE_OK || is_valid ? rc : refuse_malformed(input, tree, built, why);
}

/* Marks every use of a key in an object but the first, which is the one that SQLite reads. */
static bool mark_shadowed(struct bloom_json_pattern *pattern) {
  struct bloom_json_lookup lookup;
  struct bloom_json_node *nodes = pattern->tree.nodes;
  if (!bloom_json_lookup_build(&lookup, &pattern->tree))
    return false;
  for (uint32_t i = 1; i < pattern->tree.count; i++) {
    struct bloom_json_node *node = &nodes[i];
    node->is_shadowed = nodes[node->parent].is_shadowed;
    for (uint32_t from = node->parent + 1; node->key.bytes && !node->is_shadowed && from < i;) {
      uint32_t other = bloom_json_lookup_child(&lookup, pattern->paths[i], node->parent, from);
      node->is_shadowed = other < i && bloom_json_same_bytes(nodes[other].key, node->key);
      from = nodes[other].end;
    }
  }
  sqlite3_free(lookup.entries);
  return true;
}

static int compare_pair_hashes(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

static void list_required_hashes(struct bloom_json_pattern *pattern) {
  uint64_t *hashes = pattern->hashes;
  size_t count = bloom_json_hash_scalars(&pattern->tree, hashes);
  qsort(hashes, count, sizeof *hashes, compare_pair_hashes);
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || hashes[i] != hashes[i - 1])
      hashes[pattern->hash_count++] = hashes[i];
  }
}

/* Builds a pattern on its own copy of the input. Returns false if memory ran out. */
static bool build_pattern(struct bloom_json_pattern *pattern,
                          const struct bloom_json_input *input) {
  struct bloom_json_tree *tree = &pattern->tree;
  struct bloom_json_span source = {pattern->source, input->bytes.size};
  memcpy(pattern->source, input->bytes.bytes, source.size);
  enum bloom_json_built built = input->is_jsonb
                                    ? bloom_json_tree_from_jsonb(tree, source, UINT32_MAX)
                                    : bloom_json_tree_from_text(tree, source, UINT32_MAX);
  if (built == BLOOM_JSON_BUILT)
    pattern->paths = sqlite3_malloc64(2 * sizeof *pattern->paths * tree->count);
  if (!pattern->paths)
    return false;
  pattern->hashes = pattern->paths + tree->count;
  bloom_json_hash_lookup_paths(tree, pattern->paths);
  if (!mark_shadowed(pattern))
    return false;
  list_required_hashes(pattern);
  return true;
}

int bloom_json_pattern_compile(struct bloom_json_reader *reader, sqlite3_value *value,
                               struct bloom_json_pattern **pattern, struct bloom_message *why) {
  *pattern = NULL;
  if (sqlite3_value_type(value) == SQLITE_NULL)
    return SQLITE_OK;
  struct bloom_json_input input;
  int rc = read_pattern(reader, value, &input, why);
  if (rc == SQLITE_OK) {
    *pattern = bloom_allocate_zeros(sizeof **pattern + input.bytes.size);
    if (!*pattern || !build_pattern(*pattern, &input)) {
      bloom_json_pattern_free(*pattern);
      *pattern = NULL;
      rc = SQLITE_NOMEM;
    }
  }
  sqlite3_free(input.translation);
  bloom_json_reader_trim(reader);
  return rc;
}

void bloom_json_pattern_free(struct bloom_json_pattern *pattern) {
  if (!pattern)
    return;
  bloom_json_tree_clear(&pattern->tree);
  sqlite3_free(pattern->paths);
  sqlite3_free(pattern);
}

struct bloom_json_hashes bloom_json_pattern_hashes(const struct bloom_json_pattern *pattern) {
  return pattern ? (struct bloom_json_hashes){pattern->hashes, pattern->hash_count}
                 : (struct bloom_json_hashes){0};
}
