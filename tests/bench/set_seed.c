/* What the secret hash costs: a new bloom_set against one of format 1, with the same URLs. If
 * BENCH_OLD_LIBRARY names a bloom.so that writes format 1, that build runs the old set. */
#include "../set/common/seal_set.h"
#include "set_side.h"

#define KEYS 3000000
#define FILLS 15

enum { SEEDED, UNSEEDED, SIDES };

static const struct design designs[SIDES] = {
    {"seeded", "CREATE VIRTUAL TABLE seen USING bloom_set", "?1", "seen(%s)"},
    {"unseeded", "CREATE VIRTUAL TABLE seen USING bloom_set", "?1", "seen(%s)"},
};

static void open_unseeded(struct side *side) {
  const char *library = bloom_library, *old_library = getenv("BENCH_OLD_LIBRARY");
  bloom_library = old_library ? old_library : library;
  open_side(side, &designs[UNSEEDED]);
  bloom_library = library;
  if (!old_library)
    make_set_unseeded(side->db, "seen");
  expect_text(side->db, "1", "SELECT version FROM seen_state");
}

BENCH_PART(set_seed) {
  struct side sides[SIDES];
  double adding[SIDES][FILLS];
  open_side(&sides[SEEDED], &designs[SEEDED]);
  open_unseeded(&sides[UNSEEDED]);
  for (int fill = 0; fill < FILLS; fill++) {
    for (size_t i = 0; i < SIDES; i++) {
      fill_to(&sides[i], KEYS / FILLS * (fill + 1) - TIMED_KEYS);
      adding[i][fill] = time_adding(&sides[i]);
    }
  }
  measure_sides(sides, SIDES);
  const struct side *seeded = &sides[SEEDED], *unseeded = &sides[UNSEEDED];
  /* The goal is no cost at all. The targets leave room for noise, and for the seed's luck. */
  report_heading("bloom_set grown to 3M URLs, against one of format 1");
  report("bytes a key", seeded->bytes, unseeded->bytes, "", AT_MOST, 1.05);
  report("adding a key", median(adding[SEEDED], FILLS), median(adding[UNSEEDED], FILLS), "us",
         AT_MOST, 1.05);
  report("checking absent keys, in one query", seeded->check_batch, unseeded->check_batch, "us",
         AT_MOST, 1.05);
  report("the same, with a page cache of 16 MB", seeded->check_cached, unseeded->check_cached, "us",
         AT_MOST, 1.05);
  report("checking absent keys, a statement each", seeded->check, unseeded->check, "us", AT_MOST,
         1.05);
  for (size_t i = 0; i < SIDES; i++)
    close_side(&sides[i]);
}
