/* fork() copies the state of SQLite's generator, so two children draw the same bytes from it. We
 * mix in bytes from the kernel. Seeding SQLite's generator again would do too, but would change
 * what random() gives the application. Windows has neither fork() nor the device. */
#include "random.h"

#include <stdio.h>

uint64_t bloom_random_word(void) {
  uint64_t from_sqlite = 0, from_kernel = 0;
  sqlite3_randomness(sizeof from_sqlite, &from_sqlite);
#ifndef _WIN32
  FILE *device = fopen("/dev/urandom", "rbe");
  if (device) {
    if (fread(&from_kernel, sizeof from_kernel, 1, device) != 1)
      from_kernel = 0;
    (void)fclose(device);
  }
#endif
  return from_sqlite ^ from_kernel;
}
