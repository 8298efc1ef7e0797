/* The plans of small filters against their exact odds, which the product only approximates. */
#include "support.h"

#include <math.h>

#define MAX_BITS 4096

/* The mean of (bits set / m)^k, from the chance of each number of set bits after kn throws. */
static double exact_rate(int n, int m, int k) {
  static double chance[MAX_BITS + 1];
  CHECK(m <= MAX_BITS);
  memset(chance, 0, sizeof chance);
  chance[0] = 1;
  for (int throw = 1; throw <= n * k; throw ++) {
    for (int set = throw < m ? throw : m; set >= 0; set--) {
      double next = (chance[set] * set + (set ? chance[set - 1] * (m - set + 1) : 0)) / m;
      chance[set] = next > 1e-100 ? next : 0;
    }
  }
  double rate = 0;
  for (int set = 1; set <= m; set++)
    rate += chance[set] * pow((double)set / m, k);
  return rate;
}

static void check_plan(sqlite3 *db, int n, double fp) {
  sqlite3_stmt *plan =
      prepare(db,
              "SELECT json_extract(p, '$.bits'), json_extract(p, '$.hashes'), "
              "json_extract(p, '$.expected_fp') FROM (SELECT bloom_plan(%d, %g) p)",
              n, fp);
  CHECK(sqlite3_step(plan) == SQLITE_ROW);
  int m = sqlite3_column_int(plan, 0);
  int k = sqlite3_column_int(plan, 1);
  double expected = sqlite3_column_double(plan, 2);
  sqlite3_finalize(plan);

  /* The approximation errs on the safe side, and by more only where many hashes share few bits. */
  double exact = exact_rate(n, m, k);
  double slack = k <= 7 ? 1.03 : k <= 14 ? 1.25 : 2;
  if (exact > expected * 1.001 || exact * slack < expected)
    die("n %d, fp %g: expected_fp is %g, and the exact rate %g", n, fp, expected, exact);
  for (int other = k > 3 ? k - 3 : 1; m > 64 && other <= k + 3; other++) {
    if (exact_rate(n, m - 64, other) * slack <= fp)
      die("n %d, fp %g: %d bits with %d hashes would do", n, fp, m - 64, other);
  }
}

int main(void) {
  static const double rates[] = {0.9, 0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-6};
  sqlite3 *db = open_database(":memory:");
  for (int n = 1; n <= 100; n += 1 + n / 8) {
    for (size_t i = 0; i < COUNT(rates); i++)
      check_plan(db, n, rates[i]);
  }
  close_database(db);
  return 0;
}
