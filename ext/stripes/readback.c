/* Reassembles filters from their stripes, one at a time or reading ahead for a walk. */
#include "readback.h"

/* Filters that were read ahead may take this much memory. The rest go to a temporary file. */
#define FILTER_BYTES ((size_t)24 << 20)

/* In a spill buffer, this label comes before each filter. */
struct filter_label {
  int64_t rowid;
  uint64_t size;
};

int bloom_readback_one(struct bloom_tables *tables, const struct bloom_group_summary *summary,
                       int64_t rowid, struct bloom_group *group, struct bloom_readback *filter) {
  struct bloom_member *member;
  int rc = bloom_group_read_listed(tables, summary, group);
  if (rc == SQLITE_OK)
    rc = bloom_group_find_member(tables, group, rowid, &member);
  if (rc != SQLITE_OK || member->is_null)
    return rc;
  rc = bloom_group_want_filter(tables, group, member);
  *filter = (struct bloom_readback){member->blob, bloom_member_size(member)};
  return rc == SQLITE_OK ? bloom_group_read_filters(tables, group) : rc;
}

static int make_room_for_filters(struct bloom_walk *walk, size_t size) {
  int rc = SQLITE_OK;
  if (walk->filters.held + size <= FILTER_BYTES)
    return rc;
  for (size_t i = 0; i < walk->count && rc == SQLITE_OK && !walk->spill.is_unwanted; i++)
    rc = bloom_spill_buffer_spill(&walk->filters, &walk->runs[i].filters);
  return rc;
}

static int buffer_matching_filters(struct bloom_walk *walk, struct bloom_spill_buffer *buffer) {
  struct bloom_group *group = &walk->group;
  const struct bloom_slots *matches = &walk->matches;
  size_t size = 0;
  for (unsigned i = 0; i < matches->count; i++)
    size += sizeof(struct filter_label) + bloom_member_size(&group->members[matches->at[i]]);
  int rc = make_room_for_filters(walk, size);
  if (rc == SQLITE_OK)
    rc = bloom_spill_buffer_make(&walk->filters, buffer, size);
  if (rc != SQLITE_OK)
    return rc;
  uint8_t *at = buffer->bytes;
  for (unsigned i = 0; i < matches->count; i++) {
    struct bloom_member *member = &group->members[matches->at[i]];
    struct filter_label label = {member->rowid, bloom_member_size(member)};
    memcpy(at, &label, sizeof label);
    if (!member->is_null)
      bloom_group_want_filter_in(group, member, at + sizeof label);
    at += sizeof label + label.size;
  }
  return bloom_group_read_filters(&walk->stripes->tables, group);
}

/* Reads the filters of a run's current and later matches into its spill buffer. */
static int read_ahead(struct bloom_walk *walk, struct bloom_group_run *run) {
  struct bloom_tables *tables = &walk->stripes->tables;
  struct bloom_criteria rest = walk->criteria;
  *(rest.is_descending ? &rest.range.last : &rest.range.first) = run->rowid;
  int rc = bloom_group_read_listed(tables, &run->summary, &walk->group);
  if (rc == SQLITE_OK)
    rc = bloom_match_group(tables, &walk->group, &rest, &walk->matches);
  if (rc == SQLITE_OK && walk->matches.count > 0)
    rc = buffer_matching_filters(walk, &run->filters);
  if (rc != SQLITE_OK)
    bloom_spill_buffer_free(&walk->filters, &run->filters);
  return rc;
}

/* Takes the current row's filter from the spill buffer, skipping earlier ones that were never asked
 * for. */
static int take_buffered_filter(struct bloom_walk *walk, struct bloom_group_run *run,
                                struct bloom_readback *filter) {
  while (!bloom_spill_buffer_is_empty(&run->filters)) {
    struct filter_label label;
    int rc = bloom_spill_buffer_read(&walk->filters, &run->filters, &label, sizeof label);
    if (rc != SQLITE_OK)
      return rc;
    size_t size = (size_t)label.size;
    if (size > run->filters.size - run->filters.at)
      return bloom_shadow_fail(walk->spill.shadow, SQLITE_IOERR, "a temporary file has changed");
    bool is_wanted = label.rowid == run->rowid;
    if (is_wanted && size > 0) {
      *filter = (struct bloom_readback){sqlite3_malloc64(size), size};
      if (!filter->blob)
        return SQLITE_NOMEM;
    }
    rc = size > 0 ? bloom_spill_buffer_read(&walk->filters, &run->filters, filter->blob, size)
                  : SQLITE_OK;
    if (rc != SQLITE_OK || is_wanted)
      return rc;
  }
  return bloom_shadow_damaged(walk->spill.shadow, "row %lld changed while it was being read",
                              run->rowid);
}

int bloom_readback_current(struct bloom_walk *walk, struct bloom_readback *filter) {
  BLOOM_ASSERT(walk->count > 0 && walk->runs[0].is_searched && !filter->blob);
  struct bloom_group_run *run = &walk->runs[0];
  if (!bloom_spill_buffer_is_empty(&run->filters))
    return take_buffered_filter(walk, run, filter);
  walk->reads_ahead |= run->has_given_filter;
  run->has_given_filter = true;
  if (!walk->reads_ahead || bloom_spill_buffer_is_empty(&run->later))
    return bloom_readback_one(&walk->stripes->tables, &run->summary, run->rowid, &walk->group,
                              filter);
  int rc = read_ahead(walk, run);
  return rc == SQLITE_OK ? take_buffered_filter(walk, run, filter) : rc;
}
