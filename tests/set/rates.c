/* A set's measured rate is under fp at every fill through 1,000-fold growth, and is the rate that
 * it reports. set_layers.c checks the reported rate up to the largest sets. */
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
  run_sql(db, "CREATE VIRTUAL TABLE seen USING bloom_set(n=%d, fp=%g)", FIRST_SIZE, fp);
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

int main(void) {
  grow(0.1, 2000);
  grow(0.01, 10000);
  grow(0.001, 10000);
  grow(1e-4, 20000);
  grow(1e-5, 60000);
  return 0;
}
