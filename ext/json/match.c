/* Tests whether a document contains a pattern.
 *
 * A node of the document contains a node of the pattern if they have the same type and value, and
 * each child of the pattern's node is contained in a child of the document's: in an object the
 * first child with the same key, and in an array any child. The search backtracks along the nodes'
 * parent links, so it needs no stack. */
#include "hashes.h"
#include "lookup.h"
#include "pattern.h"
#include "reader.h"

/* A search first tries children in order. After this many steps for each node of the two trees it
 * builds a lookup table, which costs about as much as those steps did. */
#define STEPS_PER_NODE 32
/* From then on, it lets SQLite interrupt it after every so many steps. */
#define STEPS_BETWEEN_CHECKS 100000
/* Comparing this many bytes of two keys or values counts as one more step. */
#define BYTES_PER_STEP 64

/* The pair at or below a node of the pattern that the document has least often. */
struct rarest_pair {
  uint64_t hash;
  size_t count;
};

struct json_search {
  const struct bloom_json_pattern *pattern;
  const struct bloom_json_node *document;
  uint32_t wanted, candidate; /* the next nodes to compare, of the pattern and of the document */
  int64_t steps_left;
  struct bloom_json_lookup lookup;
  struct rarest_pair *rarest; /* for each node of the pattern; NULL until there is a lookup table */
};

enum json_verdict { VERDICT_NO, VERDICT_YES, VERDICT_PENDING };

static inline bool same_span(struct json_search *search, struct bloom_json_span a,
                             struct bloom_json_span b) {
  if (a.size == b.size)
    search->steps_left -= (int64_t)(a.size / BYTES_PER_STEP);
  return bloom_json_same_bytes(a, b);
}

static inline bool same_type_and_value(struct json_search *search, const struct bloom_json_node *a,
                                       const struct bloom_json_node *b) {
  return a->type == b->type && a->exponent == b->exponent && same_span(search, a->value, b->value);
}

/* Finds the next child of the document's node `parent`, from `from` on, that could contain the
 * pattern's node `wanted`. If there is one, makes those two the next to compare. */
static inline bool find_candidate(struct json_search *search, uint32_t wanted, uint32_t parent,
                                  uint32_t from) {
  const struct bloom_json_node *node = &search->pattern->tree.nodes[wanted];
  const uint32_t end = search->document[parent].end;
  for (; from < end; from = search->document[from].end) {
    search->steps_left--;
    if (search->rarest) {
      uint64_t hash =
          node->key.bytes ? search->pattern->paths[wanted] : search->rarest[wanted].hash;
      from = bloom_json_lookup_child(&search->lookup, hash, parent, from);
      if (from == end)
        break;
    }
    if (same_span(search, node->key, search->document[from].key)) {
      search->wanted = wanted;
      search->candidate = from;
      return true;
    }
  }
  return false;
}

/* Compares the next two nodes. Unless that settles the search, chooses the two after them. */
static inline enum json_verdict compare_next(struct json_search *search) {
  const struct bloom_json_node *pattern = search->pattern->tree.nodes, *document = search->document;
  uint32_t wanted = search->wanted, candidate = search->candidate;
  bool is_contained = pattern[wanted].is_shadowed;
  if (!is_contained && same_type_and_value(search, &pattern[wanted], &document[candidate])) {
    is_contained = pattern[wanted].end == wanted + 1;
    if (!is_contained && find_candidate(search, wanted + 1, candidate, candidate + 1))
      return VERDICT_PENDING;
  }
  for (; wanted != 0; wanted = pattern[wanted].parent, candidate = document[candidate].parent) {
    const struct bloom_json_node *node = &pattern[wanted];
    uint32_t parent = document[candidate].parent;
    if (is_contained && node->end < pattern[node->parent].end) { /* on to the next sibling */
      if (find_candidate(search, node->end, parent, parent + 1))
        return VERDICT_PENDING;
      is_contained = false;
    } else if (!is_contained && !node->key.bytes) { /* on to the array's next element */
      if (find_candidate(search, wanted, parent, document[candidate].end))
        return VERDICT_PENDING;
    }
  }
  return is_contained ? VERDICT_YES : VERDICT_NO;
}

