/* Sets that are created in the children of one process get different seeds, although fork() gives
 * each child a copy of SQLite's random generator. */
#include "support.h"

#include <sys/wait.h>
#include <unistd.h>

/* The database is in memory, since opening a file makes SQLite seed its generator again. */
static int64_t seed_in_a_child(const char *sql) {
  int ends[2], status;
  int64_t seed = 0;
  CHECK(pipe(ends) == 0);
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    sqlite3 *db = open_database(":memory:");
    run_sql(db, "%s", sql);
    /* A set's rowid is the key's hash under the seed. */
    seed = query_integer(db, "SELECT rowid FROM seen('a')");
    _exit(write(ends[1], &seed, sizeof seed) != sizeof seed);
  }
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  CHECK(read(ends[0], &seed, sizeof seed) == sizeof seed);
  close(ends[0]);
  close(ends[1]);
  return seed;
}

static bool children_agree(const char *sql) {
  int64_t first = seed_in_a_child(sql);
  return seed_in_a_child(sql) == first;
}

int main(void) {
  char byte;
  sqlite3_randomness(1, &byte); /* seeds the generator before the forks */
  CHECK(!children_agree("CREATE VIRTUAL TABLE seen USING bloom_set;"
                        "INSERT INTO seen VALUES ('a')"));
  CHECK(!children_agree("CREATE VIRTUAL TABLE seen USING bloom_set; DELETE FROM seen_state;"
                        "INSERT INTO seen(bloom_command) VALUES ('clear');"
                        "INSERT INTO seen VALUES ('a')"));
  CHECK(children_agree("CREATE VIRTUAL TABLE seen USING bloom_set(seed=1);"
                       "INSERT INTO seen VALUES ('a')"));
  return 0;
}
