/* A set's measured rate is under fp at every fill through 1,000-fold growth, and over a window
 * of uneven generations, and is the rate that it reports. layers_stay_under_fp.c checks the
 * reported rate up to the largest sets. */
#include "support.h"
#include "up_to.h"

#include <math.h>

#define FIRST_SIZE 30

static double reported(sqlite3 *db, const char *field) {
  char *info = query_text(db, "SELECT bloom_table_info('seen')");
  const char *at = strstr(info, field);
  CHECK(at);
  double value = strtod(at + strlen(field) + strlen("\":"), NULL);
  sqlite3_free(info);
  return value;
}

/* Each fill is tried with other absent keys. So a rate too low to measure at one fill is still
 * measured over them all. */
static void grow(double fp, int tries) {
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "CREATE VIRTUAL TABLE seen USING bloom_set(n=%d, fp=%g, seed=1)", FIRST_SIZE, fp);
  int keys = 0, tried = 0, stored = 0;
  double all_passed = 0, all_expected = 0;
  for (int next = FIRST_SIZE / 2; keys < FIRST_SIZE * 1000; keys = next, next += next / 2) {
    run_sql(db, UP_TO "INSERT OR IGNORE INTO seen SELECT 'key ' || i FROM up", keys + 1, next);
    stored += sqlite3_changes(db);
    double passed = (double)query_integer(db, UP_TO "SELECT count(*) FROM up, seen(i)", tried + 1,
                                          tried + tries);
    double rate = reported(db, "current_fp");
    double expected = rate * tries;
    if (rate > fp || fabs(passed - expected) > 4 * sqrt(expected) + 2 ||
        (fp * tries >= 100 && passed > fp * tries))
      die("fp %g with %d keys: reported %g, measured %g", fp, next, rate, passed / tries);
    tried += tries;
    all_passed += passed;
    all_expected += expected;
  }
  CHECK(all_passed > 0 && all_passed <= fp * tried);
  CHECK(fabs(all_passed - all_expected) <= 4 * sqrt(all_expected));

  /* The keys that were taken for present are within the rate too, and none is lost. */
  CHECK(reported(db, "keys") == stored && reported(db, "layers") >= 5);
  CHECK(keys - stored <= fp * keys + 1);
  CHECK(query_integer(db, UP_TO "SELECT count(*) FROM up, seen('key ' || i)", 1, keys) == keys);
  close_database(db);
}

/* The rate is measured before each rotation, when the window is fullest, on keys that it has never
 * held and on keys that have expired. Every key of the window is found. */
static void slide(double fp, int keep, const int *sizes, size_t count) {
  const int tries = 20000;
  int starts[64] = {0};
  CHECK(count < COUNT(starts));
  sqlite3 *db = open_database(":memory:");
  run_sql(db, "CREATE VIRTUAL TABLE seen USING bloom_set(n=1, fp=%g, keep=%d, seed=2)", fp, keep);
  for (size_t i = 0; i < count; i++) {
    int oldest = starts[i < (size_t)keep ? 0 : i + 1 - (size_t)keep];
    int end = starts[i + 1] = starts[i] + sizes[i];
    const char *count_found = UP_TO "SELECT count(*) FROM up, seen(i)";
    run_sql(db, UP_TO "INSERT OR IGNORE INTO seen SELECT i FROM up", starts[i], end - 1);
    CHECK(query_integer(db, count_found, oldest, end - 1) == end - oldest);
    double passed = (double)query_integer(db, count_found, oldest - tries, oldest - 1);
    double rate = reported(db, "current_fp");
    /* Prefixes of different generations may overlap, which the reported rate ignores. */
    double spread = 4 * sqrt(rate * tries) + 2;
    if (rate > fp || passed > fp * tries || passed > rate * tries + spread ||
        passed < rate * (1 - rate) * tries - spread)
      die("fp %g, generation %zu: reported %g, measured %g", fp, i, rate, passed / tries);
    expect_text(db, "ok", "SELECT bloom_index_check('seen')");
    run_sql(db, "INSERT INTO seen(bloom_command) VALUES ('rotate')");
  }
  close_database(db);
}

int main(void) {
  static const int rising[] = {1, 3, 10, 30, 100, 300, 1000, 3000, 10000, 30000};
  static const int bursts[] = {2, 2, 2, 20000, 1, 1, 1, 1, 1, 1, 1, 1, 20000, 20000, 5, 700};
  int steady[35];
  for (size_t i = 0; i < COUNT(steady); i++)
    steady[i] = 338; /* just fits a first layer, which is the most that steady traffic passes */
  slide(0.01, 7, rising, COUNT(rising));
  slide(0.01, 7, bursts, COUNT(bursts));
  slide(0.9, 2, bursts, COUNT(bursts));
  slide(0.1, 1, rising, COUNT(rising));
  slide(0.02, 31, steady, COUNT(steady));
  grow(0.1, 2000);
  grow(0.01, 10000);
  grow(0.001, 10000);
  grow(1e-4, 20000);
  grow(1e-5, 60000);
  return 0;
}
