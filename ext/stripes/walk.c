/* Merges the groups' matches into rowid order, with a binary heap of runs. */
#include "walk.h"

/* Matching rowids may take this much memory. The rest go to a temporary file. */
#define ROWID_BYTES ((size_t)1 << 20)

void bloom_walk_open(struct bloom_walk *walk, struct bloom_stripes *stripes) {
  memset(walk, 0, offsetof(struct bloom_walk, matches));
  walk->stripes = stripes;
  walk->spill.shadow = stripes->tables.shadow;
  walk->rowids.spill = walk->filters.spill = &walk->spill;
}

static void free_run(struct bloom_walk *walk, struct bloom_group_run *run) {
  bloom_spill_buffer_free(&walk->rowids, &run->later);
  bloom_spill_buffer_free(&walk->filters, &run->filters);
}

static void forget_runs(struct bloom_walk *walk) {
  while (walk->count > 0)
    free_run(walk, &walk->runs[--walk->count]);
  BLOOM_ASSERT(walk->rowids.held == 0 && walk->filters.held == 0);
  bloom_spill_close(&walk->spill);
  walk->reads_ahead = false;
}

void bloom_walk_close(struct bloom_walk *walk) {
  forget_runs(walk);
  sqlite3_free(walk->runs);
}

static bool comes_before(const struct bloom_walk *walk, size_t a, size_t b) {
  return walk->criteria.is_descending ? walk->runs[a].rowid > walk->runs[b].rowid
                                      : walk->runs[a].rowid < walk->runs[b].rowid;
}

static void sift_run(struct bloom_walk *walk, size_t at) {
  for (size_t child; (child = 2 * at + 1) < walk->count; at = child) {
    if (child + 1 < walk->count && comes_before(walk, child + 1, child))
      child++;
    if (!comes_before(walk, child, at))
      return;
    struct bloom_group_run run = walk->runs[at];
    walk->runs[at] = walk->runs[child];
    walk->runs[child] = run;
  }
}

static void make_heap(struct bloom_walk *walk) {
  for (size_t at = walk->count / 2; at > 0; at--)
    sift_run(walk, at - 1);
}

static int add_run(void *data, const struct bloom_group_summary *summary) {
  struct bloom_walk *walk = data;
  struct bloom_range range = walk->criteria.range;
  if (summary->last_row < range.first || summary->first_row > range.last)
    return SQLITE_OK;
  if (walk->count == walk->capacity) {
    size_t capacity = walk->capacity + walk->capacity / 2 + 8;
    struct bloom_group_run *runs = sqlite3_realloc64(walk->runs, capacity * sizeof *runs);
    if (!runs)
      return SQLITE_NOMEM;
    walk->runs = runs;
    walk->capacity = capacity;
  }
  walk->runs[walk->count++] = (struct bloom_group_run){
      *summary, .rowid = walk->criteria.is_descending ? summary->last_row : summary->first_row};
  return SQLITE_OK;
}

static void end_run(struct bloom_walk *walk, struct bloom_group_run *run) {
  free_run(walk, run);
  *run = walk->runs[--walk->count];
}

static int keep_later_matches(struct bloom_walk *walk, struct bloom_group_run *run) {
  const struct bloom_slots *matches = &walk->matches;
  int rc =
      bloom_spill_buffer_make(&walk->rowids, &run->later, (matches->count - 1) * sizeof run->rowid);
  for (unsigned i = 1; i < matches->count && rc == SQLITE_OK; i++)
    memcpy(run->later.bytes + (i - 1) * sizeof run->rowid,
           &walk->group.members[matches->at[i]].rowid, sizeof run->rowid);
  return rc == SQLITE_OK && walk->rowids.held > ROWID_BYTES
             ? bloom_spill_buffer_spill(&walk->rowids, &run->later)
             : rc;
}

/* Finds the matches of a run's group. If there are none, the run is removed and the last run takes
 * its place. */
static int search_run(struct bloom_walk *walk, struct bloom_group_run *run) {
  struct bloom_tables *tables = &walk->stripes->tables;
  int rc = bloom_cache_read(&walk->stripes->cache, tables, &run->summary, &walk->group);
  if (rc == SQLITE_OK)
    rc = bloom_match_group(tables, &walk->group, &walk->criteria, &walk->matches);
  if (rc != SQLITE_OK)
    return rc;
  if (walk->matches.count == 0) {
    end_run(walk, run);
    return SQLITE_OK;
  }
  run->is_searched = true;
  run->rowid = walk->group.members[walk->matches.at[0]].rowid;
  return walk->matches.count > 1 ? keep_later_matches(walk, run) : SQLITE_OK;
}

/* Searches groups until the top of the heap is a match, so that no unsearched group can have an
 * earlier one. */
static int reach_match(struct bloom_walk *walk) {
  int rc = SQLITE_OK;
  while (rc == SQLITE_OK && walk->count > 0 && !walk->runs[0].is_searched) {
    rc = search_run(walk, &walk->runs[0]);
    sift_run(walk, 0);
  }
  return rc;
}

int bloom_walk_start(struct bloom_walk *walk, const struct bloom_criteria *criteria,
                     uint64_t stamp) {
  forget_runs(walk);
  walk->criteria = *criteria;
  int rc = bloom_group_list(&walk->stripes->tables, stamp, add_run, walk);
  make_heap(walk);
  return rc == SQLITE_OK ? reach_match(walk) : rc;
}

int bloom_walk_next(struct bloom_walk *walk) {
  BLOOM_ASSERT(walk->count > 0 && walk->runs[0].is_searched);
  struct bloom_group_run *run = &walk->runs[0];
  int64_t previous = run->rowid;
  int rc = SQLITE_OK;
  if (bloom_spill_buffer_is_empty(&run->later))
    end_run(walk, run);
  else
    rc = bloom_spill_buffer_read(&walk->rowids, &run->later, &run->rowid, sizeof run->rowid);
  sift_run(walk, 0);
  if (rc == SQLITE_OK)
    rc = reach_match(walk);
  if (rc == SQLITE_OK && walk->count > 0 && walk->runs[0].rowid == previous)
    return bloom_shadow_damaged(walk->spill.shadow, "row %lld is in two groups", previous);
  return rc;
}

int bloom_walk_search_all(struct bloom_walk *walk) {
  int rc = SQLITE_OK;
  for (size_t at = walk->count; at > 0 && rc == SQLITE_OK; at--) {
    if (!walk->runs[at - 1].is_searched)
      rc = search_run(walk, &walk->runs[at - 1]);
  }
  make_heap(walk);
  return rc;
}
