/* Runs a search. It finds rows in one of three ways: a lookup of one rowid, a "head start" from the
 * table of rows, or a walk over the groups (see walk.h). It also handles writes to the store in the
 * middle of a search. */
#include "missing_row_check.h"
#include "readback.h"

/* Starting a walk reads a row for every group. So a search that has no key and may stop early takes
 * up to this many rows from the table of rows first. That costs the same in a store of any size. */
#define HEAD_START 128

enum search_phase {
  SEARCH_ENDED,
  SEARCH_ONE_ROW,
  SEARCH_HEAD_START,
  SEARCH_WALK,
  /* The store was written during the search, and the walk has since searched all remaining groups.
   * After a further write, each row is tested again before it is given. */
  SEARCH_CHANGED
};

struct bloom_search {
  struct bloom_stripes *stripes;
  struct bloom_criteria criteria;
  enum search_phase phase;
  int64_t rowid;
  uint64_t stamp; /* the store's stamp when this phase started */

  unsigned head_rows; /* the number of rows that the head start gave, and their hash */
  uint64_t head_hash;

  bool has_filter; /* `filter` is the current row's, read at `filter_stamp` */
  uint64_t filter_stamp;
  struct bloom_readback filter;

  struct bloom_walk walk;
};

struct bloom_search *bloom_search_open(struct bloom_stripes *stripes) {
  struct bloom_search *search = sqlite3_malloc64(sizeof *search);
  if (search) {
    memset(search, 0, offsetof(struct bloom_search, walk));
    search->stripes = stripes;
    bloom_walk_open(&search->walk, stripes);
  }
  return search;
}

static void forget_filter(struct bloom_search *search) {
  if (search->filter.blob)
    sqlite3_free(search->filter.blob);
  search->filter = (struct bloom_readback){0};
  search->has_filter = false;
}

void bloom_search_close(struct bloom_search *search) {
  if (!search)
    return;
  forget_filter(search);
  bloom_walk_close(&search->walk);
  sqlite3_free(search);
}

bool bloom_search_at_end(const struct bloom_search *search) {
  return search->phase == SEARCH_ENDED;
}

int64_t bloom_search_rowid(const struct bloom_search *search) {
  return search->rowid;
}

/* Reads the summary of the current row's group. Its id is 0 if there is no such row. */
static int find_summary(struct bloom_search *search, struct bloom_group_summary *summary) {
  struct bloom_tables *tables = &search->stripes->tables;
  int rc = bloom_row_find(tables, search->rowid, &summary->id);
  return rc == SQLITE_OK && summary->id != 0
             ? bloom_group_read_summary(tables, summary->id, summary)
             : rc;
}

/* Tests the current row's filter, in the group that it is listed under. */
static int test_listed_row(struct bloom_search *search, const struct bloom_group_summary *summary,
                           bool *matches) {
  struct bloom_tables *tables = &search->stripes->tables;
  struct bloom_walk *walk = &search->walk;
  struct bloom_member *member;
  struct bloom_criteria row = search->criteria;
  row.range = (struct bloom_range){search->rowid, search->rowid};
  int rc = bloom_cache_read(&search->stripes->cache, tables, summary, &walk->group);
  if (rc == SQLITE_OK)
    rc = bloom_group_find_member(tables, &walk->group, search->rowid, &member);
  if (rc == SQLITE_OK)
    rc = bloom_match_group(tables, &walk->group, &row, &walk->matches);
  *matches = rc == SQLITE_OK && walk->matches.count > 0;
  return rc;
}

static int test_row(struct bloom_search *search, bool *matches) {
  struct bloom_group_summary summary;
  *matches = false;
  int rc = find_summary(search, &summary);
  return rc == SQLITE_OK && summary.id != 0 ? test_listed_row(search, &summary, matches) : rc;
}

/* Copies the walk's current row to the search, or ends the search. Passes `rc` through. */
static int follow_walk(struct bloom_search *search, int rc) {
  if (search->walk.count > 0)
    search->rowid = search->walk.runs[0].rowid;
  else
    search->phase = SEARCH_ENDED;
  return rc;
}

