/* Hashing the tail's rows once, and searching those hashes. */
#include "tail_cache.h"

#include "../../host/array.h"
#include "../schema/scans.h"

#include <stdlib.h>

#define MAX_TAIL_ENTRIES ((size_t)1 << 16)

/* SQLITE_TOOBIG if they do not fit. */
static int add_tail_entries(struct bloom_tail_cache *cache, const struct bloom_key_list *keys,
                            int64_t id) {
  size_t count = cache->count + keys->count;
  struct bloom_tail_entry *entries =
      count <= MAX_TAIL_ENTRIES
          ? bloom_reserve(cache->entries, count, &cache->capacity, sizeof *entries)
          : NULL;
  if (!entries)
    return SQLITE_TOOBIG;
  cache->entries = entries;
  for (size_t i = 0; i < keys->count; i++) {
    entries[cache->count++] = (struct bloom_tail_entry){keys->list[i].hash, id};
    cache->flags |= keys->list[i].flags;
  }
  return SQLITE_OK;
}

static int take_setting(void *data, const char *const *fields) {
  *(bool *)data = strcmp(fields[0], "0") == 0;
  return SQLITE_OK;
}

/* Another connection's uncommitted rows come and go within one snapshot. */
static int fill_tail_cache(struct bloom_tail_cache *cache, struct bloom_summary *summary,
                           int64_t tail_start) {
  struct bloom_tracker *tracker = summary->tracker;
  struct bloom_key_list keys = {0};
  sqlite3_stmt *scan = NULL;
  bool reads_committed = false;
  cache->flags = cache->count = 0;
  int rc =
      bloom_ask_schema(tracker->shadow, take_setting, &reads_committed, "PRAGMA read_uncommitted");
  if (rc == SQLITE_OK)
    rc = reads_committed ? bloom_scans_allowed(tracker) : SQLITE_AUTH;
  if (rc == SQLITE_OK)
    rc = bloom_listed_scan(tracker, (struct bloom_range){tail_start, INT64_MAX}, &scan);
  while (rc == SQLITE_OK && (rc = bloom_statement_step(tracker->shadow, scan)) == SQLITE_ROW) {
    int64_t bytes = 0;
    keys.count = 0;
    if ((rc = summary->kind->hash_row(summary, scan, &keys, &bytes)) == SQLITE_OK)
      rc = add_tail_entries(cache, &keys, bloom_row_id(scan));
  }
  bloom_statement_give_back(&tracker->statements, scan);
  sqlite3_free(keys.list);
  cache->stage = rc == SQLITE_DONE ? BLOOM_TAIL_CACHED : BLOOM_TAIL_NOT_CACHED;
  /* An authorizer or a limit may stop this, where the search itself can go on. */
  return rc == SQLITE_DONE || rc == SQLITE_AUTH || rc == SQLITE_ERROR || rc == SQLITE_TOOBIG
             ? SQLITE_OK
             : rc;
}

static bool clause_has_hash(const struct bloom_key_list *keys, uint64_t hash) {
  return keys->count > 0 &&
         hash - keys->list[0].hash <= keys->list[keys->count - 1].hash - keys->list[0].hash &&
         bsearch(&(struct bloom_key){hash, 0}, keys->list, keys->count, sizeof *keys->list,
                 bloom_compare_hashes);
}

/* A key that repeats in a row counts twice, which can only let a row pass for nothing. */
static int add_passing_rows(const struct bloom_tail_cache *cache, const struct bloom_clause *clause,
                            struct bloom_window *window) {
  size_t needed = clause->is_any_of ? 1 : clause->keys.count;
  size_t found = 0;
  int64_t id = 0;
  int rc = SQLITE_OK;
  for (size_t i = 0; i < cache->count && rc == SQLITE_OK; i++) {
    const struct bloom_tail_entry *entry = &cache->entries[i];
    bool passes = entry->hash == BLOOM_PASSES_ALL.hash;
    if (!passes && !clause_has_hash(&clause->keys, entry->hash))
      continue;
    found = found > 0 && entry->id == id ? found + 1 : 1;
    id = entry->id;
    if (passes || found == needed)
      rc = bloom_window_add_id(window, id, false);
  }
  return rc;
}

int bloom_tail_cache_search(struct bloom_tail_cache *cache, const struct bloom_clause *clause,
                            int64_t tail_start, struct bloom_window *window) {
  struct bloom_snapshot snapshot;
  if (!bloom_tracker_snapshot(clause->summary->tracker, &snapshot))
    return SQLITE_DONE;
  if (cache->stage == BLOOM_TAIL_UNSEEN ||
      memcmp(&snapshot, &cache->snapshot, sizeof snapshot) != 0) {
    cache->stage = BLOOM_TAIL_SEEN;
    cache->snapshot = snapshot;
    return SQLITE_DONE;
  }
  int rc = cache->stage == BLOOM_TAIL_SEEN ? fill_tail_cache(cache, clause->summary, tail_start)
                                           : SQLITE_OK;
  if (rc != SQLITE_OK)
    return rc;
  struct bloom_key kinds = {0, 0};
  for (size_t i = 0; i < clause->keys.count; i++)
    kinds.flags |= clause->keys.list[i].flags;
  return cache->stage == BLOOM_TAIL_CACHED && !bloom_flags_pass(cache->flags, kinds)
             ? add_passing_rows(cache, clause, window)
             : SQLITE_DONE;
}