static int start_using_lookup(struct json_search *search, const struct bloom_json_tree *document) {
  const struct bloom_json_tree *pattern = &search->pattern->tree;
  struct rarest_pair *rarest = bloom_json_lookup_build(&search->lookup, document)
                                   ? sqlite3_malloc64(pattern->count * sizeof *rarest)
                                   : NULL;
  if (!rarest)
    return SQLITE_NOMEM;
  for (uint32_t i = 0; i < pattern->count; i++) {
    uint64_t hash = bloom_json_hash_pair(&pattern->nodes[i], search->pattern->paths[i]);
    rarest[i] = (struct rarest_pair){hash, bloom_json_lookup_count(&search->lookup, hash)};
  }
  for (uint32_t i = pattern->count - 1; i > 0; i--) {
    const struct bloom_json_node *node = &pattern->nodes[i];
    if (!node->is_shadowed && rarest[i].count < rarest[node->parent].count)
      rarest[node->parent] = rarest[i];
  }
  search->rarest = rarest;
  return SQLITE_OK;
}

/* As in PostgreSQL, an array contains a bare scalar only at the top level. */
static bool top_array_has_scalar(struct json_search *search) {
  const struct bloom_json_node *document = search->document;
  for (uint32_t i = 1; i < document->end; i = document[i].end) {
    if (same_type_and_value(search, search->pattern->tree.nodes, &document[i]))
      return true;
  }
  return false;
}

/* Tests the reader's latest document. */
static int match_tree(struct bloom_json_reader *reader, const struct bloom_json_pattern *pattern,
                      bool *contains, struct bloom_message *why) {
  const struct bloom_json_tree *document = &reader->document;
  struct json_search search = {.pattern = pattern,
                               .document = document->nodes,
                               .steps_left = STEPS_PER_NODE *
                                             ((int64_t)document->count + pattern->tree.count)};
  if (document->nodes->type == BLOOM_JSON_ARRAY && bloom_json_is_scalar(pattern->tree.nodes)) {
    *contains = top_array_has_scalar(&search);
    return SQLITE_OK;
  }
  int rc = SQLITE_OK;
  enum json_verdict verdict;
  while ((verdict = compare_next(&search)) == VERDICT_PENDING && rc == SQLITE_OK) {
    if (search.steps_left > 0)
      continue;
    /* Running any statement reports an interrupt. */
    rc = search.rarest ? bloom_json_reader_check(reader, why)
                       : start_using_lookup(&search, document);
    search.steps_left = STEPS_BETWEEN_CHECKS;
  }
  if (search.lookup.entries) {
    sqlite3_free(search.lookup.entries);
    sqlite3_free(search.rarest);
  }
  *contains = rc == SQLITE_OK && verdict == VERDICT_YES;
  return rc;
}

int bloom_json_contains(struct bloom_json_reader *reader, sqlite3_value *document,
                        const struct bloom_json_pattern *pattern, bool *contains,
                        struct bloom_message *why) {
  *contains = false;
  if (!pattern)
    return SQLITE_OK;
  int rc = SQLITE_OK;
  struct bloom_json_input input;
  enum bloom_json_built built = bloom_json_read(&input, document, &reader->document, UINT32_MAX);
  if (built == BLOOM_JSON_NOT_STANDARD && input.type != BLOOM_NULL)
    rc = bloom_json_translate(reader, &input, why);
  if (input.translation)
    built = bloom_json_tree_from_text(&reader->document, input.bytes, UINT32_MAX);
  if (built == BLOOM_JSON_BUILT)
    rc = match_tree(reader, pattern, contains, why);
  /* A document that does not match gives false whether it is valid or not, so only a match needs
   * SQLite's check. A translation has had it. */
  if (input.translation)
    sqlite3_free(input.translation);
  else if (*contains)
    rc = bloom_json_validate(reader, &input, contains, why);
  bloom_json_reader_trim(reader);
  return built == BLOOM_JSON_NO_MEMORY ? SQLITE_NOMEM : rc;
}
