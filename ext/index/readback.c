#include "readback.h"

#define BATCH_BYTES ((size_t)24 << 20)
#define BATCH_GROWTH 32

void bloom_batch_clear(struct bloom_batch *batch) {
  for (size_t i = 0; i < batch->count; i++)
    sqlite3_free(batch->blobs[i]);
  batch->count = 0;
}

/* Reads every filter of the batch that is in the same group as its `i`th. */
static int read_with_neighbours(struct bloom_store *store, struct bloom_batch *batch,
                                const struct bloom_match *matches, size_t i,
                                struct bloom_group *group) {
  int64_t id = matches[i].group_id;
  int rc = bloom_group_read(store, id, group);
  /* Both lists are in rowid order. */
  for (unsigned slot = 0; slot < group->count && i < batch->count && rc == SQLITE_OK; slot++) {
    struct bloom_member *member = &group->members[slot];
    if (member->rowid != matches[i].rowid || bloom_member_size(member) != matches[i].size)
      continue;
    rc = bloom_group_want_filter(store, group, member, &batch->blobs[i]);
    while (++i < batch->count && matches[i].group_id != id)
      continue;
  }
  if (rc == SQLITE_OK && i < batch->count)
    return bloom_store_damaged(store, "row %lld changed while it was being read", matches[i].rowid);
  return rc == SQLITE_OK ? bloom_group_read_filters(store, group) : rc;
}

static int fill_batch(struct bloom_store *store, struct bloom_batch *batch,
                      const struct bloom_window *window, size_t first, struct bloom_group *group) {
  const struct bloom_match *matches = window->matches + first;
  size_t most = batch->count * BATCH_GROWTH;
  size_t bytes = 0;
  bloom_batch_clear(batch);
  batch->first = first;
  do {
    bytes += matches[batch->count].size;
    batch->blobs[batch->count++] = NULL;
  } while (batch->count < most && batch->count < BLOOM_BATCH_ROWS &&
           first + batch->count < window->count &&
           bytes + matches[batch->count].size <= BATCH_BYTES);

  int rc = SQLITE_OK;
  for (size_t i = 0; i < batch->count && rc == SQLITE_OK; i++) {
    if (matches[i].size > 0 && !batch->blobs[i])
      rc = read_with_neighbours(store, batch, matches, i, group);
  }
  if (rc != SQLITE_OK)
    bloom_batch_clear(batch);
  return rc;
}

int bloom_batch_filter(struct bloom_store *store, struct bloom_batch *batch,
                       const struct bloom_window *window, size_t match, struct bloom_group *group,
                       const uint8_t **blob) {
  bool is_held = match >= batch->first && match - batch->first < batch->count;
  int rc = is_held ? SQLITE_OK : fill_batch(store, batch, window, match, group);
  if (rc == SQLITE_OK)
    *blob = batch->blobs[match - batch->first];
  return rc;
}
