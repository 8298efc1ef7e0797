/* Fills and times one side of a comparison of sets. */
#include "set_side.h"

#define MAX_SIDES 4
#define KEYS_A_COMMIT 1000
#define ABSENT_KEYS 100000
#define CHECK_ROUNDS 5
#define LARGE_CACHE_KB 16000

/* About 60 bytes, in no order. */
static void bind_url(sqlite3_stmt *statement, int number) {
  uint64_t mixed = (uint64_t)number * UINT64_C(0x9E3779B97F4A7C15);
  char url[96];
  int size = snprintf(url, sizeof url, "https://www.site%05u.example.com/articles/%08x/%d.html",
                      (unsigned)(mixed >> 48), (unsigned)(mixed >> 16), number);
  sqlite3_bind_text(statement, 1, url, size, SQLITE_TRANSIENT);
}

/* SQLite has no hash function, so an application brings one. This is FNV-1a. */
static void hash48(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  uint64_t hash = UINT64_C(0xCBF29CE484222325);
  for (const unsigned char *at = sqlite3_value_text(argv[0]); *at; at++)
    hash = (hash ^ *at) * UINT64_C(0x100000001B3);
  sqlite3_result_int64(context, (sqlite3_int64)(hash * UINT64_C(0x9E3779B97F4A7C15) >> 16));
}

void open_side(struct side *side, const struct design *design) {
  *side = (struct side){.path = scratch_path(design->name)};
  sqlite3 *db = side->db = open_database(side->path);
  sqlite3_create_function(db, "hash48", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, hash48, NULL,
                          NULL);
  run_sql(db,
          "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY;"
          "%s; CREATE TEMP TABLE absent(url)",
          design->create);
  sqlite3_stmt *absent = prepare(db, "INSERT INTO absent VALUES (?)");
  for (int i = 1; i <= ABSENT_KEYS; i++) {
    bind_url(absent, -i);
    run_statement(absent);
  }
  sqlite3_finalize(absent);
  side->insert = prepare(db, "INSERT OR IGNORE INTO seen VALUES (%s)", design->insert);
  side->find = prepare(db, "SELECT EXISTS (SELECT 1 FROM %z)", sqlite3_mprintf(design->find, "?"));
  side->find_batch = prepare(db, "SELECT count(*) FROM absent CROSS JOIN %z",
                             sqlite3_mprintf(design->find, "url"));
}

void close_side(struct side *side) {
  sqlite3_finalize(side->insert);
  sqlite3_finalize(side->find);
  sqlite3_finalize(side->find_batch);
  close_database(side->db);
  remove_database(side->path);
}

void set_caches(struct side *sides, size_t count, int kilobytes) {
  for (size_t i = 0; i < count; i++)
    run_sql(sides[i].db, "PRAGMA cache_size = -%d", kilobytes);
}

static void commit_keys(struct side *side, int keys) {
  run_sql(side->db, "BEGIN");
  for (int i = 0; i < keys; i++) {
    bind_url(side->insert, side->keys++);
    run_statement(side->insert);
  }
  run_sql(side->db, "COMMIT");
}

void fill_to(struct side *side, int keys) {
  set_caches(side, 1, BULK_CACHE_KB);
  commit_keys(side, keys - side->keys);
  run_sql(side->db, "PRAGMA wal_checkpoint(RESTART)");
  set_caches(side, 1, DEFAULT_CACHE_KB);
}

double time_adding(struct side *side) {
  double start = seconds_now();
  for (int keys = 0; keys < TIMED_KEYS; keys += KEYS_A_COMMIT)
    commit_keys(side, KEYS_A_COMMIT);
  return (seconds_now() - start) * 1e6 / TIMED_KEYS;
}

double check_keys(struct side *side) {
  double start = seconds_now();
  run_sql(side->db, "BEGIN");
  for (int i = 1; i <= ABSENT_KEYS; i++) {
    bind_url(side->find, -i);
    run_statement(side->find);
  }
  run_sql(side->db, "COMMIT");
  return seconds_now() - start;
}

double file_size(const struct side *side) {
  return (double)query_integer(
      side->db, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
}

void measure_sides(struct side *sides, size_t count) {
  CHECK(count <= MAX_SIDES);
  sqlite3_stmt *batches[MAX_SIDES];
  double seconds[MAX_SIDES], cached[MAX_SIDES];
  double singly[MAX_SIDES][CHECK_ROUNDS];
  for (size_t i = 0; i < count; i++) {
    run_sql(sides[i].db, "PRAGMA wal_checkpoint(TRUNCATE)");
    batches[i] = sides[i].find_batch;
  }
  race_for(CHECK_ROUNDS, batches, seconds, count);
  for (size_t round = 0; round < CHECK_ROUNDS; round++) {
    for (size_t i = 0; i < count; i++)
      singly[i][round] = check_keys(&sides[i]);
  }
  set_caches(sides, count, LARGE_CACHE_KB);
  race_for(CHECK_ROUNDS, batches, cached, count);
  set_caches(sides, count, DEFAULT_CACHE_KB);
  for (size_t i = 0; i < count; i++) {
    struct side *side = &sides[i];
    side->check_cached = cached[i] * 1e6 / ABSENT_KEYS;
    side->check_batch = seconds[i] * 1e6 / ABSENT_KEYS;
    side->check = median(singly[i], CHECK_ROUNDS) * 1e6 / ABSENT_KEYS;
    side->rate = (double)run_statement(side->find_batch) / ABSENT_KEYS;
    side->bytes = file_size(side) / side->keys;
  }
}
