#include "lookup.h"

#include <stdlib.h>

/* A window is trimmed to this many matches whenever it reaches twice as many. */
#define WINDOW_ROWS ((size_t)32768)

struct lookup {
  struct bloom_store *store;
  struct bloom_cache *cache;
  struct bloom_search search;
  struct bloom_group *group;
  struct bloom_window *window;

  bool ruled_out[BLOOM_GROUP_MEMBERS];
  /* The members whose answer for the current key still depends on their bits. */
  uint16_t undecided[BLOOM_GROUP_MEMBERS];
  unsigned undecided_count;
  unsigned word_index;
  uint64_t word;
};

static void test_stripe(void *data, int64_t stripe, const uint8_t *bytes) {
  struct lookup *lookup = data;
  unsigned kept = 0;
  for (unsigned i = 0; i < lookup->undecided_count; i++) {
    uint16_t slot = lookup->undecided[i];
    const struct bloom_member *member = &lookup->group->members[slot];
    unsigned bit = bloom_stripe_bit(lookup->group, member, stripe, bytes, lookup->word);
    lookup->ruled_out[slot] = !bit;
    lookup->undecided[kept] = slot;
    kept += bit & (member->hashes > lookup->word_index + 1);
  }
  lookup->undecided_count = kept;
}

/* bloom_may_hold, for all the members of one collation at once. */
static int test_key(struct lookup *lookup, enum bloom_collation collation, struct bloom_key key) {
  const struct bloom_group *group = lookup->group;
  lookup->undecided_count = 0;
  for (unsigned slot = 0; slot < group->count; slot++) {
    const struct bloom_member *member = &group->members[slot];
    if (member->collation != collation || lookup->ruled_out[slot] || member->is_null ||
        bloom_flags_pass(member->flags, key))
      continue;
    if (bloom_key_is_null(key) || member->bytes == 0)
      lookup->ruled_out[slot] = true;
    else
      lookup->undecided[lookup->undecided_count++] = (uint16_t)slot;
  }
  int rc = SQLITE_OK;
  lookup->word = key.hash;
  for (lookup->word_index = 0; lookup->undecided_count > 0 && rc == SQLITE_OK;
       lookup->word_index++) {
    rc = bloom_group_read_stripe(lookup->store, group, bloom_stripe_of_word(group, lookup->word),
                                 test_stripe, lookup);
    lookup->word = bloom_next_word(lookup->word);
  }
  return rc;
}

static int compare_matches(const void *a, const void *b) {
  int64_t left = ((const struct bloom_match *)a)->rowid;
  int64_t right = ((const struct bloom_match *)b)->rowid;
  return (left > right) - (left < right);
}

static int sort_window(struct lookup *lookup) {
  struct bloom_window *window = lookup->window;
  if (window->count > 1)
    qsort(window->matches, window->count, sizeof window->matches[0], compare_matches);
  for (size_t i = 1; i < window->count; i++) {
    if (window->matches[i].rowid == window->matches[i - 1].rowid)
      return bloom_store_damaged(lookup->store, "row %lld is in two groups",
                                 window->matches[i].rowid);
  }
  return SQLITE_OK;
}

/* Makes room by growing the window or, at its full size, by narrowing the search. */
static int make_room(struct lookup *lookup) {
  struct bloom_window *window = lookup->window;
  if (window->capacity == 2 * WINDOW_ROWS) {
    int rc = sort_window(lookup);
    window->count = WINDOW_ROWS;
    window->has_more = true;
    lookup->search.last_row = window->matches[WINDOW_ROWS - 1].rowid;
    return rc;
  }
  size_t capacity = window->capacity ? window->capacity * 2 : 32;
  struct bloom_match *matches = sqlite3_realloc64(window->matches, capacity * sizeof *matches);
  if (!matches)
    return SQLITE_NOMEM;
  window->matches = matches;
  window->capacity = capacity;
  return SQLITE_OK;
}

/* Searches the group that has been read. */
static int search_group(struct lookup *lookup) {
  const struct bloom_search *search = &lookup->search;
  const struct bloom_group *group = lookup->group;
  struct bloom_window *window = lookup->window;
  for (unsigned slot = 0; slot < group->count; slot++) {
    const struct bloom_member *member = &group->members[slot];
    lookup->ruled_out[slot] =
        member->is_deleted || member->rowid < search->first_row || member->rowid > search->last_row;
  }
  int rc = SQLITE_OK;
  for (size_t i = 0; i < search->key_count && rc == SQLITE_OK; i++) {
    for (int collation = 0; collation < BLOOM_COLLATIONS && rc == SQLITE_OK; collation++)
      rc = test_key(lookup, (enum bloom_collation)collation, search->keys[i].under[collation]);
  }
  for (unsigned slot = 0; slot < group->count && rc == SQLITE_OK; slot++) {
    const struct bloom_member *member = &group->members[slot];
    if (lookup->ruled_out[slot])
      continue;
    if (window->count == window->capacity)
      rc = make_room(lookup);
    if (rc == SQLITE_OK && member->rowid <= search->last_row)
      window->matches[window->count++] =
          (struct bloom_match){member->rowid, group->summary.id, bloom_member_size(member)};
  }
  return rc;
}

static int search_if_in_range(void *data, const struct bloom_summary *summary) {
  struct lookup *lookup = data;
  if (summary->last_row < lookup->search.first_row || summary->first_row > lookup->search.last_row)
    return SQLITE_OK;
  int rc = bloom_cache_read(lookup->cache, lookup->store, summary, lookup->group);
  return rc == SQLITE_OK ? search_group(lookup) : rc;
}

static int search_one_row(struct lookup *lookup, int64_t rowid) {
  int64_t group_id;
  struct bloom_summary summary;
  struct bloom_member *member;
  int rc = bloom_store_find_row(lookup->store, rowid, &group_id);
  if (rc != SQLITE_OK || group_id == 0)
    return rc;
  rc = bloom_group_read_summary(lookup->store, group_id, &summary);
  if (rc == SQLITE_OK)
    rc = bloom_cache_read(lookup->cache, lookup->store, &summary, lookup->group);
  if (rc == SQLITE_OK)
    rc = bloom_group_find_member(lookup->store, lookup->group, rowid, &member);
  if (rc != SQLITE_OK)
    return rc;
  /* The other members need not be looked at. */
  lookup->group->members[0] = *member;
  lookup->group->count = 1;
  return search_group(lookup);
}

int bloom_lookup(struct bloom_store *store, struct bloom_cache *cache,
                 const struct bloom_search *search, struct bloom_group *group,
                 struct bloom_window *window) {
  struct lookup lookup = {store, cache, .search = *search, .group = group, .window = window};
  struct bloom_state state;
  window->count = 0;
  window->has_more = false;
  int rc = bloom_state_read(store, &state);
  if (rc != SQLITE_OK)
    return rc;
  window->ledger = state.ledger;
  if (search->first_row == search->last_row)
    rc = search_one_row(&lookup, search->first_row);
  else if (search->first_row < search->last_row)
    rc = bloom_group_list(store, &state, search_if_in_range, &lookup);
  return rc == SQLITE_OK ? sort_window(&lookup) : rc;
}
