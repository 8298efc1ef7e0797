/* Building and probing the hash table of a join. */
#include "join_index.h"

#include "../summaries/keys.h"

/* It takes 20 bytes a row. Beyond this many, a join's searches are cheap beside a scan anyway. */
#define MAX_JOIN_INDEX_ROWS ((size_t)1 << 21)
#define NANOSECONDS_TO_INDEX_A_ROW 120
#define NANOSECONDS_TO_START_INDEX 50000
/* A search that an index of the base table serves costs less than this, and is left alone. */
#define NANOSECONDS_OF_CHEAP_SEARCH 3000

struct bloom_join_entry {
  int64_t id;
  uint32_t hash;
  uint32_t previous; /* the entry before it in its bucket, plus one */
};

void bloom_join_index_clear(struct bloom_join_index *index) {
  sqlite3_free(index->entries);
  sqlite3_free(index->buckets);
  *index = (struct bloom_join_index){0};
}

struct join_key {
  struct bloom_key key;
  int parts;
};

static int add_key_part(void *data, sqlite3_value *original, const struct bloom_value *value) {
  (void)original;
  struct join_key *whole = data;
  struct bloom_key part = bloom_column_key(value, whole->parts++);
  whole->key.hash = (whole->key.hash + part.hash) * BLOOM_GOLDEN;
  whole->key.flags |= part.flags;
  return SQLITE_OK;
}

static uint32_t *bucket_of(const struct bloom_join_index *index, uint32_t hash) {
  return &index->buckets[(uint64_t)hash * index->bucket_count >> 32];
}

/* We are called inside a statement, so we hold the mutex that a column's value needs. */
static int add_join_entry(struct bloom_join_index *index, sqlite3_stmt *scan, int parts) {
  struct join_key whole = {{0, 0}, 0};
  for (int i = 1; i <= parts; i++) {
    struct bloom_value value;
    if (!bloom_read_value(sqlite3_column_value(scan, i), &value))
      return SQLITE_NOMEM;
    add_key_part(&whole, NULL, &value);
  }
  struct bloom_join_entry *entries =
      bloom_reserve(index->entries, index->count + 1, &index->capacity, sizeof *entries);
  if (!entries)
    return SQLITE_NOMEM;
  index->entries = entries;
  index->flags |= whole.key.flags;
  entries[index->count++] = (struct bloom_join_entry){
      sqlite3_value_int64(sqlite3_column_value(scan, 0)), (uint32_t)(whole.key.hash >> 32), 0};
  return SQLITE_OK;
}

