/* Building and probing the hash table of a join. */
#include "join_index.h"

#include "../../host/newer_api.h"
#include "../summaries/keys.h"

/* It takes 20 bytes a row. Beyond this many, a join's searches are cheap beside a scan anyway. */
#define MAX_JOIN_INDEX_ROWS (INT64_C(1) << 21)
#define PEAK_BYTES_FOR_ROW 40 /* while the list of entries grows */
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

/* SQLITE_TOOBIG if there is no room for it. We are called inside a statement, so we hold the mutex
 * that a column's value needs. */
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
    return SQLITE_TOOBIG;
  index->entries = entries;
  index->flags |= whole.key.flags;
  entries[index->count++] = (struct bloom_join_entry){
      sqlite3_value_int64(sqlite3_column_value(scan, 0)), (uint32_t)(whole.key.hash >> 32), 0};
  return SQLITE_OK;
}

/* The rows are read from the highest id down, so that each bucket lists them from the lowest up. */
static int read_join_keys(struct bloom_join_index *index, struct bloom_source *source,
                          const struct bloom_skip_plan *plan, int64_t max_rows) {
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
  while (rc == SQLITE_OK && (rc = bloom_statement_step(source->shadow, scan)) == SQLITE_ROW)
    rc = (int64_t)index->count < max_rows ? add_join_entry(index, scan, parts) : SQLITE_TOOBIG;
  bloom_statement_give_back(&source->statements, scan);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static int fill_buckets(struct bloom_join_index *index) {
  index->bucket_count = index->count + 1;
  index->buckets = bloom_allocate_zeros(index->bucket_count * sizeof *index->buckets);
  if (!index->buckets)
    return SQLITE_TOOBIG;
  for (uint32_t i = 0; i < index->count; i++) {
    uint32_t *bucket = bucket_of(index, index->entries[i].hash);
    index->entries[i].previous = *bucket;
    *bucket = i + 1;
  }
  return SQLITE_OK;
}

/* Under a heap limit, the table may take half of what is left. A hard limit is a soft one too. */
static int64_t max_join_rows(void) {
  int64_t limit = sqlite3_soft_heap_limit64(-1);
  int64_t rows = (limit - sqlite3_memory_used()) / 2 / PEAK_BYTES_FOR_ROW;
  return limit > 0 && rows < MAX_JOIN_INDEX_ROWS ? rows : MAX_JOIN_INDEX_ROWS;
}

/* Our triggers count each row as it is written. Where they may not run, the connection's total of
 * changes stands in, which leaves out the statement that is still running. */
static bool counts_every_write(const struct bloom_source *source) {
  return source->log && !source->log->is_abandoned && source->status.problem.text[0] == '\0';
}

static uint64_t count_writes(const struct bloom_source *source) {
  return counts_every_write(source) ? source->log->rows_written
                                    : ~(uint64_t)sqlite3_total_changes(source->shadow->db);
}

/* Changes when a transaction ends, whether by COMMIT or by ROLLBACK. */
static int transaction_state(const struct bloom_shadow *shadow) {
  return 2 * (int)bloom_transaction_of(shadow->db, shadow->schema) +
         (sqlite3_get_autocommit(shadow->db) != 0);
}

/* Leaves no table, and no error, where one could be wrong or does not fit in memory. */
static int build_join_index(struct bloom_join_index *index, struct bloom_source *source,
                            const struct bloom_skip_plan *plan, int64_t rows) {
  int64_t max_rows = max_join_rows();
  bool may_miss_writes = false;
  int rc = rows > max_rows ? SQLITE_TOOBIG : bloom_write_log_find(source->shadow, &source->log);
  if (rc == SQLITE_ERROR || rc == SQLITE_AUTH) /* an authorizer or a limit refuses the function */
    rc = SQLITE_OK;
  if (rc == SQLITE_OK && !counts_every_write(source))
    rc = bloom_source_may_be_written(source, BLOOM_INSERT_OR_UPDATE, &may_miss_writes);
  if (rc == SQLITE_OK && !may_miss_writes &&
      (rc = read_join_keys(index, source, plan, max_rows)) == SQLITE_OK)
    rc = fill_buckets(index);
  if (!bloom_join_index_is_built(index)) {
    bloom_join_index_clear(index);
    index->is_ruled_out = true;
  }
  index->writes = count_writes(source);
  index->transaction = transaction_state(source->shadow);
  return rc == SQLITE_TOOBIG ? SQLITE_OK : rc;
}

int bloom_join_index_consider(struct bloom_join_index *index, struct bloom_source *source,
                              const struct bloom_skip_plan *plan, uint32_t ignored, int64_t rows) {
  if (bloom_join_index_is_built(index) || index->is_ruled_out || index->searches < 2 ||
      index->nanoseconds - index->searches * NANOSECONDS_OF_CHEAP_SEARCH <
          NANOSECONDS_TO_START_INDEX + rows * NANOSECONDS_TO_INDEX_A_ROW)
    return SQLITE_OK;
  index->terms = 0;
  for (int i = 0; i < plan->count; i++) {
    char test = plan->terms[i].test;
    index->terms |= (uint32_t)(bloom_tests_equality(test) && test != BLOOM_TEST_IN) << i & ~ignored;
  }
  return index->terms == 0 ? SQLITE_OK : build_join_index(index, source, plan, rows);
}

bool bloom_join_index_is_ready(struct bloom_join_index *index, const struct bloom_source *source) {
  if (bloom_join_index_is_built(index) && (index->writes != count_writes(source) ||
                                           index->transaction != transaction_state(source->shadow)))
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
