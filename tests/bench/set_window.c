/* A bloom_set with a window of seven days, against a set of the same keys with no window, and
 * against a table of (URL, day) that deletes a day at a time. */
#include "set_side.h"

#define KEEP 7
#define KEYS_A_DAY 500000
#define ROTATIONS 20
#define TIMED_DAYS 5 /* the last */
#define FILLS 4      /* fills at which adding is timed, on the last day */

enum { WINDOW, PLAIN, TABLE, SIDES };

static const struct design designs[SIDES] = {
    {"window", "CREATE VIRTUAL TABLE seen USING bloom_set(keep=7)", "?1", "seen(%s)"},
    {"plain", "CREATE VIRTUAL TABLE seen USING bloom_set", "?1", "seen(%s)"},
    {"days", "CREATE TABLE seen(key PRIMARY KEY, day) WITHOUT ROWID", "?1, ?2",
     "seen WHERE key = %s"},
};

struct expiry {
  double seconds[TIMED_DAYS];
  double megabytes; /* at the highest peak, page cache included */
};

/* Starts a day by forgetting the one that leaves the window. */
static void expire(struct side *side, const char *sql, int day, struct expiry *expiry) {
  sqlite3_stmt *statement = prepare(side->db, sql, day - KEEP);
  sqlite3_db_release_memory(side->db);
  double start = seconds_now();
  double megabytes = (double)peak_memory(statement) / 1e6;
  expiry->seconds[day % TIMED_DAYS] = seconds_now() - start;
  expiry->megabytes = megabytes > expiry->megabytes ? megabytes : expiry->megabytes;
  sqlite3_finalize(statement);
}

/* The two sets hold as many keys as each other whenever they are timed. */
static void time_last_day(struct side *sides) {
  sides[PLAIN].keys = (ROTATIONS + 1 - KEEP) * KEYS_A_DAY;
  for (int fill = 1; fill <= FILLS; fill++) {
    for (size_t i = WINDOW; i <= PLAIN; i++) {
      fill_to(&sides[i], ROTATIONS * KEYS_A_DAY + KEYS_A_DAY / FILLS * fill - TIMED_KEYS);
      sides[i].add += time_adding(&sides[i]) / FILLS;
    }
  }
}

/* Takes again some URLs of the oldest day, which the window renews and the plain set only finds. */
static double time_repeats(struct side *side) {
  side->keys = (ROTATIONS + 1 - KEEP) * KEYS_A_DAY;
  return time_adding(side);
}

BENCH_PART(set_window) {
  struct side sides[SIDES];
  struct expiry rotation = {0}, deletion = {0};
  double first_week = 0, second_week = 0;
  for (size_t i = 0; i < SIDES; i++)
    open_side(&sides[i], &designs[i]);
  for (int day = 0; day <= ROTATIONS; day++) {
    if (day > 0) {
      expire(&sides[WINDOW], "INSERT INTO seen(bloom_command) VALUES ('rotate')", day, &rotation);
      expire(&sides[TABLE], "DELETE FROM seen WHERE day <= %d", day, &deletion);
    }
    if (day == ROTATIONS)
      time_last_day(sides);
    sqlite3_bind_int(sides[TABLE].insert, 2, day);
    fill_to(&sides[WINDOW], (day + 1) * KEYS_A_DAY);
    fill_to(&sides[TABLE], (day + 1) * KEYS_A_DAY);
    first_week = day < KEEP ? file_size(&sides[WINDOW]) : first_week;
    second_week = day < 2 * KEEP ? file_size(&sides[WINDOW]) : second_week;
  }
  measure_sides(sides, SIDES);
  const struct side *window = &sides[WINDOW], *plain = &sides[PLAIN], *table = &sides[TABLE];
  double size = file_size(window);

  report_heading("bloom_set with 7 days of 500,000 URLs, against those URLs with no window");
  report("adding a key", window->add, plain->add, "us", AT_MOST, 1.5);
  report("checking absent keys, in one query", window->check_batch, plain->check_batch, "us",
         AT_MOST, 1.5);
  report("the same, with a page cache of 16 MB", window->check_cached, plain->check_cached, "us",
         AT_MOST, 1.5);
  report("checking absent keys, a statement each", window->check, plain->check, "us", AT_MOST, 1.5);
  report("size", size / 1e6, file_size(plain) / 1e6, "MB", NO_GOAL, 0);
  report("measured rate, against fp", window->rate * 100, 0.1, "%", AT_MOST, 1);
  double renewing = time_repeats(&sides[WINDOW]);
  report("renewing a key, against finding a repeat", renewing, time_repeats(&sides[PLAIN]), "us",
         NO_GOAL, 0);

  report_heading("That window, against a table of (URL, day)");
  report("size", size / 1e6, file_size(table) / 1e6, "MB", AT_LEAST, 15);
  report("size after 21 days, against its own after 7", size / 1e6, first_week / 1e6, "MB", NO_GOAL,
         0);
  report("size after 21 days, against its own after 14", size / 1e6, second_week / 1e6, "MB",
         AT_MOST, 1.05);
  report("a rotation, against the DELETE", median(rotation.seconds, TIMED_DAYS) * 1e3,
         median(deletion.seconds, TIMED_DAYS) * 1e3, "ms", AT_LEAST, 10);
  report("its memory, with the page cache", rotation.megabytes, deletion.megabytes, "MB", NO_GOAL,
         0);
  report("checking absent keys, in one query", window->check_batch, table->check_batch, "us",
         AT_LEAST, 0);
  for (size_t i = 0; i < SIDES; i++)
    close_side(&sides[i]);
}