static uint64_t hash_with_row(uint64_t hash, int64_t rowid) {
  return bloom_next_word(hash + 1) + (uint64_t)rowid;
}

/* Starts the walk, and skips the rows that the head start gave. It is damage if the walk finds
 * other rows there. */
static int start_walk(struct bloom_search *search) {
  struct bloom_walk *walk = &search->walk;
  uint64_t hash = 0;
  search->phase = SEARCH_WALK;
  int rc = bloom_walk_start(walk, &search->criteria, search->stamp);
  for (unsigned i = 0; i < search->head_rows && walk->count > 0 && rc == SQLITE_OK; i++) {
    hash = hash_with_row(hash, walk->runs[0].rowid);
    rc = bloom_walk_next(walk);
  }
  if (rc == SQLITE_OK && hash != search->head_hash)
    return bloom_shadow_damaged(search->stripes->tables.shadow, "its rows do not match its groups");
  return follow_walk(search, rc);
}

/* The criteria for the rows after the current one, which must not be the last rowid of the
 * range. */
static struct bloom_criteria criteria_ahead(const struct bloom_search *search) {
  struct bloom_criteria ahead = search->criteria;
  if (ahead.is_descending)
    ahead.range.last = search->rowid - 1;
  else
    ahead.range.first = search->rowid + 1;
  return ahead;
}

static int take_head_row(void *data, const struct bloom_record *record) {
  struct bloom_search *search = data;
  struct bloom_range range = search->criteria.range;
  if (record->integers[0] >= range.first && record->integers[0] <= range.last) {
    search->rowid = record->integers[0];
    search->head_hash = hash_with_row(search->head_hash, search->rowid);
    search->head_rows++;
  }
  return SQLITE_DONE;
}

/* The table of rows gave the current row as the first in `ahead`. Checks that no row before it was
 * lost from that table. */
static int check_rows_passed(struct bloom_search *search, struct bloom_range ahead) {
  bool is_descending = search->criteria.is_descending;
  if (search->rowid == (is_descending ? ahead.last : ahead.first))
    return SQLITE_OK;
  struct bloom_range gap = {is_descending ? search->rowid + 1 : ahead.first,
                            is_descending ? ahead.last : search->rowid - 1};
  return bloom_check_for_missing_row(search->stripes, gap, &search->walk.group);
}

/* Takes the next row from the table of rows. If that has no more, starts the walk to confirm it. */
static int step_head_start(struct bloom_search *search, struct bloom_range ahead) {
  struct bloom_parameters range = {2, {ahead.first, ahead.last}, NULL, 0};
  unsigned query = search->criteria.is_descending ? BLOOM_READ_HIGHEST_ROW : BLOOM_READ_LOWEST_ROW;
  unsigned rows = search->head_rows;
  bool is_there = false;
  int rc = bloom_tables_read(&search->stripes->tables, query, &range, take_head_row, search);
  if (rc == SQLITE_OK && search->head_rows > rows)
    rc = test_row(search, &is_there);
  if (rc != SQLITE_OK)
    return rc;
  return is_there ? check_rows_passed(search, ahead) : start_walk(search);
}

static int find_one_row(struct bloom_search *search) {
  struct bloom_group_summary summary;
  bool matches = false;
  search->rowid = search->criteria.range.first;
  int rc = find_summary(search, &summary);
  if (rc == SQLITE_OK)
    rc = summary.id != 0 ? test_listed_row(search, &summary, &matches)
                         : bloom_check_for_missing_row(search->stripes, search->criteria.range,
                                                       &search->walk.group);
  search->phase = matches ? SEARCH_ONE_ROW : SEARCH_ENDED;
  return rc;
}

static int find_first(struct bloom_search *search) {
  const struct bloom_criteria *criteria = &search->criteria;
  int rc = bloom_stripes_stamp(search->stripes, &search->stamp);
  if (rc != SQLITE_OK || criteria->range.first > criteria->range.last)
    return rc;
  if (criteria->range.first == criteria->range.last)
    return find_one_row(search);
  if (criteria->key_count > 0 || !criteria->may_stop_early)
    return start_walk(search);
  search->phase = SEARCH_HEAD_START;
  return step_head_start(search, criteria->range);
}

