/* Building and probing the hash table of a join. */
#include "hash_join.h"

#include "../../host/newer_api.h"

/* It takes 20 bytes a row. Beyond this many, a join's searches are cheap beside a scan anyway. */
#define MAX_HASHED_ROWS (INT64_C(1) << 21)
#define PEAK_BYTES_FOR_ROW 40 /* while the list of entries grows */
#define NANOSECONDS_TO_HASH_A_ROW 120
#define NANOSECONDS_TO_START_TABLE 50000
/* A search that an index of the base table serves costs less than this, and is left alone. */
#define NANOSECONDS_OF_CHEAP_SEARCH 3000

struct bloom_join_entry {
  int64_t id;
  uint32_t hash;
  uint32_t previous; /* the entry before it in its bucket, plus one */
};

void bloom_hash_join_clear(struct bloom_hash_join *join) {
  sqlite3_free(join->entries);
  sqlite3_free(join->buckets);
  sqlite3_free(join->found.ids);
  *join = (struct bloom_hash_join){0};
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

static uint32_t *bucket_of(const struct bloom_hash_join *join, uint32_t hash) {
  return &join->buckets[(uint64_t)hash * join->bucket_count >> 32];
}

/* SQLITE_TOOBIG if there is no room for it. We are called inside a statement, so we hold the mutex
 * that a column's value needs. */
static int add_join_entry(struct bloom_hash_join *join, sqlite3_stmt *scan, int parts) {
  struct join_key whole = {{0, 0}, 0};
  for (int i = 1; i <= parts; i++) {
    struct bloom_value value;
    if (!bloom_read_value(sqlite3_column_value(scan, i), &value))
      return SQLITE_NOMEM;
    add_key_part(&whole, NULL, &value);
  }
  struct bloom_join_entry *entries =
      bloom_reserve(join->entries, join->count + 1, &join->capacity, sizeof *entries);
  if (!entries)
    return SQLITE_TOOBIG;
  join->entries = entries;
  join->flags |= whole.key.flags;
  entries[join->count++] = (struct bloom_join_entry){
      sqlite3_value_int64(sqlite3_column_value(scan, 0)), (uint32_t)(whole.key.hash >> 32), 0};
  return SQLITE_OK;
}

/* The rows are read from the highest id down, so that each bucket lists them from the lowest up. */
static int read_join_keys(struct bloom_hash_join *join, struct bloom_tracker *tracker,
                          const struct bloom_skip_plan *plan, int64_t max_rows) {
  const struct bloom_base *base = bloom_base_of(tracker);
  sqlite3_str *sql = sqlite3_str_new(NULL);
  int parts = 0;
  sqlite3_str_appendf(sql, "SELECT t.\"%w\"", base->id_name);
  for (int i = 0; i < plan->count; i++) {
    if (join->terms >> i & 1) {
      sqlite3_str_appendf(sql, ", t.\"%w\"", base->columns[plan->terms[i].column].name);
      parts++;
    }
  }
  sqlite3_str_appendf(sql, " FROM \"%w\".\"%w\" t NOT INDEXED ORDER BY 1 DESC",
                      tracker->shadow->schema, base->name);
  sqlite3_stmt *scan;
  int rc = bloom_statement_take(&tracker->statements, sql, &scan);
  while (rc == SQLITE_OK && (rc = bloom_statement_step(tracker->shadow, scan)) == SQLITE_ROW)
    rc = (int64_t)join->count < max_rows ? add_join_entry(join, scan, parts) : SQLITE_TOOBIG;
  bloom_statement_give_back(&tracker->statements, scan);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static int fill_buckets(struct bloom_hash_join *join) {
  join->bucket_count = join->count + 1;
  join->buckets = bloom_allocate_zeros(join->bucket_count * sizeof *join->buckets);
  if (!join->buckets)
    return SQLITE_TOOBIG;
  for (uint32_t i = 0; i < join->count; i++) {
    uint32_t *bucket = bucket_of(join, join->entries[i].hash);
    join->entries[i].previous = *bucket;
    *bucket = i + 1;
  }
  return SQLITE_OK;
}

/* Under a heap limit, the table may take half of what is left. A hard limit is a soft one too. */
static int64_t max_join_rows(void) {
  int64_t limit = sqlite3_soft_heap_limit64(-1);
  int64_t rows = (limit - sqlite3_memory_used()) / 2 / PEAK_BYTES_FOR_ROW;
  return limit > 0 && rows < MAX_HASHED_ROWS ? rows : MAX_HASHED_ROWS;
}

/* The connection's total of changes leaves out a statement that is still running. Our triggers
 * count its rows, where they are sure to run. */
static bool counts_every_write(const struct bloom_tracker *tracker) {
  return tracker->log && !tracker->log->is_abandoned &&
         bloom_status_of(tracker)->problem.text[0] == '\0';
}

static uint64_t count_writes(const struct bloom_tracker *tracker) {
  return (uint64_t)sqlite3_total_changes(tracker->shadow->db) +
         (counts_every_write(tracker) ? tracker->log->rows_written << 32 : 0);
}

/* Changes when a transaction ends, whether by COMMIT or by ROLLBACK. */
static int transaction_state(const struct bloom_shadow *shadow) {
  return 2 * (int)bloom_transaction_of(shadow->db, shadow->schema) +
         (sqlite3_get_autocommit(shadow->db) != 0);
}

/* Leaves no table, and no error, where one could be wrong or does not fit in memory. */
static int build_hash_table(struct bloom_hash_join *join, struct bloom_tracker *tracker,
                            const struct bloom_skip_plan *plan, int64_t rows) {
  int64_t max_rows = max_join_rows();
  bool may_miss_writes = false;
  int rc = rows > max_rows ? SQLITE_TOOBIG : bloom_write_log_find(tracker->shadow, &tracker->log);
  if (rc == SQLITE_ERROR || rc == SQLITE_AUTH) /* an authorizer or a limit refuses the function */
    rc = SQLITE_OK;
  if (rc == SQLITE_OK && !counts_every_write(tracker))
    rc = bloom_tracker_may_be_written(tracker, BLOOM_INSERT_OR_UPDATE, &may_miss_writes);
  if (rc == SQLITE_OK && !may_miss_writes &&
      (rc = read_join_keys(join, tracker, plan, max_rows)) == SQLITE_OK)
    rc = fill_buckets(join);
  if (!bloom_hash_join_is_built(join)) {
    bloom_hash_join_clear(join);
    join->is_ruled_out = true;
  }
  join->writes = count_writes(tracker);
  join->transaction = transaction_state(tracker->shadow);
  return rc == SQLITE_TOOBIG ? SQLITE_OK : rc;
}

int bloom_hash_join_consider(struct bloom_hash_join *join, struct bloom_tracker *tracker,
                             const struct bloom_skip_plan *plan, uint32_t ignored, int64_t rows) {
  if (bloom_hash_join_is_built(join) || join->is_ruled_out ||
      join->nanoseconds - join->searches * NANOSECONDS_OF_CHEAP_SEARCH <
          NANOSECONDS_TO_START_TABLE + rows * NANOSECONDS_TO_HASH_A_ROW)
    return SQLITE_OK;
  join->terms = 0;
  for (int i = 0; i < plan->count; i++) {
    char test = plan->terms[i].test;
    join->terms |= (uint32_t)(bloom_tests_equality(test) && test != BLOOM_TEST_IN) << i & ~ignored;
  }
  return join->terms == 0 ? SQLITE_OK : build_hash_table(join, tracker, plan, rows);
}

bool bloom_hash_join_is_ready(struct bloom_hash_join *join, const struct bloom_tracker *tracker) {
  if (bloom_hash_join_is_built(join) && (join->writes != count_writes(tracker) ||
                                         join->transaction != transaction_state(tracker->shadow)))
    bloom_hash_join_clear(join);
  return bloom_hash_join_is_built(join);
}

int bloom_hash_join_find(struct bloom_hash_join *join, const struct bloom_tracker *tracker,
                         const struct bloom_skip_plan *plan, sqlite3_value **argv,
                         struct bloom_range range, bool *can_tell) {
  struct join_key whole = {{0, 0}, 0};
  int rc = SQLITE_OK;
  for (int i = 0; i < plan->count && rc == SQLITE_OK; i++) {
    if (join->terms >> i & 1)
      rc = bloom_term_values(tracker, &plan->terms[i], argv[i], add_key_part, &whole);
  }
  join->found.count = 0;
  *can_tell = !bloom_flags_pass(join->flags, whole.key);
  uint32_t hash = (uint32_t)(whole.key.hash >> 32);
  for (uint32_t at = *bucket_of(join, hash); at > 0 && *can_tell && rc == SQLITE_OK;) {
    const struct bloom_join_entry *entry = &join->entries[at - 1];
    if (entry->hash == hash && bloom_range_has(range, entry->id))
      rc = bloom_id_list_add(&join->found, entry->id);
    at = entry->previous;
  }
  return rc;
}