/* The rows are read from the highest id down, so that each bucket lists them from the lowest up. */
static int read_join_keys(struct bloom_join_index *index, struct bloom_source *source,
                          const struct bloom_skip_plan *plan) {
  const struct bloom_base *base = &source->status.base;
  sqlite3_str *sql = sqlite3_str_new(NULL);
  int parts = 0;
  sqlite3_str_appendf(sql, "SELECT t.\"%w\"", base->id_name);
  for (int i = 0; i < plan->count; i++) {
    if (index->terms >> i & 1) {
      sqlite3_str_appendf(sql, ", t.\"%w\"", base->columns[plan->terms[i].column].name);
      parts++;
    }
  }
  sqlite3_str_appendf(sql, " FROM \"%w\".\"%w\" t NOT INDEXED ORDER BY 1 DESC",
                      source->shadow->schema, base->name);
  sqlite3_stmt *scan;
  int rc = bloom_statement_take(&source->statements, sql, &scan);
  while (rc == SQLITE_OK && index->count <= MAX_JOIN_INDEX_ROWS &&
         (rc = bloom_statement_step(source->shadow, scan)) == SQLITE_ROW)
    rc = add_join_entry(index, scan, parts);
  bloom_statement_give_back(&source->statements, scan);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static int fill_buckets(struct bloom_join_index *index) {
  index->bucket_count = index->count + 1;
  index->buckets = bloom_allocate_zeros(index->bucket_count * sizeof *index->buckets);
  if (!index->buckets)
    return SQLITE_NOMEM;
  for (uint32_t i = 0; i < index->count; i++) {
    uint32_t *bucket = bucket_of(index, index->entries[i].hash);
    index->entries[i].previous = *bucket;
    *bucket = i + 1;
  }
  return SQLITE_OK;
}

/* A finished write shows in the connection's total of changes, but a running one does not. Its
 * subqueries can see its own rows in an UPDATE, in RETURNING, and in a trigger that has either. */
static int may_see_running_write(struct bloom_source *source, bool *may) {
  *may = bloom_has_running_write(source->shadow->db, "%UPDATE%", true) ||
         bloom_has_running_write(source->shadow->db, "%RETURNING%", true);
  return !*may && bloom_has_running_write(source->shadow->db, "%", true)
             ? bloom_source_can_nest_writes(source, may)
             : SQLITE_OK;
}

int bloom_join_index_consider(struct bloom_join_index *index, struct bloom_source *source,
                              const struct bloom_skip_plan *plan, uint32_t ignored, int64_t rows) {
  if (bloom_join_index_is_built(index) || index->is_ruled_out ||
      rows > (int64_t)MAX_JOIN_INDEX_ROWS || index->searches < 2 ||
      index->nanoseconds - index->searches * NANOSECONDS_OF_CHEAP_SEARCH <
          NANOSECONDS_TO_START_INDEX + rows * NANOSECONDS_TO_INDEX_A_ROW)
    return SQLITE_OK;
  index->terms = 0;
  for (int i = 0; i < plan->count; i++) {
    char test = plan->terms[i].test;
    index->terms |= (uint32_t)(bloom_tests_equality(test) && test != BLOOM_TEST_IN) << i & ~ignored;
  }
  int rc = index->terms == 0 ? SQLITE_OK : may_see_running_write(source, &index->is_ruled_out);
  if (rc != SQLITE_OK || index->terms == 0 || index->is_ruled_out)
    return rc;
  rc = read_join_keys(index, source, plan);
  bool is_too_large = index->count > MAX_JOIN_INDEX_ROWS;
  if (rc == SQLITE_OK && !is_too_large)
    rc = fill_buckets(index);
  if (rc != SQLITE_OK || is_too_large)
    bloom_join_index_clear(index);
  index->is_ruled_out = is_too_large;
  index->total_changes = sqlite3_total_changes(source->shadow->db);
  return rc;
}

bool bloom_join_index_is_ready(struct bloom_join_index *index, sqlite3 *db) {
  if (bloom_join_index_is_built(index) && index->total_changes != sqlite3_total_changes(db))
    bloom_join_index_clear(index);
  return bloom_join_index_is_built(index);
}

int bloom_join_index_find(const struct bloom_join_index *index, const struct bloom_source *source,
                          const struct bloom_skip_plan *plan, sqlite3_value **argv,
                          struct bloom_range range, struct bloom_id_list *ids, bool *can_tell) {
  struct join_key whole = {{0, 0}, 0};
  int rc = SQLITE_OK;
  for (int i = 0; i < plan->count && rc == SQLITE_OK; i++) {
    if (index->terms >> i & 1)
      rc = bloom_term_values(source, &plan->terms[i], argv[i], add_key_part, &whole);
  }
  *can_tell = !bloom_flags_pass(index->flags, whole.key);
  uint32_t hash = (uint32_t)(whole.key.hash >> 32);
  for (uint32_t at = *bucket_of(index, hash); at > 0 && *can_tell && rc == SQLITE_OK;) {
    const struct bloom_join_entry *entry = &index->entries[at - 1];
    if (entry->hash == hash && bloom_range_has(range, entry->id))
      rc = bloom_id_list_add(ids, entry->id);
    at = entry->previous;
  }
  return rc;
}