static int end_on_error(struct bloom_search *search, int rc) {
  if (rc != SQLITE_OK)
    search->phase = SEARCH_ENDED;
  return rc;
}

int bloom_search_start(struct bloom_search *search, const struct bloom_criteria *criteria) {
  forget_filter(search);
  search->criteria = *criteria;
  search->phase = SEARCH_ENDED;
  search->head_rows = 0;
  search->head_hash = 0;
  return end_on_error(search, find_first(search));
}

/* Restarts the walk after the current row. This is done only for the first write, as restarting
 * after each would take quadratic time. */
static int restart_after_change(struct bloom_search *search, uint64_t stamp) {
  struct bloom_criteria ahead = criteria_ahead(search);
  search->phase = SEARCH_CHANGED;
  search->stamp = stamp;
  int rc = bloom_walk_start(&search->walk, &ahead, stamp);
  return follow_walk(search, rc == SQLITE_OK ? bloom_walk_search_all(&search->walk) : rc);
}

static int step_walk(struct bloom_search *search, bool is_stale) {
  int rc = SQLITE_OK;
  for (bool matches = false; !matches && rc == SQLITE_OK;) {
    rc = follow_walk(search, bloom_walk_next(&search->walk));
    matches = !is_stale || search->phase == SEARCH_ENDED;
    if (rc == SQLITE_OK && !matches)
      rc = test_row(search, &matches);
  }
  return rc;
}

static int find_next(struct bloom_search *search, bool has_read_filter) {
  struct bloom_range range = search->criteria.range;
  if (search->phase == SEARCH_ONE_ROW) {
    search->phase = SEARCH_ENDED;
    return SQLITE_OK;
  }
  uint64_t stamp;
  int rc = bloom_stripes_stamp(search->stripes, &stamp);
  if (rc != SQLITE_OK)
    return rc;
  bool is_stale = stamp != search->stamp;
  bool is_last = search->rowid == (search->criteria.is_descending ? range.first : range.last);
  if (is_stale && is_last) {
    search->phase = SEARCH_ENDED;
    return SQLITE_OK;
  }
  if (is_stale && search->phase != SEARCH_CHANGED)
    return restart_after_change(search, stamp);
  if (search->phase != SEARCH_HEAD_START)
    return step_walk(search, is_stale);
  /* Switch to the walk if filters are being read, as only a walk can read many in one pass. */
  if (is_last || has_read_filter || search->head_rows == HEAD_START)
    return start_walk(search);
  return step_head_start(search, criteria_ahead(search).range);
}

int bloom_search_next(struct bloom_search *search) {
  BLOOM_ASSERT(search->phase != SEARCH_ENDED);
  bool has_read_filter = search->has_filter;
  forget_filter(search);
  return end_on_error(search, find_next(search, has_read_filter));
}

static int read_current_filter(struct bloom_search *search, uint64_t stamp) {
  bool is_walking = search->phase == SEARCH_WALK || search->phase == SEARCH_CHANGED;
  bool is_first_read = !search->has_filter;
  forget_filter(search);
  if (is_walking && is_first_read && stamp == search->stamp)
    return bloom_readback_current(&search->walk, &search->filter);
  struct bloom_group_summary summary;
  int rc = find_summary(search, &summary);
  if (rc != SQLITE_OK || summary.id == 0)
    return rc;
  return bloom_readback_one(&search->stripes->tables, &summary, search->rowid, &search->walk.group,
                            &search->filter);
}

int bloom_search_filter(struct bloom_search *search, const uint8_t **filter, size_t *size) {
  BLOOM_ASSERT(search->phase != SEARCH_ENDED);
  uint64_t stamp;
  int rc = bloom_stripes_stamp(search->stripes, &stamp);
  if (rc == SQLITE_OK && !(search->has_filter && search->filter_stamp == stamp))
    rc = read_current_filter(search, stamp);
  if (rc != SQLITE_OK)
    forget_filter(search);
  search->has_filter = rc == SQLITE_OK;
  search->filter_stamp = stamp;
  *filter = search->filter.blob;
  *size = search->filter.size;
  return end_on_error(search, rc);
}
