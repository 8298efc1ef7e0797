/* Tests keys against all members of a group at once, reading one stripe for each of a key's
 * words. */
#include "match.h"

int bloom_search_key_read(sqlite3_value *from, struct bloom_search_key *key) {
  for (int collation = 0; collation < BLOOM_COLLATIONS; collation++) {
    if (!bloom_read_key(from, (enum bloom_collation)collation, &key->under[collation]))
      return SQLITE_NOMEM;
  }
  return SQLITE_OK;
}

struct matcher {
  const struct bloom_group *group;
  bool ruled_out[BLOOM_GROUP_MEMBERS];
  struct bloom_slots undecided; /* members that have more bits to test for this key */
  unsigned word_index;
  uint64_t word;
};

static void test_stripe(void *data, int64_t stripe, const uint8_t *bytes) {
  struct matcher *matcher = data;
  struct bloom_slots *undecided = &matcher->undecided;
  unsigned kept = 0;
  for (unsigned i = 0; i < undecided->count; i++) {
    uint16_t slot = undecided->at[i];
    const struct bloom_member *member = &matcher->group->members[slot];
    unsigned bit = bloom_stripe_bit(matcher->group, member, stripe, bytes, matcher->word);
    matcher->ruled_out[slot] = !bit;
    undecided->at[kept] = slot;
    kept += bit & (member->hashes > matcher->word_index + 1);
  }
  undecided->count = kept;
}

/* Does what bloom_may_hold does, for all the candidates of one collation at once. */
static int test_key(struct bloom_tables *tables, struct matcher *matcher,
                    const struct bloom_slots *candidates, int collation, struct bloom_key key) {
  const struct bloom_group *group = matcher->group;
  unsigned count = 0;
  for (unsigned i = 0; i < candidates->count; i++) {
    uint16_t slot = candidates->at[i];
    const struct bloom_member *member = &group->members[slot];
    if (member->collation != collation || member->is_null || bloom_flags_pass(member->flags, key))
      continue;
    if (bloom_key_is_null(key) || member->bytes == 0)
      matcher->ruled_out[slot] = true;
    else
      matcher->undecided.at[count++] = slot;
  }
  int rc = SQLITE_OK;
  matcher->undecided.count = count;
  matcher->word = key.hash;
  for (matcher->word_index = 0; matcher->undecided.count > 0 && rc == SQLITE_OK;
       matcher->word_index++) {
    rc = bloom_group_read_stripe(tables, group, bloom_stripe_of_word(group, matcher->word),
                                 test_stripe, matcher);
    matcher->word = bloom_next_word(matcher->word);
  }
  return rc;
}

static void drop_ruled_out(const struct matcher *matcher, struct bloom_slots *candidates) {
  unsigned kept = 0;
  for (unsigned i = 0; i < candidates->count; i++) {
    uint16_t slot = candidates->at[i];
    candidates->at[kept] = slot;
    kept += !matcher->ruled_out[slot];
  }
  candidates->count = kept;
}

/* Lists the members in range, and returns a bit for each collation among them. */
static unsigned list_candidates(const struct bloom_group *group,
                                const struct bloom_criteria *criteria,
                                struct bloom_slots *candidates) {
  struct bloom_range range = criteria->range;
  unsigned first = bloom_layout_seek(group, range.first);
  unsigned end = range.last == INT64_MAX ? group->count : bloom_layout_seek(group, range.last + 1);
  unsigned count = 0;
  unsigned collations = 0;
  for (unsigned i = first; i < end; i++) {
    unsigned slot = criteria->is_descending ? end - 1 - (i - first) : i;
    candidates->at[count] = (uint16_t)slot;
    count += !group->members[slot].is_deleted;
    collations |= 1U << group->members[slot].collation;
  }
  candidates->count = count;
  return collations;
}

int bloom_match_group(struct bloom_tables *tables, const struct bloom_group *group,
                      const struct bloom_criteria *criteria, struct bloom_slots *matches) {
  struct matcher matcher;
  matcher.group = group;
  memset(matcher.ruled_out, 0, sizeof matcher.ruled_out);
  unsigned collations = list_candidates(group, criteria, matches);
  int rc = SQLITE_OK;
  for (size_t i = 0; i < criteria->key_count && matches->count > 0 && rc == SQLITE_OK; i++) {
    for (int collation = 0; collation < BLOOM_COLLATIONS && rc == SQLITE_OK; collation++) {
      if (collations >> collation & 1)
        rc = test_key(tables, &matcher, matches, collation, criteria->keys[i].under[collation]);
    }
    drop_ruled_out(&matcher, matches);
  }
  return rc;
}
