/* bloom_set against tables that do its job exactly or nearly so, as a crawler would use them: each
 * in a WAL database of its own, with the default cache, taking 1,000 new URLs a commit.
 * To save time, that is timed at ten fills, and the URLs in between are added in bulk. */
#include "bench.h"

#define KEYS 3000000
#define MANY_KEYS 30000000
#define KEYS_A_COMMIT 1000
#define FILLS 10
#define TIMED_KEYS 30000 /* at each fill */
#define ABSENT_KEYS 100000
#define CHECK_ROUNDS 5
#define DEFAULT_CACHE_KB 2000
#define LARGE_CACHE_KB 16000
#define BULK_CACHE_KB 300000

enum { TABLE, HASHES, GROWN, SIZED, SIDES };

static const struct design {
  const char *name, *create, *insert;
  const char *find; /* of the key %s */
} designs[SIDES] = {
    {"table", "CREATE TABLE seen(key PRIMARY KEY) WITHOUT ROWID", "?", "seen WHERE key = %s"},
    {"hashes", "CREATE TABLE seen(key INTEGER PRIMARY KEY)", "hash48(?)",
     "seen WHERE key = hash48(%s)"},
    {"grown", "CREATE VIRTUAL TABLE seen USING bloom_set", "?", "seen(%s)"},
    {"sized", "CREATE VIRTUAL TABLE seen USING bloom_set(n=3000000)", "?", "seen(%s)"},
};

struct side {
  char *path;
  sqlite3 *db;
  sqlite3_stmt *insert, *find, *find_batch;
  int keys;
  /* Times are in microseconds a key. */
  double add, check, check_batch, check_cached, bytes, rate;
};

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

static void open_side(struct side *side, const struct design *design) {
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

static void close_side(struct side *side) {
  sqlite3_finalize(side->insert);
  sqlite3_finalize(side->find);
  sqlite3_finalize(side->find_batch);
  close_database(side->db);
  remove_database(side->path);
}

static void set_caches(struct side *sides, size_t count, int kilobytes) {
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

static void fill_to(struct side *side, int keys) {
  set_caches(side, 1, BULK_CACHE_KB);
  commit_keys(side, keys - side->keys);
  run_sql(side->db, "PRAGMA wal_checkpoint(RESTART)");
  set_caches(side, 1, DEFAULT_CACHE_KB);
}

/* Returns microseconds a key. */
static double time_adding(struct side *side) {
  double start = seconds_now();
  for (int keys = 0; keys < TIMED_KEYS; keys += KEYS_A_COMMIT)
    commit_keys(side, KEYS_A_COMMIT);
  return (seconds_now() - start) * 1e6 / TIMED_KEYS;
}

/* A statement for each key, in one transaction. Returns the seconds taken. */
static double check_keys(struct side *side) {
  double start = seconds_now();
  run_sql(side->db, "BEGIN");
  for (int i = 1; i <= ABSENT_KEYS; i++) {
    bind_url(side->find, -i);
    run_statement(side->find);
  }
  run_sql(side->db, "COMMIT");
  return seconds_now() - start;
}

static void measure_sides(struct side *sides, size_t count) {
  sqlite3_stmt *batches[SIDES];
  double seconds[SIDES], cached[SIDES];
  double singly[SIDES][CHECK_ROUNDS];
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
    side->bytes = (double)query_integer(side->db, "SELECT page_count * page_size "
                                                  "FROM pragma_page_count, pragma_page_size") /
                  side->keys;
  }
}

struct targets {
  double size, add, check;
};

static void compare(const char *heading, const struct side *set, const struct side *base,
                    struct targets targets) {
  report_heading(heading);
  report("the table's bytes a key, against the set's", base->bytes, set->bytes, "", NO_GOAL, 0);
  if (targets.size > 0)
    printf("  (target %g: %s)\n", targets.size,
           base->bytes >= targets.size * set->bytes ? "met" : "MISSED");
  report("adding a key", set->add, base->add, "us", AT_LEAST, targets.add);
  report("checking absent keys, in one query", set->check_batch, base->check_batch, "us", AT_LEAST,
         targets.check);
  report("the same, with a page cache of 16 MB", set->check_cached, base->check_cached, "us",
         AT_LEAST, 0);
  report("checking absent keys, a statement each", set->check, base->check, "us", AT_LEAST, 0);
  report("measured rate, against fp", set->rate * 100, 0.1, "%", AT_MOST, 1);
}

/* What the connection holds, with a page cache that is full, at the peak of adding and checking. */
static double working_memory(struct side *side, double *add) {
  sqlite3_db_release_memory(side->db);
  int64_t before = sqlite3_memory_used();
  sqlite3_memory_highwater(1);
  *add = time_adding(side);
  check_keys(side);
  return (double)(sqlite3_memory_highwater(0) - before) / 1e6;
}

/* To save time, the keys in between are integers, added in one statement with a large cache. Only
 * their hashes are stored, so the set is as it would be with URLs. */
static void grow_tenfold(struct side *side) {
  struct side small = *side;
  double small_memory = working_memory(side, &small.add);
  set_caches(side, 1, BULK_CACHE_KB);
  run_sql(side->db,
          NUMBERS "INSERT INTO seen SELECT i FROM numbers; PRAGMA wal_checkpoint(TRUNCATE)",
          MANY_KEYS - TIMED_KEYS - side->keys);
  side->keys = MANY_KEYS - TIMED_KEYS;
  set_caches(side, 1, DEFAULT_CACHE_KB);
  double memory = working_memory(side, &side->add);
  measure_sides(side, 1);

  report_heading("bloom_set grown to 30M keys, against itself at 3M");
  report("bytes a key", side->bytes, small.bytes, "", NO_GOAL, 0);
  report("adding the last 30,000 keys", side->add, small.add, "us", NO_GOAL, 0);
  report("checking absent keys, in one query", side->check_batch, small.check_batch, "us", NO_GOAL,
         0);
  report("memory, with the page cache", memory, small_memory, "MB", AT_MOST, 1.1);
  report("measured rate, against fp", side->rate * 100, 0.1, "%", AT_MOST, 1);
}

BENCH_PART(set) {
  struct side sides[SIDES];
  for (size_t i = 0; i < SIDES; i++)
    open_side(&sides[i], &designs[i]);
  for (int fill = 1; fill <= FILLS; fill++) {
    for (size_t i = 0; i < SIDES; i++) {
      fill_to(&sides[i], KEYS / FILLS * fill - TIMED_KEYS);
      sides[i].add += time_adding(&sides[i]) / FILLS;
    }
  }
  measure_sides(sides, SIDES);
  compare("bloom_set grown to 3M URLs, against a table keyed on the URL", &sides[GROWN],
          &sides[TABLE], (struct targets){15, 1, 0.5});
  compare("bloom_set with n = 3M, against that table", &sides[SIZED], &sides[TABLE],
          (struct targets){30, 1, 2});
  compare("bloom_set grown to 3M URLs, against a table keyed on a 48-bit hash", &sides[GROWN],
          &sides[HASHES], (struct targets){0, 0, 0});
  for (size_t i = 0; i < SIDES; i++) {
    if (i != GROWN)
      close_side(&sides[i]);
  }
  grow_tenfold(&sides[GROWN]);
  close_side(&sides[GROWN]);
}
