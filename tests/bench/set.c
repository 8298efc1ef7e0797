/* bloom_set against tables that do its job exactly or nearly so, as a crawler would use them: each
 * in a WAL database of its own, with the default cache, taking 1,000 new URLs a commit.
 * To save time, that is timed at ten fills, and the URLs in between are added in bulk. */
#include "set_side.h"

#define KEYS 3000000
#define MANY_KEYS 30000000
#define FILLS 10

enum { TABLE, HASHES, GROWN, SIZED, SIDES };

static const struct design designs[SIDES] = {
    {"table", "CREATE TABLE seen(key PRIMARY KEY) WITHOUT ROWID", "?", "seen WHERE key = %s"},
    {"hashes", "CREATE TABLE seen(key INTEGER PRIMARY KEY)", "hash48(?)",
     "seen WHERE key = hash48(%s)"},
    {"grown", "CREATE VIRTUAL TABLE seen USING bloom_set", "?", "seen(%s)"},
    {"sized", "CREATE VIRTUAL TABLE seen USING bloom_set(n=3000000)", "?", "seen(%s)"},
};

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
